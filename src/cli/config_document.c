#include "cli/config_document.h"

#include "base/limits.h"

static void start_parser(yaml_parser_t *parser, struct fs_span text) {
    if (!yaml_parser_initialize(parser))
        fs_out_of_memory();
    yaml_parser_set_input_string(parser, text.size ? text.data : (const uint8_t *)"", text.size);
}

static const char *hint_for(const yaml_parser_t *parser) {
    const char *context = parser->context ?: "";
    if (parser->error == YAML_READER_ERROR)
        return "; save the file as UTF-8";
    if (strstr(context, "alias") || strstr(parser->problem, "alias"))
        return "; put quotes around a pattern that begins with *";
    if (strstr(parser->problem, "tab") || strstr(parser->problem, "cannot start any token"))
        return "; indent with spaces, not tabs, and put quotes around a value with signs in it";
    if (strstr(parser->problem, "mapping values"))
        return "; check the indentation, and put quotes around a value with a colon in it";
    if (strstr(parser->problem, "expected ':'"))
        return "; write 'key: value', with an ordinary space after the colon";
    return "";
}

static bool refuse(const yaml_parser_t *parser, struct fs_span text, size_t *line,
                   struct fs_error *error) {
    if (parser->error == YAML_MEMORY_ERROR)
        fs_out_of_memory();
    *line = parser->problem_mark.line + 1;
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
        *line += fs_span_u8(text, i) == '\n';
    if (parser->context && parser->context_mark.line != parser->problem_mark.line)
        return FS_FAIL(error, FS_CAUSE_USAGE, "not valid YAML: %s %s from line %zu%s",
                       parser->problem, parser->context, parser->context_mark.line + 1,
                       hint_for(parser));
    return FS_FAIL(error, FS_CAUSE_USAGE, "not valid YAML: %s%s", parser->problem,
                   hint_for(parser));
}

/* libyaml's loader takes quadratic time on deep nesting and on many anchors. */
static bool is_modest(struct fs_span text, size_t *line, struct fs_error *error) {
    __attribute__((cleanup(yaml_parser_delete))) yaml_parser_t parser;
    start_parser(&parser, text);
    uint64_t depth = 0;
    size_t documents = 0;
    for (uint64_t count = 0;; count++) {
        __attribute__((cleanup(yaml_event_delete))) yaml_event_t event = {0};
        if (!yaml_parser_parse(&parser, &event))
            return refuse(&parser, text, line, error);
        if (event.type == YAML_STREAM_END_EVENT)
            return true;
        *line = event.start_mark.line + 1;
        depth += event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT;
        depth -= event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
        documents += event.type == YAML_DOCUMENT_START_EVENT;
        if (documents > 1 && depth)
            return FS_FAIL(error, FS_CAUSE_USAGE, "a second document; take out the --- above it");
        if (!fs_within_limit(depth, FS_LIMIT_NESTING, "nesting", error) ||
            !fs_within_limit(count, FS_LIMIT_CONFIG_VALUES, "keys and values", error))
            return false;
    }
}

bool fs_yaml_load(struct fs_span text, yaml_document_t *document, size_t *line,
                  struct fs_error *error) {
    if (!is_modest(text, line, error))
        return false;
    __attribute__((cleanup(yaml_parser_delete))) yaml_parser_t parser;
    start_parser(&parser, text);
    return yaml_parser_load(&parser, document) || refuse(&parser, text, line, error);
}
