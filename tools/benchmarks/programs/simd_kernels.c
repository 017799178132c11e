// usage: simd_kernels dot|search LENGTH

#include <immintrin.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "worker.h"

#if defined(__AVX512BW__)
typedef __m512 Floats;
#define LOAD _mm512_loadu_ps
#define MULTIPLY_ADD _mm512_fmadd_ps
#define HITS(place, needle) _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(place), _mm512_set1_epi8(needle))
#elif defined(__AVX2__)
typedef __m256 Floats;
#define LOAD _mm256_loadu_ps
#define MULTIPLY_ADD _mm256_fmadd_ps
#define HITS(place, needle) \
    (uint32_t) _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256((void *)(place)), _mm256_set1_epi8(needle)))
#else
#error "this benchmark needs AVX2"
#endif

enum { BYTES = sizeof(Floats), FLOATS = BYTES / sizeof(float) };

static size_t length;
static float *a, *b;
static uint8_t *bytes;
static volatile uint8_t wanted = 255;
static volatile size_t result;

static void dot(void) {
    Floats totals[4] = {0};
    size_t at = 0;
    for (; at + 4 * FLOATS <= length; at += 4 * FLOATS) {
        for (int part = 0; part < 4; part++) {
            totals[part] = MULTIPLY_ADD(LOAD(a + at + part * FLOATS), LOAD(b + at + part * FLOATS), totals[part]);
        }
    }
    Floats lanes = (totals[0] + totals[1]) + (totals[2] + totals[3]);
    float total = 0;
    {
#pragma clang fp reassociate(on)
        for (int lane = 0; lane < FLOATS; lane++) total += lanes[lane];
    }
    for (; at < length; at++) total += a[at] * b[at];
    result = total;
}

static void search(void) {
    uint8_t needle = wanted;
    size_t at = 0;
    for (; at + BYTES <= length; at += BYTES) {
        uint64_t hits = HITS(bytes + at, needle);
        if (hits) {
            result = at + __builtin_ctzll(hits);
            return;
        }
    }
    while (at < length && bytes[at] != needle) at++;
    result = at;
}

int main(int count, char **arguments) {
    if (count != 3) return 2;
    length = atol(arguments[2]);
    size_t room = (length + 63) / 64 * 64;
    a = aligned_alloc(64, room * sizeof *a), b = aligned_alloc(64, room * sizeof *b), bytes = aligned_alloc(64, room);
    for (size_t at = 0; at < length; at++) {
        a[at] = at % 7, b[at] = at % 5, bytes[at] = at == length - 2 ? 255 : at % 251;
    }
    void (*work)(void) = strcmp(arguments[1], "dot") ? search : dot;
    work();
    printf("%zu\n", result);
    serve(work);
}
