//! Finds the function or op that made the worker crash.

use rok_diagnostics::{Diagnostic, Span};
use rok_ir::{CSignature, Extensions, Function, Linkage, Program};
use rok_mlir::hatch_ops;

use crate::status::Crash;

/// `crashes` repeats the failed request on a part of the program.
pub fn explain(crash: &Crash, program: &Program, crashes: impl Fn(&Program) -> bool) -> Diagnostic {
    let function = match crash.place {
        Some(place) => program.functions.iter().find(|function| is_or_holds(function, place)),
        None => isolate(program, crashes),
    };
    let Some(function) = function else { return bug(crash, "") };
    let ops = hatch_ops(function);
    let in_hand = ops.iter().find(|(_, call)| Some(*call) == crash.place || ops.len() == 1);
    match in_hand {
        Some((op, call)) => bug(crash, &format!(" on `{}` in `{}`", op.name, function.name)).at(*call),
        None => bug(crash, &format!(" on `{}`", function.name)).at(function.span),
    }
}

/// None of the program has been seen yet, so the fault is in one of the user's files.
pub fn while_loading(crash: &Crash, extensions: &Extensions) -> Diagnostic {
    let files: Vec<_> = extensions.files().map(|path| format!("`{}`", path.display())).collect();
    let reason = crash.reason.clone().unwrap_or_else(|| format!("MLIR {}", crash.cause));
    rok_plugin::error(rok_plugin::codes::CANNOT_LOAD, format!("cannot load {}: {reason}", files.join(", ")))
}

pub fn bug(crash: &Crash, subject: &str) -> Diagnostic {
    let bug = Diagnostic::bug(format!("the back end {}{subject}", crash.cause));
    crash.reason.iter().fold(bug, Diagnostic::note)
}

fn is_or_holds(function: &Function, place: Span) -> bool {
    function.span == place || hatch_ops(function).iter().any(|(_, call)| *call == place)
}

/// Passes work on the whole module, so the culprit is found by halving the functions that have bodies.
fn isolate(program: &Program, crashes: impl Fn(&Program) -> bool) -> Option<&Function> {
    let defined: Vec<usize> =
        (0..program.functions.len()).filter(|index| program.functions[*index].body.is_some()).collect();
    let mut suspects = defined.as_slice();
    while suspects.len() > 1 {
        let (first, second) = suspects.split_at(suspects.len() / 2);
        suspects = if crashes(&with_only(program, first)) { first } else { second };
    }
    let culprit = *suspects.first()?;
    crashes(&with_only(program, suspects)).then(|| &program.functions[culprit])
}

/// `kept` is sorted. Those functions are exported, or the optimizer would drop them.
fn with_only(program: &Program, kept: &[usize]) -> Program {
    let mut part = program.clone();
    for (index, function) in part.functions.iter_mut().enumerate() {
        if kept.binary_search(&index).is_err() {
            function.body = None;
        } else if function.linkage == Linkage::Internal {
            function.linkage = Linkage::Exported(CSignature::default());
        }
    }
    part
}
