//! The functions, closures and regions being checked, and their variables.

use indexmap::IndexSet;
use rok_hir::{self as hir, Site};
use rustc_hash::FxBuildHasher;

use super::Checker;
use super::block::Join;
use super::place::Origin;
use crate::Ty;
use crate::typed::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FrameKind {
    Function,
    Constant,
    Closure,
    Generator {
        item: Ty,
    },
    /// Of an escape-hatch op.
    Region,
}

/// Where errors go.
pub(super) enum Handler {
    /// Out of a function that declares these.
    Declared(Ty),
    /// To a `catch`, or out of a closure whose errors are inferred. It holds those seen so far.
    Collecting(Vec<Ty>),
}

pub(super) struct Frame {
    pub kind: FrameKind,
    pub result: Ty,
    /// Present while the result type is inferred: the types of the ways out that differ from `result`.
    pub other_results: Option<Vec<Ty>>,
    /// Known once the frame is left.
    pub throws: Ty,
    /// The function's own is first.
    pub handlers: Vec<Handler>,
    /// How many throwing calls each enclosing `try` has covered.
    pub tries: Vec<u32>,
    /// Whether any error can leave it.
    pub has_thrown: bool,
    pub captures: IndexSet<LocalId, FxBuildHasher>,
    /// The captures that may be assigned.
    pub assignable: Vec<LocalId>,
    /// The loops and labelled blocks. A loop that takes no value has no `Join`.
    pub targets: Vec<(LabelId, Option<Join>)>,
    /// The enclosing `?.` chains, each with the type of its value.
    pub chains: Vec<(LabelId, Ty)>,
}

impl Frame {
    pub fn new(kind: FrameKind, result: Ty, handler: Handler) -> Frame {
        Frame {
            kind,
            result,
            other_results: None,
            throws: Ty::never(),
            handlers: vec![handler],
            tries: Vec::new(),
            has_thrown: false,
            captures: IndexSet::default(),
            assignable: Vec::new(),
            targets: Vec::new(),
            chains: Vec::new(),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Variable {
    Local(LocalId),
    /// The variable of a `for ref`, which stands for `container[index]`.
    Element {
        container: ExprId,
        index: LocalId,
        /// That of a list, as the loop found it.
        version: Option<ExprId>,
    },
}

impl Checker<'_> {
    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a body is checked within a frame")
    }

    pub(super) fn leave_frame(&mut self) -> Frame {
        let throws = self.leave_handler();
        Frame { throws, ..self.frames.pop().expect("a body is checked within a frame") }
    }

    /// Gives a variable its type. The alternatives of an or-pattern declare the same one.
    pub(super) fn declare(&mut self, source: hir::LocalId, ty: Ty) -> LocalId {
        let hir::Local { name, site } = self.source.locals[source];
        if let Some(Variable::Local(local)) = self.variables.get(source).copied() {
            let first = self.build.locals[local].ty;
            if !self.unify(first, ty) {
                let message = format!(
                    "`{name}` is `{}` here, but `{}` in an earlier alternative",
                    self.show(ty),
                    self.show(first)
                );
                self.report(
                    hir::Diagnostic::error(crate::codes::PATTERN, self.build.site, message)
                        .help("to bind either type, write one pattern `name: A | B`"),
                );
            }
            return local;
        }
        if let Some(hint) = self.hints.variables.get(&source).copied() {
            self.unify(ty, hint);
        }
        let local = self.build.locals.alloc(Local { name: Some(name), ty, site, is_shared: false });
        self.variables.insert(source, Variable::Local(local));
        self.depths.insert(local, self.frames.len());
        local
    }

    /// The frames that were opened after the variable was declared.
    pub(super) fn frames_since(&mut self, local: LocalId) -> &mut [Frame] {
        let depth = self.depths.get(local).copied().unwrap_or(self.frames.len());
        self.frames.get_mut(depth..).unwrap_or_default()
    }

    pub(super) fn capture(&mut self, local: LocalId) {
        for frame in self.frames_since(local) {
            frame.captures.insert(local);
        }
    }

    pub(super) fn variable(&mut self, source: hir::LocalId) -> ExprId {
        match self.variables.get(source).copied() {
            Some(Variable::Local(local)) => self.read_local(local),
            Some(Variable::Element { container, index, version }) => {
                self.loop_element(source, container, index, version)
            }
            None => self.build.error(),
        }
    }

    fn read_local(&mut self, local: LocalId) -> ExprId {
        self.capture(local);
        let whole = self.build.read(local);
        let narrowed = self.narrowed.iter().rev().find(|(each, _)| *each == local).map(|(_, ty)| *ty);
        let Some(ty) = narrowed.filter(|ty| *ty != self.build.locals[local].ty) else { return whole };
        self.settle_type(whole);
        let value = self.build.written_conversion(whole, ty);
        self.origins.insert(value, Origin::Narrowed(whole));
        value
    }

    /// Makes a variable one that the closure about to be checked shares with its owner.
    pub(super) fn share(&mut self, source: hir::LocalId, site: Site) -> Option<LocalId> {
        let Variable::Local(local) = *self.variables.get(source)? else {
            self.at(site, |checker| checker.loop_element_captured(source));
            return None;
        };
        if let Some(fault) = self.at(site, |checker| checker.write_fault(local)) {
            self.report(fault);
        }
        self.build.locals[local].is_shared = true;
        self.capture(local);
        Some(local)
    }
}
