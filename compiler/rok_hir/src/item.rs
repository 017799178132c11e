//! Item signatures. None changes when only a body is edited. Each `site` is that of the item's name.

use crate::{Coroutine, DefId, Name, Path, Site, TemplatePart, Throws, TypeRef, Visibility};

/// An item's own parameters, without those of its trait or impl, and without `Self`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Generics {
    pub params: Vec<GenericParam>,
    /// Bounds written on the parameters and in the `where` clause.
    pub predicates: Vec<Predicate>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GenericParam {
    pub name: Name,
    pub site: Site,
    /// Present for a const parameter.
    pub const_type: Option<TypeRef>,
    pub default: Option<TypeRef>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Predicate {
    pub subject: TypeRef,
    pub bound: Path,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionData {
    pub site: Site,
    pub generics: Generics,
    /// With `self` first, if there is one.
    pub params: Vec<Param>,
    pub has_self: bool,
    pub result: Option<TypeRef>,
    /// No result type is written, and the body has a `return` with a value or a last expression that is
    /// not plainly `()`, as a `for`, a `while`, an assignment and an `if` with no `else` are.
    pub infers_result: bool,
    pub throws: Throws,
    pub has_body: bool,
    pub is_unsafe: bool,
    pub is_const: bool,
    pub is_generator: bool,
    /// A call gives a future or a stream.
    pub is_async: bool,
    /// An `async` test or `main`. It is an ordinary function, whose thread waits at each `await`.
    pub is_root_task: bool,
    pub is_implicit_main: bool,
    /// Declared in an `extern "C"` block, or defined as `extern "C" fn`.
    pub is_c: bool,
    /// Declared in an `extern "C"` block, with `...` after its parameters.
    pub is_c_variadic: bool,
    /// The C symbol that it is imported from or exported as.
    pub symbol: Option<Name>,
    pub intrinsic: Option<Name>,
    pub inline: InlineHint,
    pub is_cold: bool,
    pub tracks_caller: bool,
}

impl FunctionData {
    pub fn coroutine(&self) -> Option<Coroutine> {
        match (self.is_async, self.is_generator) {
            (false, false) => None,
            (false, true) => Some(Coroutine::Generator),
            (true, false) => Some(Coroutine::Future),
            (true, true) => Some(Coroutine::Stream),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InlineHint {
    #[default]
    Auto,
    Hint,
    Always,
    Never,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    pub name: Name,
    pub site: Site,
    /// Absent for an untyped parameter. A bare `self` has the type `Self`.
    pub ty: Option<TypeRef>,
    pub is_ref: bool,
    /// `...T`, where `ty` is `T`.
    pub is_variadic: bool,
    /// An anonymous constant with the parameter's type.
    pub default: Option<DefId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AdtKind {
    Struct,
    Enum,
    Union,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AdtData {
    pub site: Site,
    pub kind: AdtKind,
    pub generics: Generics,
    /// A struct or a union has exactly one variant.
    pub variants: Vec<Variant>,
    /// The traits of `#[derive(..)]`.
    pub derives: Vec<(DefId, Site)>,
    pub repr: Repr,
    /// From `#[mlir_type(..)]`.
    pub mlir_type: Option<(Vec<TemplatePart>, Site)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Repr {
    pub is_c: bool,
    pub is_transparent: bool,
    pub is_packed: bool,
    pub align: Option<u64>,
    pub tag: Option<crate::Primitive>,
    /// From `#[niche(..)]`: a value that the struct's one field never holds.
    pub niche: Option<Excluded>,
}

/// It is read against the type of the field, and means nothing if that has no such value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excluded {
    Integer(i128),
    Min,
    Max,
    /// The bits of an `f64`.
    Float(u64),
}

impl Excluded {
    /// How a value of the type lies in memory.
    pub fn bits_in(self, ty: crate::Primitive) -> Option<u64> {
        let value = match (self, ty.integer_range()) {
            (Excluded::Float(bits), _) if ty == crate::Primitive::F32 => {
                (f64::from_bits(bits) as f32).to_bits().into()
            }
            (Excluded::Float(bits), _) if ty.is_float() => bits,
            (Excluded::Min, Some(range)) => *range.start() as u64,
            (Excluded::Max, Some(range)) => *range.end() as u64,
            (Excluded::Integer(value), Some(range)) if range.contains(&value) => value as u64,
            _ => return None,
        };
        Some(value & (u64::MAX >> (64 - ty.bits().unwrap_or(64))))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariantShape {
    Unit,
    Tuple,
    Named,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    pub name: Name,
    pub site: Site,
    pub shape: VariantShape,
    pub fields: Vec<Field>,
    /// An anonymous constant of type `i64`.
    pub discriminant: Option<DefId>,
    /// Marked `#[default]`.
    pub is_default: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// `0`, `1` and so on in a tuple variant.
    pub name: Name,
    pub site: Site,
    pub ty: TypeRef,
    pub visibility: Visibility,
    /// An anonymous constant with the field's type.
    pub default: Option<DefId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TraitData {
    pub site: Site,
    pub generics: Generics,
    pub supertraits: Vec<Path>,
    pub members: Vec<(Name, DefId)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImplData {
    /// The site of the impl's header.
    pub site: Site,
    pub generics: Generics,
    pub of_trait: Option<Path>,
    pub self_type: TypeRef,
    pub members: Vec<(Name, DefId)>,
    pub is_unsafe: bool,
    pub is_negative: bool,
}

/// A `const` or a `static`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConstData {
    pub site: Site,
    /// Absent for a constant computed inside a type or a hole, whose type is inferred.
    pub ty: Option<TypeRef>,
    pub has_body: bool,
    pub is_anonymous: bool,
    /// A `static` that may be assigned.
    pub is_mutable: bool,
    /// The C symbol of a `static` in an `extern` block.
    pub symbol: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AliasData {
    pub site: Site,
    pub generics: Generics,
    /// The bounds of an associated type in a trait.
    pub bounds: Vec<Path>,
    /// Absent for an associated type of a trait that has no default.
    pub ty: Option<TypeRef>,
}
