//! The rules that are checked on the typed body: the range of literals, what operators and casts take, and `rethrows`.

mod rethrows;

use rok_diagnostics::Code;
use rok_hir::{self as hir, DefId, DefKind, Diagnostic, LangItem, Primitive, Site};

use crate::generics::declared_param;
use crate::lang::as_lang_type;
use crate::lower::{Wanted, is_extent};
use crate::solve::Solver;
use crate::typed::*;
use crate::{Db, Ty, c_types, codes, hatch_types, is_raw_pointer, shape};

/// `body` is that of `def`, and the bounds of `environment` hold in it.
pub(crate) fn validate(db: &dyn Db, def: DefId, environment: DefId, body: &Body) -> Vec<Diagnostic> {
    let site = body.exprs[body.value].site;
    let mut validator = Validator { db, body, solver: Solver::new(db, environment), site };
    let mut errors: Vec<_> = body.exprs.values().filter_map(|expr| validator.expr_error(expr)).collect();
    errors.extend(body.patterns.values().filter_map(|pattern| validator.pattern_error(pattern)));
    if !body.has_errors {
        errors.extend(rethrows::check(db, def, environment, body));
    }
    errors.extend(hatch_types::check(db, body));
    errors.extend(shape_at_run_time(db, def, body));
    errors
}

fn shape_at_run_time(db: &dyn Db, def: DefId, body: &Body) -> Option<Diagnostic> {
    if def.kind(db) != DefKind::Function || def.is_in_stdlib(db) || hir::function_data(db, def).is_const {
        return None;
    }
    let shape = body.exprs.values().find(|expr| shape::is_shape_or_extent(db, expr.ty))?;
    let error = Diagnostic::error(codes::WRONG_KIND, shape.site, shape::ONLY_WHILE_COMPILING);
    Some(error.help(
        "use it in a `const` or a `const fn`; here a shape `S` has `S::RANK`, `S::COUNT` and `S[axis]`",
    ))
}

struct Validator<'a> {
    db: &'a dyn Db,
    body: &'a Body,
    solver: Solver<'a>,
    /// Of the node being checked.
    site: Site,
}

