/*
 * Reads the scopes of a mangled name, without the cost of demangling it. The Itanium C++ ABI writes
 * each part as its length and its text, so at::native::fill<int> begins _ZN2at6native4fillI. nvcc
 * adds names of its own for what is private to a source file. Results borrow from the symbol.
 */
#ifndef FS_BASE_MANGLED_H
#define FS_BASE_MANGLED_H

#include "base/buffer.h"

bool fs_symbol_is_mangled(struct fs_span symbol);

/* Whether it lies in a namespace or a class. */
bool fs_symbol_is_nested(struct fs_span symbol);

/* Whether it is a virtual table, type data, or something else that the compiler makes. */
bool fs_symbol_is_special(struct fs_span symbol);

bool fs_symbol_is_static(struct fs_span symbol);
bool fs_symbol_has_anonymous_namespace(struct fs_span symbol);

/* Drops the `__nv_static_...` prefix that separate compilation gives to static names. */
struct fs_span fs_symbol_without_prefix(struct fs_span symbol);

/* Each span is empty where the symbol has no such part. */
struct fs_symbol_scopes {
    struct fs_span outer; /* the outermost namespace or class: `at` */
    struct fs_span both;  /* with the next, as they are mangled: `at6native` */
    struct fs_span name;  /* the symbol's own name, if it lies in no scope */
};
struct fs_symbol_scopes fs_symbol_scopes(struct fs_span symbol);

/* The outermost namespace that has a name, or else the kernel's own name. */
struct fs_span fs_kernel_first_name(const char *symbol);

/*
 * Replaces `key` with the qualified name, such as `at::native::fill`, without anonymous namespaces,
 * which differ from one unit to the next. Returns whether the kernel is an instance of a template.
 */
bool fs_kernel_template(const char *symbol, struct fs_buffer *key);

/* Whether one of the namespaces or classes around the function or lambda has this name. */
bool fs_symbol_lies_in(struct fs_span symbol, const char *scope);

/*
 * The start of the symbol, which all instances of a template share. If the first argument is a
 * class in a namespace, it includes that name too, since a template like cutlass::Kernel only wraps
 * it.
 */
struct fs_span fs_symbol_stem(struct fs_span symbol);

/*
 * The source file, such as `fill_cu`, where nvcc has put it into a private name. Otherwise empty.
 */
struct fs_span fs_symbol_source_file(struct fs_span symbol);

/*
 * The symbol without nvcc's private names, in `name`. Those hold a hash of the source, so only the
 * rest stays the same from one release of a library to the next.
 */
struct fs_span fs_symbol_without_hashes(struct fs_span symbol, struct fs_buffer *name);

#endif
