//! Interned types. Constants that stand in types, such as array lengths, are types here too.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{LazyLock, Mutex, PoisonError};

use rok_hir::{BinaryOp, DefId, Name, Primitive};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// A handle to a type that is stored once, so equality is one comparison.
#[derive(Clone, Copy)]
pub struct Ty(&'static Stored);

struct Stored {
    kind: TyKind,
    flags: u8,
    size: u32,
    serial: u32,
}

/// An interned list of types: generic arguments, tuple elements, the terms of a sum.
#[derive(Clone, Copy, Eq)]
pub struct Tys(&'static [Ty]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TyKind {
    Primitive(Primitive),
    Never,
    None,
    /// A shape too, where the elements are constants or `Dyn`.
    Tuple(Tys),
    Array {
        element: Ty,
        length: Ty,
    },
    /// Raw pointers and `#[mlir_type]` structs are among these.
    Adt(DefId, Tys),
    /// Two or more distinct terms, none of them a sum. Make one with [`crate::sum::sum_of`].
    Sum(Tys),
    /// Only a term of a sum: what replaced a generic term, kept apart because it overlaps the other terms.
    Layer(Ty),
    Function(FunctionType),
    /// The list holds [`TyKind::Bound`]s.
    Any(Tys),
    /// One trait of an `any`. The arguments leave out `Self`, and the list holds [`TyKind::Binding`]s.
    Bound {
        of_trait: DefId,
        args: Tys,
        bindings: Tys,
    },
    /// `Item = T`
    Binding(DefId, Ty),
    /// `__mlir_type`. Once its holes are filled, it has one part: the text as MLIR prints it.
    Mlir(Tys),

    Integer(i128),
    Bool(bool),
    Char(char),
    /// Literal text among the parts of a template.
    Text(Name),
    /// A function named in a hole.
    Symbol(DefId, Tys),

    /// An index into the generics of the enclosing item: `Self` or the impl's parameters first.
    Param {
        index: u32,
        name: Name,
    },
    /// An associated type of a trait, with the trait's arguments, `Self` first.
    Projection(DefId, Tys),
    /// A constant that has no value yet, because it depends on generic parameters.
    Unevaluated(DefId, Tys),
    Arithmetic(BinaryOp, Ty, Ty),
    OfShape(ShapeProperty, Ty),
    /// A call of a shape function that waits for its generic arguments.
    Apply(DefId, Tys),
    /// A large [`TyKind::Apply`], and what its generic parameters stand for. No walk enters the call, so a chain such
    /// as `x + f(x)`, which doubles a deferred shape at each step, stays small.
    Packed(Ty, Tys),
    /// Only in a shape: all the extents of another, whose rank is not known.
    Spread(Ty),
    /// Only during inference.
    Variable(u32),
    /// Already reported.
    Error,
}

/// `S::RANK`, `S::COUNT` and `S[i]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShapeProperty {
    Rank,
    Count,
    Extent(Ty),
    /// One extent of a deferred shape, which may be `Dyn`. Only inference writes it.
    Axis(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub params: Tys,
    pub result: Ty,
    /// `Never` where it does not throw.
    pub throws: Ty,
    pub is_unsafe: bool,
    /// A bare code pointer with the C calling convention.
    pub is_c: bool,
    pub sharing: Sharing,
}

/// The bound on a function type, which says what a closure may capture (4.4.6).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sharing {
    None,
    Sync,
    /// Its captures are shared with their owner, so they are `Sync` too, and so is the function.
    Send,
}

/// What occurs anywhere within a type, so that a walk can skip it.
struct Flags;

impl Flags {
    const PARAM: u8 = 1;
    const VARIABLE: u8 = 2;
    const UNNORMALIZED: u8 = 4;
    const ERROR: u8 = 8;
    const MLIR: u8 = 16;
}

