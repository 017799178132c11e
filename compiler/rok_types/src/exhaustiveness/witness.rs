//! Values that no arm matches, written as patterns.

use rok_hir::{AdtKind, DefId, VariantShape};

use super::shape::Constructor;
use super::usefulness::MAX_WITNESSES;
use crate::{Db, Ty, TyKind, sum};

#[derive(Clone, Debug)]
pub(super) enum Witness {
    /// No arm looks at this part.
    Any,
    /// A value of a type whose values cannot be listed.
    Other,
    Constructed {
        constructor: Constructor,
        ty: Ty,
        fields: Vec<(u32, Witness)>,
    },
}

pub(super) fn list(db: &dyn Db, witnesses: &[Witness]) -> String {
    if let [Witness::Other] = witnesses {
        return "every value".to_owned();
    }
    let mut shown: Vec<String> =
        witnesses.iter().take(MAX_WITNESSES - 1).map(|it| format!("`{}`", it.display(db))).collect();
    shown.dedup();
    let last = if witnesses.len() == MAX_WITNESSES { Some("more".to_owned()) } else { shown.pop() }
        .unwrap_or_default();
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

impl Witness {
    pub fn has_open_type(&self) -> bool {
        match self {
            Witness::Any => false,
            Witness::Other => true,
            Witness::Constructed { fields, .. } => fields.iter().any(|(_, field)| field.has_open_type()),
        }
    }

    fn display(&self, db: &dyn Db) -> String {
        let Witness::Constructed { constructor, ty, fields } = self else { return "_".to_owned() };
        let field = |index: usize| {
            fields.iter().find(|it| it.0 as usize == index).map_or("_".to_owned(), |it| it.1.display(db))
        };
        match (*constructor, ty.kind()) {
            (Constructor::Alternative(index), _) => match (term_holding(db, *ty, index), field(0)) {
                (alternative, _) if alternative.is_none() => "none".to_owned(),
                (alternative, inner) if inner == "_" => format!("_: {}", alternative.display(db)),
                (_, inner) => inner,
            },
            (Constructor::Variant(index), TyKind::Adt(def, _)) => variant(db, def, index, field),
            (Constructor::Variant(_), TyKind::Tuple(elements)) => {
                format!("({})", (0..elements.len()).map(field).collect::<Vec<_>>().join(", "))
            }
            (Constructor::Variant(_), TyKind::None) => "none".to_owned(),
            (Constructor::Variant(index), _) => (index == 1).to_string(),
            _ => "_".to_owned(),
        }
    }
}

/// Patterns see only a sum's outer layer, so an alternative within a layer is named by that layer.
fn term_holding(db: &dyn Db, ty: Ty, alternative: u32) -> Ty {
    let terms = sum::ordered_terms(db, ty).into_iter().map(sum::unlayered);
    let mut each = terms.flat_map(|term| std::iter::repeat_n(term, sum::alternatives(db, term).len()));
    each.nth(alternative as usize).unwrap_or(ty)
}

fn variant(db: &dyn Db, def: DefId, index: u32, field: impl Fn(usize) -> String) -> String {
    let data = rok_hir::adt_data(db, def);
    let variant = &data.variants[index as usize];
    let name = if data.kind == AdtKind::Enum {
        format!("{}::{}", def.name(db), variant.name)
    } else {
        variant.name.to_string()
    };
    let fields = variant.fields.iter().enumerate().map(|(index, declared)| (declared.name, field(index)));
    match variant.shape {
        VariantShape::Unit => name,
        VariantShape::Tuple => {
            format!("{name}({})", fields.map(|(_, value)| value).collect::<Vec<_>>().join(", "))
        }
        VariantShape::Named => {
            let named =
                fields.filter(|(_, value)| value != "_").map(|(name, value)| format!("{name}: {value}, "));
            format!("{name} {{ {}.. }}", named.collect::<String>())
        }
    }
}
