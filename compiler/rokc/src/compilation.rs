//! One root file's way through the front end and the back end, with its diagnostics reported on the way.

use std::cell::RefCell;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use indexmap::IndexSet;
use rok_backend::{LinkRequest, Product};
use rok_diagnostics::Diagnostic;
use rok_doc::Splices;
use rok_hir::PackageGraph;
use rok_ir::{Artifact, CodegenOptions, Cpu, Extensions, OptLevel, Program};
use rok_mir::{Entry, Options};
use rok_packages::Resolved;
use rok_project::{Database, Package, Root};
use rok_target::Target;

use crate::cli::BuildArgs;
use crate::files::{self, Scratch};
use crate::fingerprint::Stamp;
use crate::package::{self, Sources};
use crate::reporter::{ERROR_IN_PROGRAM, Outcome, Stop};
use crate::{Driver, inputs, interrupts, manifest, plugins};

/// A package with the options to compile it by.
pub struct Job<'a> {
    pub driver: &'a Driver,
    pub arguments: &'a BuildArgs,
    pub package: Package,
    pub sources: Arc<Sources>,
    pub codegen: CodegenOptions,
    pub target: Target,
    /// `tests` or `benches`, in a build for those.
    pub harness_folder: Option<&'static str>,
    pub extensions: Extensions,
    /// The folder in the cache where a script with a manifest is built.
    pub script_home: Option<PathBuf>,
    pub resolved: Resolved,
    /// As they were before they were loaded.
    extension_files: Option<Vec<Stamp>>,
    start: Instant,
    externs: Vec<(String, PathBuf)>,
    /// A library is compiled alone and again within its program, and each diagnostic is shown once.
    shown: RefCell<IndexSet<String>>,
    /// The files that the linker may have chosen.
    native_libraries: RefCell<Vec<PathBuf>>,
}

impl<'a> Job<'a> {
    pub fn new(driver: &'a Driver, arguments: &'a BuildArgs, default_cpu: Cpu) -> Outcome<Self> {
        let mut codegen = arguments.codegen_options(default_cpu);
        let target = driver.target(&codegen)?;
        let (mut package, sources) = package::find(&arguments.location)?;
        let (resolved, script_home) = manifest::apply(driver, &mut package, &sources, &arguments.location)?;
        package.name = arguments.name.clone().unwrap_or(package.name);
        let root_file = package.program.as_ref().or(package.library.as_ref());
        codegen.root_file = root_file.map(|file| file.to_string_lossy().into()).unwrap_or_default();
        let externs = package::locate_externs(&arguments.context.externs)?;
        let extensions = plugins::extend(driver, arguments.extensions.locate()?, &resolved.plugins)?;
        let extension_files = inputs::of_extensions(&extensions);
        driver.backend().extend(&extensions).map_err(|error| *error)?;
        let (start, shown) = (Instant::now(), RefCell::default());
        Ok(Self {
            driver,
            arguments,
            package,
            sources: sources.into(),
            codegen,
            target,
            harness_folder: None,
            extensions,
            script_home,
            resolved,
            extension_files,
            start,
            externs,
            shown,
            native_libraries: RefCell::default(),
        })
    }

    pub fn roots(&self) -> Vec<Root> {
        self.package.roots().map(|(root, _)| root).collect()
    }

