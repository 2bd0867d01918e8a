#include "commands/delivery.h"

const char *fs_receipt_name(enum fs_receipt receipt) {
    static const char *const names[] = {"none", "refused", "missing", "unknown", "stub", "code"};
    return names[receipt];
}

/* The driver turns to a link's inputs only when the link has no image. */
static void add_relinked(const struct fs_case *on, const struct fs_load_unit *link,
                         struct fs_load *loads) {
    fs_loads inputs = fs_load_link(on, link, on->arena);
    bool links = true;
    FS_EACH(input, inputs)
        links &= !fs_fate_stops_link(input->fate);
    FS_EACH(input, inputs) {
        if (!input->relinks)
            continue;
        if (!links && input->fate == FS_FATE_LOADS)
            input->fate = FS_FATE_LINK_LACKS_CALLEE;
        loads[input->unit->index * on->judge->request->targets.count + on->target_index] = *input;
    }
}

const struct fs_load *fs_file_loads(struct fs_arena *arena, const struct fs_request *request,
                                    const struct fs_file *file) {
    size_t targets = request->targets.count;
    struct fs_load *loads = FS_NEW(arena, struct fs_load, file->units.count * targets);
    if (!targets)
        return loads;
    struct fs_profile profile = fs_profile_file(arena, request, file);
    bool has_link = fs_file_has_link(file);
    struct fs_judge judge = {.arena = arena, .request = request};
    for (size_t i = 0; i < targets; i++) {
        struct fs_case on = {.judge = &judge,
                             .arena = arena,
                             .file = file,
                             .target = &request->targets.items[i],
                             .target_index = i,
                             .driver = &request->targets.items[i].driver};
        FS_EACH(unit, file->units)
            loads[unit->index * targets + i] =
                has_link && unit->role == FS_ROLE_RELOCATABLE
                    ? (struct fs_load){.fate = FS_FATE_NO_IMAGE, .unit = unit}
                    : fs_load_unit(&on, unit, profile.awaits_link);
        FS_EACH(counted, profile.units)
            if (counted->inputs.count)
                add_relinked(&on, counted, loads);
    }
    return loads;
}

static enum fs_receipt receipt_of(const struct fs_load *load, uint32_t kernel) {
    if (fs_fate_is_undecided(load->fate))
        return FS_GETS_UNKNOWN;
    if (load->fate != FS_FATE_LOADS)
        return load->image ? FS_GETS_REFUSED : FS_GETS_NONE;
    const struct fs_content *content = fs_image_content(load->image);
    const struct fs_body *body = fs_content_body(content, kernel);
    if (!body)
        return content ? FS_GETS_MISSING : FS_GETS_UNKNOWN;
    return body->stub ? FS_GETS_STUB : FS_GETS_CODE;
}

struct fs_delivery fs_delivery_of(const struct fs_load *load, uint32_t kernel) {
    return (struct fs_delivery){receipt_of(load, kernel), load->image};
}
