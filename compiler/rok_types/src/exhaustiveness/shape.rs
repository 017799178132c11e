//! Patterns reduced to constructors and their fields, and the constructors that each type has.

use std::rc::Rc;

use indexmap::IndexSet;
use rok_hir::{DefId, Name, Primitive};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::sum::{self, Route};
use crate::typed::{Body, Literal, PatternId, PatternKind};
use crate::{Db, Instance, Ty, TyKind, Tys};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Constructor {
    /// Of an enum, or the only one of a struct or a tuple, or `false` and `true`.
    Variant(u32),
    /// An index into a sum's alternatives. Its one field is the value.
    Alternative(u32),
    /// Both ends are included.
    Range(i128, i128),
    /// A string or a float.
    Text(Name),
    Const(Instance),
    /// A test of an `any` or of a generic type. Its one field is the value.
    Type(Ty),
    /// Matches some values, but nothing more is known.
    Opaque(PatternId),
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Wildcard,
    /// The fields that matter, each with its position.
    Constructed {
        constructor: Constructor,
        ty: Ty,
        fields: Vec<(u32, Shape)>,
    },
    /// An empty one matches nothing.
    Or(Vec<Shape>),
}

impl Shape {
    pub fn is_wildcard(&self) -> bool {
        matches!(self, Shape::Wildcard)
    }

    fn leaf(constructor: Constructor, ty: Ty) -> Shape {
        Shape::Constructed { constructor, ty, fields: vec![] }
    }

    fn wrapping(constructor: Constructor, ty: Ty, inner: Shape) -> Shape {
        Shape::Constructed {
            constructor,
            ty,
            fields: if inner.is_wildcard() { vec![] } else { vec![(0, inner)] },
        }
    }

    fn any_of(mut shapes: Vec<Shape>) -> Shape {
        shapes.retain(|shape| !matches!(shape, Shape::Or(none) if none.is_empty()));
        if shapes.len() == 1 { shapes.remove(0) } else { Shape::Or(shapes) }
    }

    /// What a shape of a sum asks of one of its alternatives.
    fn within(&self, alternative: u32) -> Shape {
        match self {
            Shape::Wildcard => Shape::Wildcard,
            Shape::Or(shapes) => {
                Shape::any_of(shapes.iter().map(|shape| shape.within(alternative)).collect())
            }
            Shape::Constructed { constructor, fields, .. }
                if *constructor == Constructor::Alternative(alternative) =>
            {
                fields.first().map_or(Shape::Wildcard, |(_, inner)| inner.clone())
            }
            Shape::Constructed { .. } => Shape::Or(vec![]),
        }
    }
}

pub(super) struct Shapes<'a> {
    db: &'a dyn Db,
    owner: DefId,
    body: &'a Body,
    sums: FxHashMap<Ty, Rc<Alternatives>>,
}

struct Alternatives {
    all: Vec<Ty>,
    /// Empty unless each alternative is a term of its own that only a test for its very type matches.
    plain: IndexSet<Ty, FxBuildHasher>,
}

impl<'a> Shapes<'a> {
    pub fn new(db: &'a dyn Db, owner: DefId, body: &'a Body) -> Self {
        Shapes { db, owner, body, sums: FxHashMap::default() }
    }

    pub fn of(&mut self, id: PatternId) -> Shape {
        let pattern = &self.body.patterns[id];
        let leaf = |constructor| Shape::leaf(constructor, pattern.ty);
        match &pattern.kind {
            PatternKind::Wildcard | PatternKind::Binding { inner: None, .. } | PatternKind::Error => {
                Shape::Wildcard
            }
            PatternKind::Binding { inner: Some(inner), .. } | PatternKind::Rest { inner, .. } => {
                self.of(*inner)
            }
            PatternKind::Literal(Literal::Bool(value)) => leaf(Constructor::Variant(u32::from(*value))),
            PatternKind::Literal(Literal::Float(text) | Literal::Str(text)) => leaf(Constructor::Text(*text)),
            PatternKind::Literal(value) => {
                range(*value, *value, true, pattern.ty).unwrap_or(leaf(Constructor::Opaque(id)))
            }
            PatternKind::Range { start, end, is_inclusive } => {
                range(*start, *end, *is_inclusive, pattern.ty).unwrap_or(leaf(Constructor::Opaque(id)))
            }
            PatternKind::Const(instance) => leaf(Constructor::Const(*instance)),
            PatternKind::Variant { variant, fields } => {
                let mut fields: Vec<_> =
                    fields.iter().map(|(index, field)| (*index, self.of(*field))).collect();
                fields.retain(|(_, field)| !field.is_wildcard());
                Shape::Constructed { constructor: Constructor::Variant(*variant), ty: pattern.ty, fields }
            }
            PatternKind::TypeTest { inner, layers } => self.type_test(id, *inner, *layers),
            PatternKind::Or(alternatives) => {
                Shape::any_of(alternatives.iter().map(|it| self.of(*it)).collect())
            }
        }
    }

