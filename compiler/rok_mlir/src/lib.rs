//! MIR to MLIR, verification, pass pipelines and schedules.
