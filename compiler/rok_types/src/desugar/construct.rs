//! Tuples, structs, and the literals of collections.

use rok_hir::{self as hir, LangItem, Name, Primitive};

use super::Desugarer;
use crate::inference::Resolution;
use crate::typed::*;
use crate::{Ty, TyKind};

impl Desugarer<'_> {
    pub(super) fn tuple(&mut self, sources: &[hir::ExprId], ty: Ty) -> ExprId {
        let types = self.field_types(ty, 0);
        self.with_elements(
            sources,
            |position| types.get(position).copied(),
            |this, values| this.build.construct(ty, 0, values),
        )
    }

    /// Evaluates the elements of a literal in order, converts each to its type, and builds the literal of them.
    fn with_elements(
        &mut self,
        sources: &[hir::ExprId],
        type_at: impl Fn(usize) -> Option<Ty>,
        build: impl FnOnce(&mut Self, Vec<ExprId>) -> ExprId,
    ) -> ExprId {
        let (mut elements, mut setup) = (self.elements(sources.iter().copied()), Vec::new());
        for (element, ty) in elements.args.iter_mut().zip((0..).map_while(type_at)) {
            element.value = self.coerce(element.value, ty);
        }
        let values = match elements.trailing.is_some() || elements.args.iter().any(|it| it.setup.is_some()) {
            true => self.keep_all(&elements, &mut setup),
            false => elements.args.iter().map(|element| element.value).collect(),
        };
        let literal = build(self, values);
        self.build.sequence(setup, literal)
    }

    /// A unit struct or variant, or the function that makes a tuple one.
    pub(super) fn constructor_value(&mut self, variant: u32, ty: Ty) -> ExprId {
        let TyKind::Function(function) = ty.kind() else { return self.build.construct(ty, variant, []) };
        self.synthetic_closure(function, vec![], |this, fields| {
            this.build.construct(function.result, variant, fields)
        })
    }

    /// The fields that are not written come from `base`, or else have their defaults.
    pub(super) fn struct_literal(
        &mut self,
        ty: Ty,
        variant: u32,
        written: impl Iterator<Item = (Name, hir::ExprId)>,
        base: Option<hir::ExprId>,
    ) -> Option<ExprId> {
        let TyKind::Adt(def, args) = ty.kind() else { return None };
        let declared = &hir::adt_data(self.db, def).variants[variant as usize].fields;
        let (mut fields, mut is_given, mut statements) =
            (Vec::new(), vec![false; declared.len()], Vec::new());
        let mut written: Vec<_> = written
            .map(|(name, source)| (declared.iter().position(|field| field.name == name), source))
            .collect();
        // With a base, fields are evaluated in the order of their declaration (2.3.4).
        if base.is_some() {
            written.sort_by_key(|(index, _)| *index);
        }
        for (index, source) in written {
            let value = self.expr(source);
            let value = if base.is_some() { self.keep(value, &mut statements) } else { value };
            if let Some(index) = index {
                fields.push((index as u32, value));
                is_given[index] = true;
            }
        }
        let base = base.map(|base| {
            let base = self.expr(base);
            self.keep(base, &mut statements)
        });
        if is_given.contains(&false) && hir::adt_data(self.db, def).kind != hir::AdtKind::Union {
            let types = self.field_types(ty, variant);
            for (index, field) in declared.iter().enumerate().filter(|(index, _)| !is_given[*index]) {
                let value = match base {
                    Some(base) => Some(self.build.field(base, index as u32, types[index])),
                    None => field.default.map(|def| self.default_value(Instance { def, args }, types[index])),
                };
                fields.extend(value.map(|value| (index as u32, value)));
            }
        }
        let value = self.build.expr(ExprKind::Construct { variant, fields }, ty);
        Some(self.build.sequence(statements, value))
    }

    pub(super) fn list(&mut self, sources: &[hir::ExprId], ty: Ty) -> Option<ExprId> {
        if let TyKind::Array { element, .. } = ty.kind() {
            return Some(self.array(sources, element));
        }
        let element = self.as_lang_type(ty, LangItem::List)?[0];
        let part = |source: &hir::ExprId| match self.source.exprs[*source].kind {
            hir::ExprKind::Spread(collection) => (self.expr(collection), true),
            _ => (self.expr(*source), false),
        };
        let parts = sources.iter().map(part).collect();
        Some(self.list_of(parts, element))
    }

    /// Each part is an element, or else a collection that is spread.
    pub(super) fn list_of(&mut self, parts: Vec<(ExprId, bool)>, element: Ty) -> ExprId {
        let leading: Vec<ExprId> =
            parts.iter().take_while(|(_, is_spread)| !is_spread).map(|(value, _)| *value).collect();
        let rest = &parts[leading.len()..];
        let array = self.array_of(leading, element);
        let list = self.list_from_array(array);
        if rest.is_empty() {
            return list;
        }
        let mut statements = Vec::new();
        let list = self.keep(list, &mut statements);
        for &(value, is_spread) in rest {
            statements.push(self.at(self.site(value), |this| match is_spread {
                true => this.call_lang(LangItem::ListExtend, &[element, this.ty(value)], &[list, value]),
                false => this.call_collection_method("push", &[list, value]),
            }));
        }
        self.build.sequence(statements, list)
    }

    pub(super) fn list_from_array(&mut self, array: ExprId) -> ExprId {
        let TyKind::Array { element, length } = self.ty(array).kind() else { return self.build.error() };
        self.call_lang(LangItem::ListFromArray, &[element, length], &[array])
    }

    fn array(&mut self, sources: &[hir::ExprId], element: Ty) -> ExprId {
        self.with_elements(sources, |_| Some(element), |this, values| this.array_of(values, element))
    }

    fn array_of(&mut self, values: Vec<ExprId>, element: Ty) -> ExprId {
        let ty = Ty::array(element, values.len());
        self.build.expr(ExprKind::Array(values), ty)
    }

    /// `ty` is an array, a `Slice` or a `List`.
    pub(super) fn byte_string(&mut self, bytes: &[u8], ty: Ty) -> ExprId {
        let byte = Ty::primitive(Primitive::U8);
        let values = bytes.iter().map(|value| self.build.integer((*value).into(), byte)).collect();
        let array = self.array_of(values, byte);
        if self.as_lang_type(ty, LangItem::List).is_some() {
            self.list_from_array(array)
        } else {
            self.coerce(array, ty)
        }
    }

    pub(super) fn repeat(&mut self, source: hir::ExprId, resolution: Resolution, ty: Ty) -> Option<ExprId> {
        let Resolution::TypeConstant(length) = resolution else { return None };
        let value = self.expr(source);
        let Some(list) = self.as_lang_type(ty, LangItem::List) else {
            return Some(self.build.expr(ExprKind::Repeat(value), ty));
        };
        let array =
            self.build.expr(ExprKind::Repeat(value), Ty::new(TyKind::Array { element: list[0], length }));
        Some(self.list_from_array(array))
    }

    /// `{}` may also be a `Set` or `()`.
    pub(super) fn dict(&mut self, entries: &[(hir::ExprId, hir::ExprId)], ty: Ty) -> Option<ExprId> {
        let Some(args) = self.as_lang_type(ty, LangItem::Dict) else {
            return if ty == Ty::unit() { Some(self.build.unit()) } else { self.set(&[], ty) };
        };
        let (entry, count) = (Ty::tuple([args[0], args[1]]), Ty::integer(entries.len() as i128));
        let entries = entries.iter().map(|&(key, value)| {
            let fields = [self.expr(key), self.expr(value)];
            self.build.construct(entry, 0, fields)
        });
        let entries = entries.collect();
        let array = self.array_of(entries, entry);
        Some(self.call_lang(LangItem::DictFromArray, &[args[0], args[1], count], &[array]))
    }

    pub(super) fn set(&mut self, sources: &[hir::ExprId], ty: Ty) -> Option<ExprId> {
        let element = self.as_lang_type(ty, LangItem::Set)?[0];
        let array = self.array(sources, element);
        let TyKind::Array { length, .. } = self.ty(array).kind() else { return Some(array) };
        Some(self.call_lang(LangItem::SetFromArray, &[element, length], &[array]))
    }
}
