#include "tools/common/trace/names.h"

#include <stdio.h>
#include <string.h>

static bool append_components(char *path, size_t *used, const char *name)
{
    for (size_t length; *name != '\0'; name += length + (name[length] == '/')) {
        length = strcspn(name, "/");
        if (length == 0 || (length == 1 && name[0] == '.'))
            continue;
        if (*used + 1 + length >= FRD_PATH_BYTES)
            return false;
        if (*used > 0 && path[*used - 1] != '/')
            path[(*used)++] = '/';
        memcpy(path + *used, name, length);
        *used += length;
    }
    return true;
}

bool frd_name_join(char path[FRD_PATH_BYTES], const char *directory, const char *name)
{
    size_t used = 0;
    if (name[0] == '/' || directory[0] == '/')
        path[used++] = '/';
    const bool fits = (name[0] == '/' || append_components(path, &used, directory)) &&
                      append_components(path, &used, name);
    if (used == 0)
        path[used++] = '.';
    path[used] = '\0';
    return fits;
}

const char *frd_name_after(const char *path, const char *prefix)
{
    const size_t length = strcmp(prefix, "/") == 0 ? 0 : strlen(prefix);
    if (strncmp(path, prefix, length) != 0 || (path[length] != '\0' && path[length] != '/'))
        return NULL;
    return path + length + (path[length] == '/');
}

void frd_name_show(char *shown, size_t size, const char *name)
{
    snprintf(shown, size, "%s", name);
    for (char *c = shown; *c != '\0'; c++)
        if ((uint8_t)*c < ' ' || *c == '\x7f')
            *c = '?';
}
