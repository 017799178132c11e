//! The standard library and the bundled packages, whose source is inside the compiler.

use std::io;
use std::path::{Path, PathBuf};

/// The packages that come with the compiler but are not part of `rok::`.
pub const BUNDLED: [&str; 6] = ["autodiff", "json", "quant", "simd", "sparse", "tensor"];

/// The folder that the embedded files appear to be in.
const EMBEDDED_FOLDER: &str = "<stdlib>";
const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/stdlib.rs"));

pub fn folder() -> PathBuf {
    std::env::var_os("ROKC_STDLIB")
        .filter(|folder| !folder.is_empty())
        .unwrap_or(EMBEDDED_FOLDER.into())
        .into()
}

pub fn is_embedded(path: &Path) -> bool {
    path.starts_with(EMBEDDED_FOLDER)
}

/// Absent for a path outside the embedded folder.
pub fn read(path: &Path) -> Option<io::Result<Vec<u8>>> {
    let name = path.strip_prefix(EMBEDDED_FOLDER).ok()?.to_string_lossy();
    let index = EMBEDDED.binary_search_by_key(&&*name, |entry| entry.0);
    Some(index.map(|index| EMBEDDED[index].1.to_vec()).map_err(|_| io::ErrorKind::NotFound.into()))
}
