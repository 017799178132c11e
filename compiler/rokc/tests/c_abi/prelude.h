// What the generated C files share.

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// GCC has `__bf16` from version 13. The ABI treats it as it does `_Float16`.
#if !defined(__clang__) && __GNUC__ < 13
#define __bf16 _Float16
#endif

typedef uint8_t *pointer;
typedef int32_t (*callback)(int32_t);
typedef float f32x2 __attribute__((vector_size(8)));
typedef float f32x4 __attribute__((vector_size(16)));
typedef int16_t i16x4 __attribute__((vector_size(8)));
typedef int8_t i8x16 __attribute__((vector_size(16)));

void same(uint64_t check, uint64_t found, uint64_t wanted);
void same_bytes(uint64_t check, const void *found, size_t count, uint64_t low, uint64_t high);
void report(void);

#define FROM_BITS(type, low, high) ((union { uint64_t bits[2]; type value; }){{low, high}}.value)
#define SAME_BITS(check, value, count, low, high) \
    { __auto_type copy = value; same_bytes(check, &copy, count, low, high); }
