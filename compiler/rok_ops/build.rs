//! Generates the catalogue from MLIR's TableGen files: one encoded definition per op, and an index by name.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rok_ods::OpDefinition;

const SOURCES: &[&str] = &[
    "Affine/IR/AffineOps.td",
    "Arith/IR/ArithOps.td",
    "Async/IR/AsyncOps.td",
    "Bufferization/IR/BufferizationOps.td",
    "Complex/IR/ComplexOps.td",
    "ControlFlow/IR/ControlFlowOps.td",
    "Func/IR/FuncOps.td",
    "GPU/IR/GPUOps.td",
    "Index/IR/IndexOps.td",
    "LLVMIR/LLVMIntrinsicOps.td",
    "LLVMIR/LLVMOps.td",
    "Linalg/IR/LinalgOps.td",
    "Linalg/IR/LinalgRelayoutOps.td",
    "Linalg/IR/LinalgStructuredOps.td",
    "Math/IR/MathOps.td",
    "MemRef/IR/MemRefOps.td",
    "Quant/IR/QuantOps.td",
    "SCF/IR/SCFOps.td",
    "SparseTensor/IR/SparseTensorOps.td",
    "Tensor/IR/TensorOps.td",
    "UB/IR/UBOps.td",
    "Vector/IR/VectorOps.td",
];

const NAMED_LINALG_OPS: &str = "Linalg/IR/LinalgNamedStructuredOps.yamlgen.cpp.inc";

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let prefix = PathBuf::from(rok_llvm_config::PREFIX);
    let mut ops = BTreeMap::new();
    for source in SOURCES {
        ops.extend(read_ops(&prefix, source)?.into_iter().map(|op| (op.name.clone(), op)));
    }
    let generated = fs::read_to_string(dialect_file(&prefix, NAMED_LINALG_OPS))?;
    for op in ops.values_mut().filter(|op| op.name.starts_with("linalg.")) {
        op.input_count = input_count(&generated, &op.class);
    }
    write_catalogue(&ops, Path::new(&env::var("OUT_DIR")?))
}

fn dialect_file(prefix: &Path, name: &str) -> PathBuf {
    let path = prefix.join("include/mlir/Dialect").join(name);
    println!("cargo::rerun-if-changed={}", path.display());
    path
}

fn read_ops(prefix: &Path, source: &str) -> Outcome<Vec<OpDefinition>> {
    let tool = prefix.join("bin/llvm-tblgen");
    let output = Command::new(&tool)
        .args(["--dump-json", "-I"])
        .arg(prefix.join("include"))
        .arg(dialect_file(prefix, source))
        .output()
        .map_err(|error| format!("cannot run {} ({error}): run tools/setup", tool.display()))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(rok_ods::read_ops(&output.stdout)?)
}

/// The body of a named op has one argument per input, and one for the destination.
fn input_count(generated: &str, class: &str) -> Option<usize> {
    let (_, rest) = generated.split_once(&format!(" {class}::getNumRegionArgs() {{ return "))?;
    rest.split_once(';')?.0.parse::<usize>().ok()?.checked_sub(1)
}

fn write_catalogue(ops: &BTreeMap<String, OpDefinition>, folder: &Path) -> Outcome<()> {
    let mut bytes = Vec::new();
    let mut index = String::from("&[\n");
    for (name, op) in ops {
        writeln!(index, "({name:?}, {}),", bytes.len())?;
        bytes.extend(postcard::to_stdvec(op)?);
    }
    let definitions = folder.join("definitions.bin");
    println!("cargo::metadata=definitions={}", definitions.display());
    fs::write(definitions, bytes)?;
    Ok(fs::write(folder.join("index.rs"), index + "]")?)
}
