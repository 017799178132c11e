//! Compiles each kernel for the widest vectors. A program for any CPU gets a version for each level that has wider
//! ones, and a call runs the best that the CPU can.

use rok_target::Level;

use crate::ir::llvm::ICmpPredicate;
use crate::ir::{Attribute, Builder, Op, OrBug, Result, Type, Value, llvm};
use crate::marks::KERNEL;
use crate::pipeline::lowering::Lowering;

const LEVEL: &str = "rok_kernels_level";

/// Runs on the LLVM dialect, so that only LLVM does anything more than once.
pub(in crate::pipeline) fn add_versions(lowering: &mut Lowering) -> Result {
    let kernels: Vec<Op> = lowering.module.body().ops().filter(|op| op.attribute(KERNEL).is_some()).collect();
    if kernels.is_empty() {
        return Ok(());
    }
    lowering.rewrite_module("rok-add-versions", |lowering| {
        let target = lowering.settings.target;
        for kernel in kernels {
            kernel.remove_attribute(KERNEL);
            if lowering.settings.is_portable {
                dispatch(lowering, kernel.view().or_bug()?)?;
            }
            add_traits(kernel, &[("prefer-vector-width", &target.vector_registers().bits.to_string())]);
        }
        Ok(())
    })
}

/// Renames the kernel, and gives its name to a function that chooses.
fn dispatch(lowering: &mut Lowering, kernel: llvm::Func) -> Result {
    let (context, symbol) = (kernel.context(), kernel.sym_name());
    let word = Type::integer(context, 64);
    let top = Builder::before(*kernel);
    let chooser =
        llvm::func(top, symbol, kernel.function_type()).with_linkage(kernel.attribute("linkage").or_bug()?);
    chooser.set_attribute("passthrough", Attribute::strings(context, &["noinline"]));
    let types: Vec<Type> = kernel.body().or_bug()?.arguments().map(Value::ty).collect();
    let block = chooser.add_block(0, &types);
    let body = Builder::at_end(block);
    let rename = |version: Op, suffix: &str| {
        let name = format!("{symbol}.{suffix}");
        version.set_attribute("sym_name", Attribute::string(context, &name));
        body.address_of(&name)
    };
    let (found, mut chosen) = (ask_level(lowering, body), rename(*kernel, "baseline"));
    for (number, &Level { cpu, vector_bits, .. }) in lowering.settings.target.wider_levels() {
        let version = top.copy(*kernel);
        add_traits(version, &[("target-cpu", cpu), ("prefer-vector-width", &vector_bits.to_string())]);
        let least = llvm::mlir_constant(body, word, Attribute::integer(word, number as i64));
        let fits = llvm::icmp(body, found, least, ICmpPredicate::Uge);
        chosen = llvm::select(body, fits, rename(version, cpu), chosen);
    }
    llvm::call(body, None, &[chosen].into_iter().chain(block.arguments()).collect::<Vec<_>>(), &[]);
    llvm::return_(body, None);
    Ok(())
}

/// The number of the level of the CPU that runs the program, as an `i64`.
pub(super) fn ask_level(lowering: &mut Lowering, builder: Builder) -> Value {
    let word = Type::integer(builder.context(), 64);
    if let Some(top) = lowering.define(LEVEL) {
        llvm::func(top, LEVEL, Type::llvm_function(builder.context(), &[], Some(word), false));
    }
    builder.llvm_call(LEVEL, &[], Some(word)).result()
}

pub(super) fn add_traits(function: Op, traits: &[(&str, &str)]) {
    let context = function.context();
    let earlier = function.attribute("passthrough").map(Attribute::elements).unwrap_or_default();
    let added = traits.iter().map(|(key, value)| Attribute::strings(context, &[key, value]));
    function.set_attribute("passthrough", Attribute::array(context, earlier.into_iter().chain(added)));
}
