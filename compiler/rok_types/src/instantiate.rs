//! A generic body with concrete arguments put in, and every trait call resolved.

use rok_diagnostics::Code;
use rok_hir::{BinaryOp, DefId, Diagnostic, Site};
use rustc_hash::FxHashMap;

use crate::build::Builder;
use crate::check::{check_instance, site_of};
use crate::generics::has_untyped_params;
use crate::instance::member_source;
use crate::lang::takes_ref_self;
use crate::prune::prune_branches;
use crate::solve::{Solver, Source};
use crate::structural::{specialize_same_index, structural_body};
use crate::typed::*;
use crate::{Db, Ty, TyKind, Tys, check_body, codes, instance_name, resolve_instance, shape, sum};

/// The diagnostics are only those that these arguments bring.
pub fn instantiate(db: &dyn Db, instance: Instance) -> &Body {
    instantiated(db, instance.def, instance.args)
}

pub(crate) fn failed_body(site: Site, diagnostics: Vec<Diagnostic>) -> Body {
    let mut builder = Builder::new(site);
    let value = builder.error();
    Body { has_errors: true, ..builder.finish(vec![], value, Ty::error(), Ty::never(), diagnostics) }
}

fn cyclic_instance(db: &dyn Db, _: salsa::Id, def: DefId, _: Tys) -> Body {
    let site = site_of(db, def);
    failed_body(
        site,
        vec![Diagnostic::error(
            codes::TYPE_CONSTANT,
            site,
            "a type in this body needs the body's own result",
        )],
    )
}

#[salsa::tracked(cycle_result = cyclic_instance)]
fn instantiated(db: &dyn Db, def: DefId, args: Tys) -> Body {
    let site = site_of(db, def);
    if args.iter().any(Ty::is_oversized) {
        let message = format!("the generic arguments of `{}` grow without end", def.name(db));
        return failed_body(
            site,
            vec![
                Diagnostic::error(Code::LIMIT, site, message)
                    .note(format!("a type may have {} parts", Ty::MAX_SIZE)),
            ],
        );
    }
    let instance = Instance { def, args };
    let structural = (member_source(db, instance) == Some(Source::Structural))
        .then(|| structural_body(db, instance))
        .flatten();
    let body = match structural {
        Some(body) => body,
        None if has_untyped_params(db, def) => check_instance(db, def, args, None).clone(),
        None => Body { diagnostics: vec![], ..check_body(db, def).clone() },
    };
    resolved(db, body, args)
}

pub(crate) fn resolved(db: &dyn Db, mut body: Body, args: Tys) -> Body {
    let site = body.exprs[body.value].site;
    body.diagnostics.retain(Diagnostic::is_error);
    if !body.has_errors {
        let solver = Solver::closed(db);
        let mut instantiator =
            Instantiator { solver, args, known: FxHashMap::default(), site, diagnostics: vec![] };
        prune_branches(db, &mut body, args);
        // What follows a false presumption would only repeat it.
        if std::mem::take(&mut body.presumptions).into_iter().all(|it| instantiator.holds(it)) {
            instantiator.body(&mut body);
            instantiator.diagnostics.extend(crate::hatch_types::check(db, &body));
        }
        body.has_errors |=
            !instantiator.diagnostics.is_empty() || instantiator.known.values().any(|ty| ty.has_error());
        body.diagnostics.extend(instantiator.diagnostics);
    }
    body
}

struct Instantiator<'a> {
    solver: Solver<'a>,
    args: Tys,
    known: FxHashMap<Ty, Ty>,
    site: Site,
    diagnostics: Vec<Diagnostic>,
}

