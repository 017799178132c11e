//! One program's way through MLIR: emitted, verified, lowered and handed to LLVM.

use std::ffi::c_void;
use std::ptr::NonNull;

use melior::Context;
use melior::ir::attribute::StringAttribute;
use melior::ir::operation::{OperationLike, OperationMutLike, OperationPrintingFlags};
use melior::ir::{Attribute, Location, Module};
use melior::pass::{Pass, PassManager};
use rok_diagnostics::{Diagnostic, Span};
use rok_ir::{Program, Progress};

use crate::emit::{Emitted, Fault, emit};
use crate::pipeline::{self, Failure, Settings};
use crate::{Locations, Message, Plugins, Snapshots, codes, collect_errors, hatch_ops, standard_error};

type Outcome<T = ()> = Result<T, Vec<Diagnostic>>;

pub struct Unit<'c, 'p> {
    context: &'c Context,
    plugins: &'p Plugins<'c>,
    program: &'p Program,
    module: Module<'c>,
    locations: Locations<'c, 'p>,
    needs_lowering: bool,
}

impl<'c, 'p> Unit<'c, 'p> {
    /// Emits and verifies the program. Gives no unit where a diagnostic is an error.
    pub fn new(
        context: &'c Context,
        plugins: &'p Plugins<'c>,
        program: &'p Program,
        progress: &dyn Progress,
    ) -> (Option<Self>, Vec<Diagnostic>) {
        let locations = Locations::new(context, &program.files);
        // Asking for these first makes each map back to its whole call.
        program.functions.iter().flat_map(hatch_ops).for_each(|(_, call)| _ = locations.location(call));
        let Emitted { module, needs_lowering, diagnostics } =
            match emit(context, program, &plugins.catalogue, &locations, progress) {
                Ok(emitted) => emitted,
                Err(Fault(reason)) => {
                    return (None, vec![Diagnostic::bug(format!("cannot emit MLIR: {reason}"))]);
                }
            };
        let unit = Self { context, plugins, program, module, locations, needs_lowering };
        let is_valid = !diagnostics.iter().any(Diagnostic::is_error);
        (is_valid.then_some(unit), diagnostics)
    }

    /// Runs MLIR's verifier on the whole module. [`Self::new`] verifies only the ops that the user wrote.
    pub fn verify(&self) -> Outcome {
        let (is_valid, messages) = collect_errors(self.context, || self.module.as_operation().verify());
        if is_valid { Ok(()) } else { Err(self.bugs(messages, "the MLIR is invalid")) }
    }

    /// In generic form, which shows escape-hatch ops as they were written.
    pub fn text(&self) -> Outcome<String> {
        let flags = OperationPrintingFlags::new().print_generic_operation_form();
        let text = self.module.as_operation().to_string_with_flags(flags);
        text.map_err(|error| vec![Diagnostic::bug(format!("cannot print MLIR: {error}"))])
    }

    /// Runs the user's passes, patterns and schedules, and adds what they warn of to `warnings`.
    pub fn rewrite(&mut self, snapshots: &Snapshots, warnings: &mut Vec<Diagnostic>) -> Outcome {
        self.needs_lowering |= self.plugins.rewrites();
        self.plugins
            .rewrite(self.context, &self.module, &self.locations, snapshots, warnings)
            .map_err(|error| vec![*error])
    }

    /// In each dialect's own syntax.
    pub fn pretty_text(&self) -> String {
        self.module.as_operation().to_string()
    }

    /// Leaves only ops of the LLVM dialect.
    pub fn lower(&mut self, settings: &Settings) -> Outcome {
        if !self.needs_lowering {
            return Ok(());
        }
        let outcome = pipeline::lower(&mut self.module, settings);
        let Err(failures) = outcome else { return Ok(()) };
        if let Some(pass) = settings.snapshots.faulty_pass() {
            let blame = |Failure { location, message, .. }| {
                self.bug(Message { location, text: format!("the MLIR is invalid after `{pass}`: {message}") })
            };
            return Err(failures.into_iter().map(blame).collect());
        }
        let leftover = self.plugins.blame_leftover(&self.module, &self.locations);
        Err(leftover.map_or_else(|| self.refusals(failures), |leftover| vec![leftover]))
    }

    /// Makes the translation to LLVM turn locations into DWARF line tables.
    pub fn add_line_tables(&mut self, root_file: &str, is_optimized: bool) -> Outcome {
        self.describe_compilation(root_file, is_optimized)?;
        let manager = PassManager::new(self.context);
        manager.enable_verifier(false);
        // SAFETY: the function takes nothing and gives a new pass, which the manager then owns.
        manager.add_pass(unsafe { Pass::from_raw_fn(mlir_sys::mlirCreateLLVMDIScopeForLLVMFuncOpPass) });
        let (outcome, messages) = collect_errors(self.context, || manager.run(&mut self.module));
        outcome.map_err(|_| self.bugs(messages, "cannot add line tables"))
    }

