//! What the front end may ask of MLIR while it checks types.

use crate::MlirType;

pub trait TypeOracle: Send + Sync {
    /// Parses `text` as exactly one MLIR type, or says in one sentence why it is none.
    fn resolve_type(&self, text: &str) -> Result<MlirType, String>;
}
