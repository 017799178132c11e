//! Making the nodes of a typed body.

use rok_hir::{BinaryOp, Diagnostic, Name, Site};

use crate::sum::{layer_holding, tested_layers, unshadowed};
use crate::typed::*;
use crate::{Ty, Tys};

pub(crate) struct Builder {
    pub exprs: la_arena::Arena<Expr>,
    pub patterns: la_arena::Arena<Pattern>,
    pub locals: la_arena::Arena<Local>,
    /// The place that new nodes get.
    pub site: Site,
    labels_made: u32,
}

impl Builder {
    pub fn new(site: Site) -> Builder {
        Builder {
            exprs: Default::default(),
            patterns: Default::default(),
            locals: Default::default(),
            site,
            labels_made: 0,
        }
    }

    pub fn finish(
        self,
        params: Vec<LocalId>,
        value: ExprId,
        result: Ty,
        throws: Ty,
        diagnostics: Vec<Diagnostic>,
    ) -> Body {
        let has_errors = diagnostics.iter().any(Diagnostic::is_error);
        let Builder { exprs, patterns, locals, .. } = self;
        Body {
            exprs,
            patterns,
            locals,
            params,
            value,
            result,
            throws,
            presumptions: vec![],
            diagnostics,
            has_errors,
        }
    }

    pub fn ty(&self, expr: ExprId) -> Ty {
        self.exprs[expr].ty
    }

    pub fn expr(&mut self, kind: ExprKind, ty: Ty) -> ExprId {
        self.exprs.alloc(Expr { kind, ty, site: self.site })
    }

    pub fn pattern(&mut self, kind: PatternKind, ty: Ty) -> PatternId {
        self.patterns.alloc(Pattern { kind, ty, site: self.site })
    }

    /// Counts down, so as never to meet the labels of the source.
    pub fn label(&mut self) -> LabelId {
        self.labels_made += 1;
        LabelId(u32::MAX - self.labels_made)
    }

    pub fn temporary(&mut self, ty: Ty) -> LocalId {
        self.locals.alloc(Local { name: None, ty, site: self.site, is_shared: false })
    }

    pub fn read(&mut self, local: LocalId) -> ExprId {
        self.expr(ExprKind::Local(local), self.locals[local].ty)
    }

    pub fn binding(&mut self, local: LocalId) -> PatternId {
        self.pattern(PatternKind::Binding { local, inner: None }, self.locals[local].ty)
    }

    pub fn wildcard(&mut self, ty: Ty) -> PatternId {
        self.pattern(PatternKind::Wildcard, ty)
    }

    /// Tests a value of type `ty` for the type of `inner`.
    pub fn type_test(&mut self, ty: Ty, inner: PatternId) -> PatternId {
        let layers = tested_layers(ty, self.patterns[inner].ty);
        self.pattern(PatternKind::TypeTest { inner, layers }, ty)
    }

    /// Tests a value of the sum `ty` for its outermost `none`.
    pub fn none_test(&mut self, ty: Ty) -> PatternId {
        let inner = self.wildcard(Ty::none());
        self.pattern(PatternKind::TypeTest { inner, layers: Tys::EMPTY }, ty)
    }

    /// Tests a value of the sum `ty` for all but its outermost `none`, which is the type of `inner`.
    pub fn present_test(&mut self, ty: Ty, inner: PatternId) -> PatternId {
        let layers = Tys::new(&[Ty::new(crate::TyKind::Layer(self.patterns[inner].ty))]);
        self.pattern(PatternKind::TypeTest { inner, layers }, ty)
    }

    pub fn let_pattern(&mut self, pattern: PatternId, value: ExprId) -> ExprId {
        self.expr(ExprKind::Let { pattern, value }, Ty::unit())
    }

    /// Adds a statement that keeps `value` in a new temporary.
    pub fn store(&mut self, value: ExprId, statements: &mut Vec<ExprId>) -> LocalId {
        let local = self.temporary(self.ty(value));
        let pattern = self.binding(local);
        statements.push(self.let_pattern(pattern, value));
        local
    }

