#include "cli/args.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/console.h"
#include "lib/config/options.h"

enum {
    HELP_COLUMN = 24,
    LINE_WIDTH = 80,
    FIRST_LONG_CODE = 256,
};

static const char usual_statuses[] =
    "0 done, 1 failed, 2 bad input, 3 impossible here, 128 + signal.";

static const struct flag json_flag = {.name = "json", .help = "print one line of JSON, not text"};
static const struct flag help_flag = {.name = "help", .help = "print this help", .letter = 'h'};
static const struct flag version_flag = {.name = "version", .help = "print the version"};

/* The command's own flags, then those that commands share, then NULL. */
static const struct flag *flag_at(const struct command *command, size_t index)
{
    static const struct flag *const shared[] = {&json_flag, &help_flag, &version_flag, NULL};
    return index < command->flag_count
               ? &command->flags[index]
               : shared[index - command->flag_count + (command->json == NULL)];
}

static void print_flag(const struct flag *flag)
{
    int column = flag->letter != '\0' ? printf("  -%c, --%s", flag->letter, flag->name)
                                      : printf("  --%s", flag->name);
    if (flag->argument != NULL)
        column += printf(" %s", flag->argument);

    char text[256];
    if (flag->preset != NULL)
        snprintf(text, sizeof text, "%s (default: %s)", flag->help, flag->preset);
    else
        snprintf(text, sizeof text, "%s", flag->help);

    bool fresh_line = column > HELP_COLUMN - 2;
    for (char *rest, *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (fresh_line || column + 1 + (int)strlen(word) > LINE_WIDTH)
            column = printf("\n") - 1;
        column += printf("%*s%s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", word);
        fresh_line = false;
    }
    putchar('\n');
}

_Noreturn static void answer(const struct command *command, const struct flag *flag)
{
    if (flag == &version_flag) {
        printf("%.*s %s\n", (int)strcspn(command->usage, " "), command->usage, FRD_VERSION);
    } else {
        printf("Usage: %s\n\n%s\n\nOptions:\n", command->usage, command->about);
        for (size_t i = 0; flag_at(command, i) != NULL; i++)
            print_flag(flag_at(command, i));
        putchar('\n');
        if (command->explain != NULL)
            command->explain(command->context);
        printf("Exit status: %s\n\nExamples:\n%s\n",
               command->statuses != NULL ? command->statuses : usual_statuses, command->examples);
    }
    exit(console_finish(&(struct frd_error){0}));
}

struct getopt_tables {
    struct option names[ARGS_FLAG_LIMIT + 4];
    char letters[2 * ARGS_FLAG_LIMIT + 8];
};

static void build_tables(const struct command *command, struct getopt_tables *tables)
{
    *tables = (struct getopt_tables){.letters = "+:"};
    char *letter = tables->letters + 2;

    for (size_t i = 0; flag_at(command, i) != NULL; i++) {
        const struct flag *const flag = flag_at(command, i);
        const int takes = flag->argument != NULL ? required_argument : optional_argument;
        tables->names[i] = (struct option){flag->name, takes, NULL, FIRST_LONG_CODE + (int)i};
        if (flag->letter != '\0')
            *letter++ = flag->letter;
        if (flag->letter != '\0' && flag->argument != NULL)
            *letter++ = ':';
    }
}

/* Abbreviations are refused, since a new option could change their meaning. */
static const struct flag *identify(const struct command *command, int code, const char *word)
{
    if (code >= FIRST_LONG_CODE) {
        const struct flag *const flag = flag_at(command, (size_t)(code - FIRST_LONG_CODE));
        return strcspn(word, "=") == 2 + strlen(flag->name) ? flag : NULL;
    }
    for (size_t i = 0; flag_at(command, i) != NULL; i++)
        if (flag_at(command, i)->letter == code)
            return flag_at(command, i);
    return NULL;
}

static bool is_operand(const char *word)
{
    return word[0] != '-' || word[1] == '\0' || isdigit((unsigned char)word[1]);
}

struct operands args_parse(const struct command *command, int argc, char **argv,
                           struct frd_error *error)
{
    struct getopt_tables tables;
    struct operands operands = {.each = argv + 1};
    bool options_ended = false;

    build_tables(command, &tables);
    for (optind = 1; optind < argc;) {
        char *const word = argv[optind];
        if (options_ended || is_operand(word)) {
            operands.each[operands.count++] = argv[optind++];
            continue;
        }
        if (strcmp(word, "--") == 0) {
            options_ended = true;
            optind++;
            continue;
        }

        const int code = getopt_long(argc, argv, tables.letters, tables.names, NULL);
        const struct flag *const flag = identify(command, code, word);
        const char *const value = optarg != NULL ? optarg : "on";
        if (code == ':')
            frd_error_set(error, FRD_INVALID, "%.64s needs a value; see --help", word);
        else if (flag == NULL)
            frd_error_set(error, FRD_INVALID, "unknown option '%.64s'; see --help", word);
        else if (flag == &help_flag || flag == &version_flag)
            answer(command, flag);
        else if (flag == &json_flag)
            *command->json = args_switch(flag, value, error);
        else
            command->take(command->context, flag, value);
    }
    return operands;
}

bool args_expect(const struct command *command, struct operands operands, size_t least, size_t most,
                 struct frd_error *error)
{
    if (operands.count < least)
        return FRD_FAIL(error, FRD_INVALID, "too few arguments\nUsage: %s", command->usage);
    if (operands.count > most)
        return FRD_FAIL(error, FRD_INVALID, "'%.64s' is one argument too many\nUsage: %s",
                        operands.each[most], command->usage);
    return error->status == FRD_OK;
}

int args_dispatch(struct command command, const struct subcommand *subcommands, size_t count,
                  int argc, char **argv)
{
    char about[1024];
    size_t used = (size_t)snprintf(about, sizeof about, "%s", command.about);
    for (size_t i = 0; i < count; i++) {
        if (argc > 1 && strcmp(argv[1], subcommands[i].name) == 0)
            return subcommands[i].main(argc - 1, argv + 1);
        used += (size_t)snprintf(about + used, sizeof about - used, "\n  %-8s %s",
                                 subcommands[i].name, subcommands[i].summary);
    }
    command.about = about;

    struct frd_error error = {0};
    const struct operands operands = args_parse(&command, argc > 2 ? 2 : argc, argv, &error);
    if (operands.count > 0)
        frd_error_set(&error, FRD_INVALID, "unknown command '%.64s'\nUsage: %s\n%s",
                      operands.each[0], command.usage, about);
    frd_error_set(&error, FRD_INVALID, "too few arguments\nUsage: %s\n%s", command.usage, about);
    return console_finish(&error);
}

bool args_switch(const struct flag *flag, const char *value, struct frd_error *error)
{
    bool on = true;
    frd_value_switch.parse(&(struct frd_option){.name = flag->name}, value, &on, error);
    return on;
}
