//! Types as a rok programmer writes them.

use rok_hir::DefId;

use crate::predicate::TraitRef;
use crate::{Db, FunctionType, ShapeProperty, Ty, TyKind, Tys, sum};

/// Longer texts are cut, since a type can double in size with each nesting.
const MAX_LENGTH: usize = 400;

struct Printer<'a> {
    db: &'a dyn Db,
    has_full_paths: bool,
    literal_name: &'a dyn Fn(u32) -> &'static str,
    out: String,
}

impl Ty {
    pub fn display(self, db: &dyn Db) -> String {
        self.display_with(db, &|_| "_")
    }

    pub(crate) fn display_with(self, db: &dyn Db, literal_name: &dyn Fn(u32) -> &'static str) -> String {
        let mut printer = Printer { db, has_full_paths: false, literal_name, out: String::new() };
        printer.ty(self);
        if printer.out.len() > MAX_LENGTH {
            printer.out.push_str("..");
        }
        printer.out
    }

    /// What the terms of a sum are ordered by.
    pub(crate) fn ordering_key(self, db: &dyn Db) -> String {
        let mut printer = Printer { db, has_full_paths: true, literal_name: &|_| "_", out: String::new() };
        printer.ty(self);
        printer.out
    }
}

impl TraitRef {
    /// The trait with its arguments, without `Self`.
    pub(crate) fn as_bound(self) -> Ty {
        let args = self.args.iter().skip(1).collect();
        Ty::new(TyKind::Bound { of_trait: self.def, args, bindings: Tys::EMPTY })
    }
}

impl Printer<'_> {
    fn text(&mut self, text: impl std::fmt::Display) {
        use std::fmt::Write;
        _ = write!(self.out, "{text}");
    }

    fn list(&mut self, types: &[Ty], separator: &str) {
        for (position, ty) in types.iter().enumerate() {
            if position > 0 {
                self.text(separator);
            }
            self.ty(*ty);
        }
    }

    fn enclosed(&mut self, opening: &str, types: &[Ty], separator: &str, closing: &str) {
        self.text(opening);
        self.list(types, separator);
        self.text(closing);
    }

    fn named(&mut self, def: DefId, args: &[Ty]) {
        if self.has_full_paths {
            self.text(def.path(self.db))
        } else {
            self.text(def.name(self.db))
        }
        if !args.is_empty() {
            self.enclosed("<", args, ", ", ">");
        }
    }

    fn ty(&mut self, ty: Ty) {
        if !self.has_full_paths && self.out.len() > MAX_LENGTH {
            return;
        }
        match ty.kind() {
            TyKind::Primitive(primitive) => self.text(primitive.name()),
            TyKind::Never => self.text("!"),
            TyKind::None => self.text("none"),
            TyKind::Tuple(elements) => {
                self.enclosed("(", &elements, ", ", if elements.len() == 1 { ",)" } else { ")" })
            }
            TyKind::Array { element, length } => self.enclosed("[", &[element, length], "; ", "]"),
            TyKind::Adt(def, args) | TyKind::Symbol(def, args) => self.named(def, &args),
            TyKind::Sum(_) => self.sum(ty),
            TyKind::Layer(inner) => self.enclosed("(", &[inner], "", ")"),
            TyKind::Function(function) => self.function(function),
            TyKind::Any(bounds) => match bounds.len() {
                0 => self.text("any"),
                1 => self.enclosed("any ", &bounds, "", ""),
                _ => self.enclosed("any (", &bounds, " + ", ")"),
            },
            TyKind::Bound { of_trait, args, bindings } => {
                self.named(of_trait, &[&args[..], &bindings[..]].concat())
            }
            TyKind::Binding(def, value) => {
                self.enclosed(&format!("{} = ", def.name(self.db)), &[value], "", "")
            }
            TyKind::Mlir(parts) => self.mlir(parts),
            TyKind::Integer(value) => self.text(value),
            TyKind::Bool(value) => self.text(value),
            TyKind::Char(value) => self.text(format_args!("{value:?}")),
            TyKind::Text(text) if !ty.is_oversized() => self.text(format_args!("{:?}", text.as_str())),
            TyKind::Text(text) | TyKind::Param { name: text, .. } => self.text(text),
            TyKind::Apply(def, args) => {
                self.named(def, &[]);
                self.enclosed("(", &args, ", ", ")")
            }
            TyKind::Packed(call, _) => {
                let TyKind::Apply(def, _) = call.kind() else { return };
                self.named(def, &[]);
                self.text("(..)")
            }
            TyKind::Spread(shape) => self.enclosed("..", &[shape], "", ""),
            TyKind::Projection(def, args) | TyKind::Unevaluated(def, args) => self.member(def, args),
            TyKind::Arithmetic(op, left, right) => {
                self.enclosed("(", &[left, right], &format!(" {} ", op.symbol()), ")")
            }
            TyKind::OfShape(ShapeProperty::Rank, shape) => self.enclosed("", &[shape], "", "::RANK"),
            TyKind::OfShape(ShapeProperty::Count, shape) => self.enclosed("", &[shape], "", "::COUNT"),
            TyKind::OfShape(ShapeProperty::Extent(axis), shape) => {
                self.enclosed("", &[shape, axis], "[", "]")
            }
            TyKind::OfShape(ShapeProperty::Axis(axis), shape) => {
                self.enclosed("", &[shape], "", &format!("[{axis}]"))
            }
            TyKind::Variable(index) => self.text((self.literal_name)(index)),
            TyKind::Error => self.text("_"),
        }
    }

    fn sum(&mut self, ty: Ty) {
        match sum::ordered_terms(self.db, ty)[..] {
            [layer, last] if last.is_none() && matches!(layer.kind(), TyKind::Layer(_)) => {
                self.enclosed("", &[layer], "", "?")
            }
            ref terms => self.list(terms, " | "),
        }
    }

    fn function(&mut self, function: FunctionType) {
        self.text(if function.is_unsafe { "unsafe " } else { "" });
        self.text(if function.is_c { "extern \"C\" " } else { "" });
        self.enclosed("fn(", &function.params, ", ", ")");
        if !function.throws.is_never() {
            self.enclosed(" throws (", &[function.throws], "", ")");
        }
        if function.result.is_sum() {
            self.enclosed(" -> (", &[function.result], "", ")");
        } else if function.result != Ty::unit() {
            self.enclosed(" -> ", &[function.result], "", "");
        }
        self.text(match function.sharing {
            crate::Sharing::None => "",
            crate::Sharing::Sync => " + Sync",
            crate::Sharing::Send => " + Send",
        });
    }

    fn mlir(&mut self, parts: Tys) {
        let is_text = |part: Ty| matches!(part.kind(), TyKind::Text(_));
        self.text(if parts.iter().all(is_text) { "__mlir_type<\"" } else { "__mlir_type<f\"" });
        for part in parts.iter() {
            match part.kind() {
                TyKind::Text(text) => self.text(text),
                _ => self.enclosed("{", &[part], "", "}"),
            }
        }
        self.text("\">");
    }

    fn member(&mut self, def: DefId, args: Tys) {
        let name = def.name(self.db);
        match args.first() {
            _ if name.as_str().is_empty() => self.text("{ .. }"),
            Some(owner) => self.enclosed("", &[*owner], "", &format!("::{name}")),
            None => self.text(name),
        }
    }
}
