//! Embeds the `.rok` files of `stdlib/` as a table sorted by path.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../stdlib");
    println!("cargo::rerun-if-changed=../../stdlib");
    let mut entries = vec![];
    for entry in walkdir::WalkDir::new(&root) {
        let file = entry?.into_path();
        if file.extension().is_some_and(|extension| extension == "rok") {
            entries.push((file.strip_prefix(&root)?.to_string_lossy().into_owned(), file));
        }
    }
    entries.sort();
    let mut table = String::from("&[\n");
    for (name, file) in entries {
        writeln!(table, "    ({name:?}, include_bytes!({file:?})),")?;
    }
    table.push(']');
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("stdlib.rs"), table)?)
}
