/* Writes a JSON report one record a line, since a tree of a large one would take much memory. */
#ifndef FS_REPORT_JSON_H
#define FS_REPORT_JSON_H

#include "model/inventory.h"
#include "report/page.h"

#include <jansson.h>

enum { FS_JSON_SCHEMA = 1 };

/* Opens the top-level object with its "schema" and "command". */
void fs_json_begin(struct fs_page *page, const char *command);
void fs_json_end(struct fs_page *page);

/* These take over the value's reference. */
void fs_json_field(struct fs_page *page, const char *key, json_t *value);
void fs_json_begin_array(struct fs_page *page, const char *key);
void fs_json_item(struct fs_page *page, json_t *value);
void fs_json_end_array(struct fs_page *page);

/* For an item that the caller writes itself. */
void fs_json_begin_item(struct fs_page *page);

/* An object's text without its braces. Takes over the reference. */
const char *fs_json_members(struct fs_arena *arena, json_t *object);

/* The "errors" field: whatever could not be read. */
void fs_json_errors(struct fs_page *page, const struct fs_inventory *inventory);

/* NULL, and version 0, give null. Bytes that are not UTF-8 are written as \xNN. */
json_t *fs_json_text(const char *text);
json_t *fs_json_texts(fs_strings texts);
json_t *fs_json_numbers(fs_numbers numbers);
json_t *fs_json_version(fs_version version);
json_t *fs_json_capability(int sm);

#endif
