//! A program's whole way from MIR to machine code.

use std::ffi::c_void;
use std::sync::Once;
use std::time::Instant;

use inkwell::context::Context;
use inkwell::llvm_sys::LLVMDiagnosticSeverity::LLVMDSError;
use inkwell::llvm_sys::core as llvm;
use inkwell::llvm_sys::prelude::LLVMDiagnosticInfoRef;
use inkwell::llvm_sys::support::LLVMParseCommandLineOptions;
use inkwell::module::Module;
use inkwell::targets::{FileType, TargetMachine};
use rok_diagnostics::{Diagnostic, Severity};
use rok_ir::{Artifact, CodegenOptions, Compiled, Cpu, Gpu, MlirClass, OptLevel, Program, Progress};
use rok_mlir::{Plugins, Settings, Snapshots, Unit};
use rok_target::Target;

use crate::mask_arguments::rebuild_one_lane_masks;
use crate::optimize::optimize;
use crate::{codes, cpu, device, dwarf, raw};

pub(crate) type Outcome<T = ()> = Result<T, Vec<Diagnostic>>;

/// Checks the program's escape-hatch ops, and generates nothing.
pub fn verify(
    mlir: rok_mlir::Context,
    plugins: &Plugins,
    program: &Program,
    progress: &dyn Progress,
) -> Vec<Diagnostic> {
    Unit::new(mlir, plugins, program, progress).1
}

/// Goes only as far as the last of the `wanted` artifacts.
pub fn compile(
    mlir: rok_mlir::Context,
    plugins: &Plugins,
    program: &Program,
    options: &CodegenOptions,
    wanted: &[Artifact],
    progress: &dyn Progress,
) -> Compiled {
    let snapshots = Snapshots::new(&options.print_after, options.verify_each);
    let mut job =
        Job { options, wanted, snapshots, compiled: Compiled::default(), stage_start: Instant::now() };
    match job.run(mlir, plugins, program, progress) {
        Ok(()) => job.compiled.diagnostics.extend(job.snapshots.missed()),
        Err(errors) => {
            job.compiled.artifacts.clear();
            job.compiled.diagnostics.extend(errors);
        }
    }
    job.compiled
}

struct Job<'a> {
    options: &'a CodegenOptions,
    wanted: &'a [Artifact],
    snapshots: Snapshots<'a>,
    compiled: Compiled,
    stage_start: Instant,
}

