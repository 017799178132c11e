//! The module that becomes PTX: each kernel, with every function and constant that it reaches.

mod adapt;
mod math;
mod panics;

use rok_target::Target;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::math::is_defined_everywhere;
use crate::ir::{Attribute, Builder, Module, Op, OrBug, Refusal, Result, Type, Value, View, func, gpu, llvm};
use crate::pipeline::lowering::Lowering;

/// Marks a kernel, with the type of its environment.
const ENVIRONMENT: &str = "rok.environment";
/// How many threads a block of the kernel may have.
const MAX_THREADS: &str = "rok.max_threads";
const PTX: &str = "rok.ptx";

pub(in crate::pipeline) fn is_device_kernel(function: Op) -> bool {
    function.attribute(ENVIRONMENT).is_some()
}

/// PTX allows no `.` in a name.
fn entry_name(kernel: Op) -> String {
    kernel.symbol().unwrap_or_default().replace('.', "_")
}

/// The address of the program's PTX, which is null if the device is simulated.
pub(super) fn ptx_address(lowering: &mut Lowering, builder: Builder) -> Value {
    if lowering.settings.simulates_gpu {
        llvm::mlir_zero(builder, Type::pointer(builder.context()))
    } else {
        text_address(lowering, builder, PTX, "")
    }
}

fn text_address(lowering: &mut Lowering, builder: Builder, symbol: &str, text: &str) -> Value {
    if let Some(top) = lowering.define(symbol) {
        top.define_bytes(symbol, &[text.as_bytes(), b"\0"].concat());
    }
    builder.address_of(symbol)
}

/// Gives the [`ptx_address`], and what the runtime knows the kernel by.
pub(super) fn declare_kernel(
    lowering: &mut Lowering,
    builder: Builder,
    kernel: func::Func,
    environment: Type,
    max_threads: i64,
) -> [Value; 2] {
    kernel.set_attribute(ENVIRONMENT, Attribute::of_type(environment));
    kernel.set_attribute(MAX_THREADS, Attribute::integer(Type::integer(builder.context(), 64), max_threads));
    let name = entry_name(*kernel);
    let handle = if lowering.settings.simulates_gpu {
        builder.function_address(kernel.sym_name(), kernel.function_type())
    } else {
        text_address(lowering, builder, &format!("{name}.name"), &name)
    };
    [ptx_address(lowering, builder), handle]
}

/// The module for a device, given the host's after lowering. Absent where that has no kernel.
pub(crate) fn copy_kernels(host: &Module, host_target: &Target) -> Result<Option<Module>> {
    let kernels = || host.body().ops().filter(|op| op.attribute(ENVIRONMENT).is_some());
    if kernels().next().is_none() {
        return Ok(None);
    }
    let (library, device) =
        (math::library(host.context())?, Module::parse(host.context(), include_str!("device.mlir"))?);
    let top = Builder::at_start(device.body());
    kernels().try_for_each(|kernel| define_entry(top, kernel))?;
    copy_reachable([host.op(), library.op()], &device, kernels(), host_target)?;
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

fn copy_reachable(
    sources: [Op; 2],
    device: &Module,
    kernels: impl Iterator<Item = Op>,
    host: &Target,
) -> Result {
    let symbols: FxHashMap<&str, Op> =
        sources.into_iter().flat_map(Op::children).filter_map(|op| Some((op.symbol()?, op))).collect();
    let mut copied: FxHashSet<&str> = device.body().ops().filter_map(Op::symbol).collect();
    let builder = Builder::at_start(device.body());
    // Each function to copy, and the op in a kernel's own region that reaches it. An error is reported at that op.
    let mut pending: Vec<(Op, Option<Op>)> = kernels.map(|kernel| (kernel, None)).collect();
    while let Some((original, origin)) = pending.pop() {
        let copy = builder.copy(original);
        panics::report_at_once(copy, &symbols);
        adapt::adapt(copy);
        for op in copy.descendants() {
            let from_host = origin.is_none().then(|| adapt::call_of_host_value(op)).flatten();
            let origin = origin.unwrap_or(op);
            let target = adapt::referenced(op).filter(|symbol| copied.insert(symbol));
            let target = target.and_then(|symbol| symbols.get(symbol).copied());
            if let Some((kind, reason)) = from_host.or_else(|| adapt::obstacle(op, target, host)) {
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
