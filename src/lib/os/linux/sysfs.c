#include "lib/os/linux/sysfs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool frd_sysfs_line(const char *directory, const char *name, char *text, size_t size)
{
    char path[FRD_PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s", directory, name);

    FILE *const file = fopen(path, "re");
    if (file == NULL)
        return false;
    const bool found = fgets(text, (int)size, file) != NULL;
    fclose(file);
    if (found)
        text[strcspn(text, "\n")] = '\0';
    return found;
}

uint64_t frd_sysfs_number(const char *directory, const char *name)
{
    char text[32];
    if (!frd_sysfs_line(directory, name, text, sizeof text))
        return FRD_UNKNOWN;

    char *end;
    const uint64_t number = strtoull(text, &end, 10);
    return end == text ? FRD_UNKNOWN : number;
}

bool frd_sysfs_field(const char *path, const char *key, char *text, size_t size)
{
    FILE *const file = fopen(path, "re");
    if (file == NULL)
        return false;

    const size_t key_length = strlen(key);
    char *line = NULL;
    size_t capacity = 0;
    bool found = false;
    while (!found && getline(&line, &capacity, file) > 0) {
        if (strncmp(line, key, key_length) != 0)
            continue;
        const char *value = line + key_length + strspn(line + key_length, " \t");
        found = *value == ':';
        value += strspn(value, ": \t");
        if (found)
            snprintf(text, size, "%.*s", (int)strcspn(value, "\n"), value);
    }
    free(line);
    fclose(file);
    return found;
}
