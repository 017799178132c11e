// Matrix products by the OpenBLAS that numpy ships, called directly. Each result is newly allocated.
//
// usage: openblas ELEMENT_BYTES BATCH M N K TRANSPOSE_A TRANSPOSE_B
// It reads a.bin and b.bin, and writes result.bin. N = 0 asks for a matrix times a vector.

#include <stdint.h>
#include <stdlib.h>

#include "worker.h"

enum { ROW_MAJOR = 101, PLAIN = 111, TRANSPOSED = 112 };

typedef int64_t Size;
void scipy_cblas_sgemm64_(int, int, int, Size, Size, Size, float, void *, Size, void *, Size, float, void *, Size);
void scipy_cblas_dgemm64_(int, int, int, Size, Size, Size, double, void *, Size, void *, Size, double, void *, Size);
void scipy_cblas_sgemv64_(int, int, Size, Size, float, void *, Size, void *, Size, float, void *, Size);
char *scipy_openblas_get_config64_(void);

static Size bytes, batch, m, n, k;
static int is_vector, order_a, order_b;
static char *a, *b;

// aligned_alloc is much slower than malloc, and an unaligned result would slow the kernel.
static char *aligned(char *block) { return block + (-(uintptr_t)block & 63); }

static char *multiply(void) {
    char *block = malloc(batch * m * n * bytes + 63);
    Size row_a = order_a == PLAIN ? k : m, row_b = order_b == PLAIN ? n : k;
    for (Size i = 0; i < batch; i++) {
        char *left = a + i * m * k * bytes, *right = b + i * k * n * bytes, *c = aligned(block) + i * m * n * bytes;
        if (is_vector) {
            scipy_cblas_sgemv64_(ROW_MAJOR, PLAIN, m, k, 1, left, k, right, 1, 0, c, 1);
        } else if (bytes == 4) {
            scipy_cblas_sgemm64_(ROW_MAJOR, order_a, order_b, m, n, k, 1, left, row_a, right, row_b, 0, c, n);
        } else {
            scipy_cblas_dgemm64_(ROW_MAJOR, order_a, order_b, m, n, k, 1, left, row_a, right, row_b, 0, c, n);
        }
    }
    return block;
}

static void work(void) { free(multiply()); }

static char *read_file(const char *path, size_t size) {
    char *data = aligned(malloc(size + 63));
    FILE *file = fopen(path, "rb");
    if (!file || fread(data, 1, size, file) != size) exit(1);
    fclose(file);
    return data;
}

int main(int count, char **arguments) {
    if (count != 8) return 2;
    bytes = atol(arguments[1]), batch = atol(arguments[2]);
    m = atol(arguments[3]), n = atol(arguments[4]), k = atol(arguments[5]);
    order_a = atoi(arguments[6]) ? TRANSPOSED : PLAIN;
    order_b = atoi(arguments[7]) ? TRANSPOSED : PLAIN;
    is_vector = n == 0;
    n += is_vector;
    a = read_file("a.bin", batch * m * k * bytes);
    b = read_file("b.bin", batch * k * n * bytes);

    FILE *result = fopen("result.bin", "wb");
    if (!result || !fwrite(aligned(multiply()), bytes, batch * m * n, result) || fclose(result)) return 1;
    puts(scipy_openblas_get_config64_());
    serve(work);
}
