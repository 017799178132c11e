//! Finds a plugin's library, and the catalogue of ops beside it.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use rok_ops::ods::OpDefinition;

use crate::{Outcome, codes, error};

const SEARCH_PATH: &str = "ROK_MLIR_PLUGIN_PATH";

/// `written` is a file, a folder that [`crate::build`] built, or a bare name to look up.
pub fn locate(written: &Path) -> Outcome<PathBuf> {
    let is_bare = written.components().count() == 1 && written.file_name() == Some(written.as_os_str());
    let searched = is_bare.then(|| search(&written.to_string_lossy())).flatten();
    let own = if written.is_dir() { library_in(written)? } else { written.to_owned() };
    if let Some(found) = Some(own).filter(|own| own.is_file()).or(searched) {
        return Ok(found);
    }
    let name = written.display();
    let missing = error(codes::CANNOT_LOAD, format!("cannot find the plugin `{name}`: no such file"));
    Err(match (written.is_dir(), is_bare) {
        (true, _) => missing.help(format!("build it first: `rokc plugin build {name}`")),
        (false, true) => missing
            .note(format!("a bare name is looked up as `lib{name}.so` in the folders of {SEARCH_PATH}")),
        (false, false) => missing,
    }
    .into())
}

fn search(name: &str) -> Option<PathBuf> {
    let files = [format!("lib{name}.so"), format!("{name}.so"), format!("{name}.mlir"), name.to_owned()];
    let folders = env::var_os(SEARCH_PATH)?;
    env::split_paths(&folders)
        .flat_map(|folder| files.each_ref().map(|file| folder.join(file)))
        .find(|path| path.is_file())
}

/// Where the plugin whose sources are in `folder` is built to. The folder's name names it.
pub fn library_in(folder: &Path) -> Outcome<PathBuf> {
    let whole = fs::canonicalize(folder).map_err(crate::file_error("read", folder))?;
    let name = whole.file_name().unwrap_or_default().to_string_lossy();
    Ok(folder.join("target").join(format!("lib{name}.so")))
}

pub fn catalogue_beside(library: &Path) -> PathBuf {
    library.with_extension("ops.json")
}

/// Empty for a plugin that was built some other way.
pub fn definitions_beside(library: &Path) -> Outcome<Vec<OpDefinition>> {
    let path = catalogue_beside(library);
    let definitions = match fs::read(&path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        read => read.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
    };
    definitions.map_err(|cause| {
        let message = format!("cannot read the catalogue of ops `{}`: {cause}", path.display());
        error(codes::CANNOT_LOAD, message).help("build the plugin again with `rokc plugin build`").into()
    })
}
