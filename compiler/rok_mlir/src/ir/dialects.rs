//! A module for each dialect, generated from ODS by this crate's `build/`. For `memref.load` it holds:
//!
//! - `memref::LOAD`, the name, to compare and to `match` on;
//! - `memref::Load`, a view that [`Op::view`] gives, with `memref()`, `indices()`, `alignment()` and `with_alignment(..)`;
//! - `memref::Load::create(builder, memref, indices)`, which gives that view;
//! - `memref::load(builder, memref, indices)`, which gives the result where there is exactly one, and else the view.
//!
//! A keyword gets an underscore, as in `scf::for_`. The getter of a required attribute expects a verified op.

use std::fmt;

use super::sys::{MlirIdentifier, interned};
use super::{AffineMap, Attribute, Block, Builder, Context, Op, Parts, Type, Value};

/// Cannot be made from a string, except by [`Context::find_op`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpName(&'static str);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Dialect(&'static str);

impl OpName {
    pub(super) fn of(identifier: MlirIdentifier) -> OpName {
        OpName(interned(mlir!(mlirIdentifierStr(identifier))))
    }

    pub fn as_str(self) -> &'static str {
        self.0
    }

    pub fn dialect(self) -> Dialect {
        Dialect(&self.0[..self.0.bytes().position(|letter| letter == b'.').unwrap_or(self.0.len())])
    }

    /// Without its dialect.
    pub fn mnemonic(self) -> &'static str {
        self.0.split_once('.').map_or("", |(_, mnemonic)| mnemonic)
    }
}

impl fmt::Display for OpName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0)
    }
}

impl Dialect {
    pub const BUILTIN: Dialect = Dialect("builtin");
    pub const PDL: Dialect = Dialect("pdl");
    pub const PDL_INTERP: Dialect = Dialect("pdl_interp");

    pub fn as_str(self) -> &'static str {
        self.0
    }
}

impl Type {
    pub fn dialect(self) -> Dialect {
        let dialect = mlir!(mlirTypeGetDialect(self.0));
        Dialect(interned(mlir!(mlirDialectGetNamespace(dialect))))
    }
}

/// An op that is known to have one name.
pub trait View: Copy {
    fn of(op: Op) -> Option<Self>;
}

/// A case of an enum attribute.
pub trait Case: Copy + PartialEq + 'static {
    /// Each case, its name, and its attribute as text.
    const ALL: &'static [(Self, &'static str, &'static str)];

    fn attribute(self, context: Context) -> Attribute {
        let (.., text) = Self::ALL.iter().find(|(case, ..)| *case == self).expect("every case is listed");
        Attribute::fixed(context, text)
    }

    /// Absent for several flags together.
    fn of(attribute: Attribute) -> Option<Self> {
        let found =
            Self::ALL.iter().find(|(.., text)| Attribute::fixed(attribute.context(), text) == attribute);
        found.map(|(case, ..)| *case)
    }

    /// The case with the same name in another enum.
    fn convert<Other: Case>(self) -> Option<Other> {
        let (_, name, _) = Self::ALL.iter().find(|(case, ..)| *case == self)?;
        Other::ALL.iter().find(|(_, other, _)| other == name).map(|(case, ..)| *case)
    }
}

macro_rules! view {
    ($view:ident, $name:ident) => {
        #[derive(Clone, Copy)]
        pub struct $view(Op);

        impl crate::ir::View for $view {
            #[inline]
            fn of(op: Op) -> Option<Self> {
                op.is($name).then_some(Self(op))
            }
        }

        impl std::ops::Deref for $view {
            type Target = Op;

            #[inline]
            fn deref(&self) -> &Op {
                &self.0
            }
        }
    };
}

macro_rules! cases {
    ($name:ident: $($case:ident = ($word:literal, $text:literal),)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum $name {
            $($case,)*
        }

        impl Case for $name {
            const ALL: &'static [(Self, &'static str, &'static str)] = &[$((Self::$case, $word, $text),)*];
        }
    };
}

// ODS defines this enum in a way that the build does not read.
cases!(Linkage:
    External = ("external", "#llvm.linkage<external>"),
    Internal = ("internal", "#llvm.linkage<internal>"),
    Private = ("private", "#llvm.linkage<private>"),
);

fn lengths(groups: &[Vec<Value>]) -> Vec<i32> {
    groups.iter().map(|group| group.len() as i32).collect()
}

pub use self::generated::*;

#[allow(dead_code, clippy::all, reason = "every op is generated, whether or not it is used")]
mod generated {
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/dialects.rs"));
}

/// Names the ops of dialects that programs cannot use, and of which the build therefore has no definitions.
macro_rules! names {
    ($($dialect:ident { $($name:ident = $text:literal),* })*) => {
        $(pub mod $dialect {
            $(pub const $name: super::OpName = super::OpName(concat!(stringify!($dialect), ".", $text));)*
        })*

        #[test]
        fn mlir_has_each_op_that_is_named_by_hand() {
            for name in [$($($dialect::$name),*),*] {
                assert_eq!(Context::create().find_op(name.0), Some(name));
            }
        }
    };
}

names! {
    builtin { MODULE = "module", UNREALIZED_CONVERSION_CAST = "unrealized_conversion_cast" }
    irdl { DIALECT = "dialect" }
    pdl {
        APPLY_NATIVE_CONSTRAINT = "apply_native_constraint", APPLY_NATIVE_REWRITE = "apply_native_rewrite",
        PATTERN = "pattern", REWRITE = "rewrite"
    }
    transform { NAMED_SEQUENCE = "named_sequence" }
}

/// The compiler's own unregistered ops. MLIR can assume nothing about them.
pub mod rok {
    /// Uses a tensor, so that its producer has a second use and is not fused into the first.
    pub const FUSION_BARRIER: super::OpName = super::OpName("rok.fusion_barrier");
    /// Gives its operand, which is the buffer of a materialized tensor.
    pub const TENSOR_BUFFER: super::OpName = super::OpName("rok.tensor_buffer");
    /// Gives its operand, a tensor's buffer, as a memref that the user may keep.
    pub const USER_BUFFER: super::OpName = super::OpName("rok.user_buffer");
    /// Gives its operand.
    pub const OPAQUE: super::OpName = super::OpName("rok.opaque");
}