impl Instantiator<'_> {
    fn ty(&mut self, generic: Ty) -> Ty {
        if !generic.has_params() && !generic.needs_normalizing() {
            return generic;
        }
        if let Some(concrete) = self.known.get(&generic) {
            return *concrete;
        }
        let concrete = self.solver.normalize(generic.substitute(&self.args));
        let concrete = self.solver.table.resolve(concrete);
        let site = self.site;
        self.diagnostics.extend(
            self.solver.problems.drain(..).map(|(code, message)| Diagnostic::error(code, site, message)),
        );
        self.known.insert(generic, concrete);
        concrete
    }

    fn holds(&mut self, Presumption { sides, site }: Presumption) -> bool {
        self.site = site;
        let Some(first) = Some(self.ty(sides[0])).filter(|ty| !ty.has_error()) else { return false };
        let second = self.ty(sides[1]);
        if first != second && !second.has_error() {
            let [first, second, left, right] =
                [first, second, sides[0], sides[1]].map(|ty| ty.display(self.solver.db));
            let message = format!("mismatched shapes: `{first}` is not `{second}`");
            let note = format!("this generic code needs `{left}` to be `{right}`");
            self.diagnostics.push(Diagnostic::error(codes::MISMATCH, site, message).note(note));
        }
        first == second
    }

    fn body(&mut self, body: &mut Body) {
        self.add_layers(body);
        self.rule_out_type_tests(body);
        let mut shapes = Vec::new();
        for (id, expr) in body.exprs.iter_mut() {
            self.site = expr.site;
            expr.map_types(|ty| self.ty(ty));
            if let Some(builtin) = builtin_operator(self.solver.db, &expr.kind) {
                expr.kind = builtin;
            }
            match &mut expr.kind {
                ExprKind::Const(instance)
                | ExprKind::Function(instance)
                | ExprKind::Call { callee: instance, .. } => *instance = self.resolve(*instance),
                ExprKind::TypeConstant(_) if shape::is_shape_or_extent(self.solver.db, expr.ty) => {}
                ExprKind::TypeConstant(value) => match value.kind() {
                    TyKind::Tuple(extents) => shapes.push((id, extents)),
                    _ => expr.kind = self.literal(*value, expr.ty),
                },
                _ => {}
            }
        }
        for (id, extents) in shapes {
            self.site = body.exprs[id].site;
            let TyKind::Array { element: ty, .. } = body.exprs[id].ty.kind() else { continue };
            // `S::EXTENTS` is signed, and has -1 for `Dyn`.
            let marked = |extent: Ty| match extent.kind() {
                TyKind::Adt(..) if ty != Ty::usize() => Ty::integer(-1),
                _ => extent,
            };
            let extent = |extent| Expr { kind: self.literal(marked(extent), ty), ty, site: self.site };
            let extents: Vec<Expr> = extents.iter().map(extent).collect();
            body.exprs[id].kind = ExprKind::Array(body.exprs.alloc_many(extents).collect());
        }
        for pattern in body.patterns.values_mut() {
            self.site = pattern.site;
            pattern.map_types(|ty| self.ty(ty));
            if let PatternKind::Const(instance) = &mut pattern.kind {
                *instance = resolve_instance(self.solver.db, *instance);
            }
        }
        body.locals.values_mut().for_each(|local| local.ty = self.ty(local.ty));
        (body.result, body.throws) = (self.ty(body.result), self.ty(body.throws));
    }

    /// `index_set` alone may take `ref self` where its trait does not, which generic code cannot know.
    fn resolve(&mut self, instance: Instance) -> Instance {
        let db = self.solver.db;
        let resolved = resolve_instance(db, specialize_same_index(db, instance));
        if resolved.def != instance.def
            && takes_ref_self(db, resolved.def) != takes_ref_self(db, instance.def)
        {
            let feature = format!(
                "calling `{}`, which takes `ref self`, by way of its trait",
                instance_name(db, resolved)
            );
            self.diagnostics.push(Diagnostic::unsupported(self.site, feature));
        }
        resolved
    }

    fn literal(&mut self, value: Ty, ty: Ty) -> ExprKind {
        let range = ty.as_primitive().and_then(|primitive| primitive.integer_range());
        ExprKind::Literal(match value.kind() {
            TyKind::Integer(value) if range.is_some_and(|range| range.contains(&value)) => {
                Literal::Integer(value)
            }
            TyKind::Text(text) => Literal::Str(text),
            TyKind::Bool(value) => Literal::Bool(value),
            TyKind::Char(value) => Literal::Char(value),
            _ if value.has_error() || value.has_params() => return ExprKind::Error,
            _ => {
                let (value, ty) = (value.display(self.solver.db), ty.display(self.solver.db));
                self.diagnostics.push(Diagnostic::error(
                    codes::TYPE_CONSTANT,
                    self.site,
                    format!("`{value}` is not a constant of type `{ty}`"),
                ));
                return ExprKind::Error;
            }
        })
    }

    /// A generic term that both types of a conversion have may become a layer in just one of them.
    fn add_layers(&mut self, body: &mut Body) {
        for id in body.exprs.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            if let ExprKind::Convert { value, layers } = body.exprs[id].kind {
                let layers = self.with_generic_layers(layers, body.exprs[value].ty, body.exprs[id].ty);
                body.exprs[id].kind = ExprKind::Convert { value, layers };
            }
        }
        for id in body.patterns.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            if let PatternKind::TypeTest { inner, layers } = body.patterns[id].kind {
                let layers = self.with_generic_layers(layers, body.patterns[id].ty, body.patterns[inner].ty);
                body.patterns[id].kind = PatternKind::TypeTest { inner, layers };
            }
        }
    }

    /// A generic test that no value of this instance can pass becomes a pattern with no alternatives.
    fn rule_out_type_tests(&mut self, body: &mut Body) {
        for id in body.patterns.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            let Pattern { kind: PatternKind::TypeTest { inner, layers }, ty: from, site } = body.patterns[id]
            else {
                continue;
            };
            let to = body.patterns[inner].ty;
            if !(from.has_params() || to.has_params()) || sum::has_term(from, to) {
                continue;
            }
            self.site = site;
            let (from, to, layers) = (self.ty(from), self.ty(to), layers.map(|layer| self.ty(layer)));
            let routes = sum::routes(self.solver.db, from, to, layers);
            if !routes.is_empty() && routes.iter().all(|route| *route == sum::Route::Absent) {
                body.patterns[id].kind = PatternKind::Or(vec![]);
            }
        }
    }

    fn with_generic_layers(&mut self, layers: Tys, from: Ty, to: Ty) -> Tys {
        let (from_terms, to_terms) = (sum::terms(from), sum::terms(to));
        let mut all = layers.to_vec();
        for term in from_terms.iter().filter(|term| sum::is_generic_term(**term) && to_terms.contains(term)) {
            let layer = Ty::new(TyKind::Layer(self.ty(*term)));
            if sum::terms(self.ty(from)).contains(&layer) != sum::terms(self.ty(to)).contains(&layer) {
                all.push(layer);
            }
        }
        Tys::new(&all)
    }
}

#[salsa::tracked]
fn operator_methods(db: &dyn Db) -> FxHashMap<DefId, BinaryOp> {
    use BinaryOp::*;
    let ops =
        [Add, Subtract, Multiply, Divide, Remainder, Modulo, BitAnd, BitOr, BitXor, ShiftLeft, ShiftRight];
    let comparisons = [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual];
    ops.into_iter()
        .chain(comparisons)
        .filter_map(|op| Some((rok_hir::infix_method(db, op.symbol())?, op)))
        .collect()
}

/// An operator of generic code whose operands turn out to be numbers needs no call, and panics at its own place.
fn builtin_operator(db: &dyn Db, kind: &ExprKind) -> Option<ExprKind> {
    let ExprKind::Call { callee, args } = kind else { return None };
    let (&[left, right], &[left_type, right_type]) = (&args[..], &callee.args[..]) else { return None };
    let is_number = left_type.as_primitive().is_some_and(|it| it.is_integer() || it.is_float());
    let op = (is_number && left_type == right_type).then(|| operator_methods(db).get(&callee.def))??;
    Some(ExprKind::Binary(*op, left, right))
}
