#include "cli/config_file.h"
#include "support.h"

void fuzz(struct fs_arena *arena, struct fs_span input) {
    static struct fs_config_key keys[] = {
        {"targets", FS_SETTING_MANY, false},
        {"exclude", FS_SETTING_MANY, true},
        {"driver", FS_SETTING_ONE, true},
        {"strict", FS_SETTING_SWITCH, true},
    };
    struct fs_config config = {0};
    struct fs_error error = {0};
    if (!explained(fs_config_parse(arena, "c.yaml", input,
                                   (fs_config_keys){keys, FS_COUNT(keys), 0}, &config, &error),
                   &error))
        return;
    FS_EACH(setting, config.settings)
        PROMISE(setting->key < FS_COUNT(keys) && setting->line);
    FS_EACH(ignore, config.ignores)
        PROMISE(*ignore->reason);
}
