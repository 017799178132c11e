//! `rokc build --shared`: a shared library of a package's exported C functions, and its header.

mod header;

use std::path::{Path, PathBuf};

use rok_backend::Product;
use rok_diagnostics::{Diagnostic, Severity};
use rok_ir::{Linkage, Program};
use rok_mir::Entry;
use rok_project::Root;

use super::build::check_binary_output;
use crate::codes;
use crate::compilation::Job;
use crate::files::{self, Scratch};
use crate::fresh::{self, Built};
use crate::outputs::Output;
use crate::reporter::{Outcome, Stop};

pub fn build(job: &Job) -> Outcome {
    let default = || job.profile_folder().join(format!("lib{}.so", job.package.name));
    let output = job.arguments.out.clone().unwrap_or_else(default);
    check_binary_output(job, &output)?;
    if header_beside(job, &output) == output {
        return Err(Stop::Usage(format!(
            "`{}` is where the header goes; name another file",
            output.display()
        )));
    }
    let _turn = job.take_turn();
    fresh::update(job, "shared", || library_and_header(job, output))
}

fn header_beside(job: &Job, library: &Path) -> PathBuf {
    library.with_file_name(format!("{}.h", job.package.name))
}

fn library_and_header(job: &Job, output: PathBuf) -> Outcome<Built> {
    let name = &job.package.name;
    job.announce("Compiling")?;
    let compilation =
        job.compilation(if job.package.library.is_some() { Root::Library } else { Root::Program });
    compilation.check_types()?;
    let header = header::of_package(compilation.db, name).map_err(|error| compilation.fail(*error))?;
    let program = compilation.lower(Entry::Library)?;
    check_exports(&program)?;
    let scratch = Scratch::new()?;
    let linked = scratch.executable(name)?;
    let inputs = compilation.inputs(&program);
    compilation.link(&program, Product::SharedLibrary, &scratch, &linked)?;
    let header = Output { path: header_beside(job, &output), contents: header.into(), mode: files::PLAIN };
    // Nothing belongs beside a device such as `/dev/null`.
    let header = (output.is_file() || !output.exists()).then_some(header);
    let library = Output { path: output, contents: files::read(&linked)?, mode: files::EXECUTABLE };
    Ok(Built { outputs: [library].into_iter().chain(header).collect(), inputs })
}

fn check_exports(program: &Program) -> Outcome {
    if !program.functions.iter().any(|function| matches!(function.linkage, Linkage::Exported(_))) {
        let error =
            Diagnostic::new(Severity::Error, codes::WRONG_KIND_OF_PACKAGE, "the package exports no function");
        return Err(error
            .help("put `#[export_name(\"name\")]` on each `extern \"C\" fn` that C is to call")
            .into());
    }
    Ok(())
}
