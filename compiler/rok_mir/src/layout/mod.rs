//! How the values of each type lie in memory, and which scalars carry them when they are small.

mod bytes;
mod records;
mod table;
mod variants;

use std::rc::Rc;

use rok_ir::Type;
use rok_types::Ty;

pub use records::record;
pub use table::{Layouts, Problem, scalar_type};

/// Every collection's header has at least this many bytes.
pub const HEADER_SIZE: u64 = 24;
pub const POINTER_SIZE: u64 = 8;
/// The alignment of the collector's memory, and so the most that an access assumes.
pub const HEAP_ALIGN: u64 = 16;

#[derive(Clone, Debug)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    /// The scalars that make up a small value, by offset. A large one stays in memory and has none.
    pub leaves: Option<Vec<Leaf>>,
    pub has_pointers: bool,
    /// An MLIR type within it that cannot be kept in memory.
    pub unstorable: Option<Ty>,
    /// Whether it holds a function value or an `any`, which is best followed through SSA values.
    pub has_code: bool,
    /// A bit for each leaf that points to the header of a collection.
    pub handles: u64,
    pub niche: Option<Niche>,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub offset: u64,
    pub size: u64,
    pub ty: Type,
}

/// Values that one scalar of a type never has, which can stand for the other variants of an enum or a sum.
#[derive(Clone, Copy, Debug)]
pub struct Niche {
    pub leaf: Leaf,
    pub start: u64,
    pub count: u64,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Opaque,
    /// Those of a union all have the offset zero.
    Fields(Vec<Field>),
    Array {
        element: Rc<Layout>,
        length: u64,
    },
    /// Of an enum, or the alternatives of a sum.
    Variants {
        tag: Option<Leaf>,
        variants: Vec<Variant>,
    },
}

#[derive(Clone, Debug)]
pub struct Field {
    pub offset: u64,
    /// Where its leaves start among those of the whole.
    pub first_leaf: usize,
    pub layout: Rc<Layout>,
}

#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// Absent for the variant that every other value of the tag stands for.
    pub tag: Option<u64>,
    /// The tuple of its fields, or the alternative itself.
    pub payload: Ty,
    pub offset: u64,
}

impl Leaf {
    /// `ty` is not an MLIR type.
    pub fn new(offset: u64, ty: Type) -> Leaf {
        Leaf { offset, size: crate::ssa::bit_width(ty).div_ceil(8).into(), ty }
    }

    pub fn shifted(self, by: u64) -> Leaf {
        Leaf { offset: self.offset + by, ..self }
    }

    pub fn end(self) -> u64 {
        self.offset + self.size
    }

    pub fn is_float(self) -> bool {
        matches!(self.ty, Type::F32 | Type::F64)
    }

    pub fn is_mlir(self) -> bool {
        matches!(self.ty, Type::Mlir(_))
    }
}

impl Layout {
    /// Scalars of one size, one after another.
    pub fn of_scalars(types: &[Type]) -> Layout {
        let align = types.first().map_or(1, |first| Leaf::new(0, *first).size);
        Layout {
            size: align * types.len() as u64,
            align,
            leaves: Some((0..).zip(types).map(|(index, ty)| Leaf::new(index * align, *ty)).collect()),
            has_pointers: types.contains(&Type::Ptr),
            unstorable: None,
            has_code: false,
            handles: 0,
            niche: None,
            shape: Shape::Opaque,
        }
    }

    /// The same, where the first scalar is never zero.
    pub fn of_nonzero(types: &[Type]) -> Layout {
        Layout {
            niche: Some(Niche { leaf: Leaf::new(0, types[0]), start: 0, count: 1 }),
            ..Layout::of_scalars(types)
        }
    }

    pub fn is_in_memory(&self) -> bool {
        self.leaves.is_none()
    }

    /// Whether a value has nothing to it.
    pub fn is_empty(&self) -> bool {
        self.leaves.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn leaves(&self) -> &[Leaf] {
        self.leaves.as_deref().unwrap_or_default()
    }

    pub fn scalar_types(&self) -> impl Iterator<Item = Type> {
        self.leaves().iter().map(|leaf| leaf.ty)
    }

    /// Whether the bytes of a value fit in a pointer, in place of its address.
    pub fn fits_in_word(&self) -> bool {
        let is_plain = |leaf: &Leaf| !leaf.is_mlir();
        self.size <= POINTER_SIZE && !self.is_in_memory() && self.leaves().iter().all(is_plain)
    }

    /// Whether a `ref` argument may travel as an address. Tensors and closures must stay SSA values.
    pub fn may_go_by_address(&self) -> bool {
        self.leaves().len() > 1 && !self.has_code && !self.leaves().iter().any(|leaf| leaf.is_mlir())
    }

    /// How many bytes may always be read at the address that a leaf holds.
    pub fn readable_bytes(&self, leaf: usize) -> u64 {
        if self.handles.unbounded_shr(leaf as u32) & 1 == 1 { HEADER_SIZE } else { 0 }
    }

    pub fn fields(&self) -> &[Field] {
        match &self.shape {
            Shape::Fields(fields) => fields,
            _ => &[],
        }
    }

    pub fn variants(&self) -> &[Variant] {
        match &self.shape {
            Shape::Variants { variants, .. } => variants,
            _ => &[],
        }
    }

    pub fn tag(&self) -> Option<Leaf> {
        match self.shape {
            Shape::Variants { tag, .. } => tag,
            _ => None,
        }
    }
}