    fn type_test(&mut self, id: PatternId, inner: PatternId, layers: Tys) -> Shape {
        let (from, to) = (self.body.patterns[id].ty, self.body.patterns[inner].ty);
        let inner = self.of(inner);
        let alternatives = self.alternatives(from);
        let wrap = |index: usize, shape| match from.is_sum() {
            true => Shape::wrapping(Constructor::Alternative(index as u32), from, shape),
            false => shape,
        };
        if let Some(index) = alternatives.plain.get_index_of(&to) {
            return wrap(index, inner);
        }
        let routes = sum::routes(self.db, from, to, layers).into_iter().zip(&alternatives.all).enumerate();
        let matching = routes.filter_map(|(index, (route, &ty))| {
            let narrowed =
                |target: usize| if to.is_sum() { inner.within(target as u32) } else { inner.clone() };
            let shape = match route {
                Route::To(target) => narrowed(target),
                Route::IntoAny(target) if narrowed(target).is_wildcard() => Shape::Wildcard,
                Route::IntoAny(_) => Shape::leaf(Constructor::Opaque(id), ty),
                Route::Absent if !ty.has_params() && !to.has_params() => return None,
                Route::FromAny(_) | Route::Absent => {
                    Shape::wrapping(Constructor::Type(to), ty, inner.clone())
                }
            };
            Some(wrap(index, shape))
        });
        Shape::any_of(matching.collect())
    }

    fn alternatives(&mut self, ty: Ty) -> Rc<Alternatives> {
        let db = self.db;
        let entry = self.sums.entry(ty).or_insert_with(|| {
            let all = sum::alternatives(db, ty);
            let is_special =
                |term: &Ty| term.has_params() || matches!(term.kind(), TyKind::Layer(_) | TyKind::Any(_));
            let plain = if sum::terms(ty).iter().any(is_special) {
                IndexSet::default()
            } else {
                all.iter().copied().collect()
            };
            Rc::new(Alternatives { all, plain })
        });
        entry.clone()
    }

    /// How many constructors a type has, if arms can list them all.
    pub fn constructor_count(&mut self, ty: Ty) -> Option<u32> {
        let db = self.db;
        match ty.kind() {
            TyKind::Primitive(Primitive::Bool) => Some(2),
            TyKind::Tuple(_) | TyKind::None => Some(1),
            TyKind::Never => Some(0),
            TyKind::Sum(_) => Some(self.alternatives(ty).all.len() as u32),
            TyKind::Adt(def, _) => {
                let data = rok_hir::adt_data(db, def);
                let is_foreign = || def.package_root(db) != self.owner.package_root(db);
                let may_grow =
                    data.kind == rok_hir::AdtKind::Enum && def.attributes(db).non_exhaustive && is_foreign();
                (!may_grow).then_some(data.variants.len() as u32)
            }
            _ => None,
        }
    }
}

fn range(start: Literal, end: Literal, is_inclusive: bool, ty: Ty) -> Option<Shape> {
    let number = |literal| match literal {
        Literal::Integer(value) => Some(value),
        Literal::Char(value) => Some(u32::from(value).into()),
        _ => None,
    };
    let (start, end) = (number(start)?, number(end)? - i128::from(!is_inclusive));
    let is_continuous = start != end && ty.as_primitive().is_some_and(Primitive::is_float);
    (!is_continuous).then(|| {
        if start <= end { Shape::leaf(Constructor::Range(start, end), ty) } else { Shape::Or(vec![]) }
    })
}
