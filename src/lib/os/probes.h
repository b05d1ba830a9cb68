/* USDT probes of the provider "foreread". One that no tracer is attached to is a no-op. */
#ifndef FRD_OS_PROBES_H
#define FRD_OS_PROBES_H

#ifdef FRD_HAVE_SDT
#include <sys/sdt.h>
#ifdef __clang__
#pragma clang diagnostic ignored "-Wgnu-zero-variadic-macro-arguments" /* inside those macros */
#endif
#define FRD_PROBE1(name, a) DTRACE_PROBE1(foreread, name, a)
#define FRD_PROBE2(name, a, b) DTRACE_PROBE2(foreread, name, a, b)
#define FRD_PROBE3(name, a, b, c) DTRACE_PROBE3(foreread, name, a, b, c)
#else
#define FRD_PROBE1(name, a) ((void)(a))
#define FRD_PROBE2(name, a, b) ((void)(a), (void)(b))
#define FRD_PROBE3(name, a, b, c) ((void)(a), (void)(b), (void)(c))
#endif

#endif
