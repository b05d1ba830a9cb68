/*
 * Invariants. The sanitizer builds and the fuzzers define FRD_ASSERTIONS, and check them. In the
 * release build the condition is compiled, so that it cannot rot, but never evaluated.
 */
#ifndef FRD_BASE_ASSERT_H
#define FRD_BASE_ASSERT_H

#ifdef FRD_ASSERTIONS
#undef NDEBUG
#include <assert.h>
#define FRD_ASSERT(condition) assert(condition)
#else
#define FRD_ASSERT(condition) ((void)(0 && (condition)))
#endif

#endif
