//! The machine that a program is compiled for, as plain data.
//!
//! The driver chooses one [`Target`], and every stage reads it from the program. What is true of a whole
//! instruction set is an [`Architecture`]: a module like `x86_64`, and an entry in `ARCHITECTURES`.

pub mod c_abi;
mod x86_64;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use target_lexicon::{Endianness, PointerWidth, Triple};

/// The first is the default.
static ARCHITECTURES: [&Architecture; 1] = [&x86_64::LINUX];

/// LLVM's names of the CPU features that are on.
pub type Features = BTreeSet<String>;

pub struct Architecture {
    pub triple: Triple,
    /// As messages spell it.
    pub name: &'static str,
    /// LLVM's name of its code generator, as in `LLVMInitializeX86Target`.
    pub llvm_back_end: &'static str,
    /// What follows `llvm.` in the names of its own intrinsics.
    pub intrinsic_prefix: &'static str,
    pub capabilities: &'static [Capability],
    pub c_abi: c_abi::CAbi,
    /// LLVM's name of the CPU whose code runs on all the others.
    baseline_cpu: &'static str,
    baseline_features: &'static [&'static str],
    /// The features whose registers the C ABI passes floats in.
    abi_features: &'static [&'static str],
    /// A feature, and the others that it needs.
    implied_features: fn(&str) -> Vec<&str>,
    vector_registers: fn(&Features) -> VectorRegisters,
    /// From the first above the baseline.
    pub levels: &'static [Level],
}

/// A step up in what CPUs can do for tensors. The baseline is level 0, and `rok_kernels` numbers them alike.
pub struct Level {
    /// LLVM's name of a CPU that has just this level.
    pub cpu: &'static str,
    pub vector_bits: u32,
    /// What it adds to the level before it.
    features: &'static [&'static str],
}

/// Hardware that some MLIR ops need, and that no other instructions can stand in for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capability {
    ScalableVectors,
    StridedAccess,
    Dma,
}

/// The widest kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorRegisters {
    pub bits: u32,
    pub count: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    /// That of one of the `ARCHITECTURES`.
    triple: Triple,
    cpu: String,
    features: Features,
    /// How the features differ from the CPU's own, each `+name` or `-name`.
    feature_changes: Vec<String>,
}

/// The baseline CPU of the default architecture.
impl Default for Target {
    fn default() -> Self {
        let architecture = ARCHITECTURES[0];
        Target {
            triple: architecture.triple.clone(),
            cpu: architecture.baseline_cpu.into(),
            features: architecture.baseline_features.iter().map(|&name| name.into()).collect(),
            feature_changes: vec![],
        }
    }
}

impl Target {
    pub fn architecture(&self) -> &'static Architecture {
        let found = ARCHITECTURES.into_iter().find(|architecture| architecture.triple == self.triple);
        found.expect("a target's triple comes from an architecture")
    }

    /// A CPU by LLVM's name, with the features that LLVM lists for it.
    pub fn with_cpu(mut self, cpu: String, features: &[String]) -> Self {
        features.iter().for_each(|feature| self.enable(feature));
        Target { cpu, ..self }
    }

    /// This machine. Its features, each `+name` or `-name`, may be fewer than its CPU's name implies.
    pub fn with_host(mut self, cpu: String, features: Vec<String>) -> Self {
        features.iter().filter_map(|feature| feature.strip_prefix('+')).for_each(|name| self.enable(name));
        Target { cpu, feature_changes: features, ..self }
    }

    /// Turns a feature on with those that it needs, or off with those that need it.
    pub fn set_feature(&mut self, name: &str, is_on: bool) -> Result<(), String> {
        let architecture = self.architecture();
        if is_on {
            self.enable(name);
        } else if architecture.abi_features.contains(&name) {
            let owner = architecture.name;
            return Err(format!("`{name}` cannot be turned off, as {owner} passes floats in its registers"));
        } else {
            self.features.retain(|feature| !(architecture.implied_features)(feature).contains(&name));
        }
        self.feature_changes.push(format!("{}{name}", if is_on { '+' } else { '-' }));
        Ok(())
    }

    fn enable(&mut self, feature: &str) {
        self.features.extend((self.architecture().implied_features)(feature).into_iter().map(String::from));
    }

    pub fn triple(&self) -> &Triple {
        &self.triple
    }

    pub fn cpu(&self) -> &str {
        &self.cpu
    }

    /// The CPU to schedule instructions for. The baseline's own schedule is that of the oldest processors.
    pub fn tune_cpu(&self) -> &str {
        if self.cpu == self.architecture().baseline_cpu { "generic" } else { &self.cpu }
    }

    pub fn features(&self) -> &Features {
        &self.features
    }

    /// The `key = "value"` pairs that `#[cfg]` finds true.
    pub fn cfg(&self) -> impl Iterator<Item = (&'static str, String)> {
        let Triple { architecture, operating_system, environment, .. } = &self.triple;
        let pointer_bits = self.triple.pointer_width().map_or(0, PointerWidth::bits);
        let endian = if self.triple.endianness() == Ok(Endianness::Big) { "big" } else { "little" };
        let fixed = [
            ("target_arch", architecture.to_string()),
            ("target_os", operating_system.to_string()),
            ("target_family", "unix".into()),
            ("target_pointer_width", pointer_bits.to_string()),
            ("target_endian", endian.into()),
            ("target_env", environment.to_string()),
        ];
        fixed.into_iter().chain(self.features.iter().map(|name| ("target_feature", name.clone())))
    }

    /// Where the linker looks for a library, unless it is told of other folders.
    pub fn library_folders(&self) -> [String; 3] {
        let Triple { architecture, operating_system, environment, .. } = &self.triple;
        [
            "/usr/local/lib".into(),
            format!("/usr/lib/{architecture}-{operating_system}-{environment}"),
            "/usr/lib".into(),
        ]
    }

    /// The value of LLVM's `target-features`.
    pub fn llvm_features(&self) -> String {
        self.feature_changes.join(",")
    }

    pub fn vector_registers(&self) -> VectorRegisters {
        (self.architecture().vector_registers)(&self.features)
    }

    /// The number of the highest [`Level`] that the CPU has.
    pub fn level(&self) -> usize {
        let is_present = |level: &&Level| level.features.iter().all(|name| self.features.contains(*name));
        self.architecture().levels.iter().take_while(is_present).count()
    }

    /// The levels that each bring wider vectors than the CPU's own, with their numbers.
    pub fn wider_levels(&self) -> impl Iterator<Item = (usize, &'static Level)> {
        let mut widest = self.vector_registers().bits;
        (1..).zip(self.architecture().levels).filter(move |(_, level)| {
            let is_wider = level.vector_bits > widest;
            widest = widest.max(level.vector_bits);
            is_wider
        })
    }
}