    pub fn graph(&self, root: Root) -> PackageGraph {
        let flags = [
            ("test", self.harness_folder.is_some()),
            ("debug_assertions", self.codegen.level == OptLevel::O0),
        ];
        let flags = flags.into_iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| (flag.into(), None));
        let given = self.arguments.context.cfg.iter().cloned();
        let options = rok_project::Options {
            externs: self.externs.clone(),
            extern_features: self.arguments.context.extern_features.clone(),
            resolved: self.resolved.clone(),
            target: self.target.clone(),
            cfg: given.chain(flags).collect(),
            lints: self.driver.lints.clone(),
            mounted: self.harness_folder.into_iter().collect(),
            ..Default::default()
        };
        rok_project::package_graph(&self.package, root, &options)
    }

    pub fn compilation(&self, root: Root) -> Compilation<'_> {
        let start = Instant::now();
        Compilation { job: self, db: self.database(self.graph(root)), splices: None, start }
    }

    /// The process is about to end, which frees the database far sooner than its destructor would.
    pub fn database(&self, graph: PackageGraph) -> &'static mut Database {
        Box::leak(Box::new(Database::new(graph, self.sources.clone(), self.driver.backend().clone())))
    }

    pub fn compilation_of<'db>(&'db self, db: &'db Database) -> Compilation<'db> {
        Compilation { job: self, db, splices: None, start: Instant::now() }
    }

    /// `splices` adds the examples of doc comments to the files.
    pub fn compilation_with(&self, root: Root, splices: Splices) -> Compilation<'_> {
        let (start, db) = (Instant::now(), self.database(self.graph(root)));
        splices.files().for_each(|(path, text)| db.overlay(path, text.into()));
        Compilation { job: self, db, splices: Some(splices), start }
    }

    /// The files that the build is known to read, so far.
    pub fn input_paths(&self) -> Vec<PathBuf> {
        let roots = self.package.roots().map(|(_, file)| file.to_owned());
        let stamps = self.sources.stamps().into_iter().chain(self.extension_files.iter().flatten().cloned());
        roots.chain(stamps.map(|(path, _)| path)).chain(self.native_libraries.borrow().clone()).collect()
    }

    pub fn profile(&self) -> &'static str {
        if self.codegen.level.is_release() { "release" } else { "debug" }
    }

    pub fn profile_folder(&self) -> PathBuf {
        self.package.target.join(self.profile())
    }

    /// Builds of one package take turns, so that `run` starts the executable that it asked for.
    pub fn take_turn(&self) -> Option<File> {
        match &self.script_home {
            Some(home) => files::make_folder(home).ok().and_then(|()| files::lock(home)),
            None => (!self.package.is_anonymous).then(|| files::lock(&self.package.folder.join("src")))?,
        }
    }

    pub fn shown_diagnostics(&self) -> Vec<String> {
        self.shown.borrow().iter().cloned().collect()
    }

    pub fn announce(&self, verb: &str) -> Outcome {
        self.driver.reporter.progress(verb, package::description(&self.package))
    }

    pub fn finish(&self) -> Outcome {
        self.driver
            .reporter
            .progress("Finished", format_args!("in {:.2}s", self.start.elapsed().as_secs_f64()))
    }
}

pub struct Compilation<'a> {
    job: &'a Job<'a>,
    pub db: &'a Database,
    splices: Option<Splices>,
    start: Instant,
}

