//! Gives an op row-major inputs in place of views whose strides are known only at run time.
//!
//! Such a view is how a library stretches a dynamic extent of 1, and nearly always it is the whole buffer. So the op
//! is compiled once, for that, and a view that does stretch is copied first.

use crate::ir::arith::CmpIPredicate;
use crate::ir::{Builder, DYNAMIC, Op, Type, Value, memref};
use crate::marks::managed_buffer;
use crate::pipeline::structured::Structured;

pub(super) fn pack(function: Op) {
    for op in function.descendants().into_iter().filter_map(Structured::new) {
        for (number, input) in op.inputs().into_iter().enumerate() {
            let Some(view) = input.producer().and_then(Op::view).filter(|view| may_be_whole(*view)) else {
                continue;
            };
            op.op.set_operand(number, row_major(Builder::before(op.op), view));
            if input.uses().is_empty() {
                view.erase();
            }
        }
    }
}

fn may_be_whole(view: memref::Subview) -> bool {
    let list = |name| view.attribute(name).and_then(|list| list.as_integers()).unwrap_or_default();
    let (whole, strides) = (view.source().ty(), list("static_strides"));
    whole.is_row_major()
        && whole.extents() == view.result().ty().extents()
        && list("static_offsets").iter().all(|offset| *offset == 0)
        && strides.contains(&DYNAMIC)
        && strides.iter().all(|stride| [1, DYNAMIC].contains(stride))
}

fn row_major(builder: Builder, view: memref::Subview) -> Value {
    let (whole, sizes) = (view.source(), view.sizes());
    let pairs = sizes.iter().copied().zip(builder.dynamic_extents(whole, whole.ty()));
    let pairs = pairs.chain(view.strides().into_iter().map(|stride| (stride, builder.index(1))));
    let always = builder.number(builder.integer(Type::integer(builder.context(), 1), 1));
    let is_whole = pairs.fold(always, |so_far, (found, wanted)| {
        so_far & builder.number(found).compare(CmpIPredicate::Eq, wanted)
    });
    let copied = |builder: Builder| {
        let copy = managed_buffer(builder, whole.ty(), &sizes);
        memref::copy(builder, builder.copy(*view).result(), copy);
        vec![copy]
    };
    builder.choose(is_whole.value, &[whole.ty()], |_| vec![whole], copied)[0]
}
