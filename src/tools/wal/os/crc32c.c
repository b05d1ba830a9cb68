#include "tools/wal/os/crc32c.h"

#include <string.h>

#if defined(__x86_64__)
#include <nmmintrin.h>
#define TARGET __attribute__((target("sse4.2,crc32")))
#define CPU_HAS_IT __builtin_cpu_supports("sse4.2")
#define ADD_WORD(crc, word) (uint32_t) _mm_crc32_u64(crc, word)
#define ADD_BYTE(crc, byte) _mm_crc32_u8(crc, byte)
#elif defined(__AARCH64EL__) && defined(__linux__)
#include <sys/auxv.h>
#define CPU_HAS_IT ((getauxval(AT_HWCAP) & HWCAP_CRC32) != 0)
#ifdef __clang__
#define TARGET __attribute__((target("crc")))
#define ADD_WORD(crc, word) __builtin_arm_crc32cd(crc, word)
#define ADD_BYTE(crc, byte) __builtin_arm_crc32cb(crc, byte)
#else
#define TARGET __attribute__((target("+crc")))
#define ADD_WORD(crc, word) __builtin_aarch64_crc32cx(crc, word)
#define ADD_BYTE(crc, byte) __builtin_aarch64_crc32cb(crc, byte)
#endif
#else
#define CPU_HAS_IT false
#endif

#define POLYNOMIAL UINT32_C(0x82f63b78) /* bit-reversed */

void frd_crc32c_init(struct frd_crc32c *engine)
{
    engine->in_hardware = CPU_HAS_IT;
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t value = byte;
        for (size_t slice = 0; slice < 8; slice++) {
            for (int bit = 0; bit < 8; bit++)
                value = (value >> 1) ^ (value & 1 ? POLYNOMIAL : 0);
            engine->table.slices[slice][byte] = value;
        }
    }
}

#ifdef TARGET
TARGET static uint32_t in_hardware(uint32_t crc, const uint8_t *data, size_t length)
{
    crc = ~crc;
    for (uint64_t word; length >= sizeof word; data += sizeof word, length -= sizeof word) {
        memcpy(&word, data, sizeof word);
        crc = ADD_WORD(crc, word);
    }
    for (; length > 0; data++, length--)
        crc = ADD_BYTE(crc, *data);
    return ~crc;
}
#endif

uint32_t frd_crc32c(const struct frd_crc32c *engine, uint32_t crc, const uint8_t *data,
                    size_t length)
{
#ifdef TARGET
    if (engine->in_hardware)
        return in_hardware(crc, data, length);
#endif
    return frd_crc32(&engine->table, crc, data, length);
}
