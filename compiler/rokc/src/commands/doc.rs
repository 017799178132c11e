//! `rokc doc`: HTML pages for a package and its dependencies, and for the standard library.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rok_diagnostics::Diagnostic;
use rok_doc::{FRONT_PAGE, Site};
use rok_ir::Cpu;
use rok_project::{Database, FileSystem, Options, Package, Root, package_graph};

use crate::cli::DocArgs;
use crate::compilation::Job;
use crate::ledger::Ledger;
use crate::reporter::{Outcome, Stop};
use crate::{Driver, outputs};

const FOLDER: &str = "doc";

pub fn doc(driver: &Driver, DocArgs { build, std }: &DocArgs) -> Outcome {
    if build.out.is_some() || !build.emit.is_empty() {
        return Err(Stop::Usage(
            "`doc` writes a folder of pages; choose its place with `--target-dir`".into(),
        ));
    }
    let mut site = Site::new(*std);
    let given = build.location.target_dir.as_ref().filter(|given| !given.is_empty());
    let mut target = PathBuf::from(given.map_or("target".as_ref(), |given| given.as_os_str()));
    if !std || build.location.path.is_some() {
        let job = Job::new(driver, build, Cpu::Baseline)?;
        job.announce("Documenting")?;
        let compilation =
            job.compilation(if job.package.library.is_some() { Root::Library } else { Root::Program });
        let errors: Vec<_> =
            rok_hir::diagnostics(compilation.db).into_iter().filter(Diagnostic::is_error).collect();
        compilation.report(&errors)?;
        site.add_package(compilation.db, &job.package.name);
        target = job.package.target.clone();
    }
    if *std {
        driver.reporter.progress("Documenting", "the standard library")?;
        site.add_library(&whole_library(driver));
    }
    let pages: Vec<_> =
        site.finish().into_iter().map(|(path, text)| (Path::new(FOLDER).join(path), text)).collect();
    let mut ledger = Ledger::create(&target)?;
    let is_foreign = |page: &&PathBuf| !ledger.lists(page) && target.join(page).symlink_metadata().is_ok();
    if let Some(page) = pages.iter().map(|(page, _)| page).find(is_foreign) {
        return Err(outputs::in_the_way(&target.join(page)));
    }
    ledger.replace_folder(Path::new(FOLDER), &pages)?;
    driver.reporter.progress("Wrote", target.join(FOLDER).join(FRONT_PAGE).display())
}

/// A program that names each bundled package, so that all are read.
struct UsesEverything(String);

const ROOT: &str = "<library>";

impl FileSystem for UsesEverything {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path == Path::new(ROOT) { Ok(self.0.clone().into()) } else { std::fs::read(path) }
    }
}

fn whole_library(driver: &Driver) -> Database {
    let graph = package_graph(&Package::anonymous(Path::new(ROOT)), Root::Program, &Options::default());
    let bundled = graph.packages.iter().filter(|package| package.origin == rok_hir::Origin::Bundled);
    let program = UsesEverything(bundled.map(|package| format!("use {}::*;\n", package.name)).collect());
    let mut db = Database::new(graph, Arc::new(program), driver.backend().clone());
    db.load_whole_library();
    db
}
