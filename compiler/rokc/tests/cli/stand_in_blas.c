// Stands in for cuBLAS, beside the stand-in for the driver. It refuses the arguments that cuBLAS documents as invalid.

enum { INVALID_VALUE = 7 };

static int the_handle;

int cublasCreate_v2(void **handle) {
    *handle = &the_handle;
    return 0;
}

#define GEMM(name, T)                                                                                          \
    int name(void *handle, int ta, int tb, int m, int n, int k, const T *alpha, const T *a, int lda,           \
             long long sa, const T *b, int ldb, long long sb, const T *beta, T *c, int ldc, long long sc,      \
             int batches) {                                                                                    \
        if (handle != &the_handle || lda < (ta ? k : m) || ldb < (tb ? n : k) || ldc < m) return INVALID_VALUE; \
        for (; batches--; a += sa, b += sb, c += sc)                                                           \
            for (int i = 0; i < m; i++)                                                                        \
                for (int j = 0; j < n; j++) {                                                                  \
                    T sum = 0, *place = &c[i + j * ldc];                                                       \
                    for (int l = 0; l < k; l++)                                                                \
                        sum += a[ta ? l + i * lda : i + l * lda] * b[tb ? j + l * ldb : l + j * ldb];          \
                    *place = *alpha * sum + (*beta ? *beta * *place : 0);                                      \
                }                                                                                              \
        return 0;                                                                                              \
    }

GEMM(cublasSgemmStridedBatched, float)
GEMM(cublasDgemmStridedBatched, double)
