//! Makes a copy of a host function fit for a device, and finds what cannot be.

use rustc_hash::FxHashSet;

use super::math;
use crate::ir::{Attribute, Block, Builder, Op, Result, Type, Value};

pub(super) fn adapt(definition: Op) -> Result {
    if definition.name() != "llvm.func" {
        return Ok(());
    }
    let context = definition.context();
    definition.set_attribute("linkage", Attribute::parse(context, "#llvm.linkage<internal>")?);
    // It may reach a barrier, which LLVM must not move into a branch.
    definition.set_attribute("convergent", Attribute::unit(context));
    doomed_blocks(definition).into_iter().try_for_each(trap_at_once)?;
    definition.descendants().into_iter().try_for_each(math::call_library)
}

/// The blocks from which every path ends in a panic.
fn doomed_blocks(function: Op) -> FxHashSet<Block> {
    let (blocks, mut doomed): (Vec<Block>, _) = (function.blocks().collect(), FxHashSet::default());
    loop {
        let count = doomed.len();
        for block in blocks.iter().rev() {
            let is_doomed =
                |end: Op| end.name() != "llvm.return" && end.successors().all(|next| doomed.contains(&next));
            if block.terminator().is_some_and(is_doomed) {
                doomed.insert(*block);
            }
        }
        if doomed.len() == count {
            return doomed;
        }
    }
}

/// A device has nowhere to print a panic's message, so nothing that would make the message is kept.
fn trap_at_once(block: Block) -> Result {
    Builder::at_start(block)?.op("llvm.intr.trap", &[], &[], &[]);
    for op in block.ops().filter(|op| referenced(*op).is_some()).collect::<Vec<_>>() {
        let poison = |result: Value| Builder::before(op).value("llvm.mlir.poison", &[], result.ty());
        op.replace_with(&op.results().map(poison).collect::<Vec<_>>());
    }
    Ok(())
}

/// The function or the global that the op names.
pub(super) fn referenced<'context>(op: Op) -> Option<&'context str> {
    op.attribute("callee").or_else(|| op.attribute("global_name"))?.as_symbol()
}

/// For an op of a kernel's own region. A function value from outside it holds an address in the host's code.
pub(super) fn call_of_host_value(op: Op) -> Option<String> {
    let is_indirect = op.name() == "llvm.call" && op.attribute("callee").is_none();
    (is_indirect && op.operand(0).produced_by("llvm.mlir.addressof").is_none()).then(|| {
        "calling a function value from outside the kernel is not supported yet; `--release` may inline it"
            .into()
    })
}

/// Why a device cannot run the op, which may name `target`.
pub(super) fn obstacle(op: Op, target: Option<Op>) -> Option<String> {
    if let Some(function) = math::function_of(op) {
        let of = op.results().next().map(|result| format!(" of `{}`", result.ty())).unwrap_or_default();
        return Some(format!("`{function}`{of} is not supported yet"));
    }
    if let Some(missing) = missing_type(op).or_else(|| missing_instruction(op)) {
        return Some(missing);
    }
    let (target, symbol) = (target?, target?.symbol()?);
    if target.name() != "llvm.func" {
        let is_constant = target.attribute("constant").is_some()
            && (target.attribute("value").is_some() || target.body().is_some());
        return (!is_constant).then(|| format!("this uses `{symbol}`, a static in the host's memory"));
    }
    target.body().is_none().then(|| match symbol {
        _ if symbol.contains("alloc") => "a call must not allocate, and this one does".into(),
        _ if ["rok_std", "rok_read", "rok_write", "rok_open"]
            .iter()
            .any(|start| symbol.starts_with(start)) =>
        {
            "a call must not do input or output, and this one does".into()
        }
        _ => format!("there is no `{symbol}`, which this reaches"),
    })
}

/// The numbers of the global and the workgroup address space. A kernel can read and write both.
const ADDRESS_SPACES: [&str; 2] = ["1", "3"];

fn missing_type(op: Op) -> Option<String> {
    op.results().find_map(|result| {
        let text = result.ty().to_string();
        let mut spaces = text.split("ptr<").skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
        if let Some(space) = spaces.find(|space| !ADDRESS_SPACES.contains(space)) {
            return Some(format!(
                "a kernel cannot use address space {space}; name a `#gpu.address_space`, or none"
            ));
        }
        let float = ["f80", "f128"].into_iter().find(|float| text.contains(float))?;
        Some(format!("there is no `{float}`; use an `f64`"))
    })
}

/// LLVM would abort on these, or give code that does something else.
fn missing_instruction(op: Op) -> Option<String> {
    let types = || op.operands().into_iter().chain(op.results()).map(|value| value.ty());
    let is_placed = |ty: Type| ty.to_string().starts_with("!llvm.ptr<");
    match op.name() {
        "llvm.alloca" if types().any(is_placed) => {
            Some("stack memory has no address space; take a buffer as an argument of the region".into())
        }
        "llvm.addrspacecast" if types().all(is_placed) && op.operand(0).ty() != op.result().ty() => {
            Some("memory in one address space is not in another".into())
        }
        "llvm.fptosi" | "llvm.fptoui" | "llvm.sitofp" | "llvm.uitofp"
            if types().any(|ty| ty.element().bits().is_some_and(|bits| bits > 64)) =>
        {
            Some("converting between a float and an integer of over 64 bits is not supported yet".into())
        }
        "llvm.call_intrinsic" => {
            let name = op.attribute("intrin")?.as_string()?;
            name.starts_with("llvm.x86.")
                .then(|| format!("there is no `{name}`, which is an x86 instruction"))
        }
        _ => None,
    }
}
