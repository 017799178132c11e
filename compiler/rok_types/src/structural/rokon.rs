//! `#[derive(Rokon)]`. The bodies only hand names and fields to `stdlib/std/rokon/derived.rok`, which has the rules.

use rok_hir::{AdtData, AdtKind, LangItem, VariantShape};

use super::{Case, Writer};
use crate::typed::*;
use crate::{Ty, TyKind, Tys, instance_signature};

impl<'a> Writer<'a> {
    pub(super) fn write_rokon(&mut self) -> Option<ExprId> {
        let (result, values_type) = (self.result, self.param_type(LangItem::RokonForm, 3)?);
        self.for_each_case(0, result, |writer, case, fields| {
            let encode = |(field, ty)| writer.recurse(ty, vec![field], result);
            let values = fields.into_iter().zip(case.fields.iter()).map(encode).collect();
            let mut args = writer.names_of(case)?;
            args.push(writer.list(values, values_type)?);
            writer.call_rokon(LangItem::RokonForm, &[], args)
        })
    }

    pub(super) fn read_rokon(&mut self) -> Option<ExprId> {
        let (name, data) = self.declaration()?;
        if data.kind != AdtKind::Enum {
            return self.read_case(*self.cases.first()?);
        }
        let variants = self.names(data.variants.iter().map(|variant| variant.name.to_string()).collect())?;
        let args = vec![self.param(0), self.builder.string(name), variants];
        let chosen = self.call_rokon(LangItem::RokonVariant, &[], args)?;
        let mut arms = vec![];
        for case in self.cases.clone() {
            let index = PatternKind::Literal(Literal::Integer(case.index.into()));
            arms.push((self.builder.pattern(index, Ty::usize()), self.read_case(case)?));
        }
        let message = self.builder.string("internal error: entered unreachable code");
        arms.push((
            self.builder.wildcard(Ty::usize()),
            self.call_rokon(LangItem::Panic, &[], vec![message])?,
        ));
        Some(self.builder.match_on(chosen, arms, self.ty))
    }

    fn read_case(&mut self, case: Case) -> Option<ExprId> {
        let TyKind::Adt(_, generics) = self.ty.kind() else { return None };
        let declared = &self.declaration()?.1.variants[case.index as usize].fields;
        let (mut args, mut statements, mut values) = (self.names_of(case)?, vec![], vec![]);
        args.push(self.param(0));
        let written = self.call_rokon(LangItem::RokonFields, &[], args)?;
        let written = self.builder.store(written, &mut statements);
        for (index, (field, ty)) in (0..).zip(declared.iter().zip(case.fields.iter())) {
            let mut ask = |item, generics: &[Ty]| {
                let args = vec![self.builder.read(written), self.builder.integer(index, Ty::usize())];
                self.call_rokon(item, generics, args)
            };
            let value = ask(LangItem::RokonField, &[ty])?;
            values.push(match field.default {
                None => value,
                Some(def) => {
                    let is_written = ask(LangItem::RokonHasField, &[])?;
                    let default = self.builder.expr(ExprKind::Const(Instance { def, args: generics }), ty);
                    self.builder.if_else(is_written, value, Some(default), ty)
                }
            });
        }
        let value = self.builder.construct(self.ty, case.index, values);
        Some(self.builder.sequence(statements, value))
    }

    fn declaration(&self) -> Option<(&'static str, &'a AdtData)> {
        let TyKind::Adt(def, _) = self.ty.kind() else { return None };
        Some((def.name(self.db).as_str(), rok_hir::adt_data(self.db, def)))
    }

    /// Of the type, of the variant, which a struct leaves empty, and of the fields, where a positional one is empty.
    fn names_of(&mut self, case: Case) -> Option<Vec<ExprId>> {
        let (name, data) = self.declaration()?;
        let variant = &data.variants[case.index as usize];
        let is_named = variant.shape == VariantShape::Named;
        let fields =
            variant.fields.iter().map(|field| if is_named { field.name.as_str() } else { "" }.into());
        let own_name = if data.kind == AdtKind::Enum { variant.name.as_str() } else { "" };
        Some(vec![self.builder.string(name), self.builder.string(own_name), self.names(fields.collect())?])
    }

    fn names(&mut self, names: Vec<String>) -> Option<ExprId> {
        self.string_list(names, self.param_type(LangItem::RokonForm, 2)?)
    }

    fn param_type(&self, item: LangItem, position: usize) -> Option<Ty> {
        let function = Instance { def: rok_hir::lang_item(self.db, item)?, args: Tys::EMPTY };
        Some(instance_signature(self.db, function).params.get(position)?.ty)
    }

    fn call_rokon(&mut self, item: LangItem, generics: &[Ty], args: Vec<ExprId>) -> Option<ExprId> {
        let callee = Instance { def: rok_hir::lang_item(self.db, item)?, args: Tys::new(generics) };
        Some(self.builder.call(callee, args, instance_signature(self.db, callee).result))
    }
}
