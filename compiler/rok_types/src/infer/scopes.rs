//! What encloses the expression being inferred: functions, error handlers, jump targets and narrowings.

use rok_hir::{ExprId, LabelId, LocalId};
use rustc_hash::FxHashSet;

use super::block::Join;
use crate::solve::Table;
use crate::{Ty, sum};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FrameKind {
    Function,
    Constant,
    Closure,
    /// Or a stream.
    Generator {
        item: Ty,
    },
    Future,
    /// Of an escape-hatch op.
    Region,
}

impl FrameKind {
    /// Whether a result of several types comes from a hint, instead of from a query of its own.
    pub fn is_anonymous(self) -> bool {
        matches!(self, FrameKind::Closure | FrameKind::Future)
    }
}

/// Where errors go.
enum Handler {
    /// Out of a function that declares these.
    Declared(Ty),
    /// To a `catch`, or out of a closure whose errors are inferred. It holds those seen so far.
    Collecting(Vec<Ty>),
}

/// A function, or anything else that jumps and errors cannot simply leave.
struct Frame {
    kind: FrameKind,
    result: Ty,
    /// Present while the result is being inferred: the returned types that do not fit `result`.
    other_results: Option<Vec<Ty>>,
    /// The frame's own is first.
    handlers: Vec<Handler>,
    /// For each enclosing `try`, whether it has covered anything that throws.
    tries: Vec<bool>,
    can_throw: bool,
    /// The enclosing loops and labelled blocks. A loop that takes no value has no `Join`.
    targets: Vec<(LabelId, Option<Join>)>,
}

/// How a frame can be left.
pub(super) struct Exits {
    pub result: Ty,
    pub other_results: Vec<Ty>,
    pub throws: Ty,
    /// Whether any error does leave it, whatever it declares.
    pub can_throw: bool,
}

/// The variables that tests have narrowed, the latest last. A narrowing that an assignment has ended has no type.
#[derive(Clone, Default)]
pub(super) struct Narrowings(Vec<(LocalId, Option<Ty>)>);

#[derive(Default)]
pub(super) struct Scopes {
    frames: Vec<Frame>,
    narrowings: Narrowings,
    /// The variables of `for ref` loops, which stand for elements and are never narrowed.
    elements: FxHashSet<LocalId>,
    /// The closure literals in which nothing throws, whatever their types say.
    quiet_closures: FxHashSet<ExprId>,
    is_unsafe: bool,
}

impl Scopes {
    fn frame(&self) -> &Frame {
        self.frames.last().expect("a body is inferred within a frame")
    }