    /// `tail`, after the statements.
    pub fn sequence(&mut self, statements: Vec<ExprId>, tail: ExprId) -> ExprId {
        if statements.is_empty() {
            return tail;
        }
        self.expr(ExprKind::Block { label: None, statements, tail: Some(tail) }, self.ty(tail))
    }

    pub fn statements(&mut self, statements: Vec<ExprId>) -> ExprId {
        self.expr(ExprKind::Block { label: None, statements, tail: None }, Ty::unit())
    }

    pub fn error(&mut self) -> ExprId {
        self.expr(ExprKind::Error, Ty::error())
    }

    pub fn construct(&mut self, ty: Ty, variant: u32, fields: impl IntoIterator<Item = ExprId>) -> ExprId {
        self.expr(ExprKind::Construct { variant, fields: (0..).zip(fields).collect() }, ty)
    }

    pub fn unit(&mut self) -> ExprId {
        self.construct(Ty::unit(), 0, [])
    }

    /// The outermost `none` of the sum `ty`.
    pub fn none_as(&mut self, ty: Ty) -> ExprId {
        let value = self.construct(Ty::none(), 0, []);
        self.expr(ExprKind::Convert { value, layers: Tys::EMPTY }, ty)
    }

    pub fn bool(&mut self, value: bool) -> ExprId {
        self.expr(ExprKind::Literal(Literal::Bool(value)), Ty::bool())
    }

    pub fn integer(&mut self, value: i128, ty: Ty) -> ExprId {
        self.expr(ExprKind::Literal(Literal::Integer(value)), ty)
    }

    pub fn string(&mut self, text: &str) -> ExprId {
        self.expr(ExprKind::Literal(Literal::Str(Name::new(text))), Ty::str())
    }

    pub fn field(&mut self, base: ExprId, index: u32, ty: Ty) -> ExprId {
        self.expr(ExprKind::Field { base, index }, ty)
    }

    pub fn by_ref(&mut self, place: ExprId) -> ExprId {
        self.expr(ExprKind::Ref(place), self.ty(place))
    }

    pub fn assign(&mut self, place: ExprId, value: ExprId) -> ExprId {
        self.expr(ExprKind::Assign { place, value }, Ty::unit())
    }

    pub fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let ty = if op.is_comparison() { Ty::bool() } else { self.ty(left) };
        self.expr(ExprKind::Binary(op, left, right), ty)
    }

    pub fn call(&mut self, callee: Instance, args: Vec<ExprId>, result: Ty) -> ExprId {
        self.expr(ExprKind::Call { callee, args }, result)
    }

    /// Into or out of a sum or an `any`. A layer that holds exactly the other type is entered or left.
    pub fn convert(&mut self, value: ExprId, to: Ty) -> ExprId {
        let from = self.ty(value);
        let layers = layer_holding(to, from).into_iter().chain(layer_holding(from, to)).collect();
        self.expr(ExprKind::Convert { value, layers }, to)
    }

    /// A conversion that the program asked for, which prefers a term of the outer layer.
    pub fn written_conversion(&mut self, value: ExprId, to: Ty) -> ExprId {
        let (from, conversion) = (self.ty(value), self.convert(value, to));
        if let ExprKind::Convert { layers, .. } = &mut self.exprs[conversion].kind {
            *layers = unshadowed(unshadowed(*layers, from), to);
        }
        conversion
    }

    pub fn if_else(&mut self, condition: ExprId, then: ExprId, otherwise: Option<ExprId>, ty: Ty) -> ExprId {
        self.expr(ExprKind::If { condition, then, otherwise }, ty)
    }

    pub fn match_on(
        &mut self,
        scrutinee: ExprId,
        arms: impl IntoIterator<Item = (PatternId, ExprId)>,
        ty: Ty,
    ) -> ExprId {
        let arms = arms.into_iter().map(|(pattern, body)| Arm { pattern, guard: None, body }).collect();
        self.expr(ExprKind::Match { scrutinee, arms }, ty)
    }

    pub fn break_to(&mut self, target: LabelId, value: Option<ExprId>) -> ExprId {
        self.expr(ExprKind::Break { target, value }, Ty::never())
    }
}
