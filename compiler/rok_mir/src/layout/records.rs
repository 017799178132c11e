//! Layouts of structs, tuples, unions and arrays, as C has them.

use std::rc::Rc;

use rok_hir::Repr;

use super::{Field, Layout, Leaf, Niche, Shape};

/// A value with more scalars than this stays in memory.
const MAX_LEAVES: usize = 12;
/// The limit is higher with an MLIR type among them, since tensors fuse only while they are SSA values.
const MAX_LEAVES_WITH_MLIR_TYPE: usize = 48;

pub(super) fn are_few(leaves: &[Leaf]) -> bool {
    let has_mlir_type = leaves.iter().any(|leaf| leaf.is_mlir());
    leaves.len() <= if has_mlir_type { MAX_LEAVES_WITH_MLIR_TYPE } else { MAX_LEAVES }
}

pub(super) fn aligned(offset: u64, align: u64) -> u64 {
    offset.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

/// The fields in order, each at its alignment.
pub fn record(parts: Vec<Rc<Layout>>, repr: Repr) -> Layout {
    let (mut end, mut first_leaf) = (0, 0);
    let mut fields = Vec::with_capacity(parts.len());
    for layout in parts {
        let offset = if repr.is_packed { end } else { aligned(end, layout.align) };
        end = offset.saturating_add(layout.size);
        let leaf_count = layout.leaves().len();
        fields.push(Field { offset, first_leaf, layout });
        first_leaf += leaf_count;
    }
    let mut whole = around(&fields, end, repr);
    if fields.iter().all(|field| !field.layout.is_in_memory()) {
        let leaves_of = |field: &Field| -> Vec<Leaf> {
            field.layout.leaves().iter().map(|leaf| leaf.shifted(field.offset)).collect()
        };
        let leaves: Vec<_> = fields.iter().flat_map(leaves_of).collect();
        let handles = fields.iter().map(|field| field.layout.handles.unbounded_shl(field.first_leaf as u32));
        whole.handles = handles.fold(0, |all, more| all | more);
        whole.leaves = (are_few(&leaves) || whole.unstorable.is_some()).then_some(leaves);
    }
    whole.niche = fields.iter().filter_map(niche_of).rev().max_by_key(|niche| niche.count);
    Layout { shape: Shape::Fields(fields), ..whole }
}

fn niche_of(field: &Field) -> Option<Niche> {
    let niche = field.layout.niche?;
    Some(Niche { leaf: Leaf { offset: niche.leaf.offset.checked_add(field.offset)?, ..niche.leaf }, ..niche })
}

pub(super) fn union(parts: Vec<Rc<Layout>>, repr: Repr) -> Layout {
    let end = parts.iter().map(|part| part.size).max().unwrap_or(0);
    let fields: Vec<_> = parts.into_iter().map(|layout| Field { offset: 0, first_leaf: 0, layout }).collect();
    let whole = around(&fields, end, repr);
    Layout { leaves: (end == 0).then(Vec::new), shape: Shape::Fields(fields), ..whole }
}

fn around(fields: &[Field], end: u64, repr: Repr) -> Layout {
    let natural = fields.iter().map(|field| field.layout.align).max().filter(|_| !repr.is_packed);
    let align = natural.max(repr.align).unwrap_or(1);
    Layout {
        size: aligned(end, align),
        align,
        leaves: None,
        has_pointers: fields.iter().any(|field| field.layout.has_pointers),
        unstorable: fields.iter().find_map(|field| field.layout.unstorable),
        has_code: fields.iter().any(|field| field.layout.has_code),
        handles: 0,
        niche: None,
        shape: Shape::Opaque,
    }
}

pub(super) fn array(element: Rc<Layout>, length: u64) -> Layout {
    let size = element.size.saturating_mul(length);
    Layout {
        size,
        align: element.align,
        leaves: (size == 0).then(Vec::new),
        has_pointers: element.has_pointers,
        unstorable: element.unstorable,
        has_code: element.has_code,
        handles: 0,
        niche: None,
        shape: Shape::Array { element, length },
    }
}
