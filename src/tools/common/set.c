#include "tools/common/set.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/array.h"
#include "lib/base/random.h"

struct frd_member {
    size_t size;
    char bytes[];
};

uint64_t frd_hash_bytes(const void *bytes, size_t size)
{
    uint64_t hash = size;
    for (size_t done = 0; done < size; done += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + done, frd_min(sizeof word, size - done));
        hash = frd_hash(hash + word + UINT64_C(0x9e3779b97f4a7c15));
    }
    return hash;
}

static uint32_t *slot_for(const struct frd_set *set, const char *bytes, size_t size)
{
    for (uint64_t hash = frd_hash_bytes(bytes, size);; hash++) {
        uint32_t *const slot = &set->slots[hash & (set->slot_count - 1)];
        if (*slot == 0)
            return slot;
        const struct frd_member *const member = set->members[*slot - 1];
        if (member->size == size && memcmp(member->bytes, bytes, size) == 0)
            return slot;
    }
}

static bool enlarge(struct frd_set *set)
{
    const uint32_t slot_count = set->slot_count == 0 ? 16 : 2 * set->slot_count;
    if (slot_count == 0)
        return false;
    struct frd_member **const members = realloc(set->members, slot_count / 2 * sizeof *members);
    if (members == NULL)
        return false;
    set->members = members;

    uint32_t *const slots = calloc(slot_count, sizeof *slots);
    if (slots == NULL)
        return false;
    free(set->slots);
    set->slots = slots;
    set->slot_count = slot_count;
    for (uint32_t i = 0; i < set->count; i++)
        *slot_for(set, members[i]->bytes, members[i]->size) = i + 1;
    return true;
}

static uint32_t fail(struct frd_set *set)
{
    set->failed = true;
    return 0;
}

uint32_t frd_set_add(struct frd_set *set, const void *bytes, size_t size)
{
    if (set->count == set->slot_count / 2 && !enlarge(set))
        return fail(set);

    uint32_t *const slot = slot_for(set, bytes, size);
    if (*slot == 0) {
        struct frd_member *const member = malloc(sizeof *member + size + 1);
        if (member == NULL)
            return fail(set);
        member->size = size;
        memcpy(member->bytes, bytes, size);
        member->bytes[size] = '\0';
        set->members[set->count++] = member;
        *slot = set->count;
    }
    return *slot - 1;
}

uint32_t frd_set_add_text(struct frd_set *set, const char *text)
{
    return frd_set_add(set, text, strlen(text));
}

uint32_t frd_set_format(struct frd_set *set, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return fail(set);

    const uint32_t number = frd_set_add(set, text, (size_t)length);
    free(text);
    return number;
}

bool frd_set_with_item(struct frd_set *set, const void *bytes, size_t size, void *array,
                       size_t item_bytes, uint32_t *number)
{
    if (frd_set_find(set, bytes, size, number))
        return true;
    uint8_t *items;
    memcpy(&items, array, sizeof items);
    items = frd_array_grown(items, set->count, item_bytes);
    set->failed |= items == NULL;
    if (items != NULL) {
        memcpy(array, &items, sizeof items);
        memset(items + set->count * item_bytes, 0, item_bytes);
        *number = frd_set_add(set, bytes, size);
    }
    return !set->failed;
}

bool frd_set_find(const struct frd_set *set, const void *bytes, size_t size, uint32_t *number)
{
    const uint32_t slot = set->count > 0 ? *slot_for(set, bytes, size) : 0;
    *number = slot - 1;
    return slot != 0;
}

const void *frd_set_get(const struct frd_set *set, uint32_t number)
{
    return number < set->count ? set->members[number]->bytes : "";
}

size_t frd_set_size(const struct frd_set *set, uint32_t number)
{
    return number < set->count ? set->members[number]->size : 0;
}

void frd_set_free(struct frd_set *set)
{
    for (uint32_t i = 0; i < set->count; i++)
        free(set->members[i]);
    free(set->members);
    free(set->slots);
    *set = (struct frd_set){0};
}
