//! The limits that keep instantiation and layout finite.

/// How many bytes one value may take.
pub const MAX_VALUE_SIZE: u64 = 1 << 30;

/// How deeply types may contain one another.
pub const MAX_TYPE_DEPTH: usize = 4096;
/// How often a generic function may lead to itself with other arguments.
pub const MAX_INSTANTIATION_DEPTH: usize = 256;
/// How many instances one generic function may have.
pub const MAX_INSTANCES: usize = 20_000;
/// How many elements of an array may be spread over an op.
pub const MAX_SPREAD_ELEMENTS: u64 = 16_384;
