//! Runs `mlir-tblgen` on a plugin's TableGen file, once for each kind of thing that it defines.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use rok_ops::DIALECTS;
use rok_ops::ods::{self, OpDefinition};

use crate::tools::Tool;
use crate::{Outcome, codes, error, file_error};

/// A class of records, the ending of the generated file's name, and the generator. The names are those that
/// MLIR's own CMake rules use.
const GENERATORS: &[(&str, &str, &str)] = &[
    ("Op", ".h.inc", "--gen-op-decls"),
    ("Op", ".cpp.inc", "--gen-op-defs"),
    ("Dialect", "Dialect.h.inc", "--gen-dialect-decls"),
    ("Dialect", "Dialect.cpp.inc", "--gen-dialect-defs"),
    ("TypeDef", "Types.h.inc", "--gen-typedef-decls"),
    ("TypeDef", "Types.cpp.inc", "--gen-typedef-defs"),
    ("AttrDef", "Attributes.h.inc", "--gen-attrdef-decls"),
    ("AttrDef", "Attributes.cpp.inc", "--gen-attrdef-defs"),
    ("EnumInfo", "Enums.h.inc", "--gen-enum-decls"),
    ("EnumInfo", "Enums.cpp.inc", "--gen-enum-defs"),
    ("Pattern", "Patterns.inc", "--gen-rewriters"),
    ("PassBase", "Passes.h.inc", "--gen-pass-decls"),
];

/// Writes the C++ for `source` into `output`, and gives the ops of the plugin's own dialect.
pub fn generate(source: &Path, include_options: &[&OsStr], output: &Path) -> Outcome<Vec<OpDefinition>> {
    let dump = Tool::llvm_tblgen().run(codes::CANNOT_BUILD, source, |command| {
        command.arg("--dump-json").args(include_options).arg(source)
    })?;
    let unreadable = |cause| {
        error(codes::CANNOT_BUILD, format!("cannot read the records of `{}`: {cause}", source.display()))
    };
    let records: serde_json::Value = serde_json::from_slice(&dump).map_err(unreadable)?;
    let instances = |class: &str| {
        records["!instanceof"][class].as_array().into_iter().flatten().filter_map(|name| name.as_str())
    };
    let mut dialects = instances("Dialect").filter_map(|record| records[record]["name"].as_str());
    let dialect = dialects.find(|name| *name != "builtin" && !DIALECTS.contains(name)).unwrap_or_default();
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    for (class, ending, generator) in GENERATORS {
        if instances(class).next().is_none()
            || (dialect.is_empty() && !matches!(*class, "Pattern" | "PassBase"))
        {
            continue;
        }
        let code = Tool::mlir("mlir-tblgen").run(codes::CANNOT_BUILD, source, |command| {
            command.arg(generator).args(selection(class, dialect, &stem)).args(include_options).arg(source)
        })?;
        let path = output.join(format!("{stem}{ending}"));
        fs::write(&path, code).map_err(file_error("write", &path))?;
    }
    let mut ops = ods::read_ops(&dump).map_err(unreadable)?;
    ops.retain(|op| op.name.split('.').next() == Some(dialect));
    Ok(ops)
}

/// The option that keeps a generator from also writing what the file includes from upstream.
fn selection(class: &str, dialect: &str, stem: &str) -> Option<String> {
    match class {
        "Op" => Some(format!("--op-include-regex=^{dialect}\\.")),
        "Dialect" => Some(format!("--dialect={dialect}")),
        "TypeDef" => Some(format!("--typedefs-dialect={dialect}")),
        "AttrDef" => Some(format!("--attrdefs-dialect={dialect}")),
        "PassBase" => Some(format!("--name={stem}")),
        _ => None,
    }
}
