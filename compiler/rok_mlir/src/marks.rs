//! The marks that one stage leaves in the IR for a later one.

use crate::ir::{Attribute, Builder, Number, Op, Type, Value, func, memref};

/// On a call that has no effects, so that ops may fuse around it. On a `linalg` op that loads only from tensors.
pub const PURE: &str = "rok.pure";

/// On a call that does not hold on to the buffers that it is given.
pub const BORROWS: &str = "rok.borrows";

/// On an allocation that may have a copy on a GPU. Only the heap tells when that copy is no longer needed.
pub const ON_HEAP: &str = "rok.on_heap";

/// On a function that is worth compiling for the widest vectors. It passes none, and is passed none.
pub const KERNEL: &str = "rok.kernel";

/// A function that is only declared. A call of it, with two indices, stands for a panic that shows them.
pub const MISMATCH: &str = "rok.mismatch";
/// The attribute of such a call that holds the words before each index.
pub const MISMATCH_WORDS: &str = "rok.words";

/// The runtime's function that allocates memory in which the collector looks for pointers.
pub const ALLOCATE_SCANNED: &str = "rok_alloc";

/// The alignment of each `memref.alloc` that the pipeline manages. No other mark survives canonicalization.
pub const BUFFER_ALIGNMENT: i64 = 64;

pub fn is_mismatch(op: Op) -> bool {
    op.view::<func::Call>().is_some_and(|call| call.callee() == MISMATCH)
}

/// Unless the condition holds, panics with each number after its words. [`MISMATCH`] must be declared.
pub fn require(condition: Number, words: [&str; 2], numbers: [Number; 2]) {
    let [_, otherwise] = condition.builder.branch(condition);
    let call = otherwise.call(MISMATCH, &numbers.map(|number| number.value), &[]);
    call.set_attribute(MISMATCH_WORDS, Attribute::strings(call.context(), &words));
}

pub fn is_managed(allocation: memref::Alloc) -> bool {
    allocation.alignment() == Some(BUFFER_ALIGNMENT)
}

/// A buffer that the pipeline will place and free, with `extents` for the dynamic ones.
pub fn managed_buffer(builder: Builder, ty: Type, extents: &[Value]) -> Value {
    memref::Alloc::create(builder, ty, extents, &[]).with_alignment(BUFFER_ALIGNMENT).result()
}
