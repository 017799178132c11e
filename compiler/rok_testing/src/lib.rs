//! What the front end's tests and the targets in `fuzz/` share.

mod corpus;
mod mutate;
mod project;
pub mod properties;

pub use corpus::{cases, other_sources};
pub use mutate::{mutate, mutate_in_place, respace};
pub use project::Project;
