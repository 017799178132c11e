//! Everything that may be asked of MLIR and LLVM, as plain data that can cross to a worker process.

use std::time::Duration;

use rok_diagnostics::{Diagnostic, Span};
use serde::{Deserialize, Serialize};

use crate::MlirType;

pub trait TypeOracle: Send + Sync {
    /// Parses `text` as exactly one MLIR type, or says in one sentence why it is none.
    fn resolve_type(&self, text: &str) -> Result<MlirType, String>;
}

/// Is told what the back end is about to do, so that a crash can name it.
pub trait Progress {
    /// `place` is a function or an op, and is absent during work on the whole program.
    fn working_on(&self, place: Option<Span>);
}

/// Ignores progress.
impl Progress for () {
    fn working_on(&self, _: Option<Span>) {}
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum OptLevel {
    #[default]
    O0,
    O1,
    O2,
    O3,
    /// Like `O2`, but prefers small code.
    Size,
}

impl OptLevel {
    pub fn is_release(self) -> bool {
        !matches!(self, OptLevel::O0 | OptLevel::O1)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Cpu {
    /// Any processor of the architecture.
    #[default]
    Baseline,
    Native,
    Named(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Gpu {
    /// One of NVIDIA's, such as `sm_80`.
    Chip(String),
    /// The CPU, with a memory of its own.
    Simulated,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CodegenOptions {
    pub level: OptLevel,
    /// With `features`, what the user asked for. The answer is the `target` of the [`crate::Program`].
    pub cpu: Cpu,
    /// Each is `+name` or `-name`.
    pub features: Vec<String>,
    /// What kernels and large tensor ops run on. Without one they run on the CPU, in the host's memory.
    pub gpu: Option<Gpu>,
    /// The least work for which a tensor op goes to the GPU, if the user has chosen.
    pub gpu_threshold: Option<u32>,
    pub debug_info: bool,
    /// What a debugger calls the program's source as a whole.
    pub root_file: String,
    /// The MLIR passes after which to print the IR, or `all`.
    pub print_after: Vec<String>,
    /// Whether to verify the IR after each pass, to find the one that breaks it.
    pub verify_each: bool,
}

/// What the back end can make of a program, in the order in which it makes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Artifact {
    Mlir,
    /// After the user's passes, patterns and schedules.
    RewrittenMlir,
    /// The kernels, in a build for a GPU.
    Ptx,
    LlvmIr,
    Assembly,
    Object,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Compiled {
    /// Empty where a diagnostic is an error.
    pub artifacts: Vec<(Artifact, Vec<u8>)>,
    pub diagnostics: Vec<Diagnostic>,
    pub stage_times: Vec<(String, Duration)>,
}
