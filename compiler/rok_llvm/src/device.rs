//! Compiles a program's kernels to PTX, the text that NVIDIA's driver turns into code for its chip.

use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{
    CodeModel, FileType, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple,
};
use rok_diagnostics::{Diagnostic, Severity};
use rok_mlir::Unit;

use crate::codes;
use crate::compile::{Outcome, bug, generate};

const TRIPLE: &str = "nvptx64-nvidia-cuda";

/// Also embeds it in the unit, which must be lowered. Empty where the program has no kernel.
pub fn compile_kernels(unit: &mut Unit, chip: &str) -> Outcome<Vec<u8>> {
    let machine = machine(chip).ok_or_else(|| bug("LLVM cannot target NVIDIA's chips"))?;
    let (context, layout) = (Context::create(), machine.get_target_data().get_data_layout());
    let Some(mut kernels) = unit.kernels()? else { return Ok(Vec::new()) };
    // SAFETY: `context` is alive, and the new module in it has no other owner.
    let module = unsafe {
        let module = kernels.translate(context.raw().cast(), TRIPLE, &layout.as_str().to_string_lossy())?;
        Module::new(module.as_ptr().cast())
    };
    // Kernels are small, and no test runs their code, so they are verified in every build.
    let verify = || {
        module
            .verify()
            .map_err(|fault| bug(format!("the kernels' LLVM IR is invalid: {}", fault.to_string_lossy())))
    };
    verify()?;
    // At every level: a call or a stack slot costs far more on a device, and no debugger follows it there.
    let optimized = module.run_passes("default<O3>", &machine, PassBuilderOptions::create());
    optimized.map_err(|error| bug(error.to_string_lossy()))?;
    verify()?;
    let ptx = generate(&module, &machine, FileType::Assembly)?;
    refuse_unresolved(&String::from_utf8_lossy(&ptx))?;
    unit.embed_ptx(&ptx)?;
    Ok(ptx)
}

fn machine(chip: &str) -> Option<TargetMachine> {
    Target::initialize_nvptx(&InitializationConfig::default());
    let triple = TargetTriple::create(TRIPLE);
    // Stack memory of a dynamic size needs a later version of PTX than the older chips imply.
    let is_old = chip.len() == "sm_90".len();
    Target::from_triple(&triple).ok()?.create_target_machine(
        &triple,
        chip,
        if is_old { "+ptx78" } else { "" },
        OptimizationLevel::Aggressive,
        RelocMode::Default,
        CodeModel::Default,
    )
}

/// LLVM may itself turn an instruction into a call, which the driver would reject only when the program runs.
fn refuse_unresolved(ptx: &str) -> Outcome {
    let Some(declaration) = ptx.lines().find(|line| line.starts_with(".extern .func")) else { return Ok(()) };
    let symbol = declaration.split_whitespace().last().unwrap_or_default();
    let message = format!("not supported yet: a kernel that needs `{symbol}`, which a GPU lacks");
    Err(vec![Diagnostic::new(Severity::Error, codes::CANNOT_GENERATE, message)])
}
