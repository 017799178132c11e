//! Masked accesses of very wide vectors.
//!
//! Where the processor has no such instruction, LLVM gives each lane a block of its own and carries the whole vector
//! through all of them, so the time to compile grows with the square of the lanes. Here one loop visits them.

use crate::ir::{Builder, Op, OrBug, Result, Type, Value, arith, llvm};

const MAX_UNROLLED_LANES: i64 = 256;
const SLOT_ALIGNMENT: i64 = 16;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Contiguous,
    /// Each lane has its own address.
    Scattered,
    /// Only the lanes that are on have a place in memory.
    Compressed,
}

struct Access {
    layout: Layout,
    address: Value,
    mask: Value,
    /// What is stored, or what a load gives where the mask is off.
    data: Option<Value>,
}

fn access_of(op: Op) -> Option<Access> {
    let layout = match op.name() {
        llvm::INTR_MASKED_LOAD | llvm::INTR_MASKED_STORE => Layout::Contiguous,
        llvm::INTR_MASKED_GATHER | llvm::INTR_MASKED_SCATTER => Layout::Scattered,
        llvm::INTR_MASKED_EXPANDLOAD | llvm::INTR_MASKED_COMPRESSSTORE => Layout::Compressed,
        _ => return None,
    };
    let mut operands = op.operands();
    if op.results().next().is_none() {
        operands.rotate_left(1);
    }
    Some(Access { layout, address: operands[0], mask: operands[1], data: operands.get(2).copied() })
}

pub fn is_wide_masked_access(op: Op) -> bool {
    access_of(op).and_then(|access| access.data.or(op.results().next())).is_some_and(|data| {
        // A vector packs lanes of any other width more tightly than an array does.
        let is_like_array = data.ty().element().bits().is_none_or(|bits| bits >= 8 && bits.is_power_of_two());
        is_like_array && data.ty().extents().first().copied().flatten() > Some(MAX_UNROLLED_LANES)
    })
}

pub fn access_in_loop(op: Op) -> Result {
    let Access { layout, address, mask, data } = access_of(op).or_bug()?;
    let (builder, loaded) = (Builder::before(op), op.results().next().map(Value::ty));
    let data = data.or_else(|| Some(llvm::mlir_poison(builder, loaded?))).or_bug()?;
    let (vector, element, word) = (data.ty(), data.ty().element(), Type::integer(op.context(), 64));
    let [zero, lanes, one] = [0, vector.static_size(), 1].map(|number| builder.integer(word, number));
    let spill = |value: Value| {
        let slot = llvm::Alloca::create(builder, Type::pointer(op.context()), one, value.ty());
        llvm::store(builder, value, slot.with_alignment(SLOT_ALIGNMENT).result())
            .with_alignment(SLOT_ALIGNMENT);
        slot.result()
    };
    let bytes = llvm::zext(builder, vector.with_integers(8), mask);
    let (data, flags) = (spill(data), spill(bytes));
    let addresses = (layout == Layout::Scattered).then(|| spill(address));
    builder.for_loop([zero, lanes, one], &[zero], |body, lane, count| {
        let nth = |at: Builder, array, ty| at.element_address(array, ty, lane.value).result();
        let (byte, pointer) = (bytes.ty().element(), address.ty().element());
        let flag = body.number(llvm::load(body, byte, nth(body, flags, byte)));
        let [if_on, _] = body.branch(flag.cast(arith::TRUNCI, mask.ty().element()));
        let cell = match addresses {
            Some(addresses) => llvm::load(if_on, pointer, nth(if_on, addresses, pointer)),
            None if layout == Layout::Compressed => {
                if_on.element_address(address, element, count[0]).result()
            }
            None => nth(if_on, address, element),
        };
        let own = nth(if_on, data, element);
        let (from, to) = if loaded.is_some() { (cell, own) } else { (own, cell) };
        llvm::store(if_on, llvm::Load::create(if_on, element, from).with_alignment(1).result(), to)
            .with_alignment(1);
        vec![(body.number(count[0]) + flag.cast(arith::EXTUI, word)).value]
    });
    op.replace_with(&[llvm::Load::create(builder, vector, data).with_alignment(SLOT_ALIGNMENT).result()]);
    Ok(())
}
