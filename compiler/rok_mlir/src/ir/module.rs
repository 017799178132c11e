//! Modules, which own all other IR.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::NonNull;

use super::sys::{MlirModule, with_terminated};
use super::{Block, Builder, Context, Location, Op, Rejection, liveness};

thread_local! {
    static MODULE_COUNT: Cell<usize> = const { Cell::new(0) };
}

pub struct Module(MlirModule);

impl Module {
    pub fn new(context: Context) -> Module {
        Module::own(mlir!(mlirModuleCreateEmpty(Location::unknown(context).0)))
    }

    /// Verifies it too.
    pub fn parse(context: Context, text: &str) -> Result<Module, Rejection> {
        context.attempt(|| {
            let raw = with_terminated(text, |text| mlir!(mlirModuleCreateParse(context.0, text)));
            (!raw.ptr.is_null()).then(|| Module::own(raw))
        })
    }

    fn own(raw: MlirModule) -> Module {
        MODULE_COUNT.set(MODULE_COUNT.get() + 1);
        Module(raw)
    }

    /// For a function of MLIR that takes the module over.
    pub(super) fn into_raw(self) -> MlirModule {
        std::mem::ManuallyDrop::new(self).disown()
    }

    fn disown(&self) -> MlirModule {
        MODULE_COUNT.set(MODULE_COUNT.get() - 1);
        if MODULE_COUNT.get() == 0 {
            liveness::invalidate_all()
        } else {
            liveness::invalidate(self.op())
        }
        self.0
    }

    pub fn context(&self) -> Context {
        Context(mlir!(mlirModuleGetContext(self.0)))
    }

    pub fn op(&self) -> Op {
        Op::new(mlir!(mlirModuleGetOperation(self.0)))
    }

    pub fn body(&self) -> Block {
        Block::new(mlir!(mlirModuleGetBody(self.0)))
    }

    /// Adds functions and globals at the end.
    pub fn builder(&self, location: Location) -> Builder {
        Builder::append(self.body(), location)
    }

    /// Registers the dialects that the module defines in IRDL.
    pub fn load_irdl_dialects(&self) -> Result<(), Rejection> {
        self.context().succeed(|| mlir!(mlirLoadIRDLDialects(self.0)))
    }

    /// Gives an `LLVMModuleRef` that the caller owns.
    ///
    /// # Safety
    /// `llvm_context` is a live `LLVMContextRef`.
    pub unsafe fn translate(&mut self, llvm_context: *mut c_void) -> Result<NonNull<c_void>, Rejection> {
        // The translation first rewrites some ops.
        self.rewrite(|root| {
            let translate = || mlir!(mlirTranslateModuleToLLVMIR(root.raw(), llvm_context.cast()));
            root.context().attempt(|| NonNull::new(translate().cast()))
        })
    }

    /// Lets MLIR change anything in the module, so no earlier handle stays valid.
    pub(super) fn rewrite<T>(&mut self, work: impl FnOnce(Op) -> T) -> T {
        let result = work(self.op());
        liveness::invalidate_all();
        result
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        mlir!(mlirModuleDestroy(self.disown()));
    }
}
