//! When MLIR unrolls a read of several dimensions whose one user is a `vector.insert`, it takes that user for one
//! that it made itself, and crashes if the read is the destination. A second use keeps it from looking.

use crate::ir::{Builder, Op, rok, vector};

pub fn add_second_uses(function: Op) {
    if function.descendants_named(vector::INSERT).is_empty() {
        return;
    }
    function.context().allow_unregistered_ops();
    for read in function.descendants_named(vector::TRANSFER_READ) {
        if read.result().ty().rank() > 1 {
            Builder::after(read).op(rok::OPAQUE, &[read.result()], &[]);
        }
    }
}

pub fn remove_second_uses(function: Op) {
    function.descendants_named(rok::OPAQUE).into_iter().for_each(Op::erase);
}
