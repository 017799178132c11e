//! `rokc emit` and `--emit`: the program's intermediate forms.

use std::collections::BTreeMap;

use rok_ir::Artifact;
use rok_mir::Entry;
use rok_project::Root;

use crate::cli::{Form, SIMULATED_GPU};
use crate::compilation::{Compilation, Job};
use crate::files;
use crate::outputs::{self, Output};
use crate::reporter::{Outcome, Stop};

type Forms = BTreeMap<Form, Vec<u8>>;

const FROM_BACK_END: [(Form, Artifact); 6] = [
    (Form::Mlir, Artifact::Mlir),
    (Form::MlirOpt, Artifact::RewrittenMlir),
    (Form::Ptx, Artifact::Ptx),
    (Form::Llvmir, Artifact::LlvmIr),
    (Form::Asm, Artifact::Assembly),
    (Form::Obj, Artifact::Object),
];

pub fn write(job: &Job) -> Outcome {
    write_forms(job).map(drop)
}

/// Prints too, where there is one form, it is text, and no file was named for it.
pub fn write_and_print(job: &Job) -> Outcome {
    let forms = write_forms(job)?;
    match forms.first_key_value() {
        Some((form, text)) if forms.len() == 1 && *form != Form::Obj && job.arguments.out.is_none() => {
            job.driver.reporter.print(text)
        }
        _ => Ok(()),
    }
}

fn write_forms(job: &Job) -> Outcome<Forms> {
    let wanted = if job.arguments.emit.is_empty() { &[Form::Mlir][..] } else { &job.arguments.emit };
    if wanted.contains(&Form::Ptx) && job.arguments.gpu.as_deref().is_none_or(|gpu| gpu == SIMULATED_GPU) {
        return Err(Stop::Usage("`--emit=ptx` needs a chip, as in `--gpu=sm_80`".into()));
    }
    if let Some(output) = &job.arguments.out {
        outputs::refuse_to_replace_input(job, output)?;
        if wanted.len() > 1 {
            return Err(Stop::Usage("`-o` names one file, so `--emit` must name one form".into()));
        }
    }
    job.announce("Compiling")?;
    let root = if job.package.program.is_some() { Root::Program } else { Root::Library };
    let forms = make_forms(&job.compilation(root), root, wanted)?;
    forms.iter().try_for_each(|(form, contents)| write_form(job, *form, contents))?;
    job.finish().map(|()| forms)
}

/// Goes no further than the last of the wanted forms, so an early form exists despite a later error.
fn make_forms(compilation: &Compilation, root: Root, wanted: &[Form]) -> Outcome<Forms> {
    let mut forms = Forms::new();
    let reaches = |form| wanted.iter().any(|wanted| *wanted >= form);
    if wanted.contains(&Form::Ast) {
        forms.insert(Form::Ast, syntax_tree(compilation)?.into());
    }
    if wanted.contains(&Form::Expanded) {
        forms.insert(Form::Expanded, expansions(compilation)?.into());
    }
    if wanted.contains(&Form::Hir) {
        compilation.report(&rok_hir::diagnostics(compilation.db))?;
        forms.insert(Form::Hir, rok_hir::dump(compilation.db).into());
    }
    if !reaches(Form::Mir) {
        return Ok(forms);
    }
    compilation.check_types()?;
    let program =
        compilation.lower_showing(if root == Root::Program { Entry::Main } else { Entry::Library }, false)?;
    if wanted.contains(&Form::Mir) {
        forms.insert(Form::Mir, rok_mir::dump(&program).into());
    }
    if reaches(Form::Mlir) {
        let (kinds, artifacts): (Vec<_>, Vec<_>) =
            FROM_BACK_END.into_iter().filter(|(form, _)| wanted.contains(form)).unzip();
        let generated = compilation.generate(&program, &artifacts)?;
        forms.extend(kinds.into_iter().zip(generated.into_iter().map(|(_, contents)| contents)));
    }
    Ok(forms)
}

/// Of the root file.
fn syntax_tree(compilation: &Compilation) -> Outcome<String> {
    let db = compilation.db;
    // These say why, if the file could not be read.
    let problems = rok_hir::diagnostics(db);
    let sources = rok_hir::source_files(db);
    let root = rok_hir::file_id(db, &rok_hir::graph(db).packages[0].root)
        .and_then(|file| Some((file, sources.get(file)?)));
    let parsed = root.map(|(file, source)| rok_syntax::parse(file, source.text()));
    if parsed.as_ref().is_none_or(|parsed| !parsed.diagnostics.is_empty()) {
        compilation.report(&problems)?;
    }
    Ok(parsed.map(|parsed| rok_syntax::dump(&parsed.file)).unwrap_or_default())
}

/// What each use of a meta block made. That is most wanted when it has errors, so only a failed expansion stops it.
fn expansions(compilation: &Compilation) -> Outcome<String> {
    let (db, mut text) = (compilation.db, String::new());
    let problems = rok_hir::diagnostics(db);
    if problems.iter().any(|it| it.primary.is_none() || rok_syntax::codes::OF_EXPANSION.contains(&it.code)) {
        compilation.report(&problems)?;
    }
    let sources = rok_hir::source_files(db);
    for expansion in rok_hir::local_expansions(db).flat_map(|map| &map.expansions) {
        let Some(source) = sources.get(expansion.place.file) else { continue };
        let rok_diagnostics::Position { line, column } = source.position(expansion.place.start);
        let made = expansion.text.trim();
        let made = rok_syntax::format(expansion.place.file, made, rok_syntax::STANDARD_WIDTH)
            .map_or_else(|_| format!("{made}\n"), |it| it.text);
        text += &format!(
            "// expanded from this {} ({}:{line}:{column})\n{made}\n",
            expansion.name,
            source.path()
        );
    }
    Ok(text)
}

fn write_form(job: &Job, form: Form, contents: &[u8]) -> Outcome {
    let path = match &job.arguments.out {
        Some(path) if files::is_standard_stream(path) => return job.driver.reporter.print(contents),
        Some(path) => path.clone(),
        None => job.profile_folder().join("build").join(format!("{}.{}", job.package.name, extension(form))),
    };
    outputs::write(job, &[Output { path, contents: contents.into(), mode: files::PLAIN }])
}

fn extension(form: Form) -> &'static str {
    match form {
        Form::Ast => "ast",
        Form::Expanded => "expanded.rok",
        Form::Hir => "hir",
        Form::Mir => "mir",
        Form::Mlir => "mlir",
        Form::MlirOpt => "opt.mlir",
        Form::Ptx => "ptx",
        Form::Llvmir => "ll",
        Form::Asm => "s",
        Form::Obj => "o",
    }
}
