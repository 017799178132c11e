//! Writes a new plugin: a dialect with one op, a pass that lowers it, and a program that calls it.

use std::fs;
use std::path::Path;

use rok_ops::DIALECTS;

use crate::{Outcome, codes, error, file_error};

/// The template is a working plugin whose dialect is called `sample`.
const TEMPLATE: &[(&str, &str)] = &[
    ("Sample.td", include_str!("../template/Sample.td")),
    ("Sample.cpp", include_str!("../template/Sample.cpp")),
    ("example.rok", include_str!("../template/example.rok")),
    (".gitignore", "target/\n"),
];

/// The dialects that MLIR has besides those that a program may use. Each would hide a plugin's of its name.
const OTHER_DIALECTS: &str = "acc amdgpu amx arm_neon arm_sme arm_sve builtin emitc irdl ml_program mpi nvgpu nvvm \
    omp pdl pdl_interp ptr rocdl shape shard smt spirv tosa transform wasmssa x86vector xegpu xevm";

/// The folder's name names the dialect, which is given back.
pub fn create(folder: &Path) -> Outcome<String> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    check_name(&name)?;
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(error(
            codes::CANNOT_BUILD,
            format!("`{}` already exists, and is not empty", folder.display()),
        )
        .into());
    }
    fs::create_dir_all(folder).map_err(file_error("create", folder))?;
    let class: String = name.split('_').map(capitalized).collect();
    let rename = |text: &str| {
        text.split("Sample").map(|part| part.replace("sample", &name)).collect::<Vec<_>>().join(&class)
    };
    for (file, text) in TEMPLATE {
        let path = folder.join(rename(file));
        fs::write(&path, rename(text).replace("SAMPLE", &class.to_uppercase()))
            .map_err(file_error("write", &path))?;
    }
    Ok(name)
}

fn check_name(name: &str) -> Outcome {
    let is_allowed = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '_';
    let fault =
        if !name.starts_with(|first: char| first.is_ascii_lowercase()) || !name.chars().all(is_allowed) {
            "use lowercase letters, digits and `_`, and start with a letter"
        } else if DIALECTS.contains(&name) {
            "a built-in dialect has that name"
        } else if OTHER_DIALECTS.split(' ').any(|other| other == name) {
            "MLIR itself has a dialect of that name"
        } else {
            return Ok(());
        };
    Err(error(codes::CANNOT_BUILD, format!("`{name}` cannot name a dialect: {fault}")).into())
}

fn capitalized(word: &str) -> String {
    let (first, rest) = word.split_at(word.len().min(1));
    first.to_uppercase() + rest
}
