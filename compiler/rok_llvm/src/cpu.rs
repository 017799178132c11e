//! Asks LLVM about the processor that the user named, and makes a code generator for it.

use inkwell::OptimizationLevel;
use inkwell::targets::{CodeModel, RelocMode, TargetMachine, TargetTriple};
use rok_diagnostics::nearest_name;
use rok_ir::{CodegenOptions, Cpu, OptLevel};
use rok_target::Target;

/// Fails with a sentence that names an unknown CPU or feature, on which LLVM would abort.
pub fn resolve_target(options: &CodegenOptions) -> Result<Target, String> {
    let baseline = Target::default();
    let mut target = match &options.cpu {
        Cpu::Baseline => baseline,
        Cpu::Native => {
            baseline.with_host(TargetMachine::get_host_cpu_name().to_string_lossy().into(), host_features())
        }
        Cpu::Named(name) => with_named_cpu(baseline, name)?,
    };
    for change in &options.features {
        let Some((sign @ ("+" | "-"), name)) = change.split_at_checked(1) else {
            return Err(format!("the target feature `{change}` needs a `+` or a `-` before it"));
        };
        let known = host_features();
        let known = || known.iter().map(|feature| &feature[1..]);
        if !known().any(|feature| feature == name) {
            return Err(unknown("target feature", name, known()));
        }
        target.set_feature(name, sign == "+")?;
    }
    Ok(target)
}

pub(crate) fn target_machine(target: &Target, level: OptLevel) -> Option<TargetMachine> {
    rok_loader::initialize_back_end(target.architecture().llvm_back_end);
    let triple = TargetTriple::create(&target.triple().to_string());
    let level = match level {
        OptLevel::O0 => OptimizationLevel::None,
        OptLevel::O1 => OptimizationLevel::Less,
        OptLevel::O2 | OptLevel::Size => OptimizationLevel::Default,
        OptLevel::O3 => OptimizationLevel::Aggressive,
    };
    let (backend, features) = (inkwell::targets::Target::from_triple(&triple).ok()?, target.llvm_features());
    backend.create_target_machine(&triple, target.cpu(), &features, level, RelocMode::PIC, CodeModel::Default)
}

/// Every feature that LLVM can detect, signed by whether this machine has it.
fn host_features() -> Vec<String> {
    let features = TargetMachine::get_host_cpu_features();
    let mut features: Vec<_> = features.to_string_lossy().split_terminator(',').map(String::from).collect();
    features.sort();
    features
}

fn with_named_cpu(baseline: Target, name: &str) -> Result<Target, String> {
    rok_loader::initialize_back_end(baseline.architecture().llvm_back_end);
    let triple = baseline.triple().to_string();
    let known = rok_loader::cpus(&triple);
    if !known.iter().any(|cpu| cpu == name) {
        return Err(unknown("target CPU", name, known.iter().map(String::as_str).chain(["native"])));
    }
    let mut features = rok_loader::cpu_features(&triple, name);
    if let Some(lacking) = baseline.features().iter().find(|needed| !features.contains(needed)) {
        let owner = baseline.architecture().name;
        return Err(format!("the target CPU `{name}` lacks `{lacking}`, which {owner} needs"));
    }
    // What no CPU can report of itself is a hint for tuning.
    let detectable = host_features();
    features.retain(|feature| detectable.iter().any(|signed| signed[1..] == *feature));
    Ok(baseline.with_cpu(name.into(), &features))
}

fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    match nearest_name(name, known) {
        Some(nearest) => format!("unknown {kind} `{name}`; did you mean `{nearest}`?"),
        None => format!("unknown {kind} `{name}`"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(cpu: &str, features: &[&str]) -> Result<Target, String> {
        let features = features.iter().map(|feature| feature.to_string()).collect();
        let options = CodegenOptions { cpu: Cpu::Named(cpu.into()), features, ..Default::default() };
        resolve_target(&options)
    }

    fn target(cpu: &str, features: &[&str]) -> Result<(u32, bool), String> {
        resolved(cpu, features)
            .map(|target| (target.vector_registers().bits, target.features().contains("fma")))
    }

    #[test]
    fn the_level_follows_the_cpu() {
        let cpus = ["sandybridge", "haswell", "alderlake", "skylake-avx512", "znver4", "sapphirerapids"];
        assert_eq!(cpus.map(|cpu| resolved(cpu, &[]).unwrap().level()), [0, 1, 1, 2, 3, 4]);
    }

    #[test]
    fn vector_width_follows_the_cpu_and_its_changes() {
        assert_eq!(target("x86-64", &[]), Ok((128, false)));
        assert_eq!(target("sandybridge", &[]), Ok((256, false)));
        assert_eq!(target("x86-64-v3", &[]), Ok((256, true)));
        assert_eq!(target("znver4", &[]), Ok((512, true)));
        assert_eq!(target("x86-64", &["+avx2"]), Ok((256, false)));
        assert_eq!(target("znver4", &["-avx"]), Ok((128, false)));
    }

    #[test]
    fn the_baseline_is_as_llvm_has_it() {
        assert_eq!(resolved("x86-64", &[]), Ok(Target::default()));
    }

    #[test]
    fn unknown_names_get_the_nearest() {
        assert_eq!(target("haswel", &[]), Err("unknown target CPU `haswel`; did you mean `haswell`?".into()));
        assert!(target("i686", &[]).is_err_and(|why| why.contains("64bit")));
        assert!(target("haswell", &["+avx9000"]).is_err());
        assert!(target("haswell", &["avx2"]).is_err());
    }
}
