//! Runs MLIR's verifier, and turns what it says into an error at the rok expression at fault.

use rok_diagnostics::Diagnostic;
use rok_ops::{Plan, Typed, codes};

use super::{Built, Hatch};
use crate::ir::{Location, Message, Op};

impl Hatch<'_> {
    /// The verifier stops at its first fault, so a module that fails is verified again call by call. Only
    /// the whole module shows a fault in the use of a symbol.
    pub(super) fn verify(&self, module: Op) {
        let was_whole = !self.has_errors_since(0);
        let fault = if was_whole { self.first_fault(module) } else { None };
        if was_whole && fault.is_none() {
            return;
        }
        let built = self.built.borrow();
        for op in module.descendants() {
            let outermost = built.get(&op).filter(|call| call.is_outermost);
            if let Some((call, fault)) = outermost.and_then(|call| Some((call, self.first_fault(op)?))) {
                self.reject(
                    self.call_at(op, &fault).and_then(|inner| built.get(&inner)).unwrap_or(call),
                    &fault,
                );
            }
        }
        if let Some(fault) = fault.filter(|_| !self.has_errors_since(0)) {
            match self.call_at(module, &fault).and_then(|op| built.get(&op)) {
                Some(call) => self.reject(call, &fault),
                None => {
                    let bug = Diagnostic::bug(format!("MLIR rejects the module: {}", fault.text));
                    self.diagnostics.borrow_mut().push(self.locations.place(bug, Some(fault.location)));
                }
            }
        }
    }

    fn first_fault(&self, op: Op) -> Option<Message> {
        let unexplained = || Message { location: Location::unknown(self.context), text: String::new() };
        op.verify().err().map(|faults| faults.0.into_iter().next().unwrap_or_else(unexplained))
    }

    /// The call within `root` that a message is about.
    fn call_at(&self, root: Op, fault: &Message) -> Option<Op> {
        let built = self.built.borrow();
        let is_there = |op: &Op| op.location() == fault.location && built.contains_key(op);
        root.descendants().into_iter().find(is_there)
    }

    fn reject(&self, call: &Built, fault: &Message) {
        self.report(call.function, rejection(&call.plan, &fault.text));
    }
}

/// Points at the attribute, operand or result that the verifier names, or else at the call.
fn rejection(plan: &Plan, message: &str) -> Diagnostic {
    let own_prefix = format!("'{}' op ", plan.name);
    let reason = message.strip_prefix(&own_prefix).unwrap_or(message).trim();
    let error = |span| {
        Diagnostic::error(codes::REJECTED_BY_VERIFIER, span, format!("invalid `{}`: {reason}", plan.name))
    };
    let named =
        plan.attributes.iter().find(|attribute| reason.contains(&format!("attribute '{}'", attribute.name)));
    if let Some(attribute) = named {
        let expected =
            attribute.expected.as_ref().map(|expected| format!("`{}` is {expected}", attribute.name));
        return error(attribute.span).maybe_help(expected);
    }
    let tied =
        plan.attributes.iter().find(|attribute| reason.contains(&format!("{{{}, result}}", attribute.name)));
    if let (Some(attribute), [result]) = (tied, &plan.results[..]) {
        let help = format!(
            "the result is `{}`, so end the text with `: {}`",
            result.written.rok_type, result.mlir.0
        );
        return error(attribute.span).help(help);
    }
    let operands: Vec<_> = plan.operands.iter().map(|operand| operand.typed).collect();
    let culprit =
        numbered(reason, "operand #", &operands).or_else(|| numbered(reason, "result #", &plan.results));
    let error = match culprit {
        Some(typed) => error(typed.written.span).label(format!("`{}`", typed.written.rok_type)),
        None => error(plan.span),
    };
    error
        .note(format!("the call takes {} and gives {}", rok_types(&operands), rok_types(&plan.results)))
        .help(format!("`rokc ops {}` describes the op", plan.name))
}

fn numbered<'a>(reason: &str, marker: &str, values: &[Typed<'a>]) -> Option<Typed<'a>> {
    let (_, after) = reason.split_once(marker)?;
    let number: usize = after.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()?;
    values.get(number).copied()
}

fn rok_types(values: &[Typed]) -> String {
    let types: Vec<_> = values.iter().map(|typed| typed.written.rok_type.as_str()).collect();
    format!("`({})`", types.join(", "))
}
