//! Reads MLIR op definitions (ODS) from the output of `llvm-tblgen --dump-json`.
//!
//! The build uses it for the upstream dialects, and the compiler for a plugin's.

mod attribute;
mod definition;
mod op;
mod predicate;
mod record;
mod traits;

pub use definition::*;

/// Every op that the dump defines.
pub fn read_ops(dump: &[u8]) -> Result<Vec<OpDefinition>, serde_json::Error> {
    let records = serde_json::from_slice(dump)?;
    Ok(record::Records(&records).instances_of("Op").filter_map(op::read).collect())
}
