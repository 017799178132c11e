//! Computing the constants and the MLIR types that stand in types.

use rok_diagnostics::Code;
use rok_hir::{BinaryOp, DefId, LangItem};

use super::{Outcome, Solver, Source};
use crate::check::uses_generics;
use crate::constant::{self, Failure, Value};
use crate::lang::{as_lang_type, owning_trait};
use crate::predicate::TraitRef;
use crate::{Instance, ShapeProperty, Ty, TyKind, Tys, codes, mlir, resolve_instance};

impl Solver<'_> {
    pub(super) fn reduce_constant(&mut self, computed: Ty) -> Outcome<Ty> {
        let value = match computed.kind() {
            TyKind::OfShape(property, shape) if matches!(shape.kind(), TyKind::Tuple(_)) => {
                of_shape(self.db, property, shape)
            }
            _ if computed.has_variables() => Ok(None),
            TyKind::Arithmetic(op, left, right) => {
                let is_dynamic = |extent: &Ty| as_lang_type(self.db, *extent, LangItem::Dyn).is_some();
                [left, right]
                    .into_iter()
                    .find(is_dynamic)
                    .map_or_else(|| arithmetic(op, left, right), Ok)
                    .map(Some)
            }
            TyKind::Unevaluated(def, args) => self.evaluate(def, args),
            TyKind::Mlir(parts) if !computed.has_params() => mlir::canonical_type(self.db, parts).map(Some),
            _ => Ok(None),
        };
        match value {
            Ok(None) if computed.has_variables() => Outcome::Undecided,
            Ok(value) => Outcome::Holds(value.unwrap_or(computed)),
            Err(problem) => {
                self.problems.push(problem);
                Outcome::Holds(Ty::error())
            }
        }
    }

    /// Gives nothing where the value depends on generic parameters.
    fn evaluate(&mut self, def: DefId, args: Tys) -> Result<Option<Ty>, (Code, String)> {
        if let Some(of_trait) = owning_trait(self.db, def) {
            match self.select(TraitRef { def: of_trait, args }) {
                Outcome::Holds(Source::Error) => return Ok(Some(Ty::error())),
                Outcome::Fails => {
                    return Err(problem(format!(
                        "`{}` does not implement `{}`",
                        args[0].display(self.db),
                        of_trait.name(self.db)
                    )));
                }
                _ if args.iter().any(Ty::has_params) => return Ok(None),
                _ => {}
            }
        } else if args.iter().any(Ty::has_params) && uses_generics(self.db, def) {
            return Ok(None);
        }
        match constant::evaluate(self.db, resolve_instance(self.db, Instance { def, args })) {
            Ok(value) => as_type(&value).map(Some),
            Err(Failure::NeedsRuntime) => {
                Err(problem("this constant cannot be computed at compile time, so it cannot stand in a type"))
            }
            Err(Failure::Error(diagnostic)) if !args.is_empty() => {
                Err((diagnostic.code, diagnostic.message.clone()))
            }
            Err(_) => Ok(Some(Ty::error())),
        }
    }
}

fn problem(message: impl Into<String>) -> (Code, String) {
    (codes::TYPE_CONSTANT, message.into())
}

/// Values that no const parameter can have are kept as the text that a hole would show.
fn as_type(value: &Value) -> Result<Ty, (Code, String)> {
    Ok(Ty::new(match value {
        Value::Integer(value) => TyKind::Integer(*value),
        Value::Bool(value) => TyKind::Bool(*value),
        Value::Char(value) => TyKind::Char(*value),
        Value::Function(instance) => TyKind::Symbol(instance.def, instance.args),
        other => return mlir::constant_text(other).map(|text| Ty::text(&text)).map_err(problem),
    }))
}

fn arithmetic(op: BinaryOp, left: Ty, right: Ty) -> Result<Ty, (Code, String)> {
    let (TyKind::Integer(first), TyKind::Integer(second)) = (left.kind(), right.kind()) else {
        if !left.has_params() && !right.has_params() {
            return Err(problem(format!("`{}` in a type needs two integers", op.symbol())));
        }
        return Ok(symbolic(op, left, right));
    };
    let value = match op {
        BinaryOp::Add => first.checked_add(second),
        BinaryOp::Subtract => first.checked_sub(second),
        BinaryOp::Multiply => first.checked_mul(second),
        BinaryOp::Divide => first.checked_div(second),
        _ => first.checked_rem(second),
    };
    let fault = if second == 0 { "divides by zero" } else { "overflows" };
    let in_range = value.filter(|value| (i128::from(i64::MIN)..=i128::from(u64::MAX)).contains(value));
    in_range
        .map(Ty::integer)
        .ok_or_else(|| problem(format!("the constant `{first} {} {second}` {fault}", op.symbol())))
}

/// Orders the operands of a chain of `+` or of `*`, so that `M * N` and `N * M` are one type (2.11.5).
fn symbolic(op: BinaryOp, left: Ty, right: Ty) -> Ty {
    let join = |left, right| Ty::new(TyKind::Arithmetic(op, left, right));
    if !matches!(op, BinaryOp::Add | BinaryOp::Multiply) {
        return join(left, right);
    }
    let (mut operands, mut waiting) = (Vec::new(), vec![left, right]);
    while let Some(next) = waiting.pop() {
        match next.kind() {
            TyKind::Arithmetic(inner, left, right) if inner == op => waiting.extend([left, right]),
            _ => operands.push(next),
        }
    }
    operands.sort_by_key(|operand| (!operand.has_params(), operand.serial()));
    operands.into_iter().reduce(join).unwrap_or(left)
}

fn of_shape(db: &dyn crate::Db, property: ShapeProperty, shape: Ty) -> Result<Option<Ty>, (Code, String)> {
    let TyKind::Tuple(extents) = shape.kind() else { return Ok(None) };
    let known = |extent: Ty| match extent.kind() {
        TyKind::Adt(..) => Err(problem(format!(
            "the shape `{}` has an extent that is `Dyn`, and so no constant",
            shape.display(db)
        ))),
        _ => Ok(extent),
    };
    match property {
        ShapeProperty::Rank => Ok(Some(Ty::integer(extents.len() as i128))),
        _ if shape.has_variables() => Ok(None),
        ShapeProperty::Count => {
            let mut counts = extents.iter().map(known);
            let first = counts.next().unwrap_or(Ok(Ty::integer(1)))?;
            counts.try_fold(first, |count, extent| arithmetic(BinaryOp::Multiply, count, extent?)).map(Some)
        }
        ShapeProperty::Extent(axis) => match axis.kind() {
            TyKind::Integer(axis) => match usize::try_from(axis).ok().and_then(|axis| extents.get(axis)) {
                Some(extent) => known(*extent).map(Some),
                None => Err(problem(format!("the shape `{}` has no axis {axis}", shape.display(db)))),
            },
            _ => Ok(None),
        },
    }
}
