#include "lib/base/crc32.h"

/* Polynomials are bit-reversed: the top bit is the constant term. */
#define POLYNOMIAL UINT32_C(0xedb88320)
#define X_TO_THE_0 UINT32_C(0x80000000)

static uint32_t times_x(uint32_t value)
{
    return (value >> 1) ^ (value & 1 ? POLYNOMIAL : 0);
}

static uint32_t multiply(uint32_t a, uint32_t b)
{
    uint32_t product = 0;
    for (uint32_t term = X_TO_THE_0; term != 0; term >>= 1, b = times_x(b))
        if (a & term)
            product ^= b;
    return product;
}

void frd_crc32_init(struct frd_crc32_table *table)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t value = byte;
        for (size_t slice = 0; slice < 8; slice++) {
            for (int bit = 0; bit < 8; bit++)
                value = times_x(value);
            table->slices[slice][byte] = value;
        }
    }
}

uint32_t frd_crc32(const struct frd_crc32_table *table, uint32_t crc, const uint8_t *data,
                   size_t length)
{
    const uint32_t(*const slices)[256] = table->slices;

    crc = ~crc;
    for (; length >= 8; data += 8, length -= 8)
        crc = slices[7][(uint8_t)crc ^ data[0]] ^ slices[6][(uint8_t)(crc >> 8) ^ data[1]] ^
              slices[5][(uint8_t)(crc >> 16) ^ data[2]] ^ slices[4][(crc >> 24) ^ data[3]] ^
              slices[3][data[4]] ^ slices[2][data[5]] ^ slices[1][data[6]] ^ slices[0][data[7]];
    for (; length > 0; data++, length--)
        crc = (crc >> 8) ^ slices[0][(uint8_t)crc ^ *data];
    return ~crc;
}

uint32_t frd_crc32_join(uint32_t first, uint32_t second, uint64_t second_length)
{
    uint32_t power = X_TO_THE_0 >> 8; /* one byte's shift, then two, four, ... */
    for (; second_length != 0; second_length >>= 1, power = multiply(power, power))
        if (second_length & 1)
            first = multiply(first, power);
    return first ^ second;
}
