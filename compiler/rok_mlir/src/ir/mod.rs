//! The one binding to MLIR: copyable handles, a builder, and typed ops generated from ODS.
//!
//! A context is never destroyed, so its types, attributes, locations and strings are always valid. A handle to an op,
//! a block or a value panics if it is used after what it names may have been freed; see [`liveness`].

/// Calls a function of MLIR's C API or of the shim.
macro_rules! mlir {
    ($function:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: what a context owns is never freed, and `raw` checks the other handles.
        unsafe { crate::ir::sys::$function($($argument),*) }
    };
}

/// Makes a handle compare and hash by address.
macro_rules! by_address {
    ($name:ident) => {
        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.0.ptr == other.0.ptr
            }
        }

        impl Eq for $name {}

        impl std::hash::Hash for $name {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.0.ptr.hash(state);
            }
        }
    };
}

/// Declares a handle to something that a context owns.
macro_rules! uniqued {
    ($(#[$comment:meta])* $name:ident, $raw:ident $(, $print:ident)?) => {
        $(#[$comment])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name(pub(super) mlir_sys::$raw);

        by_address!($name);

        $(impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str(&crate::ir::sys::printed(|callback, data| mlir!($print(self.0, callback, data))))
            }
        })?
    };
}

/// Declares a handle to a part of a module, which can be freed.
macro_rules! checked {
    ($name:ident, $raw:ident) => {
        #[derive(Clone, Copy)]
        pub struct $name(mlir_sys::$raw, crate::ir::liveness::Time);

        by_address!($name);

        impl $name {
            pub(super) fn new(raw: mlir_sys::$raw) -> Self {
                Self(raw, crate::ir::liveness::now())
            }

            pub(super) fn raw(self) -> mlir_sys::$raw {
                crate::ir::liveness::check(self.0.ptr.addr(), self.1);
                self.0
            }
        }
    };
}

mod affine_expr;
mod affine_map;
mod attribute;
mod block;
mod builder;
mod context;
mod control_flow;
mod dialects;
mod failure;
mod liveness;
mod llvm_types;
mod location;
mod memrefs;
mod module;
mod number;
mod operation;
mod passes;
mod symbols;
mod sys;
#[cfg(test)]
mod tests;
mod types;
mod value;

pub use self::affine_expr::{AffineExpr, AffineForm, AffineOperator, IntegerSet};
pub use self::affine_map::AffineMap;
pub use self::attribute::Attribute;
pub use self::block::Block;
pub use self::builder::{Builder, Parts};
pub use self::context::Context;
pub use self::dialects::*;
pub use self::failure::{Failure, Message, OrBug, Refusal, Rejection, Result};
pub use self::llvm_types::descriptor;
pub use self::location::Location;
pub use self::module::Module;
pub use self::number::{Number, Operand};
pub use self::operation::Op;
pub use self::passes::{PatternSet, Pipeline};
pub use self::types::{DYNAMIC, Float, LevelFormat, Type};
pub use self::value::{Use, Value};