impl TyKind {
    /// Calls `visit` on each type directly within this one.
    pub fn for_each_child(self, mut visit: impl FnMut(Ty)) {
        use TyKind::*;
        match self {
            Tuple(list)
            | Adt(_, list)
            | Sum(list)
            | Any(list)
            | Mlir(list)
            | Symbol(_, list)
            | Projection(_, list)
            | Apply(_, list)
            | Packed(_, list)
            | Unevaluated(_, list) => list.iter().for_each(visit),
            Array { element: first, length: second }
            | Arithmetic(_, first, second)
            | OfShape(ShapeProperty::Extent(second), first) => [first, second].into_iter().for_each(visit),
            Layer(inner) | Spread(inner) | Binding(_, inner) | OfShape(_, inner) => visit(inner),
            Function(function) => {
                function.params.iter().chain([function.result, function.throws]).for_each(visit)
            }
            Bound { args, bindings, .. } => args.iter().chain(bindings.iter()).for_each(visit),
            Primitive(_)
            | Never
            | None
            | Integer(_)
            | Bool(_)
            | Char(_)
            | Text(_)
            | Param { .. }
            | Variable(_)
            | Error => {}
        }
    }

    fn own_flags(self) -> u8 {
        match self {
            TyKind::Param { .. } => Flags::PARAM,
            TyKind::Variable(_) => Flags::VARIABLE,
            TyKind::Projection(..)
            | TyKind::Unevaluated(..)
            | TyKind::Arithmetic(..)
            | TyKind::Apply(..)
            | TyKind::Packed(..)
            | TyKind::OfShape(..) => Flags::UNNORMALIZED,
            TyKind::Mlir(parts) if parts.len() == 1 && matches!(parts[0].kind(), TyKind::Text(_)) => {
                Flags::MLIR
            }
            TyKind::Mlir(_) => Flags::MLIR | Flags::UNNORMALIZED,
            TyKind::Error => Flags::ERROR,
            _ => 0,
        }
    }
}

impl Ty {
    /// A type with more nodes than this comes from code that keeps doubling it.
    pub const MAX_SIZE: u32 = 20_000;

    /// A type past [`Ty::MAX_SIZE`] comes out as [`Ty::oversized`], so that no walk of a type takes long.
    pub fn new(kind: TyKind) -> Ty {
        static TYPES: LazyLock<Mutex<FxHashMap<TyKind, Ty>>> = LazyLock::new(Mutex::default);
        let mut types = TYPES.lock().unwrap_or_else(PoisonError::into_inner);
        let serial = types.len() as u32;
        *types.entry(kind).or_insert_with(|| {
            let (mut flags, mut size) = (kind.own_flags(), 1u32);
            kind.for_each_child(|child| {
                flags |= child.0.flags;
                size = size.saturating_add(child.0.size);
            });
            match size {
                ..=Ty::MAX_SIZE => Ty(Box::leak(Box::new(Stored { kind, flags, size, serial }))),
                _ => Ty::oversized(),
            }
        })
    }

    /// Stands for every type that is too large. It unifies with no other type, so it always causes an error, which
    /// the caller that knows the place reports as a limit if [`Ty::is_oversized`].
    pub(crate) fn oversized() -> Ty {
        static STORED: LazyLock<Stored> = LazyLock::new(|| Stored {
            kind: TyKind::Text(Name::new("..")),
            flags: 0,
            size: u32::MAX,
            serial: u32::MAX,
        });
        Ty(&STORED)
    }

    pub(crate) fn oversized_message() -> String {
        format!("a type here has more than {} parts", Ty::MAX_SIZE)
    }

    pub fn kind(self) -> TyKind {
        self.0.kind
    }

    /// How many nodes the type has when written out.
    pub fn size(self) -> u32 {
        self.0.size
    }

    /// The order of interning, which gives sums and commutative constants one form.
    pub(crate) fn serial(self) -> u32 {
        self.0.serial
    }

    pub fn primitive(primitive: Primitive) -> Ty {
        static ALL: LazyLock<Vec<Ty>> =
            LazyLock::new(|| Primitive::ALL.iter().map(|each| Ty::new(TyKind::Primitive(*each))).collect());
        ALL[primitive as usize]
    }

    pub fn bool() -> Ty {
        Ty::primitive(Primitive::Bool)
    }

    pub fn str() -> Ty {
        Ty::primitive(Primitive::Str)
    }

    pub fn usize() -> Ty {
        Ty::primitive(Primitive::Usize)
    }

    pub fn unit() -> Ty {
        static UNIT: LazyLock<Ty> = LazyLock::new(|| Ty::tuple([]));
        *UNIT
    }

    pub fn never() -> Ty {
        static NEVER: LazyLock<Ty> = LazyLock::new(|| Ty::new(TyKind::Never));
        *NEVER
    }

