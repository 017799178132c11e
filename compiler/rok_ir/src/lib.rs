//! The plain data that the front end and the back end exchange.
//!
//! MIR is monomorphized SSA over scalars. The front end has already chosen every layout, so there are no
//! aggregate values here: a struct is several values, or bytes behind a pointer.

mod backend;
mod body;
mod debug;
mod extensions;
mod hatch;
mod op;
mod program;
mod types;
mod visit;

pub use backend::*;
pub use body::*;
pub use debug::*;
pub use extensions::*;
pub use hatch::*;
pub use op::*;
pub use program::*;
pub use types::*;

/// Declares a handle that indexes one of a program's or a body's vectors.
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
use index_type;
