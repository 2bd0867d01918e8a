/* What the fuzz targets share. Each target defines `fuzz`; a broken promise aborts. */
#ifndef FUZZ_SUPPORT_H
#define FUZZ_SUPPORT_H

#include "judge/check.h"
#include "report/page.h"

#include <stdio.h>
#include <stdlib.h>

/* The arena lasts for one input. */
void fuzz(struct fs_arena *arena, struct fs_span input);

#define PROMISE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "broken promise: %s\n", #condition), abort()))

/* Passes `succeeded` on. A failure must have said why. */
bool explained(bool succeeded, const struct fs_error *error);

/* Reads every byte, so that ASan sees a span that is too long. */
void touch(struct fs_span bytes);

/* A reader that touches each kernel's name. */
struct fs_module_reader module_reader(struct fs_arena *arena);

typedef bool host_parser(const struct fs_source *source, struct fs_arena *arena,
                         struct fs_host *host, struct fs_layout *layout, struct fs_error *error);
void read_host(struct fs_arena *arena, struct fs_span input, host_parser *parse);

/*
 * A path to a file of these bytes. Whatever other path an input names leads to the same bytes, so
 * a run opens nothing else on the machine.
 */
const char *as_file(struct fs_span bytes);

struct fs_inventory scan_for(struct fs_arena *arena, struct fs_span input,
                             const struct fs_request *request);
struct fs_request request_for(struct fs_arena *arena, const char *targets);

/* The text must be UTF-8 with no control character but line ends. */
struct fs_span render(struct fs_page page, fs_renderer *renderer, const void *subject);
/* The same, and it must parse. */
struct fs_span render_json(struct fs_page page, fs_renderer *renderer, const void *subject);

/* For any package: a pass with a problem is the worst fault. */
void check_package(struct fs_arena *arena, struct fs_span input);

#endif
