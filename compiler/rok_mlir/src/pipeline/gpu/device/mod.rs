//! The module that becomes PTX: each kernel, with every function and constant that it reaches.

mod adapt;
mod math;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{
    Attribute, Builder, Module, Op, OrBug, Refusal, Result, Type, Value, View, gpu, llvm, memref,
};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::parallel::Outlined;

/// Marks a kernel, with the type of its environment.
const ENVIRONMENT: &str = "rok.environment";
/// How many threads a block of the kernel may have.
const MAX_THREADS: &str = "rok.max_threads";
const PTX: &str = "rok.ptx";

/// PTX allows no `.` in a name.
fn entry_name(kernel: Op) -> String {
    kernel.symbol().unwrap_or_default().replace('.', "_")
}

/// Gives the addresses of the program's PTX and of the kernel's name in it.
pub(super) fn declare_kernel(
    lowering: &mut Lowering,
    launch: Op,
    kernel: &Outlined,
    max_threads: i64,
) -> Result<[Value; 2]> {
    if kernel.captured.iter().any(|value| is_on_host(*value)) {
        return Err(launch.invalid(
            "it reads an array, a large struct, a tensor or a buffer that is in the host's memory; copy that \
             to a buffer from `gpu.alloc`",
        ));
    }
    kernel.function.set_attribute(ENVIRONMENT, Attribute::of_type(kernel.environment.ty));
    kernel
        .function
        .set_attribute(MAX_THREADS, Attribute::integer(Type::integer(launch.context(), 64), max_threads));
    let (builder, name) = (Builder::before(launch), entry_name(*kernel.function));
    let mut address = |symbol: &str, text: &str| {
        if let Some(top) = lowering.define(symbol) {
            top.define_bytes(symbol, &[text.as_bytes(), b"\0"].concat());
        }
        builder.address_of(symbol)
    };
    Ok([address(PTX, ""), address(&format!("{name}.name"), &name)])
}

fn is_on_host(value: Value) -> bool {
    value.ty().is_tensor()
        || value.producer().is_some_and(|op| match op.name() {
            llvm::ALLOCA | memref::ALLOCA | memref::ALLOC => true,
            llvm::GETELEMENTPTR => is_on_host(op.operand(0)),
            _ => false,
        })
}

/// The module for a device, given the host's after lowering. Absent where that has no kernel.
pub(crate) fn copy_kernels(host: &Module) -> Result<Option<Module>> {
    let kernels = || host.body().ops().filter(|op| op.attribute(ENVIRONMENT).is_some());
    if kernels().next().is_none() {
        return Ok(None);
    }
    let (library, device) =
        (math::library(host.context())?, Module::parse(host.context(), include_str!("device.mlir"))?);
    let top = Builder::at_start(device.body());
    kernels().try_for_each(|kernel| define_entry(top, kernel))?;
    copy_reachable([host.op(), library.op()], &device, kernels())?;
    Ok(Some(device))
}

/// The driver copies the environment to the device, as the one parameter of this function. Without `.maxntid`
/// it may give each thread more registers than a whole block can have, and the launch would fail.
fn define_entry(top: Builder, kernel: Op) -> Result {
    let context = kernel.context();
    let environment = kernel.attribute(ENVIRONMENT).and_then(Attribute::as_type).or_bug()?;
    let threads = kernel.attribute(MAX_THREADS).and_then(Attribute::as_integer).or_bug()?;
    let is_empty = environment == Type::structure(context, &[], false);
    let ty = if is_empty { Type::integer(context, 8) } else { environment };
    let entry = llvm::func(top, &entry_name(kernel), Type::llvm_function(context, &[ty], None, false));
    entry.with_cconv(llvm::CConv::PtxKernelcc).with_convergent(true);
    entry.set_attribute("nvvm.maxntid", Attribute::i32s(context, &[threads as i32]));
    let block = entry.add_block(0, &[ty]);
    let (body, word) = (Builder::at_end(block), Type::integer(context, 64));
    let one = llvm::mlir_constant(body, word, Attribute::integer(word, 1));
    let copy = llvm::alloca(body, Type::pointer(context), one, ty);
    llvm::store(body, block.arguments().next().or_bug()?, copy);
    body.llvm_call(kernel.symbol().or_bug()?, &[copy], None);
    llvm::return_(body, None);
    Ok(())
}

fn copy_reachable(sources: [Op; 2], device: &Module, kernels: impl Iterator<Item = Op>) -> Result {
    let symbols: FxHashMap<&str, Op> =
        sources.into_iter().flat_map(Op::children).filter_map(|op| Some((op.symbol()?, op))).collect();
    let mut copied: FxHashSet<&str> = device.body().ops().filter_map(Op::symbol).collect();
    let builder = Builder::at_start(device.body());
    // Each function to copy, and the op in a kernel's own region that reaches it. An error is reported at that op.
    let mut pending: Vec<(Op, Option<Op>)> = kernels.map(|kernel| (kernel, None)).collect();
    while let Some((original, origin)) = pending.pop() {
        let copy = builder.copy(original);
        adapt::adapt(copy);
        for op in copy.descendants() {
            let from_host = origin.is_none().then(|| adapt::call_of_host_value(op)).flatten();
            let origin = origin.unwrap_or(op);
            let target = adapt::referenced(op).filter(|symbol| copied.insert(symbol));
            let target = target.and_then(|symbol| symbols.get(symbol).copied());
            if let Some((kind, reason)) = from_host.or_else(|| adapt::obstacle(op, target)) {
                let reason = format!("on a GPU, {reason}");
                return Err(kind(Refusal { op: gpu::LAUNCH, location: origin.location(), reason }));
            }
            pending.extend(target.map(|target| (target, Some(origin))));
        }
    }
    Ok(())
}

/// Gives the host the text that its launches load.
pub(crate) fn embed_ptx(host: &Module, ptx: &[u8]) -> Result {
    let (global, text) =
        (host.op().lookup(PTX).and_then(llvm::MlirGlobal::of).or_bug()?, [ptx, b"\0"].concat());
    global.with_value(Attribute::string(host.context(), &text));
    global.with_global_type(Type::bytes(host.context(), text.len() as u64));
    Ok(())
}