impl Validator<'_> {
    fn error(&self, code: Code, message: String) -> Diagnostic {
        Diagnostic::error(code, self.site, message)
    }

    fn show(&self, ty: Ty) -> String {
        ty.display(self.db)
    }

    fn pattern_error(&mut self, pattern: &Pattern) -> Option<Diagnostic> {
        self.site = pattern.site;
        let literals = match pattern.kind {
            PatternKind::Literal(only) => [only, only],
            PatternKind::Range { start, end, is_inclusive: true } => [start, end],
            PatternKind::Range { start, end: Literal::Integer(end), .. } => {
                [start, Literal::Integer(end - 1)]
            }
            _ => return None,
        };
        literals.into_iter().find_map(|literal| self.literal_error(literal, pattern.ty))
    }

    fn expr_error(&mut self, expr: &Expr) -> Option<Diagnostic> {
        let (ty, exprs) = (expr.ty, &self.body.exprs);
        self.site = expr.site;
        let operand_type =
            |operand: ExprId| Some(exprs[operand].ty).filter(|it| !it.has_error() && !it.is_never());
        match expr.kind {
            _ if ty.has_error() => None,
            ExprKind::Literal(literal) => self.literal_error(literal, ty),
            ExprKind::Unary(op, _) if !self.solver.has_builtin_unary(op, ty) => Some(
                self.error(codes::OPERATOR, format!("cannot apply `{}` to `{}`", op.symbol(), self.show(ty))),
            ),
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (operand_type(left)?, operand_type(right)?);
                let is_defined = self.solver.has_builtin(op, left) && self.solver.has_builtin(op, right);
                (!is_defined).then(|| {
                    self.error(
                        codes::OPERATOR,
                        format!(
                            "cannot apply `{}` to `{}` and `{}`",
                            op.symbol(),
                            self.show(left),
                            self.show(right)
                        ),
                    )
                })
            }
            ExprKind::Successor(_) if !self.solver.is_integer(ty) => {
                Some(self.error(
                    codes::MISSING_IMPL,
                    format!("cannot iterate over a range of `{}`", self.show(ty)),
                ))
            }
            ExprKind::Element { index, .. } => {
                let index_type = operand_type(index)?;
                (!self.solver.is_integer(index_type)).then(|| {
                    Diagnostic::error(
                        codes::MISMATCH,
                        exprs[index].site,
                        format!("an index is an integer, not `{}`", self.show(index_type)),
                    )
                })
            }
            ExprKind::Construct { .. } => crate::packed::instance_error(self.db, ty, self.site),
            ExprKind::Cast(value) => self.cast_error(operand_type(value)?, ty),
            ExprKind::Call { callee, ref args }
                if let Some(fixed) = c_types::fixed_count(self.db, callee.def) =>
            {
                args.iter().skip(fixed).find_map(|arg| {
                    let fault = c_types::fault(self.db, operand_type(*arg)?, c_types::Role::Variadic)?;
                    Some(fault.at(exprs[*arg].site))
                })
            }
            ExprKind::Call { callee, .. } | ExprKind::Function(callee) => self.dynamic_extent_error(callee),
            _ => None,
        }
    }

    fn literal_error(&self, literal: Literal, ty: Ty) -> Option<Diagnostic> {
        let primitive = ty.as_primitive()?;
        let (written, limit) = match (literal, primitive.integer_range()) {
            (Literal::Integer(value), Some(range)) if !range.contains(&value) => {
                (value.to_string(), format!("it holds {} to {}", range.start(), range.end()))
            }
            (Literal::Integer(value), None) if !is_exact(value, primitive) => {
                (value.to_string(), format!("to round it, write `{value}.0`"))
            }
            (Literal::Float(text), _) if is_infinite(text.as_str(), primitive) => {
                (text.to_string(), "it would be infinite".to_owned())
            }
            _ => return None,
        };
        Some(
            self.error(
                codes::LITERAL_RANGE,
                format!("the literal `{written}` is out of the range of `{}`", primitive.name()),
            )
            .note(limit),
        )
    }

    fn cast_error(&mut self, from: Ty, to: Ty) -> Option<Diagnostic> {
        let (char, is_pointer) = (Ty::primitive(Primitive::Char), |ty| is_raw_pointer(self.db, ty));
        let (from_pointer, to_pointer) = (is_pointer(from), is_pointer(to));
        let is_plain_enum = matches!(from.kind(), crate::TyKind::Adt(def, _) if {
            let data = hir::adt_data(self.db, def);
            data.kind == hir::AdtKind::Enum && data.variants.iter().all(|variant| variant.fields.is_empty())
        });
        let is_allowed = from == to
            || (self.solver.is_number(from) && self.solver.is_number(to))
            || (self.solver.is_integer(to)
                && (from == Ty::bool() || from == char || is_plain_enum || from_pointer))
            || (to == char && from == Ty::primitive(Primitive::U8))
            || (to_pointer && (from_pointer || self.solver.is_integer(from)));
        let help = match () {
            _ if is_allowed => return None,
            _ if to == char => "only `u8` can be cast as `char`: use `char::from_u32(n)`",
            _ if to == Ty::bool() => "compare it, as in `value != 0`",
            _ if to == Ty::str() => "write `f\"{value}\"`",
            _ if from == Ty::str() => "use `.parse()`",
            _ if from.is_sum() || from.is_any() => "narrow it first, with `is` or a `match`",
            _ => "`as` converts between primitive types; other types convert with `From` and `.into()`",
        };
        Some(
            self.error(codes::CAST, format!("cannot cast `{}` as `{}`", self.show(from), self.show(to)))
                .help(help),
        )
    }

    /// `Dyn` is no number, so it cannot be what a `usize` parameter stands for.
    fn dynamic_extent_error(&self, callee: Instance) -> Option<Diagnostic> {
        callee
            .args
            .iter()
            .enumerate()
            .filter(|(_, arg)| as_lang_type(self.db, *arg, LangItem::Dyn).is_some())
            .find_map(|(index, _)| {
                let (_, param) = declared_param(self.db, callee.def, index)
                    .filter(|(_, param)| Wanted::for_param(self.db, param) == Wanted::Constant)
                    .filter(|(_, param)| !is_extent(self.db, param))?;
                let message = format!(
                    "the extent `{}` of `{}` must be a number, but here it is `Dyn`",
                    param.name,
                    callee.def.name(self.db)
                );
                Some(
                    self.error(codes::GENERIC_ARGUMENTS, message)
                        .help("declare it as an `Extent`, or take a whole `const S: Shape`"),
                )
            })
    }
}

fn is_exact(value: i128, float: Primitive) -> bool {
    if float == Primitive::F32 { value as f32 as i128 == value } else { value as f64 as i128 == value }
}

fn is_infinite(text: &str, float: Primitive) -> bool {
    if float == Primitive::F32 {
        text.parse().is_ok_and(f32::is_infinite)
    } else {
        text.parse().is_ok_and(f64::is_infinite)
    }
}
