// The capability comes from a shared library that has no device code.
#include "another-file.cc"
