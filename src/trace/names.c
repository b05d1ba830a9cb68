#include "trace/names.h"

#include <stdlib.h>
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

struct frd_name {
    char *text;
    uint32_t hash;
    uint32_t number;
};

/* FNV-1a, folded. */
static uint32_t hash_of(const char *name)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (; *name != '\0'; name++)
        hash = (hash ^ (uint8_t)*name) * UINT64_C(0x100000001b3);
    return (uint32_t)(hash ^ hash >> 32);
}

/* The name's slot, or the empty one where it would go. */
static struct frd_name *slot_for(const struct frd_names *names, const char *name, uint32_t hash)
{
    for (uint32_t i = hash;; i++) {
        struct frd_name *const slot = &names->slots[i & (names->capacity - 1)];
        if (slot->text == NULL || (slot->hash == hash && strcmp(slot->text, name) == 0))
            return slot;
    }
}

bool frd_names_find(const struct frd_names *names, const char *name, uint32_t *number)
{
    const struct frd_name *const slot =
        names->count > 0 ? slot_for(names, name, hash_of(name)) : NULL;
    if (slot == NULL || slot->text == NULL)
        return false;
    *number = slot->number;
    return true;
}

static bool grow(struct frd_names *names)
{
    const struct frd_names old = *names;
    const uint32_t capacity = old.capacity > 0 ? 2 * old.capacity : 16;
    struct frd_name *const slots = calloc(capacity, sizeof *slots);
    if (slots == NULL)
        return false;

    *names = (struct frd_names){slots, capacity, old.count};
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i].text != NULL)
            *slot_for(names, old.slots[i].text, old.slots[i].hash) = old.slots[i];
    free(old.slots);
    return true;
}

bool frd_names_add(struct frd_names *names, const char *name, uint32_t number)
{
    if (names->count == names->capacity / 2 && !grow(names))
        return false;
    const uint32_t hash = hash_of(name);
    struct frd_name *const slot = slot_for(names, name, hash);
    *slot = (struct frd_name){strdup(name), hash, number};
    names->count += slot->text != NULL;
    return slot->text != NULL;
}

void frd_names_free(struct frd_names *names)
{
    for (uint32_t i = 0; i < names->capacity; i++)
        free(names->slots[i].text);
    free(names->slots);
}