    pub fn none() -> Ty {
        static NONE: LazyLock<Ty> = LazyLock::new(|| Ty::new(TyKind::None));
        *NONE
    }

    pub fn error() -> Ty {
        Ty::new(TyKind::Error)
    }

    pub fn integer(value: i128) -> Ty {
        Ty::new(TyKind::Integer(value))
    }

    pub fn tuple(elements: impl IntoIterator<Item = Ty>) -> Ty {
        Ty::new(TyKind::Tuple(elements.into_iter().collect()))
    }

    pub fn array(element: Ty, length: usize) -> Ty {
        Ty::new(TyKind::Array { element, length: Ty::integer(length as i128) })
    }

    pub fn function(params: Tys, result: Ty, throws: Ty) -> Ty {
        let (is_unsafe, is_c, sharing) = (false, false, Sharing::None);
        Ty::new(TyKind::Function(FunctionType { params, result, throws, is_unsafe, is_c, sharing }))
    }

    pub fn text(text: &str) -> Ty {
        Ty::new(TyKind::Text(Name::new(text)))
    }

    pub fn as_primitive(self) -> Option<Primitive> {
        match self.kind() {
            TyKind::Primitive(primitive) => Some(primitive),
            _ => None,
        }
    }

    pub fn is_never(self) -> bool {
        matches!(self.kind(), TyKind::Never)
    }

    pub fn is_none(self) -> bool {
        matches!(self.kind(), TyKind::None)
    }

    pub fn is_any(self) -> bool {
        matches!(self.kind(), TyKind::Any(_))
    }

    pub fn is_sum(self) -> bool {
        matches!(self.kind(), TyKind::Sum(_))
    }

    pub fn is_variable(self) -> bool {
        matches!(self.kind(), TyKind::Variable(_))
    }

    pub(crate) fn is_oversized(self) -> bool {
        self.size() > Ty::MAX_SIZE
    }

    pub fn has_params(self) -> bool {
        self.0.flags & Flags::PARAM != 0
    }

    pub fn has_variables(self) -> bool {
        self.0.flags & Flags::VARIABLE != 0
    }

    pub fn has_error(self) -> bool {
        self.0.flags & Flags::ERROR != 0
    }

    pub fn has_mlir_type(self) -> bool {
        self.0.flags & Flags::MLIR != 0
    }

    pub fn needs_normalizing(self) -> bool {
        self.0.flags & Flags::UNNORMALIZED != 0
    }
}

impl PartialEq for Ty {
    fn eq(&self, other: &Ty) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Ty {}

impl Hash for Ty {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl fmt::Debug for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.kind.fmt(f)
    }
}

impl Tys {
    pub const EMPTY: Tys = Tys(&[]);

    pub fn new(types: &[Ty]) -> Tys {
        static LISTS: LazyLock<Mutex<FxHashSet<&'static [Ty]>>> = LazyLock::new(Mutex::default);
        if types.is_empty() {
            return Tys::EMPTY;
        }
        let mut lists = LISTS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(stored) = lists.get(types) {
            return Tys(stored);
        }
        let stored: &'static [Ty] = Box::leak(types.into());
        lists.insert(stored);
        Tys(stored)
    }

    pub fn iter(self) -> std::iter::Copied<std::slice::Iter<'static, Ty>> {
        self.0.iter().copied()
    }

    pub fn map(self, convert: impl FnMut(Ty) -> Ty) -> Tys {
        let converted: SmallVec<[Ty; 8]> = self.iter().map(convert).collect();
        // Most lists come back unchanged, and comparing is cheaper than interning.
        if converted[..] == *self { self } else { Tys::new(&converted) }
    }
}

impl Deref for Tys {
    type Target = [Ty];

    fn deref(&self) -> &[Ty] {
        self.0
    }
}

impl FromIterator<Ty> for Tys {
    fn from_iter<I: IntoIterator<Item = Ty>>(types: I) -> Tys {
        Tys::new(&types.into_iter().collect::<SmallVec<[Ty; 8]>>())
    }
}

impl PartialEq for Tys {
    fn eq(&self, other: &Tys) -> bool {
        self.len() == other.len() && (self.is_empty() || std::ptr::eq(self.0, other.0))
    }
}

impl Hash for Tys {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.first().map(std::ptr::from_ref).hash(state);
    }
}

impl fmt::Debug for Tys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
