//! Computing the constants and the MLIR types that stand in types.

use rok_diagnostics::Code;
use rok_hir::DefId;

use super::{Outcome, Solver, Source};
use crate::check::uses_generics;
use crate::constant::{self, Failure, Value};
use crate::lang::owning_trait;
use crate::predicate::TraitRef;
use crate::{Instance, Ty, TyKind, Tys, codes, mlir, resolve_instance, shape};

impl Solver<'_> {
    pub(super) fn reduce_constant(&mut self, computed: Ty) -> Outcome<Ty> {
        let value = match computed.kind() {
            TyKind::OfShape(property, shape) if matches!(shape.kind(), TyKind::Tuple(_)) => {
                shape::property(self.db, property, shape).map_err(problem)
            }
            _ if computed.has_variables() => Ok(None),
            TyKind::Arithmetic(op, left, right) => {
                let value = shape::arithmetic(self.db, op, left, right).map_err(problem);
                // `N + M - M` is `N`, unless `M` is `Dyn`.
                if let Ok(value) = value
                    && computed.contains(&mut |part| is_param(part) && !value.contains(&mut |it| it == part))
                {
                    self.table.presume(computed, value);
                }
                value.map(Some)
            }
            TyKind::Packed(call, args) if !shape::is_still_generic(args) => {
                Ok(Some(self.unpack(computed, call, args)))
            }
            TyKind::Apply(function, args) => self.apply(computed, function, args),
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

    /// The function may answer for generic arguments, and each instance checks that it gets the same answer.
    fn apply(&mut self, call: Ty, function: DefId, args: Tys) -> Result<Option<Ty>, (Code, String)> {
        match self.db.evaluator().apply(self.db, function, args) {
            Ok(Some(value)) if call.has_params() => {
                self.table.presume(call, value);
                Ok(Some(shape::packed(value)))
            }
            Ok(value) => Ok(Some(value.unwrap_or_else(|| shape::packed(call)))),
            Err(Failure::NeedsRuntime) => {
                Err(problem(format!("`{}` cannot be computed at compile time", call.display(self.db))))
            }
            Err(Failure::Error(diagnostic)) => Err((diagnostic.code, diagnostic.message)),
            Err(Failure::Reported) => Ok(Some(Ty::error())),
        }
    }

    /// Calls within calls are shared, so each is computed once.
    fn unpack(&mut self, packed: Ty, call: Ty, args: Tys) -> Ty {
        if let Some(value) = self.projected.get(&packed) {
            return *value;
        }
        let value = self.normalize(call.substitute(&args));
        self.projected.insert(packed, value);
        value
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

fn is_param(ty: Ty) -> bool {
    matches!(ty.kind(), TyKind::Param { .. })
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
