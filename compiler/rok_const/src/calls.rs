//! Evaluates calls, closures and the constants that a constant uses.

use std::rc::Rc;

use rok_diagnostics::Code;
use rok_hir::{DefId, LangItem, Name, Site};

use crate::datum::{ClosureDatum, Datum};
use crate::{
    Failure, Frame, MAX_CALL_DEPTH, MAX_CONSTANT_DEPTH, Machine, NEEDS_RUNTIME, Outcome, Stop, checks, codes,
    evaluation,
};
use rok_types::nesting::{MAX_INSTANCES, nested};
use rok_types::typed::*;
use rok_types::{InstanceKind, Ty, instance_kind, instantiate};

/// What a call of one instance does.
#[derive(Clone, Copy)]
pub(crate) enum Callee<'db> {
    Body(&'db Body),
    Intrinsic(Name),
    /// A function of the library that has a meaning of its own here.
    Library(LangItem),
    /// A function of the runtime or of the C library.
    Imported,
}

impl<'db> Machine<'db> {
    /// Stops at a body that has errors. Only those of this one instance have not been reported.
    pub(crate) fn admit(&self, def: DefId, body: &Body) -> Outcome<()> {
        if let Some(error) = body.diagnostics.first() {
            return Err(Stop::Fail(Failure::Error(Box::new(error.clone()))));
        }
        let is_faulty = body.has_errors
            || (!def.is_in_stdlib(self.db) && !checks::check_constness(self.db, def).is_empty());
        if is_faulty { Err(Stop::Fail(Failure::Reported)) } else { Ok(()) }
    }

    pub(crate) fn constant(&mut self, instance: Instance, site: Site) -> Outcome {
        if let Some(known) = self.constants.get(&instance) {
            return Ok(known.clone());
        }
        let db = self.db;
        let Ok(evaluated) =
            nested(db, !instance.args.is_empty(), MAX_CONSTANT_DEPTH, || evaluation(db, instance))
        else {
            let message = format!(
                "generic constants that need one another cannot go past a depth of {MAX_CONSTANT_DEPTH}, or {MAX_INSTANCES} instances"
            );
            return Err(self.fail(Code::LIMIT, site, message));
        };
        match evaluated {
            Ok(Some(value)) => Ok(self.constants.entry(instance).or_insert(Datum::import(value)).clone()),
            Err(Failure::NeedsRuntime) => Err(NEEDS_RUNTIME),
            // Each use builds it anew, as it does in the running program.
            Ok(None) => {
                let body = instantiate(self.db, instance);
                self.enter(&mut Frame::new(body), body.value, site)
            }
            Err(Failure::Error(error)) if !instance.args.is_empty() || !instance.def.is_local(self.db) => {
                Err(self.fail(error.code, site, error.message.clone()))
            }
            Err(_) => Err(Stop::Fail(Failure::Reported)),
        }
    }

    fn enter(&mut self, frame: &mut Frame<'db>, body: ExprId, site: Site) -> Outcome {
        if self.calls.len() == MAX_CALL_DEPTH {
            return Err(self.fail(
                Code::LIMIT,
                site,
                format!("this constant exceeds the limit of {MAX_CALL_DEPTH} on call depth"),
            ));
        }
        self.spend_on_elements(frame.locals.len() / 8, site)?;
        self.calls.push(site);
        let outcome = self.run(frame, body);
        self.calls.pop();
        outcome
    }

