//! Functions with no source of their own, which pass their arguments on to another.

use std::rc::Rc;

use rok_types::{Instance, InstanceKind, Ty, Tys};

use crate::abi::Convention;
use crate::emit::{Argument, Emitter, Frame, NoRoute, Operand};
use crate::session::Job;
use crate::ssa::{Builder, Flow};

pub fn write_adapter(mut out: Emitter<'_, '_>, job: Job) -> Builder {
    _ = match job {
        Job::CEntry(instance) => out.enter_from_c(instance),
        _ => adapt(&mut out, job),
    };
    out.code
}

fn adapt(out: &mut Emitter<'_, '_>, job: Job) -> Flow {
    let instance = job.instance();
    let convention = match job {
        Job::AsValue(_, ty) => {
            Rc::new(out.attempt(|session, _| Convention::of_value(&mut session.layouts, ty))?)
        }
        _ => out.attempt(|session, _| session.convention(instance))?,
    };
    let frame = out.receive_params(convention);
    let types = frame.convention.params.iter().map(|param| param.ty);
    let arguments =
        types.zip(frame.arguments.clone()).map(|(ty, operand)| Argument { ty, operand }).collect();
    if job == Job::Instance(instance) && rok_types::instance_kind(out.db, instance) == InstanceKind::Virtual {
        dispatch(out, &frame, instance, arguments);
        return Ok(());
    }
    forward(out, &frame, instance, arguments, None)
}

/// Calls the method of whichever type the `any` holds, among all that the program ever puts in one.
fn dispatch(out: &mut Emitter<'_, '_>, frame: &Frame, method: Instance, arguments: Vec<Argument>) {
    let stored = out.session.stored_types.iter().copied();
    let (types, targets): (Vec<_>, Vec<_>) =
        stored.filter_map(|ty| Some((ty, rok_types::dispatch_target(out.db, method, ty)?))).unzip();
    let (any, impossible) = (&arguments[0].operand, out.code.new_block());
    let blocks = out.switch_on_stored_type(any, &types, impossible);
    for ((block, ty), target) in blocks.into_iter().zip(types).zip(targets) {
        out.code.enter(block);
        let Ok(operand) = out.stored_value(any, ty) else { continue };
        let arguments =
            [Argument { ty, operand }].into_iter().chain(arguments[1..].iter().cloned()).collect();
        _ = forward(out, frame, target, arguments, frame.convention.params[0].is_ref.then_some(ty));
    }
}

/// `unwrapped` is the type of a `ref self` that came out of an `any`, and must go back into one.
fn forward(
    out: &mut Emitter<'_, '_>,
    frame: &Frame,
    callee: Instance,
    arguments: Vec<Argument>,
    unwrapped: Option<Ty>,
) -> Flow {
    let (wanted, result) = (&frame.convention, rok_types::instance_signature(out.db, callee).result);
    let hint = frame.result_sret.filter(|_| result == wanted.result.ty);
    let mut outcome = out.call_instance(callee, arguments, hint)?;
    if let Some(ty) = unwrapped {
        let layout = out.layout(ty)?;
        let last = out.referent(&outcome.written_back[0], &layout);
        outcome.written_back[0] = out.as_any(&last, ty)?;
    }
    if let Some((has_failed, error)) = outcome.failure {
        let [failed, succeeded] = [out.code.new_block(), out.code.new_block()];
        out.code.branch(has_failed, failed, succeeded);
        out.code.enter(failed);
        if let Ok(error) = widened(out, error.operand, error.ty, wanted.error.ty) {
            out.emit_return(frame, Err(error), &outcome.written_back);
        }
        out.code.enter(succeeded);
    }
    let result = widened(out, outcome.result, result, wanted.result.ty)?;
    out.emit_return(frame, Ok(result), &outcome.written_back);
    Ok(())
}

fn widened(out: &mut Emitter<'_, '_>, operand: Operand, from: Ty, to: Ty) -> Flow<Operand> {
    if from.is_never() {
        return Err(out.unreachable());
    }
    out.convert(operand, (from, to), Tys::EMPTY, NoRoute::Impossible, None)
}
