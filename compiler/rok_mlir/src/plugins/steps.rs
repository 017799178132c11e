//! Runs each of the user's rewrites, and reports what MLIR says of it.

use melior::Context;
use rok_diagnostics::{Diagnostic, Severity};
use rok_plugin::{Outcome, codes, error};

use super::files;
use crate::ir::{self, Op};
use crate::messages::collect_warnings;
use crate::{Locations, Message, Snapshots, collect_errors};

/// A pass, a set of patterns or a schedule.
pub trait Rewrite {
    /// What `--mlir-print-after` calls it.
    fn name(&self) -> &str;

    /// A noun phrase for diagnostics.
    fn describe(&self) -> String;

    fn apply(&self, context: &Context, module: Op) -> ir::Result;

    /// What a failure means where MLIR gives no message.
    fn silent_failure(&self) -> &'static str {
        "failed"
    }
}

pub struct Steps<'a, 'c, 'p> {
    pub context: &'a Context,
    pub module: Op,
    pub locations: &'a Locations<'c, 'p>,
    pub snapshots: &'a Snapshots<'a>,
    pub warnings: &'a mut Vec<Diagnostic>,
}

impl Steps<'_, '_, '_> {
    /// The pipeline trusts its input, so the module is verified after each step.
    pub fn run(&mut self, rewrite: &impl Rewrite) -> Outcome {
        let Self { context, module, .. } = *self;
        let apply = || rewrite.apply(context, module).map(|()| module.verify());
        let ((outcome, errors), warnings) = collect_warnings(context, || collect_errors(context, apply));
        let what = rewrite.describe();
        for warning in warnings {
            let message = format!("{what} says: {}", warning.text);
            let placed =
                self.place(Diagnostic::new(Severity::Warning, codes::REWRITE_WARNED, message), &warning);
            self.warnings.push(placed);
        }
        let message = match (outcome, errors.first()) {
            (Ok(true), _) => {
                self.snapshots.after(rewrite.name(), &[module]);
                return Ok(());
            }
            (_, None) => format!("{what} {}", rewrite.silent_failure()),
            (Ok(false), Some(fault)) => format!("{what} left the module invalid: {}", fault.text),
            (Err(_), Some(fault)) => format!("{what} failed: {}", fault.text),
        };
        let failure = error(codes::REWRITE_FAILED, message);
        Err(errors.first().into_iter().fold(failure, |failure, fault| self.place(failure, fault)).into())
    }

    /// A message is about the rok program, or else about the rewrite's own file.
    fn place(&self, diagnostic: Diagnostic, message: &Message) -> Diagnostic {
        match (self.locations.span(message.location), files::place(message)) {
            (Some(span), _) => diagnostic.at(span),
            (None, Some(place)) => diagnostic.note(format!("at {place}")),
            (None, None) => diagnostic,
        }
    }
}
