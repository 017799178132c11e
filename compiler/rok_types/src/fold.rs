//! Rebuilding a type from changed parts.

use crate::{FunctionType, ShapeProperty, Ty, TyKind, Tys, shape, sum};

impl Ty {
    /// The same kind of type, with `convert` applied to each type directly within it.
    pub(crate) fn map_children(self, convert: &mut dyn FnMut(Ty) -> Ty) -> Ty {
        use TyKind::*;
        // Shared children can double the size at each level, so stop converting once the type is oversized.
        let mut size = 0u32;
        let convert: &mut dyn FnMut(Ty) -> Ty = &mut |child| {
            let converted = if size > Ty::MAX_SIZE { Ty::oversized() } else { convert(child) };
            size = size.saturating_add(converted.size());
            converted
        };
        let kind = match self.kind() {
            Sum(terms) => return sum::map_terms(terms, convert),
            Tuple(list) if shape::has_spread(self) => return shape::join(list.iter().map(convert)),
            Tuple(list) => Tuple(list.map(convert)),
            Spread(inner) => Spread(convert(inner)),
            Packed(call, list) => Packed(call, list.map(convert)),
            Apply(def, list) => Apply(def, list.map(convert)),
            Adt(def, list) => Adt(def, list.map(convert)),
            Any(list) => Any(list.map(convert)),
            Mlir(list) => Mlir(list.map(convert)),
            Symbol(def, list) => Symbol(def, list.map(convert)),
            Projection(def, list) => Projection(def, list.map(convert)),
            Unevaluated(def, list) => Unevaluated(def, list.map(convert)),
            Array { element, length } => Array { element: convert(element), length: convert(length) },
            Arithmetic(op, left, right) => Arithmetic(op, convert(left), convert(right)),
            OfShape(ShapeProperty::Extent(axis), shape) => {
                OfShape(ShapeProperty::Extent(convert(axis)), convert(shape))
            }
            OfShape(property, shape) => OfShape(property, convert(shape)),
            Layer(inner) => Layer(convert(inner)),
            Binding(def, inner) => Binding(def, convert(inner)),
            Bound { of_trait, args, bindings } => {
                Bound { of_trait, args: args.map(&mut *convert), bindings: bindings.map(convert) }
            }
            Function(function) => Function(FunctionType {
                params: function.params.map(&mut *convert),
                result: convert(function.result),
                throws: convert(function.throws),
                ..function
            }),
            Primitive(_)
            | Never
            | None
            | Integer(_)
            | Bool(_)
            | Char(_)
            | Text(_)
            | Param { .. }
            | Variable(_)
            | Error => return self,
        };
        if kind == self.kind() { self } else { Ty::new(kind) }
    }

    /// Replaces each generic parameter with its argument.
    pub(crate) fn substitute(self, args: &[Ty]) -> Ty {
        match self.kind() {
            _ if !self.has_params() => self,
            TyKind::Param { index, .. } => args.get(index as usize).copied().unwrap_or_else(Ty::error),
            _ => self.map_children(&mut |child| child.substitute(args)),
        }
    }

    /// Whether `test` holds for this type or for any type within it.
    pub(crate) fn contains(self, test: &mut dyn FnMut(Ty) -> bool) -> bool {
        let mut found = test(self);
        self.kind().for_each_child(|child| found = found || child.contains(test));
        found
    }
}

impl Tys {
    pub(crate) fn substitute(self, args: &[Ty]) -> Tys {
        self.map(|ty| ty.substitute(args))
    }
}
