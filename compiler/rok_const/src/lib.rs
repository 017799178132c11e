//! Constants: what they may use, and their values, which an interpreter computes from typed bodies.

mod arithmetic;
mod calls;
mod checks;
pub mod codes;
mod control;
mod datum;
mod expressions;
mod intrinsics;
mod literals;
mod memory;
mod patterns;
mod shapes;
mod text;

use rok_diagnostics::Code;
use rok_hir::{DefId, DefKind, Diagnostic, Site};
use rustc_hash::FxHashMap;

use calls::Callee;
use datum::Datum;
use rok_types::constant::{Evaluator, Failure, Value};
use rok_types::nesting::nested;
use rok_types::sum::Route;
use rok_types::typed::{Body, ExprKind, LabelId};
use rok_types::{Db, Instance, Ty, Tys, instantiate, resolve_instance};

const MAX_STEPS: usize = 4_000_000;
/// How deeply generic constants may need one another.
const MAX_CONSTANT_DEPTH: u32 = 4096;
const MAX_CALL_DEPTH: usize = 128;
/// How deeply expressions may nest, across calls. It bounds the interpreter's own stack.
const MAX_NESTING: usize = 16_384;

pub struct Interpreter;

impl Evaluator for Interpreter {
    fn evaluate(&self, db: &dyn Db, instance: Instance) -> Result<Value, Failure> {
        evaluation(db, instance).clone()?.ok_or(Failure::NeedsRuntime)
    }

    fn apply(&self, db: &dyn Db, function: DefId, args: Tys) -> Result<Option<Ty>, Failure> {
        shapes::applied(db, function, args).clone()
    }

    fn check(&self, db: &dyn Db, def: DefId) -> Vec<Diagnostic> {
        checks::check_constants(db, def)
    }
}

/// The value is absent where it can be computed, but not embedded in the program as data.
fn evaluation(db: &dyn Db, instance: Instance) -> &Result<Option<Value>, Failure> {
    let Instance { def, args } = resolve_instance(db, instance);
    evaluated(db, def, args)
}

fn cyclic_constant(db: &dyn Db, _: salsa::Id, def: DefId, _: Tys) -> Result<Option<Value>, Failure> {
    let message = format!("the value of {} depends on itself in a cycle", checks::describe(db, def));
    let site = match def.kind(db) {
        DefKind::Function => rok_hir::function_data(db, def).site,
        _ => rok_hir::const_data(db, def).site,
    };
    Err(Failure::Error(Box::new(Diagnostic::error(codes::CYCLE, site, message))))
}

#[salsa::tracked(cycle_result = cyclic_constant)]
fn evaluated(db: &dyn Db, def: DefId, args: Tys) -> Result<Option<Value>, Failure> {
    let body = instantiate(db, Instance { def, args });
    let is_static = def.kind(db) == DefKind::Static;
    if is_static && !body.has_errors && !checks::check_constness(db, def).is_empty() {
        visit_statics_read_by(db, body);
        return Err(Failure::NeedsRuntime);
    }
    let mut machine = Machine::new(db);
    let outcome = machine.admit(def, body).and_then(|()| machine.run(&mut Frame::new(body), body.value));
    let site = body.exprs[body.value].site;
    match outcome {
        Ok(datum) => Ok(datum.export()),
        Err(Stop::Fail(Failure::Error(error))) if is_static && error.code == codes::NOT_CONSTANT => {
            Err(Failure::NeedsRuntime)
        }
        Err(Stop::Fail(failure)) => Err(failure),
        Err(Stop::Throw(_, ty)) => {
            let message = format!("this constant throws a `{}`", ty.display(db));
            Err(Failure::Error(Box::new(Diagnostic::error(codes::PANIC, site, message))))
        }
        Err(Stop::Defer) => Err(shapes::needless_deferral(site)),
        Err(Stop::Break(..) | Stop::Continue(_) | Stop::Return(_)) => Err(Failure::Reported),
    }
}

/// Asks for the value of each static that an initializer names, so that a cycle among them is found.
fn visit_statics_read_by(db: &dyn Db, body: &Body) {
    for expr in checks::outside_closures(body) {
        if let ExprKind::Static(def) = expr.kind
            && rok_hir::const_data(db, def).has_body
        {
            _ = nested(db, false, MAX_CONSTANT_DEPTH, || evaluated(db, def, Tys::EMPTY));
        }
    }
}

/// Why an expression gave no value.
enum Stop {
    Break(LabelId, Datum),
    Continue(LabelId),
    Return(Datum),
    /// The type is never a sum.
    Throw(Datum, Ty),
    /// A shape function leaves its answer to each instance of the generic code that calls it.
    Defer,
    Fail(Failure),
}

type Outcome<T = Datum> = Result<T, Stop>;

const NEEDS_RUNTIME: Stop = Stop::Fail(Failure::NeedsRuntime);

struct Frame<'db> {
    body: &'db Body,
    locals: Vec<Datum>,
}

impl<'db> Frame<'db> {
    fn new(body: &'db Body) -> Self {
        Frame { body, locals: vec![Datum::Undefined; body.locals.len()] }
    }

    fn local(&mut self, local: rok_types::typed::LocalId) -> &mut Datum {
        &mut self.locals[u32::from(local.into_raw()) as usize]
    }
}

struct Machine<'db> {
    db: &'db dyn Db,
    steps: usize,
    nesting: usize,
    /// The calls in progress, outermost first.
    calls: Vec<Site>,
    callees: FxHashMap<Instance, Callee<'db>>,
    constants: FxHashMap<Instance, Datum>,
    routes: FxHashMap<(Ty, Ty, Tys), Vec<Route>>,
    /// The body of each closure that has been made.
    closure_bodies: Vec<&'db Body>,
}

impl<'db> Machine<'db> {
    fn new(db: &'db dyn Db) -> Self {
        let (callees, constants, routes) = Default::default();
        Machine {
            db,
            steps: 0,
            nesting: 0,
            calls: vec![],
            callees,
            constants,
            routes,
            closure_bodies: vec![],
        }
    }

    /// An error that points into the constant itself, and at the innermost place that the user wrote.
    fn fail(&self, code: Code, site: Site, message: impl Into<String>) -> Stop {
        let outermost = self.calls.first().copied().unwrap_or(site);
        let innermost = self.calls.iter().chain([&site]).rfind(|call| !call.def.is_in_stdlib(self.db));
        let mut error = Diagnostic::error(code, outermost, message).label("while evaluating this constant");
        if let Some(&inner) = innermost.filter(|&&inner| inner != outermost) {
            error = error.also(inner, "it happens here");
        }
        Stop::Fail(Failure::Error(Box::new(error)))
    }

    fn spend(&mut self, steps: usize, site: Site) -> Outcome<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps <= MAX_STEPS {
            return Ok(());
        }
        Err(self.fail(Code::LIMIT, site, "this constant exceeds the limit of 4,000,000 steps"))
    }

    /// Making or copying many elements or bytes counts as steps too, which bounds time and memory.
    fn spend_on_elements(&mut self, count: usize, site: Site) -> Outcome<()> {
        self.spend(count / 2, site)
    }
}
