//! Items and their attributes.

use rok_diagnostics::Span;

use super::{Abi, Block, Coroutine, Expr, Generics, Name, Path, Throws, Type};

/// The parser takes any item in any module, block, trait, `impl` or `extern` block, and lets bodies and
/// values be absent. What may stand where is checked when items are collected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// Outer attributes and doc comments, then the inner ones of its body.
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub kind: ItemKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Function(Function),
    Struct(Struct),
    /// Its fields are `Named`.
    Union(Struct),
    Enum(Enum),
    Trait(Trait),
    Impl(Impl),
    TypeAlias(TypeAlias),
    Const(Global),
    Static(Global),
    Module(Module),
    Use(UseTree),
    ExternBlock {
        abi: Abi,
        items: Vec<Item>,
    },
    /// `@derive { .. }`, `@attribute { .. }` or `@macro { .. }`. The template is read from the text.
    MetaBlock {
        introducer: Name,
    },
    Error,
}

impl ItemKind {
    pub fn name(&self) -> Option<&Name> {
        match self {
            ItemKind::Function(it) => Some(&it.name),
            ItemKind::Struct(it) | ItemKind::Union(it) => Some(&it.name),
            ItemKind::Enum(it) => Some(&it.name),
            ItemKind::Trait(it) => Some(&it.name),
            ItemKind::TypeAlias(it) => Some(&it.name),
            ItemKind::Const(it) | ItemKind::Static(it) => Some(&it.name),
            ItemKind::Module(it) => Some(&it.name),
            _ => None,
        }
    }

    pub fn generics(&self) -> Option<&Generics> {
        match self {
            ItemKind::Function(it) => Some(&it.generics),
            ItemKind::Struct(it) | ItemKind::Union(it) => Some(&it.generics),
            ItemKind::Enum(it) => Some(&it.generics),
            ItemKind::Trait(it) => Some(&it.generics),
            ItemKind::Impl(it) => Some(&it.generics),
            ItemKind::TypeAlias(it) => Some(&it.generics),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visibility {
    pub reach: Reach,
    /// Empty for `Private`.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reach {
    Private,
    /// `pub(sub)`
    Subtree,
    /// `pub(pkg)`
    Package,
    Public,
}

/// `name`, `name(arguments)` or `name = value`. A doc comment is `doc = "text"`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// The segments of a longer path are joined by `::`.
    pub name: Name,
    pub input: AttributeInput,
    pub span: Span,
}

/// Each `Expr` in an attribute is a literal, a negated number or an f-string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AttributeInput {
    Empty,
    Arguments(Vec<AttributeArgument>),
    Value(Expr),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AttributeArgument {
    Nested(Attribute),
    Value(Expr),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    pub is_const: bool,
    pub is_unsafe: bool,
    pub coroutine: Option<Coroutine>,
    /// `extern "C" fn`
    pub abi: Option<Abi>,
    pub name: Name,
    pub generics: Generics,
    /// A receiver is the first, and is named `self`. The parser allows that name nowhere else.
    pub parameters: Vec<Parameter>,
    /// The `...` that ends the parameters of a variadic C function.
    pub ellipsis: Option<Span>,
    pub throws: Option<Throws>,
    pub result: Option<Type>,
    pub body: Option<Block>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub attributes: Vec<Attribute>,
    pub by_ref: bool,
    /// May be `self` or `_`.
    pub name: Name,
    /// `xs: ...T`, where `ty` is `T`.
    pub variadic: bool,
    pub ty: Option<Type>,
    pub default: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Struct {
    pub name: Name,
    pub generics: Generics,
    pub fields: Fields,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fields {
    Unit,
    Tuple(Vec<FieldDeclaration>),
    Named(Vec<FieldDeclaration>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldDeclaration {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    /// Absent in `Fields::Tuple`.
    pub name: Option<Name>,
    pub ty: Type,
    pub default: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Enum {
    pub name: Name,
    pub generics: Generics,
    pub variants: Vec<Variant>,
}

/// The parser rejects a visibility on a variant or on its fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    pub attributes: Vec<Attribute>,
    pub name: Name,
    pub fields: Fields,
    pub discriminant: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trait {
    pub name: Name,
    pub generics: Generics,
    pub supertraits: Vec<Path>,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Impl {
    pub is_unsafe: bool,
    /// `impl !Send for T`
    pub is_negative: bool,
    pub generics: Generics,
    pub of_trait: Option<Path>,
    pub self_type: Type,
    pub items: Vec<Item>,
}

/// An alias or an associated type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeAlias {
    pub name: Name,
    pub generics: Generics,
    pub bounds: Vec<Path>,
    pub value: Option<Type>,
}

/// A `const` or a `static`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    /// `static mut`
    pub is_mutable: bool,
    pub name: Name,
    pub ty: Type,
    pub value: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    pub name: Name,
    /// Absent for `mod name;`.
    pub items: Option<Vec<Item>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UseTree {
    /// Empty only for a glob or a group inside a group.
    pub path: Vec<Name>,
    pub kind: UseKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UseKind {
    Single {
        alias: Option<Name>,
    },
    /// `*`
    Glob,
    /// `**`
    DeepGlob,
    Group(Vec<UseTree>),
}