impl Compilation<'_> {
    pub fn report(&self, diagnostics: &[Diagnostic]) -> Outcome {
        if diagnostics.is_empty() {
            return Ok(());
        }
        if let Some(missing) = self.job.driver.backend().missing_libraries() {
            return Err(missing.clone().into());
        }
        let is_new = |rendered: &str| self.job.shown.borrow_mut().insert(rendered.into());
        let mut sources = rok_hir::source_files(self.db);
        let restored = self.splices.as_ref().map(|splices| splices.restore_errors(diagnostics, &mut sources));
        self.job.driver.reporter.report(restored.as_deref().unwrap_or(diagnostics), &sources, is_new)
    }

    pub fn fail(&self, error: Diagnostic) -> Stop {
        self.fail_with(&[error])
    }

    pub fn fail_with(&self, errors: &[Diagnostic]) -> Stop {
        self.report(errors).err().unwrap_or(Stop::Exit(ERROR_IN_PROGRAM))
    }

    fn timed<T>(&self, stage: &str, work: impl FnOnce() -> T) -> Outcome<T> {
        let start = Instant::now();
        let result = work();
        self.job.driver.reporter.stage(stage, start.elapsed()).map(|()| result)
    }

    pub fn check_types(&self) -> Outcome {
        let diagnostics = rok_types::package_diagnostics(self.db);
        self.job.driver.reporter.stage("parse and check types", self.start.elapsed())?;
        self.report(&diagnostics)
    }

    /// Finds every error that needs no code generation.
    pub fn check(&self) -> Outcome {
        self.check_types()?;
        let lowered = self.timed("lower to MIR", || rok_mir::program_to_verify(self.db, &self.job.target))?;
        self.report(&lowered.diagnostics)?;
        self.verify(&lowered.program)
    }

    /// Call this after [`Self::check_types`].
    pub fn lower(&self, entry: Entry) -> Outcome<Program> {
        // The copies that a debugger reads would move tensors off a GPU, and get in the way of the user's passes.
        let Job { codegen, extensions, .. } = self.job;
        let is_plain =
            codegen.gpu.is_none() && codegen.print_after.is_empty() && *extensions == Extensions::default();
        self.lower_showing(entry, is_plain && codegen.level == OptLevel::O0)
    }

    /// The same, with or without what a debugger needs to show variables.
    pub fn lower_showing(&self, entry: Entry, shows_variables: bool) -> Outcome<Program> {
        let optimize = self.job.codegen.level != OptLevel::O0;
        let (overflow_checks, verify_each) =
            (self.job.arguments.overflow_checks(), self.job.codegen.verify_each);
        let options = Options { optimize, overflow_checks, verify_each, entry, shows_variables };
        let mut built =
            self.timed("lower to MIR", || rok_mir::program_to_build(self.db, &self.job.target, options))?;
        self.report(&built.diagnostics)?;
        self.verify(&built.to_verify)?;
        crate::glue::guard_c_entries(&mut built.program);
        Ok(built.program)
    }

    fn verify(&self, program: &Program) -> Outcome {
        if program.functions.is_empty() {
            return Ok(());
        }
        let found = self.timed("verify ops", || self.job.driver.backend().verify(program))?;
        self.report(&rok_mir::blame_callers(self.db, found))
    }

    pub fn generate(&self, program: &Program, wanted: &[Artifact]) -> Outcome<Vec<(Artifact, Vec<u8>)>> {
        let Job { driver, codegen, .. } = self.job;
        let compiled = driver.backend().compile(program, codegen, wanted);
        compiled.stage_times.iter().try_for_each(|(stage, time)| driver.reporter.stage(stage, *time))?;
        self.report(&rok_mir::blame_callers(self.db, compiled.diagnostics))?;
        Ok(compiled.artifacts)
    }

    /// The files that go into `program`, if they are all known.
    pub fn inputs(&self, program: &Program) -> Option<Vec<Stamp>> {
        let BuildArgs { libraries, search_paths, .. } = self.job.arguments;
        let native =
            inputs::of_libraries(program.libraries.iter().chain(libraries), search_paths, &self.job.target)?;
        Some([self.job.sources.stamps(), self.job.extension_files.clone()?, native].concat())
    }

    /// `output` is within `scratch`.
    pub fn link(&self, program: &Program, product: Product, scratch: &Scratch, output: &Path) -> Outcome {
        let object =
            self.generate(program, &[Artifact::Object])?.pop().map(|(_, bytes)| bytes).unwrap_or_default();
        let BuildArgs { libraries, search_paths, .. } = self.job.arguments;
        let linked = program.libraries.iter().chain(libraries);
        let candidates =
            linked.flat_map(|library| inputs::candidates_for(library, search_paths, &self.job.target));
        self.job.native_libraries.borrow_mut().extend(candidates);
        let request = LinkRequest {
            product,
            program,
            object: &object,
            libraries,
            search_paths,
            scratch: scratch.path(),
            output,
        };
        let failure = self.timed("link", || rok_backend::link(&request, interrupts::output_of))?.err();
        self.report(failure.as_slice())
    }
}