impl Job<'_> {
    fn run(
        &mut self,
        mlir: rok_mlir::Context,
        plugins: &Plugins,
        program: &Program,
        progress: &dyn Progress,
    ) -> Outcome {
        let (unit, diagnostics) = Unit::new(mlir, plugins, program, progress);
        // Verification has shown the warnings about ops, without what inlining adds to them.
        self.compiled.diagnostics = diagnostics.into_iter().filter(Diagnostic::is_error).collect();
        let mut unit = unit.ok_or_else(Vec::new)?;
        self.offer(Artifact::Mlir, || Ok(unit.text().into_bytes()))?;
        if self.options.verify_each {
            unit.verify()?;
        }
        self.end_stage("emit MLIR");
        if self.wanted.iter().all(|artifact| *artifact == Artifact::Mlir) {
            return Ok(());
        }
        unit.rewrite(&self.snapshots, &mut self.compiled.diagnostics)?;
        self.offer(Artifact::RewrittenMlir, || Ok(unit.pretty_text().into_bytes()))?;
        if self.wanted.iter().all(|artifact| *artifact <= Artifact::RewrittenMlir) {
            return Ok(());
        }
        // A kernel may call any function, and cannot put numbers in a message.
        if self.options.level == OptLevel::O0 && self.options.gpu.is_none() {
            unit.check_bounds();
        }
        let target = &program.target;
        let machine = cpu::target_machine(target, self.options.level)
            .ok_or_else(|| bug(format!("LLVM cannot target {}", target.triple())))?;
        let context = Context::create();
        let module = self.translate(unit, target, &machine, &context)?;
        if self.options.debug_info {
            dwarf::describe_user_functions(&module, program, self.options);
        }
        optimize(&module, target, &machine, self.options).map_err(bug)?;
        self.offer(Artifact::LlvmIr, || Ok(module.print_to_string().to_bytes().to_vec()))?;
        self.end_stage("optimize");
        if program.mlir_types.iter().any(|ty| matches!(ty.class, MlirClass::Vector(_))) {
            avoid_fast_selection();
            rebuild_one_lane_masks(&module).map_err(|error| bug(error.to_string()))?;
        }
        // Code generation changes the module that it runs on.
        self.offer(Artifact::Assembly, || generate(&module.clone(), &machine, FileType::Assembly))?;
        self.offer(Artifact::Object, || generate(&module, &machine, FileType::Object))?;
        self.end_stage("generate code");
        Ok(())
    }

    fn translate<'l>(
        &mut self,
        mut unit: Unit,
        target: &Target,
        machine: &TargetMachine,
        context: &'l Context,
    ) -> Outcome<Module<'l>> {
        unit.lower(&Settings {
            optimize: self.options.level.is_release(),
            target,
            is_portable: self.options.cpu == Cpu::Baseline && self.options.features.is_empty(),
            has_gpu: self.options.gpu.is_some(),
            simulates_gpu: self.options.gpu == Some(Gpu::Simulated),
            gpu_threshold: self.options.gpu_threshold,
            snapshots: &self.snapshots,
        })?;
        match &self.options.gpu {
            Some(Gpu::Chip(chip)) => {
                let ptx = device::compile_kernels(&mut unit, chip)?;
                self.offer(Artifact::Ptx, || Ok(ptx))?;
            }
            // It refuses what a real one would.
            Some(Gpu::Simulated) => drop(unit.kernels()?),
            None => {}
        }
        if self.options.debug_info {
            unit.add_line_tables(&self.options.root_file, self.options.level != OptLevel::O0)?;
        }
        self.end_stage("lower MLIR");
        let (triple, layout) = (target.triple().to_string(), machine.get_target_data().get_data_layout());
        // SAFETY: `context` is alive, and the new module in it has no other owner.
        let module = unsafe {
            let module = unit.translate(context.raw().cast(), &triple, &layout.as_str().to_string_lossy())?;
            Module::new(module.as_ptr().cast())
        };
        self.end_stage("translate to LLVM");
        Ok(module)
    }

    fn offer(&mut self, artifact: Artifact, make: impl FnOnce() -> Outcome<Vec<u8>>) -> Outcome {
        if self.wanted.contains(&artifact) {
            self.compiled.artifacts.push((artifact, make()?));
        }
        Ok(())
    }

    fn end_stage(&mut self, name: &str) {
        self.compiled.stage_times.push((name.into(), self.stage_start.elapsed()));
        self.stage_start = Instant::now();
    }
}

pub(crate) fn bug(message: impl Into<String>) -> Vec<Diagnostic> {
    vec![Diagnostic::bug(message)]
}

/// FastISel, the instruction selector of `-O0`, aborts on AVX-512 masks. Only a global option turns it off.
fn avoid_fast_selection() {
    static ONCE: Once = Once::new();
    let arguments = [c"rokc".as_ptr(), c"-fast-isel=false".as_ptr()];
    // SAFETY: the count is the array's, and each string is static.
    ONCE.call_once(|| unsafe { LLVMParseCommandLineOptions(2, arguments.as_ptr(), c"".as_ptr()) });
}

/// Without a handler, LLVM exits on an error such as bad inline assembly.
pub(crate) fn generate(module: &Module, machine: &TargetMachine, kind: FileType) -> Outcome<Vec<u8>> {
    let mut errors: Vec<String> = Vec::new();
    let context = module.get_context().raw();
    // SAFETY: the handler is removed again before `errors` is read or moved.
    unsafe { llvm::LLVMContextSetDiagnosticHandler(context, Some(record_error), (&raw mut errors).cast()) };
    let buffer = machine.write_to_memory_buffer(module, kind);
    // SAFETY: the context is alive while its module is.
    unsafe { llvm::LLVMContextSetDiagnosticHandler(context, None, std::ptr::null_mut()) };
    if let Some(error) = errors.first() {
        let message = format!("LLVM cannot generate code: {}", error.trim());
        return Err(vec![Diagnostic::new(Severity::Error, codes::CANNOT_GENERATE, message)]);
    }
    let buffer = buffer.map_err(|error| bug(error.to_string_lossy()))?;
    Ok(raw::buffer_bytes(&buffer).to_vec())
}

extern "C" fn record_error(info: LLVMDiagnosticInfoRef, errors: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic, and the pointer that `generate` registered.
    unsafe {
        if llvm::LLVMGetDiagInfoSeverity(info) == LLVMDSError {
            let description = llvm::LLVMGetDiagInfoDescription(info);
            let text = std::ffi::CStr::from_ptr(description).to_string_lossy().into_owned();
            (*errors.cast::<Vec<String>>()).push(text);
            llvm::LLVMDisposeMessage(description);
        }
    }
}
