//! One program's way through MLIR: emitted, verified, lowered and handed to LLVM.

use std::ffi::c_void;
use std::ptr::NonNull;

use rok_diagnostics::Diagnostic;
use rok_ir::{Program, Progress};

use crate::blame::Blame;
use crate::emit::{Emitted, emit};
use crate::ir::{Attribute, Context, Failure, Location, Message, Module};
use crate::locations::Locations;
use crate::{Plugins, Settings, Snapshots, accessors, codes, hatch_ops, pipeline, standard_error};

type Outcome<T = ()> = Result<T, Vec<Diagnostic>>;

pub struct Unit<'p> {
    plugins: &'p Plugins,
    module: Module,
    blame: Blame<'p>,
    needs_lowering: bool,
}

impl<'p> Unit<'p> {
    /// Emits and verifies the program. Gives no unit where a diagnostic is an error.
    pub fn new(
        context: Context,
        plugins: &'p Plugins,
        program: &'p Program,
        progress: &dyn Progress,
    ) -> (Option<Self>, Vec<Diagnostic>) {
        let blame = Blame { program, locations: Locations::new(context, &program.files) };
        // Asking for these first makes each map back to its whole call.
        program.functions.iter().flat_map(hatch_ops).for_each(|(_, call)| _ = blame.locations.location(call));
        match emit(program, plugins, &blame.locations, progress) {
            Ok(Emitted { module, needs_lowering, diagnostics }) => {
                let is_valid = !diagnostics.iter().any(Diagnostic::is_error);
                (is_valid.then_some(Self { plugins, module, blame, needs_lowering }), diagnostics)
            }
            Err(failure) => (None, blame.diagnose(failure)),
        }
    }

    /// Runs MLIR's verifier on the whole module. [`Self::new`] verifies only the ops that the user wrote.
    pub fn verify(&self) -> Outcome {
        self.module.op().verify().map_err(|fault| self.blame.diagnose(fault.into_bug("the MLIR is invalid")))
    }

    /// In generic form, which shows escape-hatch ops as they were written.
    pub fn text(&self) -> String {
        self.module.op().generic_text()
    }

    /// In each dialect's own syntax.
    pub fn pretty_text(&self) -> String {
        self.module.op().to_string()
    }

    /// Runs the user's passes, patterns and schedules, and adds what they warn of to `warnings`.
    pub fn rewrite(&mut self, snapshots: &Snapshots, warnings: &mut Vec<Diagnostic>) -> Outcome {
        self.needs_lowering |= self.plugins.rewrites();
        self.plugins
            .rewrite(&mut self.module, &self.blame.locations, snapshots, warnings)
            .map_err(|error| vec![*error])?;
        accessors::define(&self.module, &self.blame.program.mlir_types)
            .map_err(|failure| self.blame.diagnose(failure))
    }

    /// Makes the user's ops panic where they would go out of bounds.
    pub fn check_bounds(&self) {
        let program = self.blame.program;
        let files = program.debug.user_files.iter().filter_map(|file| program.files.get(file.0 as usize));
        if self.needs_lowering {
            crate::bounds::add_checks(&self.module, &files.map(|file| &*file.path).collect::<Vec<_>>());
        }
    }

    /// Leaves only ops of the LLVM dialect.
    pub fn lower(&mut self, settings: &Settings) -> Outcome {
        if !self.needs_lowering {
            return Ok(());
        }
        pipeline::lower(&mut self.module, settings).map_err(|failure| {
            match self.plugins.blame_leftover(&self.module, &self.blame.locations) {
                Some(leftover) if !matches!(failure, Failure::Bug(..)) => vec![leftover],
                _ => self.blame.diagnose(failure),
            }
        })
    }

    /// Makes the translation to LLVM turn locations into DWARF line tables.
    pub fn add_line_tables(&mut self, root_file: &str, is_optimized: bool) -> Outcome {
        // A debugger finds the sources, whose paths may be relative, from this folder.
        let (context, folder) = (self.module.context(), std::env::current_dir().unwrap_or_default());
        let unit =
            Attribute::compile_unit(context, root_file, &folder.to_string_lossy(), "rokc", is_optimized);
        self.module.op().set_location(Location::new(context, root_file, 1, 1).with_metadata(unit));
        self.module
            .add_debug_scopes()
            .map_err(|fault| self.blame.diagnose(fault.into_bug("cannot add line tables")))
    }

    /// Gives an `LLVMModuleRef` that the caller owns.
    ///
    /// # Safety
    /// `llvm_context` is a live `LLVMContextRef`.
    #[allow(unsafe_code, reason = "LLVM's context comes from another binding")]
    pub unsafe fn translate(
        &mut self,
        llvm_context: *mut c_void,
        triple: &str,
        data_layout: &str,
    ) -> Outcome<NonNull<c_void>> {
        let root = self.module.op();
        root.set_attribute("llvm.target_triple", Attribute::string(root.context(), triple));
        root.set_attribute("llvm.data_layout", Attribute::string(root.context(), data_layout));
        // SAFETY: the caller's promise.
        let (translated, complaint) =
            standard_error::capture(|| unsafe { self.module.translate(llvm_context) });
        translated.map_err(|fault| match fault.0.first() {
            // Only an op that the user wrote can have a place and still fail to translate.
            Some(Message { location, text }) if self.needs_lowering => {
                vec![self.blame.cannot_compile(codes::CANNOT_LOWER, *location, None, text)]
            }
            _ => self.blame.diagnose(fault.into_bug(&format!("LLVM rejects the code: {}", complaint.trim()))),
        })
    }

    /// The kernels of a lowered unit and all that they reach, as a unit for the device. Absent if there are none.
    pub fn kernels(&self) -> Outcome<Option<Self>> {
        let device = pipeline::copy_kernels(&self.module, &self.blame.program.target)
            .map_err(|failure| self.blame.diagnose(failure))?;
        Ok(device.map(|module| Self { module, blame: self.blame.clone(), ..*self }))
    }

    /// Gives the host what its kernels were compiled to.
    pub fn embed_ptx(&mut self, ptx: &[u8]) -> Outcome {
        pipeline::embed_ptx(&self.module, ptx).map_err(|failure| self.blame.diagnose(failure))
    }
}
