//! `rokc build --shared`: a shared library of a package's exported C functions, and its header.

mod header;

use std::path::{Path, PathBuf};

use rok_backend::Product;
use rok_diagnostics::{Diagnostic, Severity};
use rok_ir::{Function, FunctionId, Inline, Linkage, Op, Program, Slot, SlotId, Type, Values};
use rok_mir::Entry;

use super::build::check_binary_output;
use crate::codes;
use crate::compilation::{Job, Root};
use crate::files::{self, Scratch};
use crate::fresh::{self, Built};
use crate::glue::{self, Glue};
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
    fresh::update(job, Product::SharedLibrary, || library_and_header(job, output))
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
    let mut program = compilation.lower(Entry::Library)?;
    guard_exports(&mut program)?;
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

/// Puts a function that announces the calling thread to the runtime in front of each export.
fn guard_exports(program: &mut Program) -> Outcome {
    let is_exported = |index: &usize| matches!(program.functions[*index].linkage, Linkage::Exported(_));
    let exports: Vec<_> = (0..program.functions.len()).filter(is_exported).collect();
    if exports.is_empty() {
        let error =
            Diagnostic::new(Severity::Error, codes::WRONG_KIND_OF_PACKAGE, "the package exports no function");
        return Err(error
            .help("put `#[export_name(\"name\")]` on each `extern \"C\" fn` that C is to call")
            .into());
    }
    let enter = glue::add(program, glue::c_function("rok_enter", &[Type::Ptr], &[], None));
    let leave = glue::add(program, glue::c_function("rok_leave", &[], &[], None));
    for index in exports {
        let guard = guard(&mut program.functions[index], FunctionId(index as u32), [enter, leave]);
        glue::add(program, guard);
    }
    Ok(())
}

/// The collector scans the stack below the guard's frame, so the export must keep a frame of its own.
fn guard(export: &mut Function, id: FunctionId, [enter, leave]: [FunctionId; 2]) -> Function {
    let mut glue = Glue::new(&export.params, export.span);
    glue.body.slots.push(Slot { size: 8, align: 8 });
    let frame = glue.push(Op::SlotAddress(SlotId(0)), &[Type::Ptr]);
    glue.push(Op::Call { callee: enter, arguments: frame }, &[]);
    let results = glue.push(Op::Call { callee: id, arguments: glue.params.clone() }, &export.results);
    glue.push(Op::Call { callee: leave, arguments: Values::new() }, &[]);
    let guard = Function { body: Some(glue.returning(results)), ..export.clone() };
    export.symbol += ".body";
    export.inline = Inline::Never;
    guard
}
