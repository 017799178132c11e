//! Layouts of enums and sums: a tag or a niche, and storage that the payloads share.

use std::rc::Rc;

use rok_hir::Repr;
use rok_ir::Type;
use rok_types::Ty;

use super::records::{aligned, are_few};
use super::{Layout, Leaf, Niche, Shape, Variant};
use crate::ssa::integer_of_size;

pub(super) struct Case {
    pub tag: i128,
    pub payload: Ty,

    pub layout: Rc<Layout>,
}

struct Encoding {
    tag: Option<Leaf>,
    variants: Vec<Variant>,
    niche: Option<Niche>,
}

pub(super) fn choice(cases: &[Case], repr: Repr, keeps_floats_apart: bool) -> Layout {
    let is_fixed = repr.is_c || repr.tag.is_some();
    let encoding = (!is_fixed).then(|| untagged(cases)).flatten().unwrap_or_else(|| tagged(cases, repr));
    let Encoding { tag, variants, niche } = encoding;
    let placed = || cases.iter().zip(&variants).map(|(case, variant)| (&case.layout, variant.offset));
    let ends = placed().map(|(layout, offset)| offset.saturating_add(layout.size));
    let end = ends.chain(tag.map(Leaf::end)).max().unwrap_or(0);
    let tag_align = tag.filter(|_| variants.iter().all(|variant| variant.tag.is_some())).map(|tag| tag.size);
    let align =
        cases.iter().map(|case| case.layout.align).chain(tag_align).chain(repr.align).max().unwrap_or(1);
    let leaves =
        placed().flat_map(|(layout, offset)| layout.leaves().iter().map(move |leaf| leaf.shifted(offset)));
    let is_small = cases.iter().all(|case| !case.layout.is_in_memory());
    Layout {
        size: aligned(end, align),
        align,
        leaves: is_small.then(|| overlay(leaves.chain(tag).collect(), keeps_floats_apart)).flatten(),
        has_pointers: cases.iter().any(|case| case.layout.has_pointers),
        unstorable: cases.iter().find_map(|case| case.layout.unstorable),
        has_code: cases.iter().any(|case| case.layout.has_code),
        handles: 0,
        niche,
        shape: Shape::Variants { tag, variants },
    }
}

fn variant(case: &Case, tag: Option<u64>, offset: u64) -> Variant {
    Variant { tag, payload: case.payload, offset }
}

/// Where only one case has a payload, the others can hide in its niche.
fn untagged(cases: &[Case]) -> Option<Encoding> {
    if cases.len() <= 1 {
        let niche = cases.first().and_then(|only| only.layout.niche);
        return Some(Encoding {
            tag: None,
            variants: cases.iter().map(|only| variant(only, None, 0)).collect(),
            niche,
        });
    }
    let mut holders = cases.iter().enumerate().filter(|(_, case)| case.layout.size > 0);
    let (Some((holder, case)), None) = (holders.next(), holders.next()) else { return None };
    let others = cases.len() as u64 - 1;
    let niche = case.layout.niche.filter(|niche| niche.count >= others)?;
    let tag_of =
        |index: usize| (index != holder).then(|| niche.start + (index - usize::from(index > holder)) as u64);
    Some(Encoding {
        tag: Some(niche.leaf),
        variants: cases.iter().enumerate().map(|(index, case)| variant(case, tag_of(index), 0)).collect(),
        niche: (niche.count > others).then(|| Niche {
            start: niche.start + others,
            count: niche.count - others,
            ..niche
        }),
    })
}

fn tagged(cases: &[Case], repr: Repr) -> Encoding {
    let least = cases.iter().map(|case| case.tag).min().unwrap_or(0);
    let greatest = cases.iter().map(|case| case.tag).max().unwrap_or(0);
    let fits = |bits: &u32| match least < 0 {
        true => least >= -(1 << (bits - 1)) && greatest < 1 << (bits - 1),
        false => greatest < 1 << bits,
    };
    let needed = [8, 16, 32].into_iter().find(fits).unwrap_or(64);
    let bits = repr.tag.and_then(|tag| tag.bits()).unwrap_or(if repr.is_c { needed.max(32) } else { needed });
    let tag = Leaf::new(0, integer_of_size((bits / 8).into()));
    let mask = u64::MAX >> (64 - bits);
    let common_align = cases.iter().map(|case| case.layout.align).max().filter(|_| repr.is_c);
    let place = |case: &Case| {
        let offset = aligned(tag.size, common_align.unwrap_or(case.layout.align));
        variant(case, Some(case.tag as u64 & mask), offset)
    };
    let variants: Vec<_> = cases.iter().map(place).collect();
    let last = variants.iter().filter_map(|variant| variant.tag).max().unwrap_or(0);
    let niche = (last < mask).then(|| Niche { leaf: tag, start: last + 1, count: mask - last });
    Encoding { tag: Some(tag), variants, niche }
}

/// The scalars that can carry each of these, where any that overlap become one integer or pointer.
fn overlay(mut leaves: Vec<Leaf>, keeps_floats_apart: bool) -> Option<Vec<Leaf>> {
    leaves.sort_by_key(|leaf| (leaf.offset, std::cmp::Reverse(leaf.size)));
    let mut carriers: Vec<Leaf> = vec![];
    for leaf in leaves {
        match carriers.last_mut().filter(|carrier| leaf.offset < carrier.end()) {
            None => carriers.push(leaf),
            Some(carrier) if *carrier == leaf => {}
            Some(carrier) if keeps_floats_apart && (carrier.is_float() || leaf.is_float()) => return None,
            Some(carrier) if carrier.is_mlir() || leaf.is_mlir() || leaf.end() > carrier.end() => {
                return None;
            }
            Some(carrier) if carrier.ty == Type::Ptr || leaf.ty == Type::Ptr => carrier.ty = Type::Ptr,
            Some(carrier) => carrier.ty = integer_of_size(carrier.size),
        }
    }
    are_few(&carriers).then_some(carriers)
}
