//! Calls catalogued ops with operands, attributes and regions that are mostly wrong. Each call must be refused
//! at its own place, or compile to an object file.
//!
//! The tests run a sample. `ROK_SWEEP=all` tries every op many times, and `ROK_SWEEP=vector.` those with that
//! prefix. `ROK_SWEEP_SEED` picks other calls.

mod attributes;
mod calls;
mod program;
mod random;

use std::env;

use rok_backend::Backend;
use rok_diagnostics::{Diagnostic, Severity};
use rok_ir::{Artifact, CodegenOptions, OptLevel};
use rok_ops::Catalogue;
use rok_ops::ods::OpDefinition;

use crate::calls::{Call, DIALECTS_WITH_TYPES, Theme};
use crate::program::Programs;
use crate::random::Random;

/// How hard to try each op.
#[derive(Clone, Copy)]
struct Effort {
    calls: usize,
    /// Of the calls that verify, how many to compile.
    compiled: usize,
}

#[derive(Default)]
struct Tally {
    refused: usize,
    verified: usize,
    compiled: usize,
    faults: Vec<String>,
}

impl Tally {
    /// Gives whether the diagnostics hold an error.
    fn judge(&mut self, call: &Call, diagnostics: &[Diagnostic]) -> bool {
        for diagnostic in diagnostics {
            if diagnostic.severity == Severity::Bug || diagnostic.primary.is_none() {
                self.faults.push(format!("{call}\n    {} {:?}", diagnostic.message, diagnostic.notes));
            }
        }
        diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// With a `dialect`, the calls have the types of that.
fn sweep(
    (op, dialect): (&OpDefinition, Option<&str>),
    seed: u64,
    effort: Effort,
    backend: &Backend,
    programs: &mut Programs,
    tally: &mut Tally,
) {
    let mut random = Random::new(seed, &op.name);
    let mut compiled = 0;
    for _ in 0..effort.calls {
        let theme = match dialect {
            Some(dialect) => Theme::of_dialect(dialect, &mut random),
            None => Theme::arbitrary(&mut random),
        };
        let call = Call::arbitrary(op, &theme, &mut random);
        let program = programs.around(&call);
        if tally.judge(&call, &backend.verify(&program)) {
            tally.refused += 1;
            continue;
        }
        tally.verified += 1;
        if compiled < effort.compiled {
            let level = if compiled % 2 == 0 { OptLevel::O0 } else { OptLevel::O2 };
            let options = CodegenOptions { level, ..CodegenOptions::default() };
            let outcome = backend.compile(&program, &options, &[Artifact::Object]);
            tally.compiled += usize::from(!tally.judge(&call, &outcome.diagnostics));
            compiled += 1;
        }
    }
}

#[test]
fn no_call_crashes_the_compiler() {
    let chosen = env::var("ROK_SWEEP").ok();
    let seed = env::var("ROK_SWEEP_SEED").map_or(1, |seed| seed.parse().expect("the seed is a number"));
    let effort =
        if chosen.is_some() { Effort { calls: 200, compiled: 6 } } else { Effort { calls: 10, compiled: 1 } };
    let prefix = chosen.as_deref().filter(|chosen| *chosen != "all").unwrap_or_default();
    let (backend, catalogue, mut tally) = (Backend::start(), Catalogue::default(), Tally::default());
    let mut programs = Programs::new(&backend);
    for op in catalogue.ops().filter(|op| op.name.starts_with(prefix)) {
        // The whole sweep also gives those types to the ops on tensors.
        let is_on_tensors =
            chosen.is_some() && ["linalg.", "tensor."].iter().any(|start| op.name.starts_with(start));
        let typed =
            DIALECTS_WITH_TYPES.into_iter().filter(|dialect| is_on_tensors || op.name.starts_with(dialect));
        for dialect in [None].into_iter().chain(typed.map(Some)) {
            sweep((op, dialect), seed, effort, &backend, &mut programs, &mut tally);
        }
    }
    let Tally { refused, verified, compiled, faults } = tally;
    println!("{refused} calls were refused and {verified} verified; {compiled} of those were compiled");
    assert!(faults.is_empty(), "{} calls went wrong:\n{}", faults.len(), faults.join("\n"));
    assert!(refused > 0 && (compiled > 0 || !prefix.is_empty()), "the sweep must reach both outcomes");
}
