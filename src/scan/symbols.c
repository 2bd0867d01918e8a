/* What a host file imports and exports. */
#include "scan/part.h"

void fs_symbols_read(struct fs_part *part) {
    (void)part;
}
