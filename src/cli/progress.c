#include "cli/progress.h"

#include "base/text.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { QUIET_MILLISECONDS = 700, REDRAW_MILLISECONDS = 100, NAME_BYTES = 40 };

#define CLEAR_LINE "\r\033[K"

static struct {
    int64_t next_draw;
    bool drawn;
} progress;

static int64_t milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool fs_progress_begin(void) {
    progress.next_draw = milliseconds() + QUIET_MILLISECONDS;
    return isatty(STDERR_FILENO);
}

void fs_progress_end(void) {
    if (progress.drawn)
        fputs(CLEAR_LINE, stderr);
    progress.drawn = false;
}

static bool is_time_to_draw(void) {
    if (milliseconds() < progress.next_draw)
        return false;
    progress.next_draw = milliseconds() + REDRAW_MILLISECONDS;
    progress.drawn = true;
    return true;
}

void fs_progress_of_scan(size_t files, uint64_t bytes, const char *path) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    if (is_time_to_draw())
        fprintf(stderr, CLEAR_LINE "%s, %s: %s", fs_counted(&arena, files, "file"),
                fs_size_text(&arena, bytes),
                fs_printable(&arena, fs_format(&arena, "%.*s", NAME_BYTES, basename(path))));
}

void fs_progress_of_download(uint64_t bytes) {
    FS_AUTO_ARENA struct fs_arena arena = {0};
    if (is_time_to_draw())
        fprintf(stderr, CLEAR_LINE "  %s so far", fs_size_text(&arena, bytes));
}
