//! Walks typed bodies, one construct to a file.

mod adapter;
mod aggregate;
mod call;
mod closure;
mod control;
mod debug;
mod exit;
mod expression;
mod generator;
mod hatch;
mod matching;
mod mutation;
mod pattern;
mod task;
mod variable;

use std::rc::Rc;

use rok_diagnostics::Span;
use rok_hir::Site;
use rok_ir::FunctionId;
use rok_types::typed::{Body, ExprId, LocalId};
use rok_types::{Instance, InstanceKind};
use rustc_hash::FxHashMap;

use crate::abi::Convention;
use crate::emit::{Emitter, Frame, Operand};
use crate::session::{Job, Session};
use crate::ssa::{Builder, Flow, Variable};

/// Writes the body of every function that the session's roots reach.
pub fn lower_all(session: &mut Session<'_>) {
    session.close_roots();
    while let Some((function, job)) = session.next_job() {
        define(session, function, job);
    }
}

fn define(session: &mut Session<'_>, function: FunctionId, job: Job) {
    let db = session.db;
    let mut out = Emitter::new(session, function);
    // Written code is checked even behind `if false`, but a generic function may branch on its arguments.
    out.code.folds_branches = !job.instance().args.is_empty();
    out.opaque_callee = if let Job::Start(instance, Some(_)) = job { Some(instance) } else { None };
    let code = match job {
        Job::Instance(instance) if rok_types::instance_kind(db, instance) == InstanceKind::Body => {
            lower_instance(out, instance)
        }
        Job::Start(instance, _) => lower_start(out, instance),
        _ => adapter::write_adapter(out, job),
    };
    set_body(session, function, function, code.finish());
}

fn set_body(session: &mut Session<'_>, function: FunctionId, owner: FunctionId, body: rok_ir::Body) {
    if body.has_hatch() {
        session.program.functions[function.index()].instantiated_by =
            session.instantiating_calls(Some(owner));
    }
    session.program.functions[function.index()].body = Some(body);
}

fn lower_instance(mut out: Emitter<'_, '_>, instance: Instance) -> Builder {
    let body = rok_types::instantiate(out.db, instance);
    match out.attempt(|session, _| session.convention(instance)) {
        Ok(convention) => lower_body(out, body, convention),
        Err(_) => out.code,
    }
}

fn lower_start(mut out: Emitter<'_, '_>, function: Instance) -> Builder {
    let body = rok_types::start_body(out.db, function.def);
    let signature = rok_types::Signature { params: vec![], result: body.result, throws: body.throws };
    match out.attempt(|session, _| Convention::of_function(&mut session.layouts, &signature, false)) {
        Ok(convention) => lower_body(out, &body, Rc::new(convention)),
        Err(_) => out.code,
    }
}

fn lower_body(mut out: Emitter<'_, '_>, body: &Body, convention: Rc<Convention>) -> Builder {
    let db = out.db;
    for diagnostic in body.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()) {
        let request = out.request();
        out.session.report(diagnostic.clone().map_places(|site| site.span(db)), request);
    }
    if body.has_errors {
        out.session.require_earlier_error(out.code.span);
        return out.code;
    }
    let frame = out.receive_params(convention);
    let mut lowering = Lowering::new(out, body, body.value, frame);
    _ = lowering.function(&body.params, body.value);
    lowering.out.code
}

/// Lowers one function, closure or generator.
struct Lowering<'a, 's, 'db> {
    out: Emitter<'s, 'db>,
    body: &'a Body,
    frame: Frame,
    mutation: mutation::Mutation,
    /// The first SSA variable of each local: for its scalars, or for its address.
    variables: FxHashMap<LocalId, Variable>,
    shown: Option<debug::Shown>,
    exits: exit::Exits,
    suspensions: Vec<generator::Suspension>,
    /// Caches where the definition of the latest site starts, since sites are relative to that.
    last_origin: Option<(rok_hir::DefId, rok_hir::Placement<'db>)>,
}

impl<'a, 's, 'db> Lowering<'a, 's, 'db> {
    fn new(out: Emitter<'s, 'db>, body: &'a Body, root: ExprId, frame: Frame) -> Self {
        let mutation = mutation::Mutation::within(out.db, body, root);
        let (variables, exits, suspensions) = Default::default();
        Lowering { out, body, frame, mutation, variables, shown: None, exits, suspensions, last_origin: None }
    }

    fn span_of(&mut self, site: Site) -> Span {
        let origin = match self.last_origin {
            Some((def, origin)) if def == site.def => origin,
            _ => self.last_origin.insert((site.def, site.def.placement(self.out.db))).1,
        };
        origin.span(site)
    }

    fn function(&mut self, params: &[LocalId], value: ExprId) -> Flow {
        self.start_showing(params);
        for (param, argument) in params.iter().zip(self.frame.arguments.clone()) {
            if let Operand::Memory(_) = argument {
                self.mutation.keep_in_memory(*param);
            }
            self.bind(*param, argument)?;
        }
        let convention = self.frame.convention.clone();
        let returned = self.out.new_join(convention.result.ty, self.frame.result_sret)?;
        let thrown = self.out.new_join(convention.error.ty, self.frame.error_sret)?;
        self.exits = exit::Exits::of_function(&returned, &thrown);
        let outcome = self.expression_into(value, returned.hint());
        self.out.go_to_join(&returned, outcome);
        for (join, wrap) in [(returned, Ok as fn(_) -> _), (thrown, Err)] {
            let Ok(operand) = self.out.enter_join(&join) else { continue };
            let refs = params.iter().zip(&convention.params).filter(|(_, param)| param.is_ref);
            let written_back = refs
                .map(|(local, param)| {
                    self.local_place(*local).map(|place| self.out.borrow(place, &param.layout))
                })
                .collect::<Flow<Vec<Operand>>>()?;
            self.out.emit_return(&self.frame, wrap(operand), &written_back);
        }
        Ok(())
    }
}
