//! What the front end's tests and the targets in `fuzz/` share.

mod corpus;
mod mutate;
mod project;
pub mod properties;

pub use corpus::cases;
pub use mutate::{mutate, mutate_in_place};
pub use project::Project;
