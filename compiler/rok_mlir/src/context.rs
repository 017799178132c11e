//! The one way to make an MLIR context.

use melior::Context;
use melior::dialect::DialectRegistry;
use melior::utility::{register_all_dialects, register_all_llvm_translations};

/// Registers every dialect and loads only `llvm`, because loading takes time. The parser and the pass manager
/// load what they need; whoever builds an op of another dialect calls `get_or_load_dialect` first.
pub fn create_context() -> Context {
    let registry = DialectRegistry::new();
    register_all_dialects(&registry);
    let context = Context::new_with_registry(&registry, false);
    register_all_llvm_translations(&context);
    context.get_or_load_dialect("llvm");
    context
}
