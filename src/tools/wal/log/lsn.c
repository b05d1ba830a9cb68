#include "tools/wal/log/lsn.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *scan_half(const char *text, uint64_t *value)
{
    char digits[9] = "";
    const size_t length = strspn(text, "0123456789abcdefABCDEF");
    if (length == 0 || length >= sizeof digits)
        return NULL;
    *value = strtoull(memcpy(digits, text, length), NULL, 16);
    return text + length;
}

const char *frd_lsn_scan(const char *text, uint64_t *lsn)
{
    uint64_t high, low;
    text = scan_half(text, &high);
    if (text == NULL || *text != '/' || (text = scan_half(text + 1, &low)) == NULL)
        return NULL;
    *lsn = high << 32 | low;
    return text;
}

bool frd_lsn_parse(const char *name, const char *text, uint64_t *lsn, struct frd_error *error)
{
    const char *const rest = frd_lsn_scan(text, lsn);
    return (rest != NULL && *rest == '\0' && *lsn != 0) ||
           FRD_FAIL(error, FRD_INVALID, "%s: '%.64s' is not a WAL position such as 16/B374D848",
                    name, text);
}

struct frd_shown frd_show_lsn(uint64_t lsn)
{
    struct frd_shown shown;
    snprintf(shown.text, sizeof shown.text, "%" PRIX32 "/%08" PRIX32, (uint32_t)(lsn >> 32),
             (uint32_t)lsn);
    return shown;
}
