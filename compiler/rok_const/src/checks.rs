//! The errors of constants and of `const fn`s, and of arithmetic on constants in any body.

use rok_hir::{DefId, DefKind, Diagnostic};
use rustc_hash::FxHashMap;

use crate::arithmetic::{integer_binary, integer_unary, wrap};
use crate::{Failure, Value, codes, evaluation};
use rok_types::typed::*;
use rok_types::{Db, Ty, check_body, identity_args, owning_trait, resolve_instance, uses_generics};

/// The errors of one function, constant or static that has a body. A generic constant is evaluated per instance.
pub(crate) fn check_constants(db: &dyn Db, def: DefId) -> Vec<Diagnostic> {
    let body = check_body(db, def);
    if body.has_errors {
        return vec![];
    }
    let is_function = def.kind(db) == DefKind::Function;
    let is_static = def.kind(db) == DefKind::Static;
    let may_run_late = is_static || (is_function && !rok_hir::function_data(db, def).is_const);
    let mut errors = if may_run_late { vec![] } else { check_constness(db, def) };
    let args = identity_args(db, def);
    let is_evaluated = !is_function && (args.is_empty() || !uses_generics(db, def));
    let failure = is_evaluated.then(|| evaluation(db, Instance { def, args }).as_ref().err()).flatten();
    if let Some(Failure::Error(error)) = failure {
        errors.push((**error).clone());
    } else if !is_evaluated || (is_static && matches!(failure, Some(Failure::NeedsRuntime))) {
        errors.extend(check_folding(db, body));
        errors.extend(crate::literals::check_literals(db, def));
    }
    errors
}

/// Making a closure runs none of it.
pub(crate) fn outside_closures(body: &Body) -> impl Iterator<Item = &Expr> {
    let mut waiting = vec![body.value];
    std::iter::from_fn(move || {
        let expr = &body.exprs[waiting.pop()?];
        if !matches!(expr.kind, ExprKind::Closure(_)) {
            expr.kind.for_each_child(|child| waiting.push(child));
        }
        Some(expr)
    })
}

/// What a constant or a `const fn` must not use. A call that depends on generics is checked when it is evaluated.
pub(crate) fn check_constness(db: &dyn Db, def: DefId) -> Vec<Diagnostic> {
    let mut errors = vec![];
    for Expr { kind, site, .. } in outside_closures(check_body(db, def)) {
        let error = |message| Diagnostic::error(codes::NOT_CONSTANT, *site, message);
        match kind {
            ExprKind::Static(global) => {
                errors.push(error(reads_static(db, *global)).help("declare it with `const`"))
            }
            ExprKind::Hatch(_) => errors.push(error("an MLIR op cannot run at compile time".to_owned())),
            ExprKind::Call { callee, .. } => errors.extend(non_const_callee(db, *callee).map(|callee| {
                error(not_const(db, callee))
                    .maybe_help(callee.is_local(db).then(|| "declare it with `const fn`".to_owned()))
            })),
            _ => {}
        }
    }
    errors
}

fn non_const_callee(db: &dyn Db, callee: Instance) -> Option<DefId> {
    let is_open = callee.args.iter().any(|arg| arg.has_params() || arg.needs_normalizing());
    if is_open && owning_trait(db, callee.def).is_some() {
        return None;
    }
    Some(resolve_instance(db, callee).def).filter(|&def| !is_const_function(db, def))
}

/// All of `rok::core` is pure, but for printing.
pub(crate) fn is_const_function(db: &dyn Db, def: DefId) -> bool {
    let is_pure = |module: String| module.starts_with("rok::core") && module != "rok::core::print";
    rok_hir::function_data(db, def).is_const || (def.is_in_stdlib(db) && is_pure(def.module(db).path(db)))
}

pub(crate) fn not_const(db: &dyn Db, function: DefId) -> String {
    format!("`{}` is not a `const fn`, so it cannot be called in a constant expression", function.name(db))
}

pub(crate) fn reads_static(db: &dyn Db, global: DefId) -> String {
    format!("the static `{}` cannot be read in a constant expression", global.name(db))
}

pub(crate) fn describe(db: &dyn Db, constant: DefId) -> String {
    match constant.name(db).as_str() {
        "" => "this constant".to_owned(),
        name => format!("`{name}`"),
    }
}

/// Integer arithmetic on nothing but literals and constants must not overflow or divide by zero.
fn check_folding(db: &dyn Db, body: &Body) -> Vec<Diagnostic> {
    let mut folded: FxHashMap<ExprId, i128> = FxHashMap::default();
    let mut errors = vec![];
    for id in body.reachable().into_iter().rev() {
        let Expr { kind, ty, site } = &body.exprs[id];
        let Some(ty) = ty.as_primitive().filter(|primitive| primitive.is_integer()) else { continue };
        let known =
            |operand: &ExprId| folded.get(operand).copied().or_else(|| leaf_value(db, &body.exprs[*operand]));
        let result = match kind {
            ExprKind::Unary(op, operand) => known(operand).map(|value| integer_unary(*op, value, ty)),
            ExprKind::Binary(op, left, right) => {
                known(left).and_then(|left| Some(integer_binary(*op, left, known(right)?, ty)))
            }
            ExprKind::Cast(operand) => known(operand).map(|value| Ok(wrap(value, ty))),
            _ => None,
        };
        match result {
            Some(Ok(value)) => folded.extend([(id, value)]),
            Some(Err(message)) => errors.push(
                Diagnostic::error(codes::ARITHMETIC, *site, message)
                    .label("this is computed at compile time"),
            ),
            None => {}
        }
    }
    errors
}

fn leaf_value(db: &dyn Db, expr: &Expr) -> Option<i128> {
    expr.ty.as_primitive()?.integer_range()?;
    match expr.kind {
        ExprKind::Literal(Literal::Integer(value)) => Some(value),
        ExprKind::Const(instance)
            if !instance.args.iter().any(|arg: Ty| arg.has_params() || arg.needs_normalizing()) =>
        {
            if let Ok(Some(Value::Integer(value))) = evaluation(db, instance) { Some(*value) } else { None }
        }
        _ => None,
    }
}
