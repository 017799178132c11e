//! What each byte of a `Pod` value is, so that `reinterpret` reads no padding and makes no invalid value.

use rok_hir::Primitive;
use rok_types::{Db, Ty, TyKind};

use super::{Layout, Shape};

// `stdlib/bare/cast.rok` reads these.
const FREE: u8 = b'.';
const PADDING: u8 = b'p';
const BOOL: u8 = b'b';
const START_OF_CHAR: u8 = b'c';

impl Layout {
    /// A letter for each byte of `ty`, whose layout this is. Empty if every byte counts and may be anything.
    pub fn byte_kinds(&self, db: &dyn Db, ty: Ty) -> String {
        let mut kinds = kinds_of(db, ty, self);
        if kinds.iter().all(|kind| *kind == FREE) {
            kinds.clear();
        }
        kinds.into_iter().map(char::from).collect()
    }
}

fn kinds_of(db: &dyn Db, ty: Ty, layout: &Layout) -> Vec<u8> {
    match (ty.kind(), &layout.shape) {
        _ if layout.size == 0 => vec![],
        (TyKind::Primitive(Primitive::Bool), _) => vec![BOOL],
        (TyKind::Primitive(Primitive::Char), _) => vec![START_OF_CHAR, FREE, FREE, FREE],
        (TyKind::Array { element: ty, .. }, Shape::Array { element, length }) => {
            kinds_of(db, ty, element).repeat(*length as usize)
        }
        (_, Shape::Fields(fields)) => {
            let mut kinds = vec![];
            for (field, ty) in fields.iter().zip(rok_types::field_types(db, ty, 0).iter()) {
                kinds.resize(field.offset as usize, PADDING);
                kinds.extend(kinds_of(db, ty, &field.layout));
            }
            kinds.resize(layout.size as usize, PADDING);
            kinds
        }
        _ => vec![FREE; layout.size as usize],
    }
}
