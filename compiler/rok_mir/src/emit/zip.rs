//! Rebuilds a value of any type leaf by leaf, for the `autodiff` package. A leaf is a float, or a vector or a tensor
//! of floats.

use rok_diagnostics::Diagnostic;
use rok_hir::{AdtKind, DefId, LangItem, Primitive};
use rok_ir::MlirClass;
use rok_ops::TypeText;
use rok_types::{Db, Ty, TyKind};
use rustc_hash::FxHashSet;

use super::{Argument, Emitter, Operand};
use crate::layout::Layout;
use crate::ssa::Flow;

/// The visitor, and the intrinsic beside which the library's own steps are declared.
#[derive(Clone, Copy)]
struct Zip<'a> {
    visitor: &'a Argument,
    intrinsic: DefId,
}

impl Emitter<'_, '_> {
    pub(super) fn has_leaves(&self, ty: Ty) -> bool {
        let (mut waiting, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(ty) = waiting.pop() {
            // A type that holds ever larger instances of itself is refused when it is zipped.
            if is_leaf(self.db, ty) || ty.size() > Ty::MAX_SIZE {
                return true;
            }
            waiting.extend(parts(self.db, ty).into_iter().filter(|part| seen.insert(*part)));
        }
        false
    }

    pub(super) fn require_leaves(&mut self, ty: Ty) -> Flow<Operand> {
        if self.has_leaves(ty) {
            return Ok(Operand::unit());
        }
        let message = format!("`{}` has no floats to differentiate", ty.display(self.db));
        let error = Diagnostic::error(rok_autodiff::codes::NO_FLOATS, self.code.span, message);
        Err(self.fail(error.help(
            "use a float, a vector or a tensor of floats, or a tuple, array, list, `Dict`, struct or enum of those",
        )))
    }

    pub(super) fn zip_intrinsic(&mut self, intrinsic: DefId, arguments: &[Argument]) -> Flow<Operand> {
        let values = arguments[1..].iter().map(|argument| argument.operand.clone()).collect();
        self.zip(Zip { visitor: &arguments[0], intrinsic }, arguments[1].ty, values)
    }

    fn zip(&mut self, zip: Zip, ty: Ty, values: Vec<Operand>) -> Flow<Operand> {
        if !self.has_leaves(ty) {
            return Ok(values[0].clone());
        }
        if let Some((name, args)) = library_step(self.db, ty) {
            let args = [&[zip.visitor.ty], &args[..]].concat();
            let callee = self.library_function(zip.intrinsic, name, &args)?;
            let values = values.into_iter().map(|operand| Argument { ty, operand });
            let arguments = [zip.visitor.clone()].into_iter().chain(values).collect();
            return Ok(self.call_instance(callee, arguments, None)?.result);
        }
        let layout = self.layout(ty)?;
        if !layout.variants().is_empty() {
            return self.zip_variants(zip, ty, &layout, &values);
        }
        let mut fields = vec![];
        for (index, field) in parts(self.db, ty).into_iter().enumerate() {
            let values = values.iter().map(|whole| self.field(whole, &layout, index)).collect();
            fields.push(self.zip(zip, field, values)?);
        }
        Ok(self.assemble(&fields, &layout))
    }

    fn zip_variants(&mut self, zip: Zip, ty: Ty, layout: &Layout, values: &[Operand]) -> Flow<Operand> {
        let (join, differing) = (self.new_join(ty, None)?, self.code.new_block());
        let cases: Vec<_> =
            (0..layout.variants().len()).map(|index| (index, self.code.new_block())).collect();
        self.switch_on_variant(&values[0], layout, cases.clone(), differing);
        for (index, block) in cases {
            let zipped = self.enter(block).and_then(|()| {
                let mut payloads = vec![];
                for value in values {
                    let agreeing = self.code.new_block();
                    self.switch_on_variant(value, layout, vec![(index, agreeing)], differing);
                    self.enter(agreeing)?;
                    payloads.push(self.payload(value, layout, index)?);
                }
                let payload = self.zip(zip, layout.variants()[index].payload, payloads)?;
                self.variant(layout, index, payload, None)
            });
            self.go_to_join(&join, zipped);
        }
        if self.code.try_enter(differing) {
            self.panic(&format!("a `{}` and its derivative are different variants", ty.display(self.db)));
        }
        self.enter_join(&join)
    }
}

fn is_leaf(db: &dyn Db, ty: Ty) -> bool {
    match rok_types::mlir_type_of(db, ty) {
        Some(Ok(mlir)) => {
            let is_value =
                matches!(mlir.class, MlirClass::Number | MlirClass::Vector(_) | MlirClass::Tensor(_));
            is_value && TypeText(&mlir.text).element_or_self().is_float()
        }
        _ => matches!(ty.as_primitive(), Some(Primitive::F32 | Primitive::F64)),
    }
}

/// The function of the library that zips this type, with its generic arguments after the visitor.
fn library_step(db: &dyn Db, ty: Ty) -> Option<(&'static str, Vec<Ty>)> {
    let collection = |name, item| Some((name, rok_types::as_lang_type(db, ty, item)?.to_vec()));
    match ty.kind() {
        _ if is_leaf(db, ty) => Some(("zip_leaves", vec![ty])),
        TyKind::Array { element, length } => Some(("zip_arrays", vec![element, length])),
        _ => collection("zip_lists", LangItem::List).or_else(|| collection("zip_dicts", LangItem::Dict)),
    }
}

/// The types within a value that may hold leaves. Those of a struct or a tuple are its fields, in order.
fn parts(db: &dyn Db, ty: Ty) -> Vec<Ty> {
    let last_argument = |item| rok_types::as_lang_type(db, ty, item)?.last().copied();
    if let Some(element) = last_argument(LangItem::List).or_else(|| last_argument(LangItem::Dict)) {
        return vec![element];
    }
    match ty.kind() {
        TyKind::Tuple(elements) => elements.to_vec(),
        TyKind::Array { element, length } if length.kind() != TyKind::Integer(0) => vec![element],
        TyKind::Sum(_) => rok_types::sum::alternatives(db, ty).to_vec(),
        TyKind::Adt(def, _) if rok_hir::adt_data(db, def).kind != AdtKind::Union => {
            let variants = 0..rok_hir::adt_data(db, def).variants.len() as u32;
            variants.flat_map(|variant| rok_types::field_types(db, ty, variant).to_vec()).collect()
        }
        _ => vec![],
    }
}
