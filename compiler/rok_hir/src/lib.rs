//! Packages, modules, item signatures, name resolution and desugared bodies.

mod body;
mod def;
mod item;
mod lang_item;
mod name;
mod operator;
mod type_ref;

pub use body::*;
pub use def::*;
pub use item::*;
pub use lang_item::*;
pub use name::*;
pub use operator::*;
pub use type_ref::*;
