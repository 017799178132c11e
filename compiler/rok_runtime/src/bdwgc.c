// The bdwgc collector, configured for rok.

// A `str` or a `Slice` points into the middle of its buffer.
#define ALL_INTERIOR_POINTERS
// Padding for pointers just past the end would double the size of a 16-byte object.
#define DONT_ADD_BYTE_AT_END
#define LARGE_CONFIG
#define NO_EXECUTE_PERMISSION

// bdwgc's own thread support takes over two signals, which a library may not do, so `world.rs` stands in for it.
// Without that support, the usual way to clear dead frames assumes that there is only one stack.
#define ALWAYS_SMALL_CLEAR_STACK

// What rok never uses is left out, as every program links what remains.
#define GC_DISABLE_INCREMENTAL
#define IGNORE_DYNAMIC_LOADING
#define NO_DEBUGGING

// Finding a free block takes longer than a kernel takes to fill 4 KB, so one block holds several small tensors.
#define BLOCK_SIZE 32768
#define HBLKSIZE BLOCK_SIZE
#define GET_MEM(size) map_blocks(size)

// `extra/gc.c` starts with the same definitions, which the header needs.
#define GC_SINGLE_OBJ_BUILD
#define GC_INNER STATIC
#define GC_EXTERN GC_INNER
#include "private/gc_priv.h"

// The heap grows by at least and at most this many blocks at a time. bdwgc's numbers are for blocks of 4 KB.
#undef MINHINCR
#undef MAXHINCR
#define MINHINCR ((256 << 10) / BLOCK_SIZE)
#define MAXHINCR ((16 << 20) / BLOCK_SIZE)

#define SMALL_HEAP (16 << 20)

#include <stdint.h>
#include <sys/mman.h>

// `mmap` aligns only to a page. Linux maps downwards, so the highest fit adjoins the mapping before it.
static void *map_blocks(size_t size) {
    size_t padded = SIZET_SAT_ADD(size, BLOCK_SIZE);
    char *start = mmap(NULL, padded, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return NULL;
    size_t after = (uintptr_t)start % BLOCK_SIZE, before = BLOCK_SIZE - after;
    munmap(start, before);
    if (after != 0) munmap(start + before + size, after);
    // Huge pages spare a large heap most of its page faults and misses of the TLB. A small one would only grow.
    static size_t mapped;
    if ((mapped += size) > SMALL_HEAP) madvise(start + before, size, MADV_HUGEPAGE);
    return start + before;
}

#include "extra/gc.c"

typedef void (*visitor)(ptr_t start, ptr_t end);

static void GC_CALLBACK visit_object(void *object, size_t size, void *visit) {
    if (HDR(object)->hb_descr != 0) ((visitor)visit)(object, (ptr_t)object + size);
}

static void visit_own_stack(ptr_t visit, void *context) {
    (void)context;
    ((visitor)visit)(GC_approx_sp(), GC_stackbottom);
}

// Visits the statics, the caller's stack and registers, and each marked object that may hold pointers.
void GC_visit_scanned_memory(visitor visit) {
    for (int set = 0; set < n_root_sets; set++) visit(GC_static_roots[set].r_start, GC_static_roots[set].r_end);
    GC_with_callee_saves_pushed(visit_own_stack, (ptr_t)visit);
    GC_enumerate_reachable_objects_inner(visit_object, (void *)visit);
}

// The live objects that may hold pointers, as of the last collection.
size_t GC_get_scanned_bytes(void) { return GC_composite_in_use; }
