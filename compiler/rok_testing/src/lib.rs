//! What the front end's tests and the targets in `fuzz/` share.

mod database;
mod mutate;
pub mod properties;

pub use database::Database;
pub use mutate::{mutate, mutate_in_place};
