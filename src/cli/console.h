/* What every command does about its terminal, its signals and its exit status. */
#ifndef FRD_CLI_CONSOLE_H
#define FRD_CLI_CONSOLE_H

#include "lib/base/warning.h"
#include "lib/base/watch.h"

/* Call first. `name` starts every message. */
void console_start(const char *name);

/* From now on, signals set the stop flag. Progress shows if standard error is a terminal. */
const struct frd_watch *console_watch(void);
void console_clear_progress(void);

struct console_plain {
    char text[FRD_PATH_BYTES];
};

/*
 * A name or other text of the user's, fit to print: console_plain(path).text. A control character,
 * or a byte that is not UTF-8, becomes '?'. The messages below need no such call.
 */
struct console_plain console_plain(const char *text);

void console_note(const char *format, ...) FRD_PRINTF(1, 2);
void console_warn(const char *format, ...) FRD_PRINTF(1, 2);
void console_warn_coded(const char *code, const char *message);
void console_warn_all(const struct frd_warnings *warnings);
void console_complain(const struct frd_error *error);

/* Prints the error, if any, makes sure that the output arrived, and returns the exit status. */
int console_finish(const struct frd_error *error);

#endif
