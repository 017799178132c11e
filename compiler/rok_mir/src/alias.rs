//! Alias classes, which tell LLVM that two accesses cannot overlap.

use rok_types::Ty;

/// The alias classes of [`MemoryKind::Immutable`] and [`MemoryKind::Values`].
pub const IMMUTABLE_CLASS: u32 = 0;
pub const VALUES_CLASS: u32 = 1;

/// A kind of memory that overlaps no other kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryKind {
    /// Written once, as it is allocated.
    Immutable,
    /// Variables, temporaries and the large elements of collections.
    Values,
    Cell(Ty),
    Elements(Ty),
    Header {
        owner: Ty,
        word: Ty,
    },
}
