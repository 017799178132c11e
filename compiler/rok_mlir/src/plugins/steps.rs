//! Runs each of the user's rewrites, and reports what MLIR says of it.

use rok_diagnostics::{Diagnostic, Severity};
use rok_plugin::{Outcome, codes, error};

use super::files;
use crate::Snapshots;
use crate::ir::{Message, Module, Rejection};
use crate::locations::Locations;

/// A pass, a set of patterns or a schedule.
pub trait Rewrite {
    /// What `--mlir-print-after` calls it.
    fn name(&self) -> &str;

    /// A noun phrase for diagnostics.
    fn describe(&self) -> String;

    fn apply(&self, module: &mut Module) -> Result<(), Rejection>;

    /// What a failure means where MLIR gives no message.
    fn silent_failure(&self) -> &'static str {
        "failed"
    }
}

pub struct Steps<'a, 'p> {
    pub module: &'a mut Module,
    pub locations: &'a Locations<'p>,
    pub snapshots: &'a Snapshots<'a>,
    pub warnings: &'a mut Vec<Diagnostic>,
}

impl Steps<'_, '_> {
    /// The pipeline trusts its input, so the module is verified after each step.
    pub fn run(&mut self, rewrite: &impl Rewrite) -> Outcome {
        let context = self.module.context();
        let apply = || rewrite.apply(self.module).map(|()| self.module.op().verify());
        let (outcome, warnings) = context.collect_warnings(apply);
        let what = rewrite.describe();
        for warning in warnings {
            let message = format!("{what} says: {}", warning.text);
            let placed =
                self.place(Diagnostic::new(Severity::Warning, codes::REWRITE_WARNED, message), &warning);
            self.warnings.push(placed);
        }
        let (verb, Rejection(errors)) = match outcome {
            Ok(Ok(())) => {
                self.snapshots.print(rewrite.name(), &[self.module.op()]);
                return Ok(());
            }
            Ok(Err(fault)) => ("left the module invalid", fault),
            Err(fault) => ("failed", fault),
        };
        let failure = |message| error(codes::REWRITE_FAILED, message);
        Err(Box::new(match errors.first() {
            Some(fault) => self.place(failure(format!("{what} {verb}: {}", fault.text)), fault),
            None => failure(format!("{what} {}", rewrite.silent_failure())),
        }))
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
