//! Operations on rok values, in terms of their layouts. Nothing here knows of expressions.

mod arithmetic;
mod c_call;
mod call;
mod cast;
mod constant;
mod convert;
mod derivative;
mod frame;
mod intrinsic;
mod memory;
mod place;
mod statics;
mod variant;
mod zip;

use std::rc::Rc;

use rok_diagnostics::Diagnostic;
use rok_hir::LangItem;
use rok_ir::{FunctionId, Op, Terminator, Value};
use rok_types::{Db, Instance, Ty, Tys};

pub use call::{Argument, Outcome};
pub use constant::literal_value;
pub use convert::NoRoute;
pub use frame::Frame;
pub use memory::{Operand, Owner, Pointer};
pub use place::{Join, Place};

use crate::layout::Layout;
use crate::session::{Failure, Request, Session};
use crate::ssa::{Builder, Diverged, Flow};

/// Writes the body of one function.
pub struct Emitter<'s, 'db> {
    pub db: &'db dyn Db,
    pub session: &'s mut Session<'db>,
    pub code: Builder,
    /// The instance that this is, or that this closure is written in.
    pub owner: FunctionId,
    /// In a `#[track_caller]` function, the location of the call.
    pub caller: Option<Value>,
    /// A benchmark, whose result must be computed even though nothing reads it.
    pub opaque_callee: Option<Instance>,
}

impl<'s, 'db> Emitter<'s, 'db> {
    pub fn new(session: &'s mut Session<'db>, owner: FunctionId) -> Self {
        let code = Builder::new(session.program.functions[owner.index()].span);
        Emitter { db: session.db, session, code, owner, caller: None, opaque_callee: None }
    }

    pub fn request(&self) -> Request {
        Request { by: Some(self.owner), span: self.code.span }
    }

    /// Runs what may fail for this instance, and reports its failure at the current place.
    pub fn attempt<T, E: Into<Failure>>(
        &mut self,
        action: impl FnOnce(&mut Session<'db>, Request) -> Result<T, E>,
    ) -> Flow<T> {
        let request = self.request();
        action(self.session, request).map_err(|failure| self.fail(failure))
    }

    pub fn fail(&mut self, failure: impl Into<Failure>) -> Diverged {
        self.session.report_failure(failure.into(), self.request());
        self.unreachable()
    }

    pub fn bug(&mut self, message: impl Into<String>) -> Diverged {
        self.fail(Diagnostic::bug(message).at(self.code.span))
    }

    pub fn shape_at_run_time(&mut self) -> Diverged {
        let message = rok_types::shape::ONLY_WHILE_COMPILING;
        let error = Diagnostic::error(rok_const::codes::NOT_CONSTANT, self.code.span, message);
        self.fail(error.help("compute a number or a text from it in a `const`, and use that"))
    }

    pub fn unreachable(&mut self) -> Diverged {
        self.code.terminate(Terminator::Unreachable);
        Diverged
    }

    pub fn layout(&mut self, ty: Ty) -> Flow<Rc<Layout>> {
        self.attempt(|session, _| session.layouts.of(ty))
    }

    /// Panics unless the condition holds. An `Assert` cannot blame the caller, but a region needs one.
    pub fn check(&mut self, condition: Value, message: &str) {
        if self.caller.is_none() || self.code.is_in_region() {
            return self.code.effect(Op::Assert { condition, message: message.to_owned() });
        }
        self.unless(condition, |this| this.panic(message));
    }

    /// Runs what never returns, if the condition does not hold.
    pub fn unless(&mut self, condition: Value, stop: impl FnOnce(&mut Self) -> Diverged) {
        if self.code.constant_of(condition) == Some(1) {
            return;
        }
        let [passed, failed] = [self.code.new_block(), self.code.new_block()];
        self.code.branch(condition, passed, failed);
        self.code.enter(failed);
        stop(self);
        self.code.enter(passed);
    }

    pub fn panic(&mut self, message: &str) -> Diverged {
        let message = Argument { ty: Ty::str(), operand: self.string(message) };
        self.call_to_stop(LangItem::Panic, Tys::EMPTY, vec![message])
    }

    /// Calls a function of the library that never returns.
    pub fn call_to_stop(&mut self, item: LangItem, args: Tys, arguments: Vec<Argument>) -> Diverged {
        let Some(def) = rok_hir::lang_item(self.db, item) else {
            return self.bug(format!("the standard library has no `{}`", item.name()));
        };
        _ = self.call_instance(Instance { def, args }, arguments, None);
        self.unreachable()
    }
}
