//! Looks at the IR between passes: prints it for `--mlir-print-after`, and verifies it for `-C verify-each`.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rok_diagnostics::{Diagnostic, Severity, nearest_name};

use crate::codes;
use crate::ir::{Op, Result};

const EVERY_PASS: &str = "all";

#[derive(Debug)]
pub struct Snapshots<'a> {
    wanted: &'a [String],
    passes_run: RefCell<BTreeSet<String>>,
    verify_each: bool,
}

impl<'a> Snapshots<'a> {
    /// `wanted` names passes, or is `all`.
    pub fn new(wanted: &'a [String], verify_each: bool) -> Self {
        Self { wanted, passes_run: RefCell::default(), verify_each }
    }

    /// `ops` are those that the pass ran on.
    pub(crate) fn after(&self, pass: &str, ops: &[Op]) -> Result {
        self.print(pass, ops);
        let verified = ops.iter().filter(|_| self.verify_each).try_for_each(|op| op.verify());
        verified.map_err(|fault| fault.into_bug(&format!("the MLIR is invalid after `{pass}`")))
    }

    pub(crate) fn print(&self, pass: &str, ops: &[Op]) {
        if self.wanted.is_empty() || ops.is_empty() {
            return;
        }
        self.passes_run.borrow_mut().insert(pass.into());
        if self.wanted.iter().any(|wanted| wanted == EVERY_PASS || wanted == pass) {
            for op in ops {
                eprintln!("// ----- IR after {pass} -----\n{op}\n");
            }
        }
    }

    /// A warning for each name that has printed nothing.
    pub fn missed(&self) -> Vec<Diagnostic> {
        let passes_run = self.passes_run.borrow();
        let warn = |message: String| Diagnostic::new(Severity::Warning, codes::PASS_DID_NOT_RUN, message);
        if passes_run.is_empty() && !self.wanted.is_empty() {
            let warning = warn("no MLIR pass ran, so there is no IR to print".into());
            return vec![warning.help("`rokc emit` shows the MLIR as it was first made")];
        }
        let missed = self.wanted.iter().filter(|name| *name != EVERY_PASS && !passes_run.contains(*name));
        let warn_of = |name: &String| {
            let help = match nearest_name(name, passes_run.iter().map(String::as_str)) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => "`--mlir-print-after=all` names each pass that runs".into(),
            };
            warn(format!("no pass called `{name}` ran, so there is no IR to print")).help(help)
        };
        missed.map(warn_of).collect()
    }
}
