/* A section's header in a COFF object or a PE image, after Microsoft's "PE Format". */
#ifndef FS_COFF_SECTION_H
#define FS_COFF_SECTION_H

enum {
    SECTION_NAME_BYTES = 8,
    SECTION_VIRTUAL_SIZE = 8,
    SECTION_ADDRESS = 12,
    SECTION_RAW_SIZE = 16,
    SECTION_OFFSET = 20,
    SECTION_RELOCATIONS = 24,
    SECTION_RELOCATION_COUNT = 32,
    SECTION_FLAGS = 36,
    SECTION_BYTES = 40,
};

#endif
