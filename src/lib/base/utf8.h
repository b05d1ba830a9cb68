/* Users' text is usually UTF-8, but a file's name can hold anything. */
#ifndef FRD_BASE_UTF8_H
#define FRD_BASE_UTF8_H

#include "lib/base/base.h"

/* The bytes of the character that starts here, or 0 if it is not well formed. */
static inline size_t frd_utf8_length(const char *text)
{
    const unsigned char *const bytes = (const unsigned char *)text;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
        return bytes[0] < 0x80;

    const size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < length; i++)
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
    /* These bounds leave out overlong forms, surrogates and what lies past U+10FFFF. */
    const int least = bytes[0] == 0xe0 ? 0xa0 : bytes[0] == 0xf0 ? 0x90 : 0x80;
    const int most = bytes[0] == 0xed ? 0x9f : bytes[0] == 0xf4 ? 0x8f : 0xbf;
    return bytes[1] >= least && bytes[1] <= most ? length : 0;
}

/* The same, but 0 too for a character that terminals obey or that XML forbids. */
static inline size_t frd_printable_length(const char *text)
{
    const unsigned char *const bytes = (const unsigned char *)text;
    const bool is_control = bytes[0] < ' ' || bytes[0] == 0x7f ||
                            (bytes[0] == 0xc2 && bytes[1] < 0xa0) ||
                            (bytes[0] == 0xef && bytes[1] == 0xbf && bytes[2] >= 0xbe);
    return is_control ? 0 : frd_utf8_length(text);
}

#endif
