//! Syntax errors: how they are worded, and which of them are shown.

mod characters;
pub(crate) mod habits;
mod reporter;
mod unexpected;

pub(crate) use characters::unknown_character;
pub(crate) use reporter::Reporter;
pub(crate) use unexpected::Unexpected;
