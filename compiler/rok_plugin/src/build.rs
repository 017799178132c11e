//! Builds a folder of TableGen and C++ files into a plugin, with its catalogue of ops beside it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, thread};

use crate::generate::generate;
use crate::locate::{catalogue_beside, library_in};
use crate::tools::{Tool, include_folder};
use crate::{Outcome, codes, error, file_error};

/// MLIR's symbols stay undefined, and bind to the compiler's own when the plugin is loaded.
const CXX_FLAGS: &[&str] = &["-std=c++17", "-fPIC", "-Wno-deprecated-declarations"];

pub struct Built {
    pub library: PathBuf,
    /// Whether the library was already up to date.
    pub is_fresh: bool,
}

/// `compiler` identifies this compiler and its MLIR. Another one builds the plugin again.
pub fn build(folder: &Path, compiler: &str) -> Outcome<Built> {
    let library = library_in(folder)?;
    let sources = sources_in(folder)?;
    let stamp = stamp_of(&sources, compiler)?;
    let (catalogue, stamp_file) = (catalogue_beside(&library), library.with_extension("stamp"));
    if library.is_file()
        && catalogue.is_file()
        && fs::read_to_string(&stamp_file).is_ok_and(|old| old == stamp)
    {
        return Ok(Built { library, is_fresh: true });
    }
    // The stamp is what marks the other two as ours, so it is made before them and filled in after.
    let is_present = |path: &&PathBuf| path.symlink_metadata().is_ok();
    if let Some(foreign) =
        [&library, &catalogue].into_iter().find(is_present).filter(|_| !stamp_file.exists())
    {
        let message = format!("the build would replace `{}`, which rokc did not make", foreign.display());
        return Err(error(codes::CANNOT_BUILD, message).help("move or remove it").into());
    }
    let target = folder.join("target");
    fs::create_dir_all(&target).map_err(file_error("create", &target))?;
    // Building aside and then renaming means that no other process ever loads half a library.
    let scratch = tempfile::tempdir_in(&target).map_err(file_error("write in", &target))?;
    let made = [("library", &library), ("catalogue", &catalogue), ("stamp", &stamp_file)];
    compile(folder, &sources, scratch.path())?;
    fs::write(scratch.path().join("stamp"), stamp).map_err(file_error("write", &stamp_file))?;
    fs::write(&stamp_file, "").map_err(file_error("write", &stamp_file))?;
    for (name, path) in made {
        fs::rename(scratch.path().join(name), path).map_err(file_error("write", path))?;
    }
    Ok(Built { library, is_fresh: false })
}

fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    path.extension().and_then(OsStr::to_str).is_some_and(|extension| wanted.contains(&extension))
}

/// The paths are absolute, so that no tool takes one for an option.
fn sources_in(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let entries = fs::canonicalize(folder).and_then(fs::read_dir).map_err(file_error("read", folder))?;
    let mut sources: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    sources.retain(|path| has_extension(path, &["td", "cpp", "cc", "h"]));
    sources.sort();
    if !sources.iter().any(|path| has_extension(path, &["cpp", "cc"])) {
        let message = format!("`{}` is not a plugin's folder: it holds no C++ file", folder.display());
        return Err(error(codes::CANNOT_BUILD, message)
            .help("`rokc plugin new NAME` makes one to start from")
            .into());
    }
    Ok(sources)
}

fn stamp_of(sources: &[PathBuf], compiler: &str) -> Outcome<String> {
    let mut hasher = DefaultHasher::new();
    (compiler, CXX_FLAGS).hash(&mut hasher);
    for path in sources {
        (path.file_name(), fs::read(path).map_err(file_error("read", path))?).hash(&mut hasher);
    }
    Ok(format!("{:016x}\n", hasher.finish()))
}

/// Leaves the files `library` and `catalogue` in `scratch`.
fn compile(folder: &Path, sources: &[PathBuf], scratch: &Path) -> Outcome {
    let headers = include_folder()?;
    let includes = [folder, scratch, &headers].map(|folder| [OsStr::new("-I"), folder.as_os_str()]).concat();
    let mut ops = BTreeMap::new();
    for source in sources.iter().filter(|path| has_extension(path, &["td"])) {
        ops.extend(generate(source, &includes, scratch)?.into_iter().map(|op| (op.name.clone(), op)));
    }
    let catalogue = serde_json::to_vec(&ops.values().collect::<Vec<_>>()).map_err(std::io::Error::from);
    catalogue
        .and_then(|bytes| fs::write(scratch.join("catalogue"), bytes))
        .map_err(file_error("write in", scratch))?;
    let units: Vec<_> = sources.iter().filter(|path| has_extension(path, &["cpp", "cc"])).collect();
    let objects = compile_units(&units, &includes, scratch)?;
    let link = Tool::cxx().run(codes::CANNOT_BUILD, folder, |command| {
        command.arg("-shared").args(&objects).arg("-o").arg(scratch.join("library"))
    });
    link.map(drop)
}

/// MLIR's headers take most of the time, and each file pays for them, so files compile side by side.
fn compile_units(units: &[&PathBuf], includes: &[&OsStr], scratch: &Path) -> Outcome<Vec<PathBuf>> {
    let compile_one = |source: &PathBuf| {
        let object = scratch.join(source.file_name().unwrap_or_default()).with_added_extension("o");
        let compiled = Tool::cxx().run(codes::CANNOT_BUILD, source, |command| {
            command.args(CXX_FLAGS).args(includes).arg("-c").arg(source).arg("-o").arg(&object)
        });
        compiled.map(|_| object)
    };
    let at_once = thread::available_parallelism().map_or(1, usize::from);
    let compile_batch = |batch: &[&PathBuf]| {
        thread::scope(|scope| {
            let running: Vec<_> = batch.iter().map(|source| scope.spawn(|| compile_one(source))).collect();
            let finish = |job: thread::ScopedJoinHandle<_>| {
                job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            running.into_iter().map(finish).collect::<Vec<_>>()
        })
    };
    units.chunks(at_once).flat_map(compile_batch).collect()
}
