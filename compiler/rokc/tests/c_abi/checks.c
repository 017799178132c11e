// Both languages report here what they were given.

#include <stdio.h>
#include <string.h>

#include "prelude.h"

static unsigned long passed;

void same(uint64_t check, uint64_t found, uint64_t wanted) {
    if (found == wanted) passed++;
    else fprintf(stderr, "check %lu: found %#lx, wanted %#lx\n", check, found, wanted);
}

void same_bytes(uint64_t check, const void *found, size_t count, uint64_t low, uint64_t high) {
    uint64_t bits[2] = {0};
    memcpy(bits, found, count);
    if (bits[0] != low) same(check, bits[0], low);
    else same(check, bits[1], high);
}

void report(void) { printf("%lu\n", passed); }

// Unoptimized, clang moves a `__bf16` by way of a `float`, and GCC 12's library lacks this way back.
_Float16 __truncsfbf2(float widened) {
    union { float whole; _Float16 halves[2]; } bits = {widened};
    return bits.halves[1];
}
