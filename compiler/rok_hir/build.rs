//! Embeds the `.rok` files of `stdlib/` as a table sorted by path.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../stdlib");
    println!("cargo::rerun-if-changed=../../stdlib");
    let mut files = vec![];
    find_sources(&root, &mut files)?;
    let mut entries = vec![];
    for file in &files {
        entries.push((file.strip_prefix(&root)?.to_string_lossy(), file));
    }
    entries.sort();
    let mut table = String::from("&[\n");
    for (name, file) in entries {
        writeln!(table, "    ({name:?}, include_bytes!({file:?})),")?;
    }
    table.push(']');
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("stdlib.rs"), table)?)
}

fn find_sources(folder: &Path, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            find_sources(&path, files)?;
        } else if path.extension().is_some_and(|extension| extension == "rok") {
            files.push(path);
        }
    }
    Ok(())
}
