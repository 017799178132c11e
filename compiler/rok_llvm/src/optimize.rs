//! LLVM's passes, and the function attributes that guide them.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::TargetMachine;
use rok_ir::{CodegenOptions, OptLevel};
use rok_target::Target;

use crate::inlining::limit_inlining;
use crate::keep_bases::keep_bases_alive;
use crate::vector_math::use_vector_math;

/// The value of `uwtable` that makes unwind tables exact at every instruction, as profilers need.
const ASYNCHRONOUS_TABLES: u64 = 2;

/// A signed index may count from the end, and that branch keeps a loop from being vectorized. `irce` splits
/// off the iterations that take it, but only before the standard pipeline has widened the loop's counter.
pub(crate) const SPLIT_OFF_INDEX_CHECKS: &str = "function(lower-expect,sroa,early-cse,simplifycfg),\
    cgscc(inline,function(sroa,early-cse<memssa>,jump-threading,simplifycfg,instcombine<no-verify-fixpoint>)),\
    function(loop-mssa(licm,loop-rotate,licm,simple-loop-unswitch),\
    simplifycfg,instcombine<no-verify-fixpoint>,irce)";

pub fn optimize(
    module: &Module,
    target: &Target,
    machine: &TargetMachine,
    &CodegenOptions { level, verify_each, .. }: &CodegenOptions,
) -> Result<(), String> {
    let verify = |stage| match verify_each.then(|| module.verify()) {
        Some(Err(fault)) => Err(format!("the LLVM IR is invalid after {stage}: {}", fault.to_string_lossy())),
        _ => Ok(()),
    };
    add_attributes(module, target, level);
    verify("translation")?;
    let passes = match level {
        OptLevel::O0 => "default<O0>",
        OptLevel::O1 => "default<O1>",
        OptLevel::O2 => "default<O2>",
        OptLevel::O3 => "default<O3>",
        OptLevel::Size => "default<Os>",
    };
    if level != OptLevel::O0 {
        limit_inlining(module);
    }
    let run = |passes| {
        let options = PassBuilderOptions::create();
        options.set_loop_vectorization(level.is_release());
        options.set_loop_interleaving(level.is_release());
        options.set_loop_slp_vectorization(level.is_release());
        module.run_passes(passes, machine, options).map_err(|error| error.to_string_lossy().into_owned())
    };
    if matches!(level, OptLevel::O2 | OptLevel::O3) {
        run(SPLIT_OFF_INDEX_CHECKS)?;
        // By now closures are inlined, and a call such as `pow(x, 2.0)` is simplified.
        use_vector_math(module, target).map_err(|error| error.to_string())?;
    }
    run(passes)?;
    if level != OptLevel::O0 {
        keep_bases_alive(module);
    }
    verify("optimization")
}

pub(crate) fn add_attributes(module: &Module, target: &Target, level: OptLevel) {
    let context = module.get_context();
    let known = |name, value| context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), value);
    let never_unwinds = known("nounwind", 0);
    let mut for_definitions = vec![
        known("uwtable", ASYNCHRONOUS_TABLES),
        // `perf record -g` follows them.
        context.create_string_attribute("frame-pointer", "all"),
        // A large frame must touch the guard page, so that the runtime can report a stack overflow.
        context.create_string_attribute("probe-stack", "rok_probe_stack"),
    ];
    let for_target = [
        context.create_string_attribute("target-cpu", target.cpu()),
        context.create_string_attribute("tune-cpu", target.tune_cpu()),
        context.create_string_attribute("target-features", &target.llvm_features()),
    ];
    for_definitions.extend((level == OptLevel::Size).then(|| known("optsize", 0)));
    for function in module.get_functions() {
        function.add_attribute(AttributeLoc::Function, never_unwinds);
        if function.get_first_basic_block().is_some() {
            // A version of a kernel names its own CPU.
            let is_version = function.get_string_attribute(AttributeLoc::Function, "target-cpu").is_some();
            for each in for_definitions.iter().chain(for_target.iter().filter(|_| !is_version)) {
                function.add_attribute(AttributeLoc::Function, *each);
            }
        }
    }
}
