//! Variables, and the closures and regions that capture them.

use indexmap::IndexSet;
use la_arena::ArenaMap;
use rok_hir::{self as hir, Diagnostic};
use rustc_hash::FxBuildHasher;

use super::Desugarer;
use super::place::Origin;
use crate::inference::typed_local;
use crate::typed::*;
use crate::{FunctionType, Ty, TyKind, codes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FrameKind {
    Function {
        result: Ty,
    },
    Generator {
        item: Ty,
    },
    /// A future or a stream. A `return` in a future leaves the block `exit` with its result.
    Async {
        item: Ty,
        exit: Option<LabelId>,
    },
    /// Of an escape-hatch op.
    Region,
}

struct Frame {
    kind: FrameKind,
    captures: IndexSet<LocalId, FxBuildHasher>,
    /// The captures that may be assigned.
    assignable: Vec<LocalId>,
    /// How many `finally` blocks are open.
    cleanups: usize,
}

/// The function, and the closures, coroutines and regions that are open within it.
pub(super) struct Frames {
    stack: Vec<Frame>,
    /// How many frames were open when each variable was declared.
    depths: ArenaMap<LocalId, usize>,
}

impl Frames {
    pub fn new(result: Ty) -> Frames {
        let mut frames = Frames { stack: Vec::new(), depths: ArenaMap::default() };
        frames.enter(FrameKind::Function { result }, vec![]);
        frames
    }

    pub fn enter(&mut self, kind: FrameKind, assignable: Vec<LocalId>) {
        self.stack.push(Frame { kind, captures: IndexSet::default(), assignable, cleanups: 0 });
    }

    /// Gives the captures.
    pub fn leave(&mut self) -> Vec<LocalId> {
        self.stack.pop().into_iter().flat_map(|frame| frame.captures).collect()
    }

    fn innermost(&self) -> &Frame {
        self.stack.last().expect("the function's own frame is never left")
    }

    pub fn kind(&self) -> FrameKind {
        self.innermost().kind
    }

    pub fn assignable(&self) -> &[LocalId] {
        &self.innermost().assignable
    }

    pub fn is_in_cleanup(&self) -> bool {
        self.innermost().cleanups != 0
    }

    pub fn is_outermost(&self) -> bool {
        self.stack.len() == 1
    }

    /// The type of what a `return` gives. In a generator or a stream it gives nothing.
    pub fn returned_type(&self) -> Option<Ty> {
        match self.kind() {
            FrameKind::Function { result } | FrameKind::Async { item: result, exit: Some(_) } => Some(result),
            _ => None,
        }
    }

    pub fn declare(&mut self, local: LocalId) {
        self.depths.insert(local, self.stack.len());
    }

    /// The frames that were opened after the variable was declared.
    fn since(&mut self, local: LocalId) -> &mut [Frame] {
        let depth = self.depths.get(local).copied().unwrap_or(self.stack.len());
        self.stack.get_mut(depth..).unwrap_or_default()
    }

    fn capture(&mut self, local: LocalId) {
        self.since(local).iter_mut().for_each(|frame| _ = frame.captures.insert(local));
    }
}

impl Desugarer<'_> {
    pub(super) fn variable(&mut self, source: hir::LocalId, narrowed: Option<Ty>) -> Option<ExprId> {
        if let Some(&element) = self.loop_elements.get(&source) {
            if self.frames.since(element.index).iter().any(|frame| frame.kind != FrameKind::Region) {
                self.report_captured_element(source);
                return None;
            }
            return Some(self.loop_element(element));
        }
        let local = self.inference.locals.get(source).map(|_| typed_local(source))?;
        self.frames.capture(local);
        let whole = self.build.read(local);
        let Some(ty) = narrowed.filter(|ty| *ty != self.ty(whole)) else { return Some(whole) };
        let value = self.build.written_conversion(whole, ty);
        self.origins.insert(value, Origin::Narrowed(whole));
        Some(value)
    }

    /// The block of a `finally`.
    pub(super) fn cleanup(&mut self, source: hir::ExprId) -> ExprId {
        let own = self.frames.stack.len() - 1;
        self.frames.stack[own].cleanups += 1;
        let cleanup = self.expr(source);
        self.frames.stack[own].cleanups -= 1;
        cleanup
    }

    fn report_captured_element(&mut self, source: hir::LocalId) {
        let name = self.source.locals[source].name;
        let error =
            self.error(codes::REF, format!("a closure cannot capture `{name}`, which stands for an element"));
        self.diagnostics.push(error.help(format!("copy it first: `let value = {name};`")));
    }

    /// Why the variable cannot be assigned here.
    pub(super) fn capture_error(&mut self, local: LocalId) -> Option<Diagnostic> {
        let name = self.build.locals[local].name?;
        // A future or a stream may assign its own copies (4.12.4).
        let frames =
            self.frames.since(local).rsplit(|frame| matches!(frame.kind, FrameKind::Async { .. })).next()?;
        let barrier = frames.iter().find(|frame| !frame.assignable.contains(&local))?.kind;
        Some(match barrier {
            FrameKind::Region => self
                .error(codes::HATCH_REGION, format!("a region cannot assign to the outer variable `{name}`"))
                .help("yield the new value, and assign the op's result"),
            _ => self
                .error(
                    codes::CAPTURED,
                    format!("cannot change `{name}`, which this closure captures by value"),
                )
                .help(format!("to share the variable, write `[ref {name}]` before the closure")),
        })
    }

    /// Makes a variable one that the next closure shares with its owner.
    fn share(&mut self, source: hir::LocalId) -> Option<LocalId> {
        if self.loop_elements.contains_key(&source) {
            self.report_captured_element(source);
            return None;
        }
        let local = typed_local(source);
        let error = self.capture_error(local);
        self.diagnostics.extend(error);
        self.build.locals[local].is_shared = true;
        Some(local)
    }

    pub(super) fn closure(&mut self, closure: &hir::Closure, ty: Ty) -> ExprId {
        let captures = closure.ref_captures.iter();
        let shared: Vec<LocalId> =
            captures.filter_map(|&(local, site)| self.at(site, |this| this.share(local))).collect();
        let result = if let TyKind::Function(function) = ty.kind() { function.result } else { Ty::error() };
        self.frames.enter(FrameKind::Function { result }, shared.clone());
        shared.iter().for_each(|local| self.frames.capture(*local));
        let (params, statements) = self.parameters(closure);
        let body = self.expr(closure.body);
        let (body, captures) = (self.build.sequence(statements, body), self.frames.leave());
        self.build.expr(ExprKind::Closure(Closure { captures, shared, params, body }), ty)
    }

    pub(super) fn region(&mut self, closure: &hir::Closure) -> HatchRegion {
        self.frames.enter(FrameKind::Region, vec![]);
        let (params, mut statements) = self.parameters(closure);
        statements.push(self.expr(closure.body));
        self.frames.leave();
        HatchRegion { params, body: self.build.statements(statements), site: self.build.site }
    }

    /// The parameters, and the statements that take apart those which are patterns.
    fn parameters(&mut self, closure: &hir::Closure) -> (Vec<LocalId>, Vec<ExprId>) {
        let mut statements = Vec::new();
        let parameter = |(source, _): &(hir::PatternId, _)| {
            let pattern = self.pattern(*source);
            if let PatternKind::Binding { local, inner: None } = self.build.patterns[pattern].kind {
                return local;
            }
            self.at(self.source.patterns[*source].site, |this| {
                let local = this.build.temporary(this.build.patterns[pattern].ty);
                let value = this.build.read(local);
                statements.push(this.build.let_pattern(pattern, value));
                local
            })
        };
        (closure.params.iter().map(parameter).collect(), statements)
    }

    /// A closure that the program did not write. `body` is given its parameters.
    pub(super) fn synthetic_closure(
        &mut self,
        ty: FunctionType,
        captures: Vec<LocalId>,
        body: impl FnOnce(&mut Self, Vec<ExprId>) -> ExprId,
    ) -> ExprId {
        let params: Vec<LocalId> = ty.params.iter().map(|param| self.build.temporary(param)).collect();
        let args = params.iter().map(|param| self.build.read(*param)).collect();
        let closure = Closure { captures, shared: vec![], params, body: body(self, args) };
        self.build.expr(ExprKind::Closure(closure), Ty::new(TyKind::Function(ty)))
    }
}
