//! Finds the cases, the examples and the spec's sections in the project's folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::case::{Case, File, Origin};
use crate::markdown;
use crate::section::SectionId;

const CASES: &str = "rok-tests/cases";
const EXAMPLE_OUTPUTS: &str = "rok-tests/cases/examples";
const FOLDER_ENTRY: &str = "main.rok";

pub fn cases(root: &Path) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for program in programs_in(&root.join(CASES))? {
        let stdout_path = entry_of(&program).with_extension("stdout");
        cases.push(read_case(root, &program, Origin::Suite { stdout_path })?);
    }
    for program in programs_in(&root.join("examples"))? {
        let name = program.strip_prefix(root.join("examples"))?;
        let stdout_path = root.join(EXAMPLE_OUTPUTS).join(name).with_extension("stdout");
        cases.push(read_case(root, &program, Origin::Example { stdout_path })?);
    }
    for place in ["README.md", "docs", "spec"] {
        for page in files_in(&root.join(place), |path| has_extension(path, "md"))? {
            cases.extend(page_examples(root, &page)?);
        }
    }
    Ok(cases)
}

pub fn sections(root: &Path) -> Result<Vec<SectionId>> {
    let mut sections = Vec::new();
    for page in files_in(&root.join("spec"), |path| has_extension(path, "md"))? {
        sections.extend(markdown::sections(&read_page(&page)?));
    }
    Ok(sections)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

fn files_in(place: &Path, wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if place.exists() {
        for found in WalkDir::new(place).sort_by_file_name() {
            files.extend(Some(found?.into_path()).filter(|path| path.is_file() && wanted(path)));
        }
    }
    Ok(files)
}

/// A program is a .rok file, or a whole folder that has a main.rok.
fn programs_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let program_of = |file: &PathBuf| {
        let folders = file.ancestors().skip(1).take_while(|above| *above != folder);
        folders.filter(|above| above.join(FOLDER_ENTRY).exists()).last().unwrap_or(file).to_owned()
    };
    let files = files_in(folder, |path| has_extension(path, "rok"))?;
    let mut programs: Vec<PathBuf> = files.iter().map(program_of).collect();
    programs.dedup();
    Ok(programs)
}

fn entry_of(program: &Path) -> PathBuf {
    if program.is_dir() { program.join(FOLDER_ENTRY) } else { program.to_owned() }
}

fn read_case(root: &Path, program: &Path, origin: Origin) -> Result<Case> {
    let entry = entry_of(program);
    let folder = entry.parent().unwrap_or(root);
    let read = |path: &PathBuf| -> Result<File> {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(File { path: path.strip_prefix(folder)?.to_owned(), bytes })
    };
    let others = files_in(program, |path| path != entry && !has_extension(path, "stdout"))?;
    Ok(Case {
        name: program.strip_prefix(root)?.display().to_string(),
        entry: read(&entry)?,
        other_files: others.iter().map(read).collect::<Result<_>>()?,
        origin,
    })
}

fn read_page(page: &Path) -> Result<String> {
    fs::read_to_string(page).with_context(|| format!("cannot read {}", page.display()))
}

fn page_examples(root: &Path, page: &Path) -> Result<Vec<Case>> {
    let page_name = page.strip_prefix(root)?.display();
    let as_case = |example: markdown::Example| Case {
        name: format!("{page_name}:{}", example.line),
        entry: File { path: "example.rok".into(), bytes: example.source.into_bytes() },
        other_files: Vec::new(),
        origin: Origin::Page { stdout: example.output },
    };
    Ok(markdown::examples(&read_page(page)?).into_iter().map(as_case).collect())
}
