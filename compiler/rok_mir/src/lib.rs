//! Typed bodies to monomorphized SSA.
