//! Shape functions, which compute with the shapes and extents in types, generic ones too.

use rok_diagnostics::Code;
use rok_hir::{BinaryOp, DefId, Diagnostic, Site};
use rok_types::constant::Failure;
use rok_types::{Db, Instance, Ty, TyKind, Tys, instantiate, shape};

use crate::datum::Datum;
use crate::{Machine, NEEDS_RUNTIME, Outcome, Stop, codes, cyclic_constant};

/// As in MLIR text.
const MAX_RANK: usize = 64;

#[salsa::tracked(cycle_result = |db, id, def, args| cyclic_constant(db, id, def, args).map(|_| None))]
pub(crate) fn applied(db: &dyn Db, def: DefId, args: Tys) -> Result<Option<Ty>, Failure> {
    let (function, site) = (Instance { def, args: Tys::EMPTY }, rok_hir::function_data(db, def).site);
    let (body, call) = (instantiate(db, function), Ty::new(TyKind::Apply(def, args)));
    let params = body.params.iter().map(|param| body.locals[*param].ty);
    let values = args.iter().zip(params).map(|(arg, ty)| argument(db, arg, ty));
    let Some(mut values) = values.collect::<Option<Vec<Datum>>>() else {
        return if call.has_params() { Ok(None) } else { Err(Failure::NeedsRuntime) };
    };
    let error = |code, message: String| Failure::Error(Box::new(Diagnostic::error(code, site, message)));
    match Machine::new(db).invoke(function, &mut values, body.result, site) {
        Ok(Datum::Extents(value)) if value == call => Ok(None),
        Ok(Datum::Extents(value))
            if is_negative(value) || shape::parts(value).into_iter().any(is_negative) =>
        {
            let (call, value) = (call.display(db), value.display(db));
            Err(error(codes::ARITHMETIC, format!("`{call}` is `{value}`, but no extent is negative")))
        }
        Ok(Datum::Extents(value)) => Ok(Some(value)),
        Err(Stop::Defer) => Err(needless_deferral(site)),
        // A panic is the function's way to refuse its arguments, so its own words are the whole error.
        Err(Stop::Fail(Failure::Error(ref panic)))
            if let Some(refusal) = panic.message.strip_prefix("this constant panics: ") =>
        {
            Err(error(panic.code, refusal.to_owned()))
        }
        Err(Stop::Fail(failure)) => Err(failure),
        _ => Err(Failure::Reported),
    }
}

pub(crate) fn needless_deferral(site: Site) -> Failure {
    let message = "`defer` is called, but nothing here is generic";
    Failure::Error(Box::new(Diagnostic::error(codes::PANIC, site, message)))
}

fn is_negative(extent: Ty) -> bool {
    matches!(extent.kind(), TyKind::Integer(..0))
}

/// Gives nothing for a number or a text that is still generic.
fn argument(db: &dyn Db, arg: Ty, ty: Ty) -> Option<Datum> {
    Some(match arg.kind() {
        _ if shape::is_shape_or_extent(db, ty) => Datum::Extents(arg),
        TyKind::Integer(value) if ty.as_primitive()?.integer_range()?.contains(&value) => {
            Datum::Integer(value)
        }
        TyKind::Bool(value) => Datum::Bool(value),
        TyKind::Char(value) => Datum::Char(value),
        TyKind::Text(text) => Datum::Str(text.as_str().into()),
        _ => return None,
    })
}

fn as_type(value: &Datum) -> Option<Ty> {
    Some(match value {
        Datum::Extents(ty) => *ty,
        Datum::Integer(value) => Ty::integer(*value),
        Datum::Bool(value) => Ty::new(TyKind::Bool(*value)),
        Datum::Char(value) => Ty::new(TyKind::Char(*value)),
        Datum::Str(text) => Ty::text(text),
        _ => return None,
    })
}

impl Machine<'_> {
    /// The call as it would stand in a type, if it is one that may wait for its generic arguments.
    pub(crate) fn unevaluated_call(&self, callee: Instance, args: &[Datum], result: Ty) -> Option<Ty> {
        let is_generic = |arg: &Datum| matches!(arg, Datum::Extents(ty) if ty.has_params());
        let may_wait = args.iter().any(is_generic)
            && callee.args.is_empty()
            && shape::is_shape_or_extent(self.db, result);
        let args = may_wait.then(|| args.iter().map(as_type).collect::<Option<Tys>>())??;
        Some(Ty::new(TyKind::Apply(callee.def, args)))
    }

    /// `stdlib/bare/shapes.rok` declares these.
    pub(crate) fn shape_intrinsic(&mut self, name: &str, args: &[Datum], site: Site) -> Outcome {
        use Datum::{Bool, Extents, Integer};
        // Each may intern a type, which is never freed.
        self.spend(32, site)?;
        Ok(match (name, args) {
            ("defer", []) => return Err(Stop::Defer),
            ("empty", []) => Extents(Ty::unit()),
            ("dyn", []) => Extents(shape::dynamic(self.db)),
            ("extent", &[Integer(size)]) => Extents(Ty::integer(size)),
            ("part_count", &[Extents(of)]) => Integer(shape::parts(of).len() as i128),
            ("part", &[Extents(of), Integer(at)]) => {
                Extents(*shape::parts(of).get(at as usize).ok_or(NEEDS_RUNTIME)?)
            }
            ("push", &[Extents(to), _]) if shape::parts(to).len() >= MAX_RANK => {
                return Err(self.fail(Code::LIMIT, site, format!("a shape has at most {MAX_RANK} extents")));
            }
            ("push", &[Extents(to), Extents(part)]) => {
                Extents(shape::join(shape::parts(to).into_iter().chain([part])))
            }
            ("number", &[Extents(extent)]) if let TyKind::Integer(size) = extent.kind() => {
                Integer(size.min(i64::MAX.into()))
            }
            ("is_spread", &[Extents(part)]) => Bool(shape::is_spread(part)),
            ("is_generic", &[Extents(it)]) => Bool(it.has_params()),
            ("may_be_equal", &[Extents(left), Extents(right)]) => {
                Bool(left == right || shape::may_be_equal(left, right))
            }
            ("is_same", &[Extents(left), Extents(right)]) => Bool(left == right),
            ("text", &[Extents(it)]) => Datum::Str(it.display(self.db).into()),
            ("arithmetic", &[Datum::Char(symbol), Extents(left), Extents(right)]) => {
                let op = match symbol {
                    '+' => BinaryOp::Add,
                    '-' => BinaryOp::Subtract,
                    '*' => BinaryOp::Multiply,
                    '/' => BinaryOp::Divide,
                    _ => BinaryOp::Remainder,
                };
                self.spend((left.size() + right.size()) as usize * 16, site)?;
                let value = shape::arithmetic(self.db, op, left, right);
                Extents(value.map_err(|message| self.fail(codes::ARITHMETIC, site, message))?)
            }
            _ => return Err(NEEDS_RUNTIME),
        })
    }
}
