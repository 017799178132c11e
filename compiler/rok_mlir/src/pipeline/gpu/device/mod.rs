//! The module that becomes PTX: each kernel, with every function and constant that it reaches.

mod adapt;
mod math;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Attribute, Builder, Failed, Op, Result, Type, Value, quoted};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::parallel::Outlined;

/// Marks a kernel, with the type of its environment.
const ENVIRONMENT: &str = "rok.environment";
/// How many threads a block of the kernel may have.
const MOST_THREADS: &str = "rok.most_threads";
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
    most_threads: i64,
) -> Result<[Value; 2]> {
    if kernel.captured.iter().any(|value| is_on_host(*value)) {
        return Err(launch.refuse(
            "it reads an array, a large struct, a tensor or a buffer that is in the host's memory; copy that \
             to a buffer from `gpu.alloc`",
        ));
    }
    kernel.function.set_attribute(ENVIRONMENT, Attribute::of_type(kernel.environment.ty));
    kernel
        .function
        .set_attribute(MOST_THREADS, Attribute::integer(Type::integer(launch.context(), 64), most_threads));
    let (builder, name) = (Builder::before(launch), entry_name(kernel.function));
    let mut address = |symbol: &str, text: &str| {
        lowering.require(symbol, &format!("llvm.mlir.global private constant @{symbol}(\"{text}\\00\")"))?;
        let attributes = [("global_name", Attribute::symbol(builder.context(), symbol))];
        Ok(builder.op("llvm.mlir.addressof", &[], &[Type::pointer(builder.context())], &attributes).result())
    };
    Ok([address(PTX, "")?, address(&format!("{name}.name"), &name)?])
}

fn is_on_host(value: Value) -> bool {
    value.ty().is_tensor()
        || value.producer().is_some_and(|op| match op.name() {
            "llvm.alloca" | "memref.alloca" | "memref.alloc" => true,
            "llvm.getelementptr" => is_on_host(op.operand(0)),
            _ => false,
        })
}

/// `host` holds only the LLVM dialect. Gives a new module, which the caller owns, unless there is no kernel.
pub(in crate::pipeline) fn copy_kernels(host: Op) -> Result<Option<Op>> {
    let kernels: Vec<Op> = host.children().filter(|op| op.attribute(ENVIRONMENT).is_some()).collect();
    if kernels.is_empty() {
        return Ok(None);
    }
    let entries = kernels.iter().map(|kernel| entry(*kernel)).collect::<Result<String>>()?;
    let device = Op::parse_module(host.context(), &(entries + include_str!("device.mlir")))?;
    let declarations: Vec<Op> =
        device.children().filter(|op| op.name() == "llvm.func" && op.body().is_none()).collect();
    declarations.into_iter().for_each(Op::erase);
    let library = math::library(host.context())?;
    let copied = copy_reachable([host, library], device, &kernels);
    library.erase();
    match copied {
        Ok(()) => Ok(Some(device)),
        Err(failed) => {
            device.erase();
            Err(failed)
        }
    }
}

/// The driver copies the environment to the device, as the one parameter of this function. Without `.maxntid`
/// it may give each thread more registers than a whole block can have, and the launch would fail.
fn entry(kernel: Op) -> Result<String> {
    let (symbol, name) = (kernel.symbol().ok_or(Failed)?, entry_name(kernel));
    let environment = kernel.attribute(ENVIRONMENT).and_then(Attribute::as_type).ok_or(Failed)?;
    let threads = kernel.attribute(MOST_THREADS).and_then(Attribute::as_integer).ok_or(Failed)?;
    let is_empty = environment == Type::parse(kernel.context(), "!llvm.struct<()>")?;
    let ty = if is_empty { "i8".to_string() } else { environment.to_string() };
    Ok(format!(
        "llvm.func @{symbol}(!llvm.ptr)
         llvm.func ptx_kernelcc @{name}(%environment: {ty})
             attributes {{convergent, nvvm.maxntid = array<i32: {threads}>}} {{
           %one = llvm.mlir.constant(1 : i64) : i64
           %copy = llvm.alloca %one x {ty} : (i64) -> !llvm.ptr
           llvm.store %environment, %copy : {ty}, !llvm.ptr
           llvm.call @{symbol}(%copy) : (!llvm.ptr) -> ()
           llvm.return
         }}\n"
    ))
}

fn copy_reachable(sources: [Op; 2], device: Op, kernels: &[Op]) -> Result {
    let symbols: FxHashMap<&str, Op> =
        sources.into_iter().flat_map(Op::children).filter_map(|op| Some((op.symbol()?, op))).collect();
    let mut copied: FxHashSet<&str> = device.children().filter_map(Op::symbol).collect();
    let builder = Builder::at_start(device.body().ok_or(Failed)?)?;
    // Each comes with the op of a kernel's own region that leads to it, where an error belongs.
    let mut pending: Vec<(Op, Option<Op>)> = kernels.iter().map(|kernel| (*kernel, None)).collect();
    while let Some((original, origin)) = pending.pop() {
        let copy = builder.copy(original);
        adapt::adapt(copy)?;
        for op in copy.descendants() {
            let from_host = origin.is_none().then(|| adapt::call_of_host_value(op)).flatten();
            let origin = origin.unwrap_or(op);
            let target = adapt::referenced(op).filter(|symbol| copied.insert(symbol));
            let target = target.and_then(|symbol| symbols.get(symbol).copied());
            if let Some(obstacle) = from_host.or_else(|| adapt::obstacle(op, target)) {
                return Err(origin.location().raise(&format!("'gpu.launch' op on a GPU, {obstacle}")));
            }
            pending.extend(target.map(|target| (target, Some(origin))));
        }
    }
    Ok(())
}

/// Gives the host the text that its launches load.
pub(in crate::pipeline) fn embed_ptx(host: Op, ptx: &[u8]) -> Result {
    let global = host.children().find(|op| op.symbol() == Some(PTX)).ok_or(Failed)?;

    let ty = Type::parse(host.context(), &format!("!llvm.array<{} x i8>", ptx.len() + 1))?;
    global.set_attribute("value", Attribute::parse(host.context(), &quoted([ptx, b"\0"].concat()))?);
    global.set_attribute("global_type", Attribute::of_type(ty));
    Ok(())
}
