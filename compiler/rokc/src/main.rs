//! The rok compiler.
fn main() {}
