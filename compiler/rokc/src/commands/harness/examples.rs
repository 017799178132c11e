//! The examples in doc comments, as tests.

use std::collections::HashMap;

use regex_lite::Regex;
use rok_diagnostics::{Diagnostic, SourceFiles};
use rok_doc::{Example, Expectation, Splices};
use rok_project::{Database, Root};

use super::Harness;
use crate::compilation::Job;
use crate::reporter::Outcome;

const COMPILES: &str = "panic(\"this example is marked `compile_fail`, but it compiles\");";

/// `db` has the package as it is written. Absent if the filter chooses no example.
pub fn harness(job: &Job, root: Root, db: &Database, filter: &Regex) -> Outcome<Option<Harness>> {
    let (mut chosen, others): (Vec<_>, Vec<_>) =
        rok_doc::examples(db).into_iter().partition(|example| filter.is_match(&example.name));
    if chosen.is_empty() {
        return Ok(None);
    }
    let sources = rok_hir::source_files(db);
    // In a program, the package's name may be that of its library.
    let has_own_name = !job.package.is_anonymous && (root == Root::Library || job.package.library.is_none());
    let own_name = Some(rok_packages::code_name(&job.package.name)).filter(|_| has_own_name);
    for example in chosen.iter_mut().filter(|example| example.expectation == Expectation::DoesNotCompile) {
        let code = if compiles(job, root, &sources, example, own_name.as_deref()) { COMPILES } else { "" };
        *example = example.clone().standing_for(code);
    }
    let splices = Splices::new(&sources, &chosen, own_name.as_deref());
    let compilation = job.compilation_with(root, splices.clone());
    compilation.check_types()?;
    let db = compilation.db;
    let by_name: HashMap<_, _> =
        rok_hir::local_defs(db).iter().map(|def| (def.name(db).as_str(), *def)).collect();
    let function = |(index, example): (usize, Example)| {
        let def = by_name.get(Splices::function_name(index).as_str());
        Ok((example.name, *def.ok_or_else(|| Diagnostic::bug("an example was not compiled"))?))
    };
    let functions = chosen.into_iter().enumerate().map(function).collect::<Outcome<_>>()?;
    Ok(Some(Harness { splices, ..Harness::link(job, &compilation, functions, others.len())? }))
}

fn compiles(job: &Job, root: Root, sources: &SourceFiles, example: &Example, own_name: Option<&str>) -> bool {
    let splices = Splices::new(sources, std::slice::from_ref(example), own_name);
    let db = job.compilation_with(root, splices).db;
    let has_error = |diagnostics: &[Diagnostic]| diagnostics.iter().any(Diagnostic::is_error);
    !has_error(&rok_types::package_diagnostics(db)) && {
        let lowered = rok_mir::program_to_verify(db, &job.target);
        !has_error(&lowered.diagnostics)
            && (lowered.program.functions.is_empty()
                || !has_error(&job.driver.backend().verify(&lowered.program)))
    }
}
