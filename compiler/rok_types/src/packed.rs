//! A packed struct or union cannot hold a reference to the collector's memory, which finds only aligned ones.

use rok_hir::{Primitive, Site};
use rustc_hash::FxHashSet;

use crate::items::declared_fields;
use crate::{Db, Ty, TyKind, is_raw_pointer, mlir_type_of};

/// Ends the search in a type that holds itself or grows without end, which is reported elsewhere.
const MAX_PARTS: usize = 10_000;

/// The position and the type of each field that keeps `ty` from being packed, if it is declared so.
pub fn unpackable_fields(db: &dyn Db, ty: Ty) -> Vec<(usize, Ty)> {
    let TyKind::Adt(def, args) = ty.kind() else { return vec![] };
    let declared =
        declared_fields(db, def).value.first().filter(|_| rok_hir::adt_data(db, def).repr.is_packed);
    let fields =
        declared.iter().flat_map(|fields| fields.iter()).map(|it| computed(db, it.substitute(&args)));
    fields.enumerate().filter(|(_, field)| holds_reference(db, *field)).collect()
}

pub fn unpackable_message(db: &dyn Db, ty: Ty, field: Ty) -> (String, &'static str) {
    (
        format!("`{}` is packed, so it cannot hold a `{}`", ty.display(db), field.display(db)),
        "the collector finds only aligned references: remove `packed`, or store an index instead",
    )
}

/// The error if the generic arguments of `ty` put such a reference in one of its fields.
pub(crate) fn instance_error(db: &dyn Db, ty: Ty, site: Site) -> Option<rok_hir::Diagnostic> {
    let TyKind::Adt(def, _) = ty.kind() else { return None };
    let is_generic = |position: usize| declared_fields(db, def).value[0][position].has_params();
    let (_, field) = unpackable_fields(db, ty).into_iter().find(|(position, _)| is_generic(*position))?;
    let (message, help) = unpackable_message(db, ty, field);
    Some(rok_hir::Diagnostic::error(crate::item_check::codes::MALFORMED_TYPE, site, message).help(help))
}

fn computed(db: &dyn Db, ty: Ty) -> Ty {
    if ty.has_params() { ty } else { crate::instance::normalized(db, ty) }
}

fn holds_reference(db: &dyn Db, ty: Ty) -> bool {
    let (mut waiting, mut seen) = (vec![ty], FxHashSet::default());
    while let Some(ty) = waiting.pop().filter(|_| seen.len() < MAX_PARTS) {
        match ty.kind() {
            _ if !seen.insert(ty) || ty.has_error() => {}
            TyKind::Primitive(Primitive::Str) | TyKind::Any(_) => return true,
            TyKind::Function(function) if !function.is_c => return true,
            TyKind::Array { element: part, .. } | TyKind::Layer(part) => waiting.push(part),
            TyKind::Tuple(parts) | TyKind::Sum(parts) => waiting.extend(parts.iter()),
            TyKind::Adt(def, args) => {
                let data = rok_hir::adt_data(db, def);
                let mut declared = declared_fields(db, def).value.iter().flat_map(|fields| fields.iter());
                // The library's handles are raw pointers inside. Its transparent wrappers are meant for C.
                let is_library_type = def.is_in_stdlib(db) && !data.repr.is_transparent;
                if (is_library_type && declared.any(|field| is_raw_pointer(db, field))) || has_buffer(db, ty)
                {
                    return true;
                }
                let fields = declared_fields(db, def).value.iter().flat_map(|fields| fields.iter());
                waiting.extend(fields.map(|field| computed(db, field.substitute(&args))));
            }
            _ => {}
        }
    }
    false
}

/// Whether it is a tensor or another MLIR type that points to memory.
fn has_buffer(db: &dyn Db, ty: Ty) -> bool {
    !ty.has_params()
        && matches!(mlir_type_of(db, ty), Some(Ok(it)) if it.storage.is_some_and(|storage| storage.has_pointers))
}
