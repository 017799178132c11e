//! Builds and tidies SSA bodies. Nothing here knows of rok types.

mod blocks;
mod builder;
mod dead_code;
mod dominators;
mod fold;
mod instructions;
mod structure;
#[cfg(test)]
mod tests;
mod values;
mod variables;

pub use builder::Builder;
pub use dead_code::{remove_dead_code, retain_marked};
pub use dominators::{Dominators, loop_headers, sort_blocks};
pub use instructions::{bit_width, integer_of_size};
pub use structure::flatten;
pub use values::{ValueTable, add_value};
pub use variables::Variable;

/// The current block has ended, and the code that would follow is unreachable. An error has the same effect.
#[derive(Clone, Copy, Debug)]
pub struct Diverged;

pub type Flow<T = ()> = Result<T, Diverged>;

pub fn clean_up(body: &mut rok_ir::Body) {
    blocks::remove_trivial_params(body);
    remove_dead_code(body);
    blocks::merge_blocks(body);
}
