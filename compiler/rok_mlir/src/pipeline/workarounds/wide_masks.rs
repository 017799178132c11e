//! Masked accesses of very wide vectors.
//!
//! Where the processor has no such instruction, LLVM gives each lane a block of its own and carries the whole vector
//! through all of them, so the time to compile grows with the square of the lanes. Here one loop visits them.

use crate::ir::{Builder, Failed, Op, Result, Value};

const MOST_UNROLLED_LANES: i64 = 256;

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
    let layout = match op.name().strip_prefix("llvm.intr.masked.")? {
        "load" | "store" => Layout::Contiguous,
        "gather" | "scatter" => Layout::Scattered,
        _ => Layout::Compressed,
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
        is_like_array && data.ty().extents().first().copied().flatten() > Some(MOST_UNROLLED_LANES)
    })
}

pub fn access_in_loop(op: Op) -> Result {
    let Access { layout, address, mask, data } = access_of(op).ok_or(Failed)?;
    let (builder, loaded) = (Builder::before(op), op.results().next().map(Value::ty));
    let data = data.or_else(|| Some(builder.value("llvm.mlir.poison", &[], loaded?))).ok_or(Failed)?;
    let (vector, element, pointer) = (data.ty(), data.ty().element(), address.ty().element());
    let lanes = vector.extents()[0].ok_or(Failed)?;

    let spill = |slot: &str, value: &str, ty: String| {
        format!(
            "{slot} = llvm.alloca %one x {ty} {{alignment = 16}} : (i64) -> !llvm.ptr
             llvm.store {value}, {slot} {{alignment = 16}} : {ty}, !llvm.ptr\n"
        )
    };
    let mut spills = spill("%data", "%2", vector.to_string());
    spills += &spill("%flags", "%bytes", format!("vector<{lanes}xi8>"));
    let locate = if layout == Layout::Scattered {
        spills += &spill("%addresses", "%0", address.ty().to_string());
        format!(
            "%entry = llvm.getelementptr %addresses[%lane] : (!llvm.ptr, i64) -> !llvm.ptr, {pointer}
             %cell = llvm.load %entry : !llvm.ptr -> {pointer}"
        )
    } else {
        let offset = if layout == Layout::Compressed { "%count" } else { "%lane" };
        format!("%cell = llvm.getelementptr %0[{offset}] : ({pointer}, i64) -> {pointer}, {element}")
    };
    let (cell, own) = (("%cell", pointer.to_string()), ("%own", "!llvm.ptr".to_string()));
    let ((from, from_type), (to, to_type)) = if loaded.is_some() { (cell, own) } else { (own, cell) };
    let text = format!(
        "%zero = arith.constant 0 : i64
         %one = arith.constant 1 : i64
         %lanes = arith.constant {lanes} : i64
         %bytes = llvm.zext %1 : vector<{lanes}xi1> to vector<{lanes}xi8>
         {spills}
         %total = scf.for %lane = %zero to %lanes step %one iter_args(%count = %zero) -> i64 : i64 {{
           %flag = llvm.getelementptr %flags[%lane] : (!llvm.ptr, i64) -> !llvm.ptr, i8
           %byte = llvm.load %flag : !llvm.ptr -> i8
           %is_on = arith.trunci %byte : i8 to i1
           scf.if %is_on {{
             {locate}
             %own = llvm.getelementptr %data[%lane] : (!llvm.ptr, i64) -> !llvm.ptr, {element}
             %value = llvm.load {from} {{alignment = 1}} : {from_type} -> {element}
             llvm.store %value, {to} {{alignment = 1}} : {element}, {to_type}
           }}
           %step = arith.extui %byte : i8 to i64
           %next = arith.addi %count, %step : i64
           scf.yield %next : i64
         }}
         %result = llvm.load %data {{alignment = 16}} : !llvm.ptr -> {vector}
         return %result : {vector}"
    );
    let result = builder.splice_one(&[address, mask, data], vector, &text)?;
    op.replace_with(&[result]);
    Ok(())
}
