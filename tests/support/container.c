#include "support/container.h"

void save_container(const char *settings) {
    scratch_file("config.json", fs_span_of(fs_format(&test_arena,
                                                     "{\"os\":\"linux\",\"architecture\":\"amd64\","
                                                     "\"config\":{\"Env\":[%s]}}",
                                                     settings)));
    scratch_file("manifest.json",
                 FS_LITERAL("[{\"Config\":\"config.json\",\"Layers\":[\"layer.tar\"]}]"));
    struct ran ran = shell(
        "tar -C root -cf layer.tar . && tar -cf image.tar layer.tar config.json manifest.json");
    assert_status(ran, 0);
}
