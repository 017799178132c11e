//! The methods of `Reflect`, `Inspect` and the library's `Members` that depend on a type's declaration.

use rok_hir::{AdtKind, DefId, DefKind, LangItem, Name, Visibility};

use super::Writer;
use crate::generics::{has_untyped_params, identity_args};
use crate::items::declared_signature;
use crate::solve::Solver;
use crate::typed::*;
use crate::{Ty, TyKind, Tys, field_types, instance_signature};

/// Of a struct or a tuple.
#[derive(Clone, Copy)]
struct Field {
    index: u32,
    name: Name,
    ty: Ty,
    visibility: Visibility,
}

fn any() -> Ty {
    Ty::new(TyKind::Any(Tys::EMPTY))
}

impl Writer<'_> {
    /// Asks the value that a sum or an `any` holds. Other types keep the default body.
    pub(super) fn of_held_value(&mut self) -> Option<ExprId> {
        let result = self.result;
        if self.ty.is_sum() {
            return self.for_each_case(0, result, |writer, case, term| {
                Some(writer.recurse(case.fields[0], term, result))
            });
        }
        let widen = Instance { def: rok_hir::lang_item(self.db, LangItem::AsReflect)?, args: Tys::EMPTY };
        let reflecting = Some(instance_signature(self.db, widen).result).filter(|_| self.ty.is_any())?;
        let value = self.param(0);
        let value = self.store_in_any(value);
        let value = self.builder.call(widen, vec![value], reflecting);
        Some(self.recurse(reflecting, vec![value], result))
    }

    /// The field that the generic arguments name, if their module can see it. The default body panics.
    pub(super) fn visible_field(&mut self) -> Option<ExprId> {
        let [_, TyKind::Text(name), TyKind::Text(module)] =
            self.method.args.iter().map(|it| it.kind()).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let is_visible = |field: &Field| match field.visibility {
            Visibility::Public => true,
            Visibility::Private(owner) => module.as_str() == owner.path(self.db),
            Visibility::Within(owner) => format!("{module}::").starts_with(&(owner.path(self.db) + "::")),
        };
        let field = self.fields().into_iter().find(|field| field.name == name).filter(is_visible)?;
        let value = self.field(field);
        Some(self.store_in_any(value))
    }

    pub(super) fn field_names(&mut self) -> Option<ExprId> {
        self.string_list(self.fields().iter().map(|field| field.name.to_string()).collect(), self.result)
    }

    pub(super) fn get_field(&mut self) -> Option<ExprId> {
        let otherwise = self.builder.none_as(self.result);
        self.by_field_name(otherwise, |writer, field| {
            let value = writer.field(field);
            let value = writer.store_in_any(value);
            Some(writer.builder.convert(value, writer.result))
        })
    }

    pub(super) fn set_field(&mut self) -> Option<ExprId> {
        let otherwise = self.builder.bool(false);
        self.by_field_name(otherwise, |writer, field| {
            let place = writer.field(field);
            let args = vec![writer.builder.by_ref(place), writer.param(2)];
            writer.call_library(LangItem::SetField, &[field.ty], args, Ty::bool())
        })
    }

    /// A `List<MethodInfo>`, by name.
    pub(super) fn inherent_methods(&mut self) -> Option<ExprId> {
        let (db, ty) = (self.db, self.ty);
        let applies = |def: &&DefId| {
            rok_hir::impl_data(db, **def).of_trait.is_none()
                && Solver::closed(db).apply_impl(**def, ty).is_some()
        };
        let members = rok_hir::all_impls(db)
            .iter()
            .filter(applies)
            .flat_map(|def| &rok_hir::impl_data(db, *def).members);
        let is_listed = |def: DefId| {
            def.kind(db) == DefKind::Function
                && (!def.is_in_stdlib(db) || def.visibility(db) == Visibility::Public)
        };
        let mut methods: Vec<_> = members.filter(|(_, def)| is_listed(*def)).collect();
        methods.sort_by_key(|(name, _)| name.as_str());
        let info = crate::as_lang_type(db, self.result, LangItem::List)?[0];
        let infos =
            methods.into_iter().map(|(_, def)| self.method_info(*def, info)).collect::<Option<_>>()?;
        self.list(infos, self.result)
    }

    fn method_info(&mut self, def: DefId, info: Ty) -> Option<ExprId> {
        let (db, has_self) = (self.db, rok_hir::function_data(self.db, def).has_self);
        let declared = &declared_signature(db, def).value;
        let params: Vec<_> =
            declared.params.iter().skip(has_self.into()).map(|param| param.ty.display(db)).collect();
        let result = match has_untyped_params(db, def) {
            true => declared.result,
            false => crate::infer::result_type(db, Instance { def, args: identity_args(db, def) }, None),
        };
        let fields = [
            self.builder.string(def.name(db).as_str()),
            self.builder.integer(params.len() as i128, Ty::usize()),
            self.builder.bool(!has_self),
            self.string_list(params, field_types(db, info, 0)[3])?,
            self.builder.string(&result.display(db)),
        ];
        Some(self.builder.construct(info, 0, fields))
    }

    fn fields(&self) -> Vec<Field> {
        let declared = |index: usize| match self.ty.kind() {
            TyKind::Tuple(_) => Some((Name::new(&index.to_string()), Visibility::Public)),
            TyKind::Adt(def, _) if self.ty.adt_kind(self.db) == Some(AdtKind::Struct) => {
                let field = &rok_hir::adt_data(self.db, def).variants[0].fields[index];
                Some((field.name, field.visibility))
            }
            _ => None,
        };
        let field = |(index, ty)| {
            declared(index).map(|(name, visibility)| Field { index: index as u32, name, ty, visibility })
        };
        field_types(self.db, self.ty, 0).iter().enumerate().filter_map(field).collect()
    }

    fn field(&mut self, field: Field) -> ExprId {
        let whole = self.param(0);
        self.builder.field(whole, field.index, field.ty)
    }

    /// A `match` on the second parameter, with an arm for each field.
    fn by_field_name(
        &mut self,
        otherwise: ExprId,
        arm: impl Fn(&mut Self, Field) -> Option<ExprId>,
    ) -> Option<ExprId> {
        let mut arms = vec![];
        for field in self.fields() {
            arms.push((
                self.builder.pattern(PatternKind::Literal(Literal::Str(field.name)), Ty::str()),
                arm(self, field)?,
            ));
        }
        arms.push((self.builder.wildcard(Ty::str()), otherwise));
        let name = self.param(1);
        Some(self.builder.match_on(name, arms, self.result))
    }

    fn store_in_any(&mut self, value: ExprId) -> ExprId {
        if self.builder.ty(value) == any() { value } else { self.builder.convert(value, any()) }
    }

    pub(super) fn string_list(&mut self, texts: Vec<String>, list: Ty) -> Option<ExprId> {
        let elements = texts.iter().map(|text| self.builder.string(text)).collect();
        self.list(elements, list)
    }

    pub(super) fn list(&mut self, elements: Vec<ExprId>, list: Ty) -> Option<ExprId> {
        let (element, length) = (crate::as_lang_type(self.db, list, LangItem::List)?[0], elements.len());
        let array = self.builder.expr(ExprKind::Array(elements), Ty::array(element, length));
        self.call_library(LangItem::ListFromArray, &[element, Ty::integer(length as i128)], vec![array], list)
    }
}
