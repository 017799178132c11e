//! What closures and futures may take to another thread (4.4.6, 4.6.9, stdlib 2.18.1).
//!
//! A closure shares its captures with the code that made it, so they must be `Sync`. A spawned future gets copies,
//! so its captures need only be `Send`. The type of a future does not say what it captures, so it is followed to
//! where it is made. What cannot be followed is checked when it is copied (`structural/hand_off.rs`).

use rok_hir::{self as hir, Coroutine, DefId, Diagnostic, LangItem};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::inference::typed_local;
use crate::items::coroutine_parts;
use crate::solve::Solver;
use crate::typed::*;
use crate::{Db, FunctionType, Sharing, Ty, TyKind, Tys, check_body, codes};

/// How many functions deep a future is followed, and how many fields deep a fault.
const MAX_CALLS: usize = 4;
const MAX_FIELDS: usize = 16;
/// How many variables deep a closure or a future is followed.
const MAX_CHAIN: usize = 256;

pub(crate) fn check(db: &dyn Db, def: DefId, body: &Body) -> Vec<Diagnostic> {
    errors(db, def, def, body, MAX_CALLS)
}

/// Reads no other body, for a caller that other bodies may be waiting for.
pub(crate) fn check_alone(db: &dyn Db, def: DefId, environment: DefId, body: &Body) -> Vec<Diagnostic> {
    errors(db, def, environment, body, 0)
}

fn errors(db: &dyn Db, def: DefId, environment: DefId, body: &Body, calls_left: usize) -> Vec<Diagnostic> {
    let mut tracer = None;
    let mut error = |expr: &Expr| {
        let start = || Tracer::new(db, def, environment, body, calls_left);
        let (site, fault, subject) = match (&expr.kind, expr.ty.kind()) {
            (ExprKind::Closure(closure), TyKind::Function(ty)) if ty.sharing != Sharing::None => {
                (expr.site, tracer.get_or_insert_with(start).closure(closure, ty.sharing)?, "function")
            }
            (ExprKind::Call { callee, args }, _) if is_call_of(db, *callee, LangItem::Spawn) => {
                (body.exprs[args[0]].site, tracer.get_or_insert_with(start).future(args[0])?, "future")
            }
            _ => return None,
        };
        let message = format!("this {subject} cannot go to another thread: {}", fault.reason);
        Some(Diagnostic::error(codes::NOT_THREAD_SAFE, site, message).help(fault.help))
    };
    body.exprs.values().filter_map(&mut error).collect()
}

/// Tells the library which closures among a future's captures are safe, though their types do not say so.
pub(crate) fn bound_captured_closures(db: &dyn Db, def: DefId, environment: DefId, body: &mut Body) {
    let (mut tracer, mut records) = (None, Vec::new());
    for (id, expr) in body.exprs.iter() {
        if let ExprKind::Call { callee, args } = &expr.kind
            && let [step] = args[..]
            && let ExprKind::Generator { captures, .. } = &body.exprs[step].kind
            && is_call_of(db, *callee, LangItem::NewFrame)
            && let TyKind::Tuple(record) = callee.args[0].kind()
        {
            let tracer = tracer.get_or_insert_with(|| Tracer::new(db, def, environment, body, 0));
            let bounded = |(ty, local): (Ty, &LocalId)| match ty.kind() {
                TyKind::Function(function)
                    if tracer.variable(*local, Need::Share(Sharing::Send)).is_none() =>
                {
                    Ty::new(TyKind::Function(FunctionType { sharing: Sharing::Send, ..function }))
                }
                _ => ty,
            };
            records.push((id, Ty::tuple(record.iter().zip(captures).map(bounded))));
        }
    }
    drop(tracer);
    for (id, record) in records {
        if let ExprKind::Call { callee, .. } = &mut body.exprs[id].kind {
            callee.args = Tys::new(&[record, callee.args[1]]);
        }
    }
}

fn is_call_of(db: &dyn Db, callee: Instance, item: LangItem) -> bool {
    hir::lang_item_of(db, callee.def) == Some(item)
}

#[derive(Clone)]
struct Fault {
    reason: String,
    help: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    Share(Sharing),
    Copy,
}

struct Tracer<'a> {
    db: &'a dyn Db,
    body: &'a Body,
    solver: Solver<'a>,
    calls_left: usize,
    /// The one value of each variable that has only one.
    values: FxHashMap<LocalId, ExprId>,
    verdicts: FxHashMap<(LocalId, Need), Option<Fault>>,
    depth: usize,
}

