//! Structs, unions and enums, with their derives.

use rok_diagnostics::nearest_name;
use rok_syntax::ast::{self, ItemKind};

use super::{Lowerer, Signature};
use crate::attributes::{named, template, words};
use crate::{
    AdtData, AdtKind, DefId, Field, GenericArgs, LangItem, Name, Path, PathRoot, Primitive, Site, TypeRef,
    TypeRefKind, Variant, VariantShape, Visibility, codes, lang_item,
};

const DERIVABLE: [(&str, LangItem); 12] = [
    ("Clone", LangItem::Clone),
    ("Copy", LangItem::Copy),
    ("Debug", LangItem::Debug),
    ("Default", LangItem::Default),
    ("PartialEq", LangItem::PartialEq),
    ("Eq", LangItem::Eq),
    ("PartialOrd", LangItem::PartialOrd),
    ("Ord", LangItem::Ord),
    ("Hash", LangItem::Hash),
    ("Rokon", LangItem::ToRokon),
    ("Pod", LangItem::Pod),
    ("Inspect", LangItem::Inspect),
];

pub(crate) fn is_builtin_derive(name: &str) -> bool {
    DERIVABLE.iter().any(|entry| entry.0 == name)
}

impl Lowerer<'_> {
    pub fn adt(&mut self, site: Site) -> Signature {
        let item = &self.source.syntax.node;
        let (kind, generics, variants) = match &item.kind {
            ItemKind::Struct(it) => {
                (AdtKind::Struct, &it.generics, vec![self.variant(&it.name, &it.fields, None)])
            }
            ItemKind::Union(it) => {
                (AdtKind::Union, &it.generics, vec![self.variant(&it.name, &it.fields, None)])
            }
            ItemKind::Enum(it) => {
                (AdtKind::Enum, &it.generics, it.variants.iter().map(|it| self.enum_variant(it)).collect())
            }
            _ => return Signature::Module,
        };
        let mlir_type = named(&item.attributes, "mlir_type").find_map(|attribute| template(&attribute.input));
        Signature::Adt(AdtData {
            site,
            kind,
            generics: self.generics(generics),
            variants,
            derives: if kind == AdtKind::Union { vec![] } else { self.derives(&item.attributes) },
            repr: self.source.attributes.repr,
            mlir_type: mlir_type.map(|text| (self.template(text), self.site(text.span))),
        })
    }

    fn enum_variant(&mut self, variant: &ast::Variant) -> Variant {
        let discriminant = variant.discriminant.as_ref().map(|value| {
            let site = self.site(value.span);
            let path = Path {
                root: PathRoot::Primitive(Primitive::I64),
                args: GenericArgs::default(),
                members: vec![],
                site,
            };
            self.anonymous_const(value, Some(TypeRef { kind: TypeRefKind::Path(path), site }))
        });
        let is_default = named(&variant.attributes, "default").next().is_some();
        Variant {
            discriminant,
            is_default,
            ..self.variant(&variant.name, &variant.fields, Some(Visibility::Public))
        }
    }

    fn variant(&mut self, name: &ast::Name, fields: &ast::Fields, visibility: Option<Visibility>) -> Variant {
        let (shape, fields) = match fields {
            ast::Fields::Unit => (VariantShape::Unit, &[][..]),
            ast::Fields::Tuple(fields) => (VariantShape::Tuple, &fields[..]),
            ast::Fields::Named(fields) => (VariantShape::Named, &fields[..]),
        };
        let fields =
            fields.iter().enumerate().map(|(index, field)| self.field(index, field, visibility)).collect();
        Variant {
            name: name.into(),
            site: self.site(name.span),
            shape,
            fields,
            discriminant: None,
            is_default: false,
        }
    }

    fn field(
        &mut self,
        index: usize,
        field: &ast::FieldDeclaration,
        visibility: Option<Visibility>,
    ) -> Field {
        let ty = self.ty(&field.ty);
        Field {
            name: field.name.as_ref().map_or_else(|| Name::new(&index.to_string()), Name::from),
            site: self.site(field.name.as_ref().map_or(field.span, |name| name.span)),
            visibility: visibility
                .unwrap_or_else(|| Visibility::written(self.db, field.visibility.reach, self.def)),
            default: field.default.as_ref().map(|value| self.anonymous_const(value, Some(ty.clone()))),
            ty,
        }
    }

    fn derives(&mut self, attributes: &[ast::Attribute]) -> Vec<(DefId, Site)> {
        let mut derives: Vec<(DefId, Site)> = vec![];
        for name in named(attributes, "derive").filter_map(|attribute| words(&attribute.input)).flatten() {
            match self.derivable(name) {
                Some(def) if derives.iter().any(|derived| derived.0 == def) => {
                    self.error(
                        codes::INVALID_DERIVE,
                        name.span,
                        format!("`{}` is derived twice", name.text),
                        "remove one",
                    );
                }
                def => derives.extend(def.map(|def| (def, self.site(name.span)))),
            }
        }
        // `Rokon` stands for two traits.
        let writer = derives.iter().find(|derived| Some(derived.0) == lang_item(self.db, LangItem::ToRokon));
        derives.extend(lang_item(self.db, LangItem::FromRokon).zip(writer.map(|derived| derived.1)));
        derives
    }

    fn derivable(&mut self, name: &ast::Name) -> Option<DefId> {
        let text = name.text.as_str();
        if let Some((_, item)) = DERIVABLE.iter().find(|entry| entry.0 == text) {
            return lang_item(self.db, *item);
        }
        let names = DERIVABLE.map(|entry| entry.0);
        let help = match nearest_name(text, names) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!(
                "write `impl {text} for {}`; the derivable traits are {}",
                self.def.name(self.db),
                names.join(", ")
            ),
        };
        self.error(codes::INVALID_DERIVE, name.span, format!("`{text}` cannot be derived"), help);
        None
    }
}