    /// A debugger finds the sources, whose paths may be relative, from the folder recorded here.
    fn describe_compilation(&mut self, root_file: &str, is_optimized: bool) -> Outcome {
        let folder = std::env::current_dir().unwrap_or_default();
        let [file, folder] =
            [root_file, &folder.to_string_lossy()].map(|text| StringAttribute::new(self.context, text));
        let text = format!(
            "#llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = <{file} in {folder}>, \
            producer = \"rokc\", isOptimized = {is_optimized}, emissionKind = LineTablesOnly>"
        );
        let (unit, messages) = collect_errors(self.context, || Attribute::parse(self.context, &text));
        let unit = unit.ok_or_else(|| self.bugs(messages, "cannot describe the compilation"))?;
        let location = Location::fused(self.context, &[Location::new(self.context, root_file, 1, 1)], unit);
        self.module.as_operation_mut().set_location(location);
        Ok(())
    }

    /// Gives an `LLVMModuleRef` that the caller owns.
    ///
    /// # Safety
    /// `llvm_context` is a live `LLVMContextRef`.
    pub unsafe fn translate(
        &mut self,
        llvm_context: *mut c_void,
        triple: &str,
        data_layout: &str,
    ) -> Outcome<NonNull<c_void>> {
        let mut root = self.module.as_operation_mut();
        root.set_attribute("llvm.target_triple", StringAttribute::new(self.context, triple).into());
        root.set_attribute("llvm.data_layout", StringAttribute::new(self.context, data_layout).into());
        let root = root.to_raw();
        // SAFETY: the module is alive, and the caller vouches for the context.
        let translate = || unsafe { mlir_sys::mlirTranslateModuleToLLVMIR(root, llvm_context.cast()) };
        let ((translated, messages), complaint) =
            standard_error::capture(|| collect_errors(self.context, translate));
        NonNull::new(translated.cast()).ok_or_else(|| self.untranslatable(messages, &complaint))
    }

    /// Like [`Self::translate`], for the kernels of a lowered unit and all that they reach, if it has any.
    ///
    /// # Safety
    /// As for [`Self::translate`].
    pub unsafe fn translate_kernels(
        &mut self,
        llvm_context: *mut c_void,
        triple: &str,
        data_layout: &str,
    ) -> Outcome<Option<NonNull<c_void>>> {
        let device = pipeline::copy_kernels(&mut self.module).map_err(|failures| self.refusals(failures))?;
        let Some(device) = device else { return Ok(None) };
        let host = std::mem::replace(&mut self.module, device);
        // SAFETY: the caller's promise.
        let translated = unsafe { self.translate(llvm_context, triple, data_layout) };
        self.module = host;
        translated.map(Some)
    }

    pub fn embed_ptx(&mut self, ptx: &[u8]) -> Outcome {
        pipeline::embed_ptx(&mut self.module, ptx).map_err(|failures| self.refusals(failures))
    }

    /// Only an op that the user wrote can have a place and still fail to translate.
    fn untranslatable(&self, messages: Vec<Message<'c>>, complaint: &str) -> Vec<Diagnostic> {
        match messages.first() {
            Some(Message { location, text }) if self.needs_lowering => {
                let message = format!("this op cannot be compiled: {text}");
                vec![self.refusal(Failure { location: *location, message, is_bug: false })]
            }
            _ => self.bugs(messages, &format!("LLVM rejects the code: {}", complaint.trim())),
        }
    }

    fn refusals(&self, failures: Vec<Failure<'c>>) -> Vec<Diagnostic> {
        failures.into_iter().map(|failure| self.refusal(failure)).collect()
    }

    fn refusal(&self, failure: Failure<'c>) -> Diagnostic {
        match self.locations.span(failure.location) {
            Some(span) if !failure.is_bug => {
                Diagnostic::error(codes::CANNOT_LOWER, span, self.about_call(span, failure.message))
            }
            _ => self.bug(Message { location: failure.location, text: failure.message }),
        }
    }

    /// By now the op may have become others, whose names would mean nothing to whoever wrote it.
    fn about_call(&self, span: Span, message: String) -> String {
        let written = self.program.functions.iter().flat_map(hatch_ops).find(|(_, call)| *call == span);
        match (written, message.rsplit_once(" cannot be compiled: ")) {
            (Some((op, _)), Some((_, reason))) => format!("`{}` cannot be compiled: {reason}", op.name),
            _ => message,
        }
    }

    fn bugs(&self, messages: Vec<Message<'c>>, if_silent: &str) -> Vec<Diagnostic> {
        if messages.is_empty() {
            return vec![Diagnostic::bug(if_silent)];
        }
        messages.into_iter().map(|message| self.bug(message)).collect()
    }

    fn bug(&self, message: Message) -> Diagnostic {
        let bug = Diagnostic::bug(message.text);
        match self.locations.span(message.location) {
            Some(span) => bug.at(span),
            None => bug,
        }
    }
}
