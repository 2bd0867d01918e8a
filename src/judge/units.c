/* A file's verdict from its units. docs/verdicts.md gives the rules and their reasons. */
#include "judge/families.h"
#include "judge/purpose.h"
#include "judge/tally.h"

/* What the driver would load for one counted unit. */
struct attempt {
    fs_loads loads;
    bool fails, leaves_out;
};

static struct attempt attempt_unit(const struct fs_tally *tally, const struct fs_load_unit *counted,
                                   struct fs_arena *scratch) {
    struct attempt attempt = {0};
    if (counted->unit->role == FS_ROLE_LINK)
        attempt.loads = fs_load_link(tally->on, counted, scratch);
    else
        *FS_PUSH(scratch, attempt.loads) =
            fs_load_unit(tally->on, counted->unit, tally->profile->awaits_link);
    bool gives_something = false;
    FS_EACH(load, attempt.loads) {
        gives_something |= fs_fate_is_undecided(load->fate) ||
                           (load->fate == FS_FATE_LOADS && !fs_image_is_known_empty(load->image));
        attempt.fails |= fs_fate_stops_link(load->fate);
        attempt.leaves_out |= load->fate >= FS_FATE_LEFT_OUT_OF_LINK;
    }
    attempt.fails |= attempt.leaves_out && !gives_something;
    return attempt;
}

static bool lacks_image(const struct attempt *attempt) {
    enum fs_fate fate = attempt->loads.items[0].fate;
    return fate == FS_FATE_NO_IMAGE || fate == FS_FATE_LINK_LACKS_ALL;
}

/* Some baseline unit has code, if only for a newer driver: the build is meant for this GPU. */
struct support {
    bool runs, has_code;
    bool *dispatchers; /* the same for each library's own baseline */
};

static bool is_excused(const struct fs_tally *tally, const struct fs_load_unit *counted,
                       const struct support *support) {
    if (counted->in_baseline || !support->has_code || !counted->unit->images.count)
        return false;
    if (counted->dispatcher && !counted->in_dispatcher_baseline &&
        support->dispatchers[counted->dispatcher - fs_libraries.items])
        return true;
    return !tally->profile->strict && fs_unit_is_specialised(counted->unit, tally->on->target->sm);
}

static bool is_excused_input(const struct fs_tally *tally, const struct fs_load_unit *link,
                             const struct fs_load *load) {
    return load->fate >= FS_FATE_LEFT_OUT_OF_LINK && load->unit->images.count &&
           (link->dispatcher ||
            (!tally->profile->strict && fs_unit_is_specialised(load->unit, tally->on->target->sm)));
}

static void record_attempt(struct fs_tally *tally, const struct fs_load_unit *counted,
                           const struct attempt *attempt, struct fs_arena *scratch,
                           fs_loaded_list *loaded) {
    FS_EACH(load, attempt->loads) {
        fs_tally_pick(tally, load, counted);
        if (!attempt->fails && is_excused_input(tally, counted, load)) {
            fs_tally_excuse(tally, load->unit);
        } else if (load->fate != FS_FATE_LOADS) {
            fs_tally_failure(tally, load);
        } else if (!attempt->fails) {
            fs_tally_run(tally, load);
            /* The kernels that a link lacks have been told of already. */
            if (load->relinks || !attempt->leaves_out)
                *FS_PUSH(scratch, *loaded) = (struct fs_loaded){counted, *load};
        }
    }
}

void fs_judge_units(const struct fs_case *on, const struct fs_profile *profile) {
    if (!profile->units.count)
        return;
    struct fs_tally *tally = &(struct fs_tally){.on = on, .profile = profile};
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    fs_loaded_list loaded = {0};
    struct attempt *attempts = FS_NEW(&scratch, struct attempt, profile->units.count);
    struct support support = {.dispatchers = FS_NEW(&scratch, bool, fs_libraries.count)};
    bool specialised = !profile->strict;
    FS_EACH(counted, profile->units) {
        struct attempt *attempt = &attempts[counted - profile->units.items];
        *attempt = attempt_unit(tally, counted, &scratch);
        support.runs |= counted->in_baseline && !attempt->fails;
        support.has_code |= counted->in_baseline && !lacks_image(attempt);
        if (counted->in_dispatcher_baseline && !lacks_image(attempt))
            support.dispatchers[counted->dispatcher - fs_libraries.items] = true;
        specialised = specialised && lacks_image(attempt) &&
                      fs_unit_is_specialised(counted->unit, on->target->sm);
    }
    on->result->specialised = specialised;
    FS_EACH(counted, profile->units) {
        const struct attempt *attempt = &attempts[counted - profile->units.items];
        /* The driver will link the inputs itself, so their files decide. */
        if (counted->inputs_elsewhere && lacks_image(attempt))
            continue;
        bool is_stray =
            counted->dispatcher &&
            fs_is_stray_ptx(counted->unit, attempt->loads.items[0].image, on->target->sm);
        if ((lacks_image(attempt) || is_stray) && is_excused(tally, counted, &support))
            fs_tally_excuse(tally, counted->unit);
        else
            record_attempt(tally, counted, attempt, &scratch, &loaded);
    }
    fs_tally_report_failures(tally, support.runs ? FS_VERDICT_PARTIAL : FS_VERDICT_FAILS,
                             FS_SEVERITY_ERROR);
    fs_tally_report_notes(tally);
    fs_judge_kernels(on, profile, loaded);
}
