//! The context, its dialects, and the diagnostics that MLIR raises in it.

use std::ffi::c_void;

use rok_loader::collect_names;

use super::sys::{self, MlirDiagnostic, MlirLogicalResult, printed, string_ref};
use super::{Dialect, Location, Message, OpName, Rejection};

uniqued!(
    /// Lasts as long as the process.
    Context,
    MlirContext
);

impl Context {
    /// Registers every dialect, but loads one only when it is first needed, because loading takes time.
    pub fn create() -> Context {
        let registry = mlir!(mlirDialectRegistryCreate());
        mlir!(mlirRegisterAllDialects(registry));
        let context = Context(mlir!(mlirContextCreateWithRegistry(registry, false)));
        mlir!(mlirDialectRegistryDestroy(registry));
        mlir!(mlirRegisterAllLLVMTranslations(context.0));
        context.load(Dialect::LLVM);
        context
    }

    /// A [`Builder`](super::Builder) and the parser do this by themselves.
    pub(crate) fn load(self, dialect: Dialect) {
        mlir!(mlirContextGetOrLoadDialect(self.0, string_ref(dialect.as_str())));
    }

    /// The op that a user calls `name`, if a registered dialect has it.
    pub(crate) fn find_op(self, name: &str) -> Option<OpName> {
        let interned = mlir!(mlirIdentifierGet(self.0, string_ref(name)));
        let found = OpName::of(interned);
        self.load(found.dialect());
        mlir!(mlirContextIsRegisteredOperation(self.0, string_ref(name))).then_some(found)
    }

    pub(crate) fn allow_unregistered_ops(self) {
        mlir!(mlirContextSetAllowUnregisteredDialects(self.0, true));
    }

    pub(crate) fn registered_dialects(self) -> Vec<String> {
        collect_names(|each, data| mlir!(rokListContextDialects(self.0, each, data)))
    }

    /// Registers the dialects that `fill` adds to an `mlir::DialectRegistry`, unless `check` objects to their names.
    pub(crate) fn register_dialects<E>(
        self,
        fill: impl FnOnce(*mut c_void),
        check: impl FnOnce(Vec<String>) -> Result<(), E>,
    ) -> Result<(), E> {
        let registry = mlir!(mlirDialectRegistryCreate());
        fill(registry.ptr);
        let names = collect_names(|each, data| mlir!(rokListRegistryDialects(registry, each, data)));
        let outcome = check(names).map(|()| mlir!(mlirContextAppendDialectRegistry(self.0, registry)));
        mlir!(mlirDialectRegistryDestroy(registry));
        outcome
    }

    /// Runs a call into MLIR. If that gives nothing, the errors that MLIR raised meanwhile say why.
    pub(super) fn attempt<T>(self, call: impl FnOnce() -> Option<T>) -> Result<T, Rejection> {
        let (outcome, errors) = self.collect(true, call);
        outcome.ok_or(Rejection(errors))
    }

    pub(super) fn succeed(self, call: impl FnOnce() -> MlirLogicalResult) -> Result<(), Rejection> {
        self.attempt(|| (call().value != 0).then_some(()))
    }

    /// Runs `work`, and gives the warnings and remarks that MLIR raised meanwhile. Otherwise it drops them.
    pub(crate) fn collect_warnings<T>(self, work: impl FnOnce() -> T) -> (T, Vec<Message>) {
        self.collect(false, work)
    }

    fn collect<T>(self, wants_errors: bool, work: impl FnOnce() -> T) -> (T, Vec<Message>) {
        let mut collector = Collector { wants_errors, messages: Vec::new() };
        let data = (&raw mut collector).cast();
        let handler =
            Handler(self, mlir!(mlirContextAttachDiagnosticHandler(self.0, Some(receive), data, None)));
        let result = work();
        drop(handler);
        (result, collector.messages)
    }
}

struct Collector {
    wants_errors: bool,
    messages: Vec<Message>,
}

struct Handler(Context, sys::MlirDiagnosticHandlerID);

impl Drop for Handler {
    fn drop(&mut self) {
        mlir!(mlirContextDetachDiagnosticHandler(self.0.0, self.1));
    }
}

unsafe extern "C" fn receive(diagnostic: MlirDiagnostic, collector: *mut c_void) -> MlirLogicalResult {
    // SAFETY: `collect` detaches this handler before its collector goes.
    let collector = unsafe { &mut *collector.cast::<Collector>() };
    let is_error =
        mlir!(mlirDiagnosticGetSeverity(diagnostic)) == sys::MlirDiagnosticSeverity_MlirDiagnosticError;
    let is_wanted = is_error == collector.wants_errors;
    if is_wanted {
        let text = printed(|callback, data| mlir!(mlirDiagnosticPrint(diagnostic, callback, data)));
        collector
            .messages
            .push(Message { location: Location(mlir!(mlirDiagnosticGetLocation(diagnostic))), text });
    }
    MlirLogicalResult { value: is_wanted.into() }
}
