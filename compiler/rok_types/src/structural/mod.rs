//! Compiler-generated bodies: one method of each derivable trait, for tuples, sums, `none` and derives.
//!
//! A body calls the same method on each part of the type, and instantiation resolves those calls.

mod comparison;
mod construction;
mod formatting;
mod hand_off;
mod reflection;
mod rokon;
mod same_index;

use rok_hir::{AdtKind, LangItem};
pub(crate) use same_index::specialize_same_index;

use crate::build::Builder;
use crate::check::site_of;
use crate::lang::owning_trait;
use crate::typed::*;
use crate::{Db, Ty, TyKind, Tys, field_types, instance_signature, sum};

/// Gives nothing for the trait's other methods, which keep their default bodies.
pub(crate) fn structural_body(db: &dyn Db, method: Instance) -> Option<Body> {
    let of_trait = rok_hir::lang_item_of(db, owning_trait(db, method.def)?)?;
    let write = match (of_trait, method.def.name(db).as_str()) {
        (LangItem::PartialEq, "eq") => Writer::equality,
        (LangItem::PartialOrd, "partial_cmp") | (LangItem::Ord, "cmp") => Writer::ordering,
        (LangItem::Hash, "hash") => Writer::hash,
        (LangItem::Clone, "clone") => Writer::copy,
        (LangItem::Default, "default") => Writer::default_value,
        (LangItem::Debug | LangItem::Display, "fmt") => Writer::format,
        (LangItem::Reflect, "type_name_of" | "size_of") => Writer::of_held_value,
        (LangItem::Members, "visible_field") => Writer::visible_field,
        (LangItem::Members, "inherent_methods") => Writer::inherent_methods,
        (LangItem::HandOff, "is_copied_on_hand_off") => Writer::is_copied_on_hand_off,
        (LangItem::HandOff, "crosses_threads_freely") => Writer::crosses_threads_freely,
        (LangItem::HandOff, "copy_for_thread" | "copy_for_thread_but_for") => Writer::itself_unless_copied,
        (LangItem::HandOff, "handed_over") => Writer::handed_over,
        (LangItem::Inspect, "field_names") => Writer::field_names,
        (LangItem::Inspect, "get_field") => Writer::get_field,
        (LangItem::Inspect, "set_field") => Writer::set_field,
        (LangItem::ToRokon, "to_rokon") => Writer::write_rokon,
        (LangItem::FromRokon, "from_rokon") => Writer::read_rokon,
        _ => return None,
    };
    let signature = instance_signature(db, method);
    let mut builder = Builder::new(site_of(db, method.def));
    let params = signature.params.iter().map(|param| builder.temporary(param.ty)).collect();
    let ty = *method.args.first()?;
    let mut writer =
        Writer { db, builder, method, ty, cases: cases(db, ty), params, result: signature.result };
    let value = write(&mut writer)?;
    Some(writer.builder.finish(writer.params, value, signature.result, signature.throws, vec![]))
}

/// One form that a value can take: a variant, the only form of a struct or a tuple, or a term of a sum,
/// which has the term's value as its one field.
#[derive(Clone, Copy)]
struct Case {
    index: u32,
    fields: Tys,
}

/// In the order in which they compare.
fn cases(db: &dyn Db, ty: Ty) -> Vec<Case> {
    let fields: Vec<Tys> = match ty.kind() {
        TyKind::Sum(_) => {
            sum::ordered_terms(db, ty).into_iter().map(|term| Tys::new(&[sum::unlayered(term)])).collect()
        }
        TyKind::Adt(def, _) if rok_hir::adt_data(db, def).kind == AdtKind::Enum => (0..)
            .zip(&rok_hir::adt_data(db, def).variants)
            .map(|(index, _)| field_types(db, ty, index))
            .collect(),
        TyKind::Never => vec![],
        _ => vec![field_types(db, ty, 0)],
    };
    (0..).zip(fields).map(|(index, fields)| Case { index, fields }).collect()
}

struct Writer<'a> {
    db: &'a dyn Db,
    builder: Builder,
    method: Instance,
    ty: Ty,
    cases: Vec<Case>,
    params: Vec<LocalId>,
    result: Ty,
}

impl Writer<'_> {
    fn param(&mut self, position: usize) -> ExprId {
        self.builder.read(self.params[position])
    }

    /// A pattern that matches the case, and a read of each field that it binds.
    fn destructure(&mut self, case: Case) -> (PatternId, Vec<ExprId>) {
        let locals: Vec<LocalId> = case.fields.iter().map(|field| self.builder.temporary(field)).collect();
        let fields: Vec<_> =
            (0..).zip(&locals).map(|(index, &local)| (index, self.builder.binding(local))).collect();
        let pattern = match (self.ty.kind(), &fields[..]) {
            (TyKind::Sum(_), &[(_, term)]) => self.builder.type_test(self.ty, term),
            (_, []) if self.cases.len() == 1 => self.builder.wildcard(self.ty),
            _ => self.builder.pattern(PatternKind::Variant { variant: case.index, fields }, self.ty),
        };
        (pattern, locals.into_iter().map(|local| self.builder.read(local)).collect())
    }

    /// A `match` on a parameter, whose arm for each case is written from the case's fields.
    fn for_each_case(
        &mut self,
        param: usize,
        result: Ty,
        mut arm: impl FnMut(&mut Self, Case, Vec<ExprId>) -> Option<ExprId>,
    ) -> Option<ExprId> {
        let mut arms = Vec::with_capacity(self.cases.len());
        for case in self.cases.clone() {
            let (pattern, fields) = self.destructure(case);
            arms.push((pattern, arm(self, case, fields)?));
        }
        let scrutinee = self.param(param);
        Some(self.builder.match_on(scrutinee, arms, result))
    }

    /// Calls the method that is being written, as `part` implements it.
    fn recurse(&mut self, part: Ty, args: Vec<ExprId>, result: Ty) -> ExprId {
        self.builder.call(
            Instance { def: self.method.def, args: self.method.args.map(|_| part) },
            args,
            result,
        )
    }

    fn call_library(
        &mut self,
        item: LangItem,
        generics: &[Ty],
        args: Vec<ExprId>,
        result: Ty,
    ) -> Option<ExprId> {
        let callee = Instance { def: rok_hir::lang_item(self.db, item)?, args: Tys::new(generics) };
        Some(self.builder.call(callee, args, result))
    }
}
