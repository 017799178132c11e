//! Looks at the IR between passes: prints it for `--mlir-print-after`, and verifies it for `-C verify-each`.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use rok_diagnostics::{Diagnostic, Severity, nearest_name};

use crate::codes;
use crate::ir::Op;

const EVERY_PASS: &str = "all";

#[derive(Debug)]
pub struct Snapshots<'a> {
    wanted: &'a [String],
    passes_run: RefCell<BTreeSet<String>>,
    verify_each: bool,
    faulty_pass: OnceCell<String>,
}

impl<'a> Snapshots<'a> {
    /// `wanted` names passes, or is `all`.
    pub fn new(wanted: &'a [String], verify_each: bool) -> Self {
        Self { wanted, passes_run: RefCell::default(), verify_each, faulty_pass: OnceCell::new() }
    }

    /// The first pass that left the IR invalid. The verifier has told MLIR's diagnostic handler why.
    pub(crate) fn faulty_pass(&self) -> Option<&str> {
        self.faulty_pass.get().map(String::as_str)
    }

    /// `ops` are those that the pass ran on.
    pub(crate) fn after(&self, pass: &str, ops: &[Op]) {
        self.print(pass, ops);
        if self.verify_each && self.faulty_pass().is_none() && !ops.iter().all(|op| op.verify()) {
            self.faulty_pass.get_or_init(|| pass.into());
        }
    }

    fn print(&self, pass: &str, ops: &[Op]) {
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
