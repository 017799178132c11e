//! The processor to generate code for.

use std::collections::BTreeSet;

use inkwell::OptimizationLevel;
use inkwell::targets::{CodeModel, InitializationConfig, RelocMode, TargetMachine, TargetTriple};
use rok_diagnostics::nearest_name;
use rok_ir::{CodegenOptions, Cpu, OptLevel};
use serde::{Deserialize, Serialize};

pub const TRIPLE: &str = "x86_64-unknown-linux-gnu";
const BASELINE: &str = "x86-64";
const BASELINE_FEATURES: [&str; 7] = ["cmov", "cx8", "fxsr", "mmx", "sse", "sse2", "x87"];
/// Each needs the ones before it, and every x86-64 CPU has the first two.
const VECTOR_LEVELS: [&str; 9] =
    ["sse", "sse2", "sse3", "ssse3", "sse4.1", "sse4.2", "avx", "avx2", "avx512f"];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    cpu: String,
    /// Changes to the CPU's own features, each `+name` or `-name`.
    changes: Vec<String>,
    enabled: BTreeSet<String>,
}

impl Target {
    /// The default target, which is known without loading LLVM.
    pub fn baseline() -> Self {
        Self { cpu: BASELINE.into(), changes: vec![], enabled: BASELINE_FEATURES.map(String::from).into() }
    }

    /// Fails with a sentence that names an unknown CPU or feature, on which LLVM would abort.
    pub fn new(options: &CodegenOptions) -> Result<Self, String> {
        let (cpu, changes) = match &options.cpu {
            Cpu::Baseline => (BASELINE.to_string(), vec![]),
            Cpu::Native => (TargetMachine::get_host_cpu_name().to_string_lossy().into(), host_features()),
            Cpu::Named(name) => (known_cpu(name)?, vec![]),
        };
        let own = match options.cpu {
            Cpu::Native => {
                changes.iter().filter_map(|change| change.strip_prefix('+')).map(String::from).collect()
            }
            _ => parser::features_of(&cpu),
        };
        // LLVM's table leaves out some of what every x86-64 CPU has.
        let mut target = Self { cpu, changes, ..Self::baseline() };
        own.iter().for_each(|feature| target.enable(feature));
        options.features.iter().try_for_each(|change| target.change(change))?;
        Ok(target)
    }

    fn change(&mut self, change: &str) -> Result<(), String> {
        let Some((sign @ ("+" | "-"), name)) = change.split_at_checked(1) else {
            return Err(format!("the target feature `{change}` needs a `+` or a `-` before it"));
        };
        let known = host_features();
        let known = || known.iter().map(|feature| &feature[1..]);
        if !known().any(|feature| feature == name) {
            return Err(unknown("target feature", name, known()));
        }
        if sign == "+" {
            self.enable(name);
        } else if VECTOR_LEVELS[..2].contains(&name) {
            return Err(format!("`{name}` cannot be turned off, as x86-64 passes floats in its registers"));
        } else {
            self.enabled.retain(|feature| !implied_by(feature).any(|needed| needed == name));
        }
        self.changes.push(change.into());
        Ok(())
    }

    fn enable(&mut self, feature: &str) {
        self.enabled.extend(implied_by(feature).map(String::from));
    }

    pub fn enabled_features(&self) -> impl Iterator<Item = &str> {
        self.enabled.iter().map(String::as_str)
    }

    pub(crate) fn cpu(&self) -> &str {
        &self.cpu
    }

    /// The baseline's own tuning is for the first x86-64 processors.
    pub(crate) fn tuning(&self) -> &str {
        if self.cpu == BASELINE { "generic" } else { &self.cpu }
    }

    pub(crate) fn features(&self) -> String {
        self.changes.join(",")
    }

    pub(crate) fn vector_bits(&self) -> u32 {
        match (self.enabled.contains("avx512f"), self.enabled.contains("avx")) {
            (true, _) => 512,
            (_, true) => 256,
            _ => 128,
        }
    }

    pub(crate) fn has_fma(&self) -> bool {
        self.enabled.contains("fma")
    }

    pub(crate) fn machine(&self, level: OptLevel) -> Option<TargetMachine> {
        inkwell::targets::Target::initialize_x86(&InitializationConfig::default());
        let triple = TargetTriple::create(TRIPLE);
        let level = match level {
            OptLevel::O0 => OptimizationLevel::None,
            OptLevel::O1 => OptimizationLevel::Less,
            OptLevel::O2 | OptLevel::Size => OptimizationLevel::Default,
            OptLevel::O3 => OptimizationLevel::Aggressive,
        };
        let target = inkwell::targets::Target::from_triple(&triple).ok()?;
        target.create_target_machine(
            &triple,
            &self.cpu,
            &self.features(),
            level,
            RelocMode::PIC,
            CodeModel::Default,
        )
    }
}