    fn frame_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a body is inferred within a frame")
    }

    /// Without `throws`, the errors are inferred.
    pub fn enter_frame(&mut self, kind: FrameKind, result: Ty, throws: Option<Ty>) {
        let handlers = vec![throws.map_or(Handler::Collecting(vec![]), Handler::Declared)];
        let (tries, targets) = (Vec::new(), Vec::new());
        self.frames.push(Frame {
            kind,
            result,
            other_results: None,
            handlers,
            tries,
            can_throw: false,
            targets,
        });
    }

    pub fn leave_frame(&mut self, table: &Table) -> Exits {
        let throws = self.leave_handler(table);
        let Frame { result, other_results, can_throw, .. } = self.frames.pop().expect("a frame was entered");
        Exits { result, other_results: other_results.unwrap_or_default(), throws, can_throw }
    }

    pub fn add_quiet_closure(&mut self, closure: ExprId) {
        self.quiet_closures.insert(closure);
    }

    pub fn is_quiet_closure(&self, expr: ExprId) -> bool {
        self.quiet_closures.contains(&expr)
    }

    pub fn kind(&self) -> FrameKind {
        self.frame().kind
    }

    pub fn result(&self) -> Ty {
        self.frame().result
    }

    /// That of the function itself, from within any closure. There is none while its signature is being read.
    pub fn outermost_result(&self) -> Option<Ty> {
        self.frames.first().map(|frame| frame.result)
    }

    /// Lets the frame return values of several types, whose sum is then its result (4.3.4).
    pub fn infer_result(&mut self) {
        self.frame_mut().other_results = Some(Vec::new());
    }

    pub fn infers_result(&self) -> bool {
        self.frame().other_results.is_some()
    }

    pub fn add_other_result(&mut self, ty: Ty) {
        self.frame_mut().other_results.get_or_insert_default().push(ty);
    }

    pub fn enter_handler(&mut self) {
        self.frame_mut().handlers.push(Handler::Collecting(vec![]));
    }

    /// Gives the errors that go to the handler.
    pub fn leave_handler(&mut self, table: &Table) -> Ty {
        match self.frame_mut().handlers.pop() {
            Some(Handler::Declared(ty)) => ty,
            Some(Handler::Collecting(all)) => sum::sum_of(all.into_iter().map(|ty| table.resolve(ty))),
            None => Ty::never(),
        }
    }

    /// The errors that may be thrown here, unless the nearest handler takes all.
    pub fn declared_errors(&self) -> Option<Ty> {
        if let Some(Handler::Declared(ty)) = self.frame().handlers.last() { Some(*ty) } else { None }
    }

    /// Sends errors of this type to the nearest handler.
    pub fn raise(&mut self, error: Ty) {
        let frame = self.frame_mut();
        frame.can_throw |= frame.handlers.len() == 1;
        if let Some(Handler::Collecting(all)) = frame.handlers.last_mut() {
            all.push(error);
        }
    }

    pub fn enter_try(&mut self) {
        self.frame_mut().tries.push(false);
    }

    /// Gives whether it was needed.
    pub fn leave_try(&mut self) -> bool {
        self.frame_mut().tries.pop() == Some(true)
    }

    pub fn is_in_try(&self) -> bool {
        !self.frame().tries.is_empty()
    }

    pub fn mark_tries_needed(&mut self) {
        self.frame_mut().tries.fill(true);
    }

    pub fn enter_target(&mut self, label: LabelId, join: Option<Join>) {
        self.frame_mut().targets.push((label, join));
    }

    pub fn leave_target(&mut self) -> Option<Join> {
        self.frame_mut().targets.pop()?.1
    }

    pub fn is_within(&self, label: LabelId) -> bool {
        self.frame().targets.iter().any(|(each, _)| *each == label)
    }

    /// The values that `break`s have given to an enclosing target, if it takes any.
    pub fn join_of(&mut self, label: LabelId) -> Option<&mut Join> {
        self.frame_mut().targets.iter_mut().rfind(|(each, _)| *each == label)?.1.as_mut()
    }

    pub fn is_unsafe(&self) -> bool {
        self.is_unsafe
    }

    /// Gives the earlier setting.
    pub fn set_unsafe(&mut self, is_unsafe: bool) -> bool {
        std::mem::replace(&mut self.is_unsafe, is_unsafe)
    }

    pub fn declare_element(&mut self, local: LocalId) {
        self.elements.insert(local);
    }

    pub fn narrow(&mut self, local: LocalId, ty: Ty) {
        if !self.elements.contains(&local) {
            self.narrowings.0.push((local, Some(ty)));
        }
    }

    pub fn narrowed_type(&self, local: LocalId) -> Option<Ty> {
        self.narrowings.0.iter().rfind(|(each, _)| *each == local)?.1
    }

    pub fn end_narrowing(&mut self, local: LocalId) {
        self.narrowings.0.iter_mut().filter(|(each, _)| *each == local).for_each(|(_, ty)| *ty = None);
    }

    pub fn narrowings(&self) -> Narrowings {
        self.narrowings.clone()
    }

    /// Forgets the narrowings that began after `earlier`.
    pub fn drop_narrowings_since(&mut self, earlier: &Narrowings) {
        self.narrowings.0.truncate(earlier.0.len());
    }

    /// The narrowings of `earlier` that have ended since.
    pub fn ended_since(&self, earlier: &Narrowings) -> Vec<(LocalId, Ty)> {
        let ended = earlier.0.iter().zip(&self.narrowings.0).filter(|(_, now)| now.1.is_none());
        ended.filter_map(|(&(local, ty), _)| Some((local, ty?))).collect()
    }

    pub fn restore_narrowings(&mut self, earlier: Narrowings) {
        self.narrowings = earlier;
    }
}