impl<'a> Tracer<'a> {
    fn new(db: &'a dyn Db, def: DefId, environment: DefId, body: &'a Body, calls_left: usize) -> Self {
        let (mut values, mut changed) = (FxHashMap::default(), annotated_variables(hir::body(db, def)));
        // A written type is all that is known of a function (4.4.6).
        changed.retain(|local| matches!(body.locals[*local].ty.kind(), TyKind::Function(_)));
        for expr in body.exprs.values() {
            match expr.kind {
                ExprKind::Let { pattern, value }
                    if let PatternKind::Binding { local, inner: None } = body.patterns[pattern].kind =>
                {
                    values.insert(local, value);
                }
                ExprKind::Assign { place, .. } | ExprKind::Ref(place)
                    if let ExprKind::Local(local) = body.exprs[place].kind =>
                {
                    changed.insert(local);
                }
                _ => {}
            }
        }
        values.retain(|local, _| !changed.contains(local));
        let solver = Solver::new(db, environment);
        Tracer { db, body, solver, calls_left, values, verdicts: FxHashMap::default(), depth: 0 }
    }

    /// The expression that makes the value of `expr`, as far as it can be followed.
    fn maker(&self, expr: ExprId) -> &'a ExprKind {
        let body = self.body;
        let source = |expr: &ExprId| match body.exprs[*expr].kind {
            ExprKind::Local(local) => self.values.get(&local).copied(),
            ExprKind::Block { label: None, tail, .. } => tail,
            _ => None,
        };
        &body.exprs[std::iter::successors(Some(expr), source).take(MAX_CHAIN).last().unwrap_or(expr)].kind
    }

    fn closure(&mut self, closure: &Closure, sharing: Sharing) -> Option<Fault> {
        self.captures(&closure.captures, &closure.shared, Need::Share(sharing))
    }

    fn captures(&mut self, captures: &[LocalId], shared: &[LocalId], need: Need) -> Option<Fault> {
        if let Some(name) = shared.iter().find_map(|local| self.body.locals[*local].name) {
            let reason =
                format!("it captures `{name}` with `ref`, and such a variable is never `Send` or `Sync`");
            return Some(Fault {
                reason,
                help: "keep the value in an `Atomic` or a `Mutex`, and capture that",
            });
        }
        captures.iter().find_map(|local| self.variable(*local, need))
    }

    fn variable(&mut self, local: LocalId, need: Need) -> Option<Fault> {
        if let Some(verdict) = self.verdicts.get(&(local, need)) {
            return verdict.clone();
        }
        let Local { name, ty, .. } = self.body.locals[local];
        let value = self.values.get(&local).copied().filter(|_| self.depth < MAX_CHAIN);
        self.depth += 1;
        let verdict = match (value.map(|value| self.maker(value)), ty.kind()) {
            (Some(ExprKind::Function(_)), _) => None,
            (Some(ExprKind::Closure(closure)), TyKind::Function(function))
                if function.sharing == Sharing::None =>
            {
                self.closure(closure, if let Need::Share(sharing) = need { sharing } else { Sharing::Send })
            }
            _ => {
                let subject = name.map_or("it".to_owned(), |name| format!("it captures `{name}`, which"));
                self.value(ty, value, need, &subject)
            }
        };
        self.depth -= 1;
        self.verdicts.insert((local, need), verdict.clone());
        verdict
    }

    /// `subject` starts the sentence about a fault.
    fn value(&mut self, ty: Ty, value: Option<ExprId>, need: Need, subject: &str) -> Option<Fault> {
        let traits: &[LangItem] = match need {
            Need::Share(Sharing::Send) => &[LangItem::Send, LangItem::Sync],
            Need::Share(_) => &[LangItem::Sync],
            // Each instance is checked as it is copied.
            Need::Copy if ty.has_params() => &[],
            Need::Copy => &[LangItem::Send],
        };
        let Some(&missing) = traits.iter().find(|item| !self.solver.implements(ty, **item)) else {
            let is_frame = |kind| coroutine_parts(self.db, kind, ty).is_some();
            let has_frame = is_frame(Coroutine::Future) || is_frame(Coroutine::Stream);
            return self.future(value.filter(|_| has_frame)?);
        };
        let of_trait = hir::lang_item(self.db, missing)?;
        let (path, culprit) = self.culprit(of_trait, ty, missing);
        let (shown, name) = (culprit.display(self.db), of_trait.name(self.db));
        let reason = match path.is_empty() {
            true if culprit == ty => format!("{subject} is a `{shown}`, and that is not `{name}`"),
            true => format!("{subject} can hold a `{shown}`, and that is not `{name}`"),
            false => format!(
                "{subject} has the field `{}` of type `{shown}`, and that is not `{name}`",
                path.join(".")
            ),
        };
        let help = match culprit.kind() {
            TyKind::Function(_) => "write `+ Send` after its function type",
            TyKind::Param { .. } => "give the type parameter the bounds `Send + Sync`",
            _ if self.solver.implements(culprit, LangItem::Send) => {
                "share it through a `Mutex` or a `Frozen`, or send it over a channel"
            }
            _ if need == Need::Copy => "start the task with `task::spawn_local`",
            _ => "make the value on the thread that uses it",
        };
        Some(Fault { reason, help })
    }

    /// The part of a type that lacks the trait, and the names of the fields that lead to it.
    fn culprit(&mut self, of_trait: DefId, mut ty: Ty, item: LangItem) -> (Vec<String>, Ty) {
        let mut path = Vec::new();
        for _ in 0..MAX_FIELDS {
            let names: Vec<String> = match ty.kind() {
                TyKind::Adt(def, _) if def.is_in_stdlib(self.db) => break,
                TyKind::Adt(def, _) => {
                    let variants = hir::adt_data(self.db, def).variants.iter();
                    variants.flat_map(|variant| &variant.fields).map(|field| field.name.to_string()).collect()
                }
                TyKind::Tuple(elements) => (0..elements.len()).map(|index| index.to_string()).collect(),
                _ => vec![],
            };
            let parts = self.solver.thread_safety_parts(of_trait, ty).unwrap_or(Tys::EMPTY);
            let parts = parts.map(|part| self.solver.normalize(part));
            let Some(index) = parts.iter().position(|part| !self.solver.implements(part, item)) else {
                break;
            };
            path.extend(names.get(index).cloned());
            ty = parts[index];
        }
        (path, ty)
    }

    fn future(&mut self, future: ExprId) -> Option<Fault> {
        match self.maker(future) {
            ExprKind::Generator { captures, shared, .. } => self.captures(captures, shared, Need::Copy),
            ExprKind::Construct { fields, .. } => self.future(fields.first()?.1),
            ExprKind::CallValue { callee, .. } if let ExprKind::Closure(closure) = self.maker(*callee) => {
                self.depth += 1;
                let fault = if self.depth < MAX_CHAIN { self.future(closure.body) } else { None };
                self.depth -= 1;
                fault
            }
            ExprKind::Call { callee, args } if is_call_of(self.db, *callee, LangItem::NewFrame) => {
                self.future(args[0])
            }
            ExprKind::Call { callee, args } if hir::function_data(self.db, callee.def).is_async => {
                let params = &hir::function_data(self.db, callee.def).params;
                params.iter().zip(args).find_map(|(param, arg)| self.argument(param.name, *arg))
            }
            ExprKind::Call { callee, .. } if self.calls_left > 0 && callee.def.is_local(self.db) => {
                let body = Some(check_body(self.db, callee.def)).filter(|body| !body.has_errors)?;
                Tracer::new(self.db, callee.def, callee.def, body, self.calls_left - 1).future(body.value)
            }
            _ => None,
        }
    }

    fn argument(&mut self, name: hir::Name, value: ExprId) -> Option<Fault> {
        match self.maker(value) {
            ExprKind::Function(_) => None,
            ExprKind::Closure(closure) if closure.captures.is_empty() => None,
            _ => {
                let (ty, subject) = (self.body.exprs[value].ty, format!("its argument `{name}`"));
                match self.body.exprs[value].kind {
                    ExprKind::Local(local) => self
                        .value(ty, None, Need::Copy, &subject)
                        .or_else(|| self.variable(local, Need::Copy)),
                    _ => self.value(ty, Some(value), Need::Copy, &subject),
                }
            }
        }
    }
}

fn annotated_variables(source: &hir::Body) -> FxHashSet<LocalId> {
    let statements = source.exprs.values().flat_map(|expr| match &expr.kind {
        hir::ExprKind::Block(block) => &block.statements[..],
        _ => &[],
    });
    let annotated = statements.filter_map(|statement| match statement {
        hir::Statement::Let { pattern, ty: Some(_), .. } => source.patterns[*pattern].kind.as_name(),
        _ => None,
    });
    annotated.map(typed_local).collect()
}
