// Stands in for NVIDIA's libcuda.so.1. It logs each call to standard error, holds the caller to the documented
// order and ranges, and keeps device memory on the host. It runs no kernel.
//
// FAIL=NAME:CODE makes the function of that name return the code. DEVICES sets how many GPUs there are.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NOT_INITIALIZED = 3, INVALID_CONTEXT = 201, NOT_FOUND = 500 };

static int is_initialized, the_context, the_function;
static void *the_log;
static _Thread_local void *contexts[4];
static _Thread_local int depth;
static struct { char *start; size_t size; } blocks[1024];
static int block_count;

static int injected(const char *name) {
    const char *wanted = getenv("FAIL");
    size_t length = strlen(name);
    return wanted && !strncmp(wanted, name, length) && wanted[length] == ':' ? atoi(wanted + length + 1) : 0;
}

#define ENTER(...)                                                                                   \
    fprintf(stderr, "%s", __func__), fprintf(stderr, __VA_ARGS__), fprintf(stderr, "\n");            \
    if (injected(__func__)) return injected(__func__)
#define NEED(condition, code) if (!(condition)) return code
#define NEED_CONTEXT NEED(depth && contexts[depth - 1] == &the_context, INVALID_CONTEXT)

// The number of the live block that starts here, or -1 for the host's memory.
static int block_at(const void *address) {
    for (int i = 0; i < block_count; i++)
        if (blocks[i].start == address) return i;
    return -1;
}

int cuGetErrorName(int code, const char **name) {
    *name = code == OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : NULL;
    return *name ? 0 : INVALID_VALUE;
}

int cuGetErrorString(int code, const char **text) {
    *text = code == OUT_OF_MEMORY ? "out of memory" : NULL;
    return *text ? 0 : INVALID_VALUE;
}

int cuInit(unsigned flags) {
    ENTER(" %u", flags);
    is_initialized = 1;
    return 0;
}

int cuDeviceGetCount(int *count) {
    ENTER("%s", "");
    NEED(is_initialized, NOT_INITIALIZED);
    *count = getenv("DEVICES") ? atoi(getenv("DEVICES")) : 1;
    return 0;
}

int cuDeviceGet(int *device, int ordinal) {
    ENTER(" %d", ordinal);
    *device = 40 + ordinal;
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
    ENTER(" %d", device);
    *context = &the_context;
    return 0;
}

// These are not logged, as they come around every other call.
int cuCtxPushCurrent_v2(void *context) {
    NEED(depth < 4, INVALID_VALUE);
    contexts[depth++] = context;
    return injected(__func__);
}

int cuCtxPopCurrent_v2(void **context) {
    NEED(depth, INVALID_CONTEXT);
    *context = contexts[--depth];
    return injected(__func__);
}

int cuCtxGetCurrent(void **context) {
    *context = depth ? contexts[depth - 1] : NULL;
    return 0;
}

int cuCtxSynchronize(void) {
    ENTER("%s", "");
    NEED_CONTEXT;
    return 0;
}

int cuModuleLoadData(void **module, const char *ptx) {
    ENTER("%s", "");
    NEED_CONTEXT;
    FILE *copy = fopen("loaded.ptx", "w");
    fputs(ptx, copy);
    fclose(copy);
    *module = strdup(ptx);
    return 0;
}

int cuModuleGetFunction(void **function, const char *module, const char *name) {
    ENTER("%s", "");
    char entry[100];
    snprintf(entry, sizeof entry, ".entry %s(", name);
    NEED(strstr(module, entry), NOT_FOUND);
    *function = &the_function;
    return 0;
}

int cuModuleGetGlobal_v2(void **address, size_t *size, const char *module, const char *name) {
    ENTER(" %s", name);
    NEED(strstr(module, name) && !size, NOT_FOUND);
    *address = &the_log;
    return 0;
}

int cuMemAllocHost_v2(void **address, size_t size) {
    ENTER("%s", "");
    NEED_CONTEXT;
    *address = malloc(size);
    return 0;
}

int cuFuncSetAttribute(void *function, int attribute, int value) {
    ENTER(" %d %d", attribute, value);
    NEED(function == &the_function, INVALID_VALUE);
    return 0;
}

// The tests' kernels each have a device buffer first in their one parameter.
int cuLaunchKernel(void *function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, void *stream, void **parameters, void **extra) {
    ENTER(" grid %u %u %u, block %u %u %u, %u shared", gx, gy, gz, bx, by, bz, shared);
    NEED_CONTEXT;
    NEED(function == &the_function && !stream && !extra && block_at(*(void **)parameters[0]) >= 0, INVALID_VALUE);
    return 0;
}

int cuMemAlloc_v2(void **address, size_t size) {
    ENTER(" %zu", size);
    NEED_CONTEXT;
    NEED(size, INVALID_VALUE);
    blocks[block_count].size = size;
    *address = blocks[block_count++].start = calloc(size, 1);
    return 0;
}

int cuMemAllocManaged(void **address, size_t size, unsigned flags) {
    ENTER(" %u", flags);
    return cuMemAlloc_v2(address, size);
}

int cuMemFree_v2(void *address) {
    ENTER(" %d", block_at(address));
    NEED_CONTEXT;
    NEED(block_at(address) >= 0, INVALID_VALUE);
    blocks[block_at(address)].start = NULL;
    return 0;
}

int cuMemcpy(void *to, const void *from, size_t size) {
    int ends[] = {block_at(to), block_at(from)};
    ENTER(" %zu to %d from %d", size, ends[0], ends[1]);
    NEED_CONTEXT;
    for (int i = 0; i < 2; i++) NEED(ends[i] < 0 || size <= blocks[ends[i]].size, INVALID_VALUE);
    memcpy(to, from, size);
    return 0;
}
