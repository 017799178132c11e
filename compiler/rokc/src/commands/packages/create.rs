//! `rokc new`, `rok new` and `rok init`.

use std::fs;
use std::path::{Path, PathBuf};

use rok_diagnostics::{Diagnostic, Severity};
use rok_packages::{Draft, MANIFEST, Project, Reader, check_name, code_name, name_from, new_manifest};
use rok_project::{LIBRARY_ROOT, PROGRAM_ROOT};

use crate::cli::{RootArgs, parse_name};
use crate::package::Sources;
use crate::reporter::{Outcome, Stop};
use crate::{Driver, codes, files, manifest};

const NEW_PROGRAM: &str = "\
fn main() {
    println(\"Hello, world!\");
}
";

const NEW_PROGRAM_WITH_LIBRARY: &str = "\
use LIBRARY::add;

fn main() {
    println(f\"2 + 2 = {add(2, 2)}\");
}
";

const NEW_LIBRARY: &str = "\
pub fn add(left: i64, right: i64) -> i64 {
    left + right
}

#[test]
fn adds() {
    assert(add(2, 2) == 4);
}
";

const IGNORED: [&str; 4] = ["target/", "target", "/target", "/target/"];

pub fn new(driver: &Driver, folder: &Path, roots: RootArgs) -> Outcome {
    let name = file_name(folder);
    if driver.front_end.is_none() {
        parse_name(&name).map_err(Stop::Usage)?;
    }
    let is_empty = || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    if folder.exists() && (driver.front_end.is_some() || !is_empty()) {
        let help =
            driver.front_end.as_ref().map(|_| "`rok init` makes a package of a folder that exists".into());
        return Err(exists(folder).maybe_help(help).into());
    }
    create(driver, folder, &name, roots)
}

pub fn init(driver: &Driver, folder: &Path, roots: RootArgs) -> Outcome {
    if let Some(root) =
        [PROGRAM_ROOT, LIBRARY_ROOT].map(|root| folder.join(root)).iter().find(|root| is_taken(root))
    {
        return Err(exists(root).help("this is a package already, and `rok add` gives it a manifest").into());
    }
    create(driver, folder, &name_from(&file_name(folder)), roots)
}

fn file_name(path: &Path) -> String {
    let whole = path.canonicalize().unwrap_or_else(|_| path.into());
    whole.file_name().unwrap_or_default().to_string_lossy().into()
}

fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn exists(path: &Path) -> Diagnostic {
    Diagnostic::new(Severity::Error, codes::FILE, format!("`{}` already exists", path.display()))
}

fn write(path: &Path, text: &str) -> Outcome {
    files::write(path, text.as_bytes(), files::PLAIN)
}

fn create(driver: &Driver, folder: &Path, name: &str, roots: RootArgs) -> Outcome {
    if driver.front_end.is_some() {
        check_name(name).map_err(Stop::Usage)?;
        if !is_taken(&folder.join(MANIFEST)) {
            write(&folder.join(MANIFEST), &new_manifest(name, &[]))?;
        }
    }
    match (roots.lib, roots.bin) {
        (false, _) => write(&folder.join(PROGRAM_ROOT), NEW_PROGRAM)?,
        (true, true) => {
            write(&folder.join(PROGRAM_ROOT), &NEW_PROGRAM_WITH_LIBRARY.replace("LIBRARY", &code_name(name)))?
        }
        (true, false) => {}
    }
    if roots.lib {
        write(&folder.join(LIBRARY_ROOT), NEW_LIBRARY)?;
    }
    finish(driver, folder, name)
}

fn finish(driver: &Driver, folder: &Path, name: &str) -> Outcome {
    let ignore_file = folder.join(".gitignore");
    let old = if ignore_file.exists() { files::read(&ignore_file)? } else { vec![] };
    if !String::from_utf8_lossy(&old).lines().any(|line| IGNORED.contains(&line.trim())) {
        let gap = if old.is_empty() || old.ends_with(b"\n") { "" } else { "\n" };
        files::write(
            &ignore_file,
            &[&old, format!("{gap}{}\n", IGNORED[0]).as_bytes()].concat(),
            files::PLAIN,
        )?;
    }
    // A package is of use without git.
    if let Some(Err(error)) = driver.front_end.as_ref().map(|_| rok_packages::init_repository(folder)) {
        let warning = Diagnostic { severity: Severity::Warning, ..error };
        driver.reporter.report(&[warning], &Default::default(), |_| true)?;
    }
    driver.reporter.progress("Created", format_args!("{name} ({})", folder.display()))
}

/// Writes every new file before it removes an old one.
pub fn from_script(driver: &Driver, script: &Path) -> Outcome {
    let file = script.canonicalize().map_err(Stop::cannot("read", script))?;
    let folder = files::folder_of(&file);
    let name = name_from(&file.file_stem().unwrap_or_default().to_string_lossy());
    check_name(&name).map_err(Stop::Usage)?;
    if let Some(package) = rok_project::project_folder(folder) {
        let message =
            format!("`{}` is already within the package in `{}`", script.display(), package.display());
        return Err(Stop::error(codes::WRONG_KIND_OF_PACKAGE, message));
    }
    let (declarations, moves) = manifest::reading(driver, &Sources::default(), |reader| {
        let declarations = Project::of_script(reader, &file)?.map(|project| project.declarations_for(folder));
        Ok((declarations.transpose()?.unwrap_or_default(), moves(reader, &file)?))
    })?;
    if let Some(taken) = moves.iter().map(|(to, _)| to).find(|to| is_taken(to)) {
        return Err(exists(taken).into());
    }
    write(&folder.join(MANIFEST), &new_manifest(&name, &declarations))?;
    moves.iter().try_for_each(|(to, draft)| write(to, &draft.text))?;
    for (_, Draft { path, .. }) in &moves {
        fs::remove_file(path).map_err(Stop::cannot("remove", path))?;
        // Only the folders that the move has emptied go.
        _ = path.ancestors().skip(1).take_while(|above| *above != folder).try_for_each(fs::remove_dir);
    }
    finish(driver, files::folder_of(script), &name)
}

/// Where each file of the script goes, and its text without its block.
fn moves(reader: &mut Reader, script: &Path) -> rok_packages::Outcome<Vec<(PathBuf, Draft)>> {
    let (folder, mut moves) = (files::folder_of(script), vec![]);
    for file in Project::files_of_script(reader, script)? {
        let real = file.canonicalize().unwrap_or(file);
        let Ok(within) = real.strip_prefix(folder) else {
            let message = format!("the module in `{}` is outside the script's folder", real.display());
            return Err(Diagnostic::new(Severity::Error, codes::FILE, message).help("move it there first"));
        };
        let to = if real == script { folder.join(PROGRAM_ROOT) } else { folder.join("src").join(within) };
        if real != script && [PROGRAM_ROOT, LIBRARY_ROOT].iter().any(|root| to == folder.join(root)) {
            let message = format!("the module in `{}` would become a root of the package", within.display());
            return Err(Diagnostic::new(Severity::Error, codes::FILE, message).help("rename it first"));
        }
        let mut draft = Draft::of_script(reader, &real)?;
        draft.remove_block()?;
        moves.push((to, draft));
    }
    Ok(moves)
}
