//! Types and paths as written, with their names resolved as far as that needs no types.

use crate::{BinaryOp, DefId, Name, Site};

/// A type, or a constant in the place of one: an array length, a generic argument, a hole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeRef {
    pub kind: TypeRefKind,
    pub site: Site,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeRefKind {
    /// Where a constant may stand, this may name a `const`, a const parameter or (in a hole) a function.
    Path(Path),
    /// A shape too: `(M, K)`, `(Dyn, 3)`.
    Tuple(Vec<TypeRef>),
    Array {
        element: Box<TypeRef>,
        length: Box<TypeRef>,
    },
    Sum(Vec<TypeRef>),
    /// `T?`
    Optional(Box<TypeRef>),
    Function(Box<FunctionTypeRef>),
    Any(Vec<Path>),
    None,
    Never,
    /// `_`
    Infer,
    /// An integer literal, with its sign.
    Integer(i128),
    Bool(bool),
    Char(char),
    /// `+ - * / %` between constants. `-N` is `0 - N`.
    Arithmetic(BinaryOp, Box<TypeRef>, Box<TypeRef>),
    /// A call of a shape function: a `const fn` that gives a `Shape` or an `Extent`.
    Apply(DefId, Vec<TypeRef>),
    /// `..B` among the extents of a shape.
    Spread(Box<TypeRef>),
    /// Any other constant expression, as an anonymous constant that sees the generics around it.
    Computed(DefId),
    /// A string literal or an f-string.
    Template(Vec<TemplatePart>),
    /// Already reported.
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TemplatePart {
    Text(Name),
    Hole(TypeRef),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionTypeRef {
    pub params: Vec<TypeRef>,
    pub result: Option<TypeRef>,
    pub throws: Throws,
    pub is_unsafe: bool,
    pub is_c: bool,
    /// `+ Send` and `+ Sync`.
    pub bounds: Vec<Path>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Throws {
    Nothing,
    /// A bare `throws`.
    AnyError,
    Typed(TypeRef),
    Rethrows,
}

/// `root::<args>::members..`, where the members are left for the type checker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    pub root: PathRoot,
    /// For a variant, the arguments written on either the enum or the variant.
    pub args: GenericArgs,
    pub members: Vec<Member>,
    pub site: Site,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathRoot {
    /// Never a module.
    Def(DefId),
    Variant {
        adt: DefId,
        index: u32,
    },
    /// The `index`th of `owner`'s own [`crate::Generics::params`].
    Param {
        owner: DefId,
        index: u32,
    },
    /// `Self` in this trait, impl or type declaration.
    SelfType(DefId),
    /// A bare name in a trait or an impl that is an associated type written there, or that names nothing
    /// else. It is the path's first member, as if `Self::` stood before it.
    ImpliedSelf(DefId),
    Primitive(Primitive),
    /// `<T as Trait>`, or `<T>`.
    Qualified {
        self_type: Box<TypeRef>,
        as_trait: Option<Box<Path>>,
    },
    /// Already reported.
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: Name,
    pub args: GenericArgs,
    pub site: Site,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GenericArgs {
    pub positional: Vec<TypeRef>,
    /// `Item = T`
    pub bindings: Vec<(Name, TypeRef)>,
}

macro_rules! primitives {
    ($($variant:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Primitive { $($variant),* }

        impl Primitive {
            pub const ALL: &[Primitive] = &[$(Primitive::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Primitive::$variant => $text),* }
            }

            pub fn named(name: &str) -> Option<Primitive> {
                match name { $($text => Some(Primitive::$variant),)* _ => None }
            }
        }
    };
}

primitives! {
    I8 "i8" I16 "i16" I32 "i32" I64 "i64" Isize "isize"
    U8 "u8" U16 "u16" U32 "u32" U64 "u64" Usize "usize"
    F32 "f32" F64 "f64" Bool "bool" Char "char" Str "str"
}

impl Primitive {
    pub fn is_signed(self) -> bool {
        use Primitive::*;
        matches!(self, I8 | I16 | I32 | I64 | Isize)
    }

    pub fn is_unsigned(self) -> bool {
        use Primitive::*;
        matches!(self, U8 | U16 | U32 | U64 | Usize)
    }

    pub fn is_integer(self) -> bool {
        self.is_signed() || self.is_unsigned()
    }

    pub fn is_float(self) -> bool {
        matches!(self, Primitive::F32 | Primitive::F64)
    }

    /// The width of a scalar. `str` is none.
    pub fn bits(self) -> Option<u32> {
        use Primitive::*;
        match self {
            Bool => Some(1),
            I8 | U8 => Some(8),
            I16 | U16 => Some(16),
            I32 | U32 | F32 | Char => Some(32),
            I64 | U64 | Isize | Usize | F64 => Some(64),
            Str => None,
        }
    }

    pub fn integer_range(self) -> Option<std::ops::RangeInclusive<i128>> {
        let bits = self.bits().filter(|_| self.is_integer())?;
        Some(if self.is_signed() { -(1 << (bits - 1))..=(1 << (bits - 1)) - 1 } else { 0..=(1 << bits) - 1 })
    }
}
