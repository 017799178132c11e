//! The limits that keep instantiation and layout finite.

/// How many bytes one value may take.
pub const LARGEST_VALUE: u64 = 1 << 30;

/// How deeply types may contain one another.
pub const LONGEST_CHAIN: usize = 4096;
/// How often a generic function may lead to itself with other arguments.
pub const DEEPEST_INSTANTIATION: usize = 256;
/// How many instances one generic function may have.
pub const MOST_INSTANCES: usize = 20_000;
/// How many elements of an array may be spread over an op.
pub const MOST_SPREAD: u64 = 16_384;
