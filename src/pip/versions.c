#include "pip/versions.h"

#include "model/python_names.h"
#include "pip/process.h"

static void append_texts(json_t *array, fs_strings texts) {
    FS_EACH(text, texts)
        json_array_append_new(array, json_string(*text));
}

/*
 * `versions` maps projects to lists of versions. The answer has the same form, newest first, with
 * only those that the order and the requirements of the wheels allow.
 */
static json_t *admitted_versions(const struct fs_pip *pip, const struct fs_pip_order *order,
                                 fs_strings wheels, json_t *versions, struct fs_error *error) {
    json_auto_t *question = json_pack("{s[] s[] sO sb}", "requirements", "wheels", "versions",
                                      versions, "prereleases", pip->takes_prereleases);
    json_t *requirements = json_object_get(question, "requirements");
    FS_EACH(requirement, order->requirements)
        json_array_append_new(requirements, json_string(requirement->text));
    append_texts(requirements, order->constraints);
    append_texts(json_object_get(question, "wheels"), wheels);
    return fs_pip_ask(pip, "admit", question, error);
}

bool fs_pip_allowed_versions(const struct fs_pip *pip, const struct fs_pip_requirement *requirement,
                             fs_strings versions, fs_strings *allowed, struct fs_error *error) {
    struct fs_pip_order order = {0};
    *FS_PUSH(pip->arena, order.requirements) = *requirement;
    json_auto_t *question = json_pack("{s[]}", requirement->name);
    append_texts(json_object_get(question, requirement->name), versions);
    json_auto_t *answer = admitted_versions(pip, &order, (fs_strings){0}, question, error);
    const json_t *texts = json_object_get(answer, requirement->name);
    *allowed = (fs_strings){0};
    for (size_t i = 0; i < json_array_size(texts); i++)
        *FS_PUSH(pip->arena, *allowed) = fs_answer_text(pip, json_array_get(texts, i)) ?: "";
    return answer != NULL;
}

fs_wheel_requirements fs_pip_peek_requirements(const struct fs_pip *pip, const char *requirement) {
    json_auto_t *question = json_pack("{ss s[]}", "requirement", requirement, "options");
    append_texts(json_object_get(question, "options"), fs_pip_search_options(pip));
    json_auto_t *answer = fs_pip_ask(pip, "peek", question, &(struct fs_error){0});
    fs_wheel_requirements requirements = {0};
    for (size_t i = 0; i < json_array_size(answer); i++) {
        const json_t *each = json_array_get(answer, i);
        *FS_PUSH(pip->arena, requirements) = (struct fs_wheel_requirement){
            .name = fs_answer_text(pip, json_object_get(each, "name")) ?: "",
            .lowest = fs_answer_text(pip, json_object_get(each, "lowest")),
            .is_pinned = json_is_true(json_object_get(each, "is_pinned")),
            .required_by = fs_answer_text(pip, json_object_get(each, "required_by"))};
    }
    return requirements;
}

/* Maps each project that has source archives newer than its wheel to the versions of all those. */
static json_t *versions_beyond_wheels(const struct fs_download *download) {
    FS_AUTO_ARENA struct fs_arena scratch = {0};
    json_auto_t *chosen = json_object();
    FS_EACH(wheel, download->wheels)
        json_object_set_new(chosen, fs_wheel_project(&scratch, *wheel),
                            json_string(fs_wheel_version(&scratch, *wheel)));
    json_t *versions = json_object();
    FS_EACH(source, download->sources) {
        json_t *wheel_version = json_object_get(chosen, source->project);
        if (!wheel_version ||
            fs_project_version_order(source->version, json_string_value(wheel_version)) <= 0)
            continue;
        /* Without the wheel's version beside them, pre-releases would pass as a last resort. */
        if (!json_object_get(versions, source->project))
            json_object_set_new(versions, source->project, json_pack("[O]", wheel_version));
        json_array_append_new(json_object_get(versions, source->project),
                              json_string(source->version));
    }
    return versions;
}

/* The log also names archives that are yanked or need another Python, so pip itself is asked. */
static bool find_installable(const struct fs_pip *pip, const struct fs_pip_order *order,
                             const json_t *candidates, struct fs_newer_source *newer,
                             struct fs_error *error) {
    struct fs_version_list offered;
    if (!fs_pip_offered_versions(pip, order->settings, newer->project, true, &offered, error))
        return false;
    for (size_t i = 0; !newer->version && i < json_array_size(candidates); i++) {
        const char *candidate = json_string_value(json_array_get(candidates, i)) ?: "";
        FS_EACH(version, offered.versions)
            if (strcmp(*version, candidate) == 0 &&
                fs_project_version_order(*version, newer->wheel_version) > 0)
                newer->version = *version;
    }
    return true;
}

bool fs_pip_newer_sources(const struct fs_pip *pip, const struct fs_pip_order *order,
                          const struct fs_download *download, fs_newer_sources *newer,
                          struct fs_error *error) {
    *newer = (fs_newer_sources){0};
    json_auto_t *versions = versions_beyond_wheels(download);
    if (order->prefers_wheels || !json_object_size(versions))
        return true;
    json_auto_t *admitted = admitted_versions(pip, order, download->wheels, versions, error);
    if (!admitted)
        return false;
    FS_EACH(wheel, download->wheels) {
        struct fs_newer_source source = {.project = fs_wheel_project(pip->arena, *wheel),
                                         .wheel_version = fs_wheel_version(pip->arena, *wheel)};
        const json_t *candidates = json_object_get(admitted, source.project);
        if (json_array_size(candidates) > 1 &&
            !find_installable(pip, order, candidates, &source, error))
            return false;
        if (source.version)
            *FS_PUSH(pip->arena, *newer) = source;
    }
    return true;
}
