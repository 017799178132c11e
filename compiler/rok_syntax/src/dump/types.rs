//! Dumps paths, types, generics and patterns.

use super::{Dump, Tree, range_head};
use crate::ast::*;

impl Dump for Path {
    fn tree(&self) -> Tree {
        let names: Vec<&str> = self.segments.iter().map(|segment| segment.name.text.as_str()).collect();
        let qualifier = self
            .qualifier
            .iter()
            .map(|it| Tree::new("qualified").with(&it.self_type).group("as", &it.as_trait));
        let head = qualifier.fold(Tree::new(names.join("::")), Tree::push);
        self.segments.iter().fold(head, |tree, segment| tree.group("<>", &segment.arguments))
    }
}

impl Dump for GenericArgument {
    fn tree(&self) -> Tree {
        match self {
            GenericArgument::Positional(ty) => ty.tree(),
            GenericArgument::Binding { name, value } => Tree::new("=").with(name).with(value),
        }
    }
}

impl Dump for Type {
    fn tree(&self) -> Tree {
        match &self.kind {
            TypeKind::Path(path) => path.tree(),
            TypeKind::Infer => Tree::new("_"),
            TypeKind::Never => Tree::new("!"),
            TypeKind::None => Tree::new("none"),
            TypeKind::Paren(inner) => Tree::new("paren").with(inner),
            TypeKind::Tuple(elements) => Tree::new("tuple").all(elements),
            TypeKind::Array { element, length } => Tree::new("array").with(element).with(length),
            TypeKind::Sum(members) => Tree::new("sum").all(members),
            TypeKind::Optional(inner) => Tree::new("?").with(inner),
            TypeKind::Any(traits) => Tree::new("any").all(traits),
            TypeKind::Function(function) => Tree::new("fn")
                .flag("unsafe", function.is_unsafe)
                .all(&function.abi)
                .all(&function.parameters)
                .all(&function.throws)
                .group("->", &function.result)
                .group("+", &function.bounds),
            TypeKind::Const(value) => Tree::new("const").with(value),
            TypeKind::Error => Tree::new("error"),
        }
    }
}

impl Dump for Abi {
    fn tree(&self) -> Tree {
        Tree::new(format!("{:?}", self.name))
    }
}

impl Dump for Throws {
    fn tree(&self) -> Tree {
        match &self.kind {
            ThrowsKind::Any => Tree::new("throws"),
            ThrowsKind::Typed(ty) => Tree::new("throws").with(ty),
            ThrowsKind::Rethrows => Tree::new("rethrows"),
        }
    }
}

impl Tree {
    pub(super) fn generics(self, generics: &Generics) -> Tree {
        self.group("generics", &generics.parameters).group("where", &generics.predicates)
    }
}

impl Dump for GenericParameter {
    fn tree(&self) -> Tree {
        let declared = match &self.kind {
            GenericParameterKind::Type { bounds } => self.name.tree().all(bounds),
            GenericParameterKind::Const { ty } => Tree::new("const").with(&self.name).with(ty),
        };
        declared.group("=", &self.default)
    }
}

impl Dump for WherePredicate {
    fn tree(&self) -> Tree {
        Tree::new(":").with(&self.subject).all(&self.bounds)
    }
}

impl Dump for Pattern {
    fn tree(&self) -> Tree {
        match &self.kind {
            PatternKind::Wildcard => Tree::new("_"),
            PatternKind::Name(name) => name.tree(),
            PatternKind::Path(path) => path.tree(),
            PatternKind::Literal(value) => value.tree(),
            PatternKind::Range { start, end, inclusive } => range_head(*inclusive).with(start).with(end),
            PatternKind::Typed { pattern, ty } => Tree::new(":").with(pattern).with(ty),
            PatternKind::At { name, pattern } => Tree::new("@").with(name).with(pattern),
            PatternKind::Paren(inner) => Tree::new("paren").with(inner),
            PatternKind::Tuple(elements) => Tree::new("tuple").all(elements),
            PatternKind::TupleStruct { path, elements } => Tree::new("tuple-struct").with(path).all(elements),
            PatternKind::Struct { path, fields, has_rest } => {
                Tree::new("struct").with(path).all(fields).flag("..", *has_rest)
            }
            PatternKind::Rest(name) => Tree::new("rest").all(name),
            PatternKind::Or(choices) => Tree::new("or").all(choices),
            PatternKind::Error => Tree::new("error"),
        }
    }
}

impl Dump for FieldPattern {
    fn tree(&self) -> Tree {
        self.name.tree().with(&self.pattern)
    }
}
