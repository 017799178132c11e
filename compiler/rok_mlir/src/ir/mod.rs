//! Copyable handles for rewriting IR in place, which melior's borrowed references do not allow.
//!
//! They are not `unsafe` to use, but every `unsafe` block here rests on their users keeping to this: a handle is
//! made only from a module that stays alive while the handle is in use, and is not used after its op was erased
//! or after a pass ran over the op's parent.

/// Calls a function of MLIR's C API on handles.
macro_rules! mlir {
    ($function:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: the arguments are live handles, by the invariant at the top of `ir`.
        unsafe { mlir_sys::$function($($argument),*) }
    };
}

/// Declares a handle that compares and hashes by identity.
macro_rules! handle {
    ($name:ident, $raw:ident, nullable) => {
        handle!($name, $raw);

        impl $name {
            pub(super) fn non_null(raw: mlir_sys::$raw) -> Option<Self> {
                (!raw.ptr.is_null()).then_some(Self(raw))
            }
        }
    };
    ($name:ident, $raw:ident) => {
        #[derive(Clone, Copy)]
        pub(crate) struct $name(pub(crate) mlir_sys::$raw);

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

mod affine;
mod affine_expr;
mod attribute;
mod builder;
mod generic;
mod location;
mod operation;
mod passes;
mod types;
mod value;

pub(crate) use affine::AffineMap;
pub(crate) use affine_expr::{AffineExpr, AffineForm, AffineOperator, IntegerSet};
pub(crate) use attribute::Attribute;
pub(crate) use builder::Builder;
pub(crate) use generic::GenericOp;
pub(crate) use location::{Failed, Location, Result};
pub(crate) use operation::{Block, Op};
pub(crate) use passes::Pipeline;
pub(crate) use types::{DYNAMIC, Type};
pub(crate) use value::{Use, Value};

use std::ffi::c_void;

use mlir_sys::{MlirContext, MlirStringCallback, MlirStringRef};

#[derive(Clone, Copy)]
pub(crate) struct Context(pub(crate) MlirContext);

impl Context {
    /// Ops made by a [`Builder`] need their dialect loaded first.
    pub(crate) fn load_dialect(self, name: &str) {
        mlir!(mlirContextGetOrLoadDialect(self.0, string_ref(name)));
    }

    pub(crate) fn allow_unknown_ops(self) {
        mlir!(mlirContextSetAllowUnregisteredDialects(self.0, true));
    }
}

/// An MLIR string literal that holds these bytes, whatever they are.
pub(crate) fn quoted(bytes: impl AsRef<[u8]>) -> String {
    format!("\"{}\"", bytes.as_ref().iter().map(|byte| format!("\\{byte:02X}")).collect::<String>())
}

fn string_ref(text: &str) -> MlirStringRef {
    MlirStringRef { data: text.as_ptr().cast(), length: text.len() }
}

/// MLIR's lexer reads up to a NUL, whatever length it is given.
fn with_terminated<T>(text: &str, parse: impl FnOnce(MlirStringRef) -> T) -> T {
    let terminated = format!("{text}\0");
    parse(string_ref(&terminated[..text.len()]))
}

fn bytes<'context>(text: MlirStringRef) -> &'context [u8] {
    if text.length == 0 {
        return &[];
    }
    // SAFETY: MLIR gave this many bytes, which live in its context or for the callback in hand.
    unsafe { std::slice::from_raw_parts(text.data.cast(), text.length) }
}

fn borrowed<'context>(text: MlirStringRef) -> &'context str {
    std::str::from_utf8(bytes(text)).unwrap_or_default()
}

/// Gathers what a printing function of the C API writes.
fn printed(print: impl FnOnce(MlirStringCallback, *mut c_void)) -> String {
    unsafe extern "C" fn append(text: MlirStringRef, buffer: *mut c_void) {
        // SAFETY: `printed` passes its own vector, which outlives the call.
        unsafe { &mut *buffer.cast::<Vec<u8>>() }.extend_from_slice(bytes(text));
    }
    let mut buffer = Vec::<u8>::new();
    print(Some(append), (&raw mut buffer).cast());
    String::from_utf8_lossy(&buffer).into_owned()
}
