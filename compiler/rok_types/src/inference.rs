//! What inference finds out about one body, keyed by the ids of its HIR.
//!
//! An entry is absent where the code is in error.

use la_arena::{Arena, ArenaMap};
use rok_hir::{DefId, Diagnostic, ExprId, LocalId, PatternId, Site};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::typed::{self, HatchAttribute, Instance, Template};
use crate::{Ty, Tys};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inference {
    /// The type of each expression, before any coercion.
    pub types: ArenaMap<ExprId, Ty>,
    /// The type that an expression's value is converted to. `()` means that the value is dropped.
    pub coercions: FxHashMap<ExprId, Ty>,
    pub resolutions: ArenaMap<ExprId, Resolution>,
    pub calls: FxHashMap<CallId, Call>,
    pub locals: ArenaMap<LocalId, Ty>,
    /// The parameter that each argument is for, after spreads are expanded. Absent where they are in order.
    pub(crate) argument_targets: FxHashMap<CallId, Vec<usize>>,
    /// Each pattern with its paths resolved and its type tests spelled out, in `resolved_patterns`.
    pub(crate) patterns: ArenaMap<PatternId, typed::PatternId>,
    pub(crate) resolved_patterns: Arena<typed::Pattern>,
    /// The patterns of the `catch` clauses that no error reaches.
    pub(crate) unreachable_clauses: FxHashSet<PatternId>,
    pub(crate) hatches: FxHashMap<ExprId, HatchCall>,
    pub(crate) presumptions: Vec<typed::Presumption>,
    pub result: Ty,
    /// The errors that the function declares, and whether its body can let any out.
    pub throws: Ty,
    pub(crate) can_throw: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// Also where the error was reported earlier, or elsewhere.
    pub has_errors: bool,
}

/// What an expression means, where its syntax and its type do not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// A path or a method call.
    Function(Instance),
    Const(Instance),
    Static(DefId),
    /// A constant that stands in a type. For `[x; n]`, the length.
    TypeConstant(Ty),
    /// A variant of the enum that the expression makes, or 0 for a struct or a union.
    Constructor(u32),
    /// A field with its type. For a method call, the field that holds the function.
    Field(u32, Ty),
    /// A field of whatever a bare `any` holds.
    DynamicField,
    /// A variable that an `is` or a `match` has narrowed.
    Narrowed,
    /// An operator or a cast of scalars, an element of a fixed array, or a `for` over a range of integers.
    Builtin,
    /// A cast that only coerces its operand.
    Coercion,
    /// `==` or `!=`, with `none` on one side.
    NoneTest,
    /// An operator on `any`, which tries each of these operand types at run time.
    Dynamic {
        operands: Tys,
        result: Ty,
    },
    /// `is`, with the pattern that it tests for.
    Test(typed::PatternId),
    /// `catch`, `try?` or `try!`, with the errors that reach it.
    Catch(Ty),
    /// `memref_from_raw(..)`
    MemRefFromRaw,
    Spread(Spread),
    /// What a literal with several handlers means.
    Chosen(ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    /// A tuple or an array, with its length.
    Elements(usize),
    /// A collection that goes to a variadic parameter.
    Variadic,
    /// A list or a dictionary that fills this many parameters, if it fits when the program runs.
    Unpacked(usize),
}

/// One expression may make several calls.
pub type CallId = (ExprId, CallKind);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallKind {
    /// The call as written, or the method of an overloaded operator or cast.
    Direct,
    /// Such as `add_assign`, for `+=`.
    CompoundAssign,
    Index,
    IndexSet,
    /// These three make a slice.
    Len,
    Slice,
    Step,
    /// These two drive a `for` or an `await`.
    IntoIter,
    Next,
}

/// A callee, with its signature at one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    pub callee: Callee,
    pub params: Tys,
    pub result: Ty,
    pub throws: Ty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Function(Instance),
    /// A tuple struct, or this variant of an enum.
    Constructor(u32),
    /// A function value.
    Value,
}

/// A call of `__mlir_op`, with its arguments sorted out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HatchCall {
    pub name: Template,
    pub result_site: Site,
    pub operands: Vec<ExprId>,
    pub attributes: Vec<HatchAttribute>,
    /// Closure literals.
    pub regions: Option<Vec<ExprId>>,
}

/// A typed body starts with the variables of the HIR, in the same order.
pub(crate) fn typed_local(local: LocalId) -> typed::LocalId {
    typed::LocalId::from_raw(local.into_raw())
}

impl Inference {
    /// For a body of which nothing is known.
    pub(crate) fn empty() -> Inference {
        Inference {
            types: Default::default(),
            coercions: Default::default(),
            resolutions: Default::default(),
            calls: Default::default(),
            locals: Default::default(),
            argument_targets: Default::default(),
            patterns: Default::default(),
            resolved_patterns: Default::default(),
            unreachable_clauses: Default::default(),
            hatches: Default::default(),
            presumptions: vec![],
            result: Ty::error(),
            throws: Ty::never(),
            can_throw: false,
            diagnostics: Vec::new(),
            has_errors: true,
        }
    }

    /// The type of an expression, before any coercion.
    pub fn ty(&self, expr: ExprId) -> Ty {
        self.types.get(expr).copied().unwrap_or_else(Ty::error)
    }

    pub fn resolution(&self, expr: ExprId) -> Option<Resolution> {
        self.resolutions.get(expr).copied()
    }

    /// Replaces each type that is recorded for an expression.
    pub(crate) fn map_expr_types(&mut self, mut convert: impl FnMut(ExprId, Ty) -> Ty) {
        self.types.iter_mut().for_each(|(id, ty)| *ty = convert(id, *ty));
        self.coercions.iter_mut().for_each(|(id, ty)| *ty = convert(*id, *ty));
        for (id, resolution) in self.resolutions.iter_mut() {
            match resolution {
                Resolution::Function(it) | Resolution::Const(it) => {
                    it.args = it.args.map(|ty| convert(id, ty))
                }
                Resolution::TypeConstant(ty) | Resolution::Field(_, ty) | Resolution::Catch(ty) => {
                    *ty = convert(id, *ty)
                }
                _ => {}
            }
        }
        for ((id, _), call) in &mut self.calls {
            let mut convert = |ty| convert(*id, ty);
            if let Callee::Function(function) = &mut call.callee {
                function.args = function.args.map(&mut convert);
            }
            (call.result, call.throws) = (convert(call.result), convert(call.throws));
            call.params = call.params.map(convert);
        }
        for (id, hatch) in &mut self.hatches {
            for template in hatch.attributes.iter_mut().map(|it| &mut it.text).chain([&mut hatch.name]) {
                template.parts = template.parts.map(|ty| convert(*id, ty));
            }
        }
    }
}
