//! Dumps items and attributes.

use super::{Dump, Tree};
use crate::ast::*;

impl Tree {
    fn prefix(self, attributes: &[Attribute], visibility: Visibility) -> Tree {
        let reach = match visibility.reach {
            Reach::Private => "",
            Reach::Subtree => "pub(sub)",
            Reach::Package => "pub(pkg)",
            Reach::Public => "pub",
        };
        self.flag(reach, !reach.is_empty()).all(attributes)
    }

    fn fields(self, fields: &Fields) -> Tree {
        match fields {
            Fields::Unit => self,
            Fields::Tuple(fields) => self.push(Tree::new("tuple").all(fields)),
            Fields::Named(fields) => self.push(Tree::new("fields").all(fields)),
        }
    }
}

impl Dump for Item {
    fn tree(&self) -> Tree {
        let head = |keyword| Tree::new(keyword).prefix(&self.attributes, self.visibility);
        let structure =
            |keyword, it: &Struct| head(keyword).with(&it.name).generics(&it.generics).fields(&it.fields);
        let global = |keyword, it: &Global| {
            head(keyword).flag("mut", it.is_mutable).with(&it.name).with(&it.ty).all(&it.value)
        };
        match &self.kind {
            ItemKind::Function(it) => function(head("fn"), it),
            ItemKind::Struct(it) => structure("struct", it),
            ItemKind::Union(it) => structure("union", it),
            ItemKind::Enum(it) => head("enum").with(&it.name).generics(&it.generics).all(&it.variants),
            ItemKind::Trait(it) => {
                head("trait").with(&it.name).generics(&it.generics).group(":", &it.supertraits).all(&it.items)
            }
            ItemKind::Impl(it) => head("impl")
                .flag("unsafe", it.is_unsafe)
                .flag("!", it.is_negative)
                .generics(&it.generics)
                .group("trait", &it.of_trait)
                .with(&it.self_type)
                .all(&it.items),
            ItemKind::TypeAlias(it) => {
                head("type").with(&it.name).generics(&it.generics).group(":", &it.bounds).all(&it.value)
            }
            ItemKind::Const(it) => global("const", it),
            ItemKind::Static(it) => global("static", it),
            ItemKind::Module(it) => head("mod").with(&it.name).all(it.items.iter().flatten()),
            ItemKind::Use(tree) => head("use").with(tree),
            ItemKind::ExternBlock { abi, items } => head("extern").with(abi).all(items),
            ItemKind::MetaBlock { introducer } => head("meta").with(introducer),
            ItemKind::Error => head("error"),
        }
    }
}

fn function(head: Tree, function: &Function) -> Tree {
    head.flag("const", function.is_const)
        .flag("unsafe", function.is_unsafe)
        .all(&function.coroutine)
        .all(&function.abi)
        .with(&function.name)
        .generics(&function.generics)
        .group("parameters", &function.parameters)
        .flag("...", function.ellipsis.is_some())
        .all(&function.throws)
        .group("->", &function.result)
        .all(&function.body)
}

impl Dump for Parameter {
    fn tree(&self) -> Tree {
        let marked =
            self.name.tree().all(&self.attributes).flag("ref", self.by_ref).flag("...", self.variadic);
        marked.all(&self.ty).group("=", &self.default)
    }
}

impl Dump for FieldDeclaration {
    fn tree(&self) -> Tree {
        self.name.tree().prefix(&self.attributes, self.visibility).with(&self.ty).group("=", &self.default)
    }
}

impl Dump for Variant {
    fn tree(&self) -> Tree {
        self.name.tree().all(&self.attributes).fields(&self.fields).group("=", &self.discriminant)
    }
}

impl Dump for UseTree {
    fn tree(&self) -> Tree {
        let path = Tree::new(self.path.iter().map(|name| name.text.as_str()).collect::<Vec<_>>().join("::"));
        match &self.kind {
            UseKind::Single { alias } => path.group("as", alias),
            UseKind::Glob => path.flag("*", true),
            UseKind::DeepGlob => path.flag("**", true),
            UseKind::Group(trees) => path.all(trees),
        }
    }
}

impl Dump for Attribute {
    fn tree(&self) -> Tree {
        let head = Tree::new(format!("#{}", self.name.text));
        match &self.input {
            AttributeInput::Empty => head,
            AttributeInput::Arguments(arguments) => head.all(arguments),
            AttributeInput::Value(value) => head.flag("=", true).with(value),
        }
    }
}

impl Dump for AttributeArgument {
    fn tree(&self) -> Tree {
        match self {
            AttributeArgument::Nested(attribute) => attribute.tree(),
            AttributeArgument::Value(value) => value.tree(),
        }
    }
}
