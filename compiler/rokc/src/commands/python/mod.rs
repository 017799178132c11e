//! `rokc build --python`: an extension module of the root file's `pub` functions, with its stub or in a wheel.

mod effects;
mod entries;
mod exports;
mod names;
mod stub;
mod wheel;
mod wrappers;

use std::path::{Path, PathBuf};

use rok_backend::Product;
use rok_diagnostics::Diagnostic;
use rok_hir::{Name, Origin, PackageData, PackageGraph};
use rok_mir::Entry;
use rok_project::Root;
use rok_python_interface::Module;

use super::build::check_binary_output;
use crate::compilation::Job;
use crate::files::{self, Scratch};
use crate::fingerprint::Stamp;
use crate::fresh::{self, Built};
use crate::outputs::Output;
use crate::reporter::{Outcome, Stop};

/// Python takes a file with this suffix in every version from 3.2 on.
const SUFFIX: &str = ".abi3.so";

/// A linked module.
struct Extension {
    module: Module,
    library: Vec<u8>,
    stub: String,
    /// Whether it links a library that the user named.
    has_native_libraries: bool,
    inputs: Option<Vec<Stamp>>,
}

pub fn build_module(job: &Job) -> Outcome {
    // Python looks for the function that a module's file is named after.
    let written = job.arguments.out.as_ref().filter(|out| out.is_file() || !out.exists());
    let stem = written.and_then(|out| out.file_name()?.to_str()?.split('.').next());
    let name = names::of_module(stem.unwrap_or(&job.package.name))?;
    let default = || job.profile_folder().join(format!("{name}{SUFFIX}"));
    let path = job.arguments.out.clone().unwrap_or_else(default);
    check_binary_output(job, &path)?;
    if written.is_some_and(|out| out.extension().is_none_or(|extension| extension != "so")) {
        return Err(Stop::Usage(format!("Python imports a module from a file such as `{name}{SUFFIX}`")));
    }
    // Nothing belongs beside a device such as `/dev/null`.
    let stub_path =
        (written == job.arguments.out.as_ref()).then(|| path.with_file_name(format!("{name}.pyi")));
    let _turn = job.take_turn();
    fresh::update(job, "python", || {
        let Extension { library, stub, inputs, .. } = compile(job, name)?;
        let stub = stub_path.map(|path| Output { path, contents: stub.into(), mode: files::PLAIN });
        let library = Output { path, contents: library, mode: files::EXECUTABLE };
        Ok(Built { outputs: [library].into_iter().chain(stub).collect(), inputs })
    })
}

pub fn build_wheel(job: &Job) -> Outcome {
    let name = names::of_module(&job.package.name)?;
    let version = names::of_version(job.resolved.version.as_deref().unwrap_or(wheel::DEFAULT_VERSION))?;
    job.arguments.out.iter().try_for_each(|out| check_binary_output(job, out))?;
    let _turn = job.take_turn();
    fresh::update(job, "wheel", || {
        let extension = compile(job, name)?;
        let (file_name, contents) = wheel::pack(&extension, &version)
            .map_err(|error| Diagnostic::bug(format!("cannot pack the wheel: {error}")))?;
        let path = job.arguments.out.clone().unwrap_or_else(|| job.profile_folder().join(file_name));
        Ok(Built { outputs: vec![Output { path, contents, mode: files::PLAIN }], inputs: extension.inputs })
    })
}

/// The package is checked as it was written, and then again with a wrapper for each function at its end.
fn compile(job: &Job, name: String) -> Outcome<Extension> {
    job.announce("Compiling")?;
    let root = if job.package.library.is_some() { Root::Library } else { Root::Program };
    let graph = with_support_package(job.graph(root));
    let (root_file, database) = (graph.packages[0].root.clone(), job.database(graph));
    let as_written = job.compilation_of(database);
    as_written.check_types()?;
    let exports = exports::find(database).map_err(|errors| as_written.fail_with(&errors))?;
    let docs = rok_hir::exports::file_docs(database, rok_hir::local_root(database));
    let source = exports::text_of(database, &root_file) + &wrappers::source(&exports);
    database.overlay(&root_file, source);

    let compilation = job.compilation_of(database);
    compilation.check_types()?;
    let mut program = compilation.lower(Entry::Library)?;
    let bodies = entries::bodies(&program, exports.len())?;
    let effects = effects::of_each(database, &program, &bodies, job.codegen.gpu.is_some());
    let stub = stub::of(&name, &docs, &exports);
    let functions = exports.into_iter().zip(effects).map(|(export, effects)| export.describe(effects));
    let module = Module { name, docs, functions: functions.collect() };
    entries::add(&mut program, &module, &bodies)?;

    let (scratch, inputs) = (Scratch::new()?, compilation.inputs(&program));
    let linked = scratch.executable(&module.name)?;
    compilation.link(&program, Product::SharedLibrary, &scratch, &linked)?;
    let mut libraries = program.libraries.iter().chain(&job.arguments.libraries);
    let has_native_libraries = libraries.any(|library| !library.is_static);
    Ok(Extension { module, library: files::read(&linked)?, stub, has_native_libraries, inputs })
}

/// Adds `stdlib/python`, which lies beside the `tensor` package and sees what that does.
fn with_support_package(mut graph: PackageGraph) -> PackageGraph {
    let is_tensor =
        |package: &&PackageData| package.origin == Origin::Bundled && package.name.as_str() == "tensor";
    if let Some(tensor) = graph.packages.iter().find(is_tensor).cloned() {
        let root: PathBuf = tensor.root.ancestors().nth(2).unwrap_or(Path::new("")).join("python/lib.rok");
        let index = graph.packages.len();
        graph.packages[0].dependencies.insert(0, index);
        graph.packages.push(PackageData { name: Name::new(wrappers::SUPPORT), root, ..tensor });
    }
    graph
}