/// A feature, and the vector extensions that it needs.
fn implied_by(feature: &str) -> impl Iterator<Item = &str> {
    let level = match feature {
        _ if feature.starts_with("avx512") || feature.starts_with("avx10") => "avx512f",
        "fma" | "f16c" => "avx",
        _ => feature,
    };
    let count = VECTOR_LEVELS.iter().position(|each| *each == level).map_or(0, |index| index + 1);
    VECTOR_LEVELS.into_iter().take(count).chain((level == "avx512f").then_some("fma")).chain([feature])
}

/// Every feature that LLVM can detect, signed by whether this machine has it.
fn host_features() -> Vec<String> {
    let features = TargetMachine::get_host_cpu_features();
    let mut features: Vec<_> = features.to_string_lossy().split_terminator(',').map(String::from).collect();
    features.sort();
    features
}

fn known_cpu(name: &str) -> Result<String, String> {
    let known = parser::cpus();
    if known.iter().any(|cpu| cpu == name) {
        return Ok(name.into());
    }
    Err(unknown("target CPU", name, known.iter().map(String::as_str).chain(["native"])))
}

fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    match nearest_name(name, known) {
        Some(nearest) => format!("unknown {kind} `{name}`; did you mean `{nearest}`?"),
        None => format!("unknown {kind} `{name}`"),
    }
}

/// LLVM's table of x86 processors, which its C API does not expose.
mod parser {
    const CAPACITY: usize = 512;

    #[repr(C)]
    #[derive(Clone, Copy)]
    struct StringRef {
        data: *const u8,
        length: usize,
    }

    #[repr(C)]
    struct SmallVector {
        begin: *mut StringRef,
        size: u32,
        capacity: u32,
    }

    unsafe extern "C" {
        #[link_name = "_ZN4llvm3X8620fillValidCPUArchListERNS_15SmallVectorImplINS_9StringRefEEEb"]
        fn list_cpus(names: *mut SmallVector, only_64_bit: bool);
        #[link_name = "_ZN4llvm3X8617getFeaturesForCPUENS_9StringRefERNS_15SmallVectorImplIS1_EEb"]
        fn list_features(cpu: StringRef, names: *mut SmallVector, with_plus: bool);
    }

    pub fn cpus() -> Vec<String> {
        // SAFETY: `collect` passes a valid vector.
        collect(|names| unsafe { list_cpus(names, true) })
    }

    /// `cpu` is one of [`cpus`].
    pub fn features_of(cpu: &str) -> Vec<String> {
        let cpu = StringRef { data: cpu.as_ptr(), length: cpu.len() };
        // SAFETY: `collect` passes a valid vector, and LLVM knows the name.
        collect(|names| unsafe { list_features(cpu, names, false) })
    }

    /// The room is several times either list, so LLVM never reallocates it.
    fn collect(fill: impl FnOnce(*mut SmallVector)) -> Vec<String> {
        let mut room = [StringRef { data: std::ptr::null(), length: 0 }; CAPACITY];
        let mut vector = SmallVector { begin: room.as_mut_ptr(), size: 0, capacity: CAPACITY as u32 };
        fill(&raw mut vector);
        // SAFETY: LLVM stored names from its static tables.
        let text = |name: &StringRef| unsafe { std::slice::from_raw_parts(name.data, name.length) };
        room[..vector.size as usize].iter().map(|name| String::from_utf8_lossy(text(name)).into()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(cpu: &str, features: &[&str]) -> Result<(u32, bool), String> {
        let features = features.iter().map(|feature| feature.to_string()).collect();
        let options = CodegenOptions { cpu: Cpu::Named(cpu.into()), features, ..Default::default() };
        Target::new(&options).map(|target| (target.vector_bits(), target.has_fma()))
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
        assert_eq!(Target::new(&CodegenOptions::default()), Ok(Target::baseline()));
    }

    #[test]
    fn unknown_names_get_the_nearest() {
        assert_eq!(target("haswel", &[]), Err("unknown target CPU `haswel`; did you mean `haswell`?".into()));
        assert!(target("haswell", &["+avx9000"]).is_err());
        assert!(target("haswell", &["avx2"]).is_err());
    }
}