    fn callee(&mut self, instance: Instance, site: Site) -> Outcome<Callee<'db>> {
        if let Some(&known) = self.callees.get(&instance) {
            return Ok(known);
        }
        let caller_is_library = site.def.is_in_stdlib(self.db) && instance.def.is_in_stdlib(self.db);
        if !caller_is_library && !checks::is_const_function(self.db, instance.def) {
            return Err(self.fail(codes::NOT_CONSTANT, site, checks::not_const(self.db, instance.def)));
        }
        let callee = match (rok_hir::lang_item_of(self.db, instance.def), instance_kind(self.db, instance)) {
            (Some(item), _) if crate::text::is_native(item) => Callee::Library(item),
            (_, InstanceKind::Intrinsic(name)) => Callee::Intrinsic(name),
            (_, InstanceKind::Imported | InstanceKind::Virtual) => Callee::Imported,
            (_, InstanceKind::Body) => {
                let body = instantiate(self.db, instance);
                self.admit(instance.def, body)?;
                Callee::Body(body)
            }
        };
        Ok(*self.callees.entry(instance).or_insert(callee))
    }

    /// A `ref` argument is moved in after the others are evaluated, and moved back however the call ends.
    pub(crate) fn call(
        &mut self,
        frame: &mut Frame<'db>,
        instance: Instance,
        args: &[ExprId],
        result: Ty,
        site: Site,
    ) -> Outcome {
        let (mut values, mut places) = (Vec::with_capacity(args.len()), vec![]);
        for (position, &arg) in args.iter().enumerate() {
            let place = if let ExprKind::Ref(place) = frame.body.exprs[arg].kind {
                self.place(frame, place)?
            } else {
                None
            };
            values.push(if place.is_some() { Datum::Undefined } else { self.eval(frame, arg)? });
            places.extend(place.map(|place| (position, place)));
        }
        for (position, place) in &places {
            values[*position] = std::mem::take(self.slot(frame, place, site)?);
        }
        let outcome = self.invoke(instance, &mut values, result, site);
        for (position, place) in &places {
            *self.slot(frame, place, site)? = std::mem::take(&mut values[*position]);
        }
        outcome
    }

    /// Leaves the final value of each parameter in `args`.
    pub(crate) fn invoke(
        &mut self,
        instance: Instance,
        args: &mut [Datum],
        result: Ty,
        site: Site,
    ) -> Outcome {
        let body = match self.callee(instance, site)? {
            Callee::Intrinsic(name) => {
                return self.intrinsic(name.as_str(), &instance.args, args, result, site);
            }
            Callee::Library(item) => return self.library_call(item, &instance.args, args, site),
            Callee::Imported => return self.imported(instance.def.name(self.db).as_str(), args, site),
            Callee::Body(body) => body,
        };
        let unevaluated = self.unevaluated_call(instance, args, result);
        let mut frame = Frame::new(body);
        let exchange = |frame: &mut Frame, args: &mut [Datum]| {
            body.params.iter().zip(args).for_each(|(&param, arg)| std::mem::swap(frame.local(param), arg));
        };
        exchange(&mut frame, args);
        let outcome = self.enter(&mut frame, body.value, site);
        exchange(&mut frame, args);
        let can_only_panic = body.result.is_never() && body.throws.is_never();
        match outcome {
            Err(Stop::Defer) if let Some(call) = unevaluated => Ok(Datum::Extents(call)),
            Err(Stop::Fail(Failure::NeedsRuntime)) if can_only_panic => {
                let cause = instance.def.name(self.db);
                Err(self.fail(codes::PANIC, site, format!("this constant panics, in `{cause}`")))
            }
            _ => outcome,
        }
    }

    pub(crate) fn make_closure(
        &mut self,
        frame: &mut Frame<'db>,
        node: ExprId,
        closure: &Closure,
    ) -> Outcome {
        if closure.captures.iter().any(|&captured| frame.body.locals[captured].is_shared) {
            return Err(NEEDS_RUNTIME);
        }
        let captures = closure.captures.iter().map(|&captured| frame.local(captured).clone()).collect();
        self.closure_bodies.push(frame.body);
        Ok(Datum::Closure(Rc::new(ClosureDatum { body: self.closure_bodies.len() - 1, node, captures })))
    }

    pub(crate) fn call_value(
        &mut self,
        frame: &mut Frame<'db>,
        callee: ExprId,
        args: &[ExprId],
        result: Ty,
        site: Site,
    ) -> Outcome {
        let (callee, mut args) = (self.eval(frame, callee)?, self.eval_all(frame, args)?);
        let made = match callee {
            Datum::Function(instance) => return self.invoke(instance, &mut args, result, site),
            Datum::Closure(made) => made,
            _ => return Err(NEEDS_RUNTIME),
        };
        let mut frame = Frame::new(self.closure_bodies[made.body]);
        let ExprKind::Closure(closure) = &frame.body.exprs[made.node].kind else { return Err(NEEDS_RUNTIME) };
        let captures = closure.captures.iter().zip(made.captures.iter().cloned());
        captures
            .chain(closure.params.iter().zip(args))
            .for_each(|(&local, value)| *frame.local(local) = value);
        self.enter(&mut frame, closure.body, site)
    }
}
