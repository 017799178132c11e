//! `rokc test` and `rokc bench`: one executable holds all the marked functions, and runs one when asked.

mod benches;
mod dispatch;
mod examples;
mod tests;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use regex_lite::Regex;
use rok_backend::{Product, end_with_parent};
use rok_doc::Splices;
use rok_hir::{Attributes, DefId};
use rok_ir::OptLevel;
use rok_mir::Entry;

use super::executing;
use crate::Driver;
use crate::cli::{BenchArgs, BuildArgs, TestArgs};
use crate::compilation::{Compilation, Job};
use crate::files::{self, Scratch};
use crate::reporter::{Outcome, Stop};

struct Harness {
    executable: PathBuf,
    /// Of the functions that the filter chose, in the executable's order.
    names: Vec<String>,
    /// In the same order.
    attributes: Vec<Attributes>,
    filtered_out: usize,
    /// Where the examples of doc comments were put, if it runs those.
    splices: Splices,
    _scratch: Scratch,
}

pub fn test(driver: &Driver, arguments: &TestArgs) -> Outcome {
    let (build, filter) = split_filter(&arguments.build, arguments.filter.as_deref())?;
    for_each_harness(
        driver,
        &build,
        &filter,
        "tests",
        &|marks| marks.is_test && (!arguments.ignored || marks.ignore.is_some()),
        !arguments.ignored,
        |harness| tests::run(driver, harness, arguments),
    )
}

pub fn bench(driver: &Driver, arguments: &BenchArgs) -> Outcome {
    let (mut build, filter) = split_filter(&arguments.build, arguments.filter.as_deref())?;
    build.level.get_or_insert(OptLevel::O2);
    let run = |harness: &Harness| benches::run(driver, harness, arguments);
    for_each_harness(driver, &build, &filter, "benches", &|marks| marks.is_bench, false, run)
}

/// A lone argument that is no path is the filter.
fn split_filter(build: &BuildArgs, filter: Option<&str>) -> Outcome<(BuildArgs, Regex)> {
    let mut build = build.clone();
    let is_filter = |path: &mut PathBuf| {
        let looks_like_path =
            path.extension().is_some_and(|extension| extension == "rok") || path.components().count() > 1;
        filter.is_none() && !looks_like_path && !path.exists() && !files::is_standard_stream(path)
    };
    let lone = build.location.path.take_if(is_filter);
    let pattern = lone.as_deref().map(Path::to_string_lossy).or(filter.map(Into::into)).unwrap_or_default();
    let filter =
        Regex::new(&pattern).map_err(|error| Stop::Usage(format!("invalid filter `{pattern}`: {error}")))?;
    Ok((build, filter))
}

fn for_each_harness(
    driver: &Driver,
    arguments: &BuildArgs,
    filter: &Regex,
    folder: &'static str,
    is_marked: &dyn Fn(&Attributes) -> bool,
    runs_examples: bool,
    run: impl Fn(&Harness) -> Outcome,
) -> Outcome {
    let mut job = executing(driver, arguments)?;
    job.harness_folder = Some(folder);
    job.announce("Compiling")?;
    let mut harnesses = vec![];
    for root in job.roots() {
        let compilation = job.compilation(root);
        harnesses.push(Harness::build(&job, &compilation, filter, is_marked)?);
        if runs_examples {
            harnesses.extend(examples::harness(&job, root, compilation.db, filter)?);
        }
    }
    driver.backend().stop();
    job.finish()?;
    harnesses.iter().try_for_each(run)
}

impl Harness {
    fn build(
        job: &Job,
        compilation: &Compilation,
        filter: &Regex,
        is_marked: &dyn Fn(&Attributes) -> bool,
    ) -> Outcome<Self> {
        compilation.check_types()?;
        let db = compilation.db;
        let marked = rok_hir::local_defs(db).iter().filter(|def| is_marked(def.attributes(db)));
        let named = |def: &DefId| {
            (def.path(db).split_once("::").map_or_else(String::new, |(_, name)| name.into()), *def)
        };
        let (mut chosen, others): (Vec<_>, Vec<_>) =
            marked.map(named).partition(|(name, _)| filter.is_match(name));
        chosen.sort_by(|(first, _), (second, _)| first.cmp(second));
        Self::link(job, compilation, chosen, others.len())
    }

    fn link(
        job: &Job,
        compilation: &Compilation,
        chosen: Vec<(String, DefId)>,
        filtered_out: usize,
    ) -> Outcome<Self> {
        let db = compilation.db;
        let (names, functions): (Vec<_>, Vec<_>) = chosen.into_iter().unzip();
        let attributes = functions.iter().map(|def: &DefId| def.attributes(db).clone()).collect();
        let mut program = compilation.lower(Entry::Functions(functions))?;
        dispatch::add_main(&mut program, names.len())?;
        let scratch = Scratch::new()?;
        let executable = scratch.executable(&job.package.name)?;
        compilation.link(&program, Product::Executable, &scratch, &executable)?;
        Ok(Self {
            executable,
            names,
            attributes,
            filtered_out,
            splices: Splices::default(),
            _scratch: scratch,
        })
    }

    /// `request` is what the runtime's harness reads: an index, and for a benchmark how to measure it.
    fn command(&self, request: String) -> Command {
        let mut command = Command::new(&self.executable);
        end_with_parent(&mut command).env("ROK_HARNESS", request).stdin(Stdio::null());
        command
    }
}
