//! Which item may stand where, and which of its parts it must and must not have there.

use rok_diagnostics::Span;
use rok_syntax::ast::{self, ItemKind};

use super::collector::{Collector, Container, name_span};
use crate::{Attributes, Origin, codes};

impl Collector<'_> {
    pub(super) fn may_stand_in(&mut self, item: &ast::Item, container: Container) -> bool {
        let (is_allowed, rule) = match (&item.kind, container) {
            (ItemKind::Error, _) => return false,
            (_, Container::Module | Container::Script) => return true,
            (kind, Container::Block) => (
                !matches!(kind, ItemKind::Module(_) | ItemKind::ExternBlock { .. }),
                "a module or an `extern` block cannot be declared inside a function",
            ),
            (kind, Container::Extern) => (
                matches!(kind, ItemKind::Function(_) | ItemKind::Static(_)),
                "an `extern` block can declare only functions and statics",
            ),
            (kind, Container::Trait | Container::TraitImpl | Container::InherentImpl) => (
                matches!(kind, ItemKind::Function(_) | ItemKind::Const(_) | ItemKind::TypeAlias(_)),
                "a trait or an `impl` can contain only functions, constants and associated types",
            ),
        };
        if !is_allowed {
            self.error(codes::MISPLACED_ITEM, name_span(item), rule, Some("move it out to the module"));
        }
        is_allowed
    }

    pub(super) fn check_form(&mut self, item: &ast::Item, attributes: &Attributes, container: Container) {
        self.check_visibility(item, container);
        if self.has_syntax_errors(item.span) {
            return;
        }
        match &item.kind {
            ItemKind::Function(function) => self.check_function(function, attributes, container),
            ItemKind::Const(global) | ItemKind::Static(global) => self.check_global(global, container),
            ItemKind::TypeAlias(alias) => self.check_alias(alias, container),
            ItemKind::ExternBlock { abi, .. } => self.check_abi(abi),
            _ => {}
        }
        if let ItemKind::Module(ast::Module { name, .. })
        | ItemKind::Struct(ast::Struct { name, .. })
        | ItemKind::Union(ast::Struct { name, .. })
        | ItemKind::Enum(ast::Enum { name, .. })
        | ItemKind::Trait(ast::Trait { name, .. })
        | ItemKind::TypeAlias(ast::TypeAlias { name, .. }) = &item.kind
            && ["any", "pkg", "sup", "rok"].contains(&name.text.as_str())
            && self.origin != Origin::Stdlib
        {
            let message = format!("a type or a module cannot be named `{}`", name.text);
            self.malformed(name.span, message, "choose another name");
        }
    }

    fn malformed(&mut self, span: Span, message: impl Into<String>, help: &str) {
        self.error(codes::MALFORMED_ITEM, span, message, Some(help));
    }

    fn check_visibility(&mut self, item: &ast::Item, container: Container) {
        let message = match (&item.kind, container) {
            _ if item.visibility.reach == ast::Reach::Private => return,
            (ItemKind::Impl(_) | ItemKind::ExternBlock { .. }, _) => "`pub` goes on each item of this block",
            (ItemKind::Use(_), _) => return,
            (_, Container::Trait) if item.visibility.reach == ast::Reach::Public => return,
            (_, Container::Trait | Container::TraitImpl) => {
                "the members of a trait are as visible as the trait"
            }
            (_, Container::Block) => "an item inside a function cannot be `pub`",
            _ => return,
        };
        self.malformed(item.visibility.span, message, "remove this `pub`");
    }

    fn check_function(&mut self, function: &ast::Function, attributes: &Attributes, container: Container) {
        let ast::Name { text: name, span } = &function.name;
        let is_built_in =
            attributes.intrinsic.is_some() || (self.origin == Origin::Stdlib && !attributes.marks.is_empty());
        match (&function.body, container) {
            (Some(_), Container::Extern) => {
                let help = "to define a function that C can call, write `extern \"C\" fn` outside the block";
                self.malformed(*span, "a function in an `extern` block cannot have a body", help);
            }
            (Some(_), _) | (None, Container::Extern | Container::Trait) => {}
            (None, _) if is_built_in => {}
            (None, _) => self.malformed(*span, format!("`{name}` has no body"), "add one: `{ .. }`"),
        }
        let is_member =
            matches!(container, Container::Trait | Container::TraitImpl | Container::InherentImpl);
        if let Some(receiver) = function.parameters.first().filter(|it| it.name.text == "self" && !is_member)
        {
            let message = "only a function in an `impl` or a trait can take `self`";
            self.malformed(receiver.span, message, "move it into an `impl`, or rename the parameter");
        }
        if let Some(variadic) = function.parameters.iter().rev().skip(1).find(|it| it.variadic) {
            self.malformed(variadic.span, "only the last parameter can be variadic", "move it to the end");
        }
        if let Some(ellipsis) = function.ellipsis.filter(|_| container != Container::Extern) {
            let help = "a rok function takes any number of arguments of one type with `values: ...T`";
            self.malformed(ellipsis, "only a function in an `extern` block can take `...`", help);
        }
        if let Some(abi) = &function.abi {
            self.check_abi(abi);
        }
    }

    fn check_global(&mut self, global: &ast::Global, container: Container) {
        let ast::Name { text: name, span } = &global.name;
        match (&global.value, container) {
            (Some(value), Container::Extern) => {
                self.malformed(value.span, "a static in an `extern` block cannot have a value", "remove it");
            }
            (Some(_), _) | (None, Container::Extern | Container::Trait) => {}
            (None, _) => self.malformed(*span, format!("`{name}` has no value"), "add one: `= ..`"),
        }
        if global.is_mutable && container != Container::Extern && self.origin != Origin::Stdlib {
            let help = "pass the value to the functions that change it as a `ref` parameter";
            self.malformed(*span, "`static mut` is allowed only in an `extern` block", help);
        }
    }

    fn check_alias(&mut self, alias: &ast::TypeAlias, container: Container) {
        let ast::Name { text: name, span } = &alias.name;
        if container == Container::Trait {
            return;
        }
        if alias.value.is_none() {
            self.malformed(*span, format!("the type `{name}` has no definition"), "add one: `= ..`");
        } else if let Some(bound) = alias.bounds.first() {
            self.malformed(bound.span, "only an associated type of a trait can have bounds", "remove them");
        }
    }

    fn check_abi(&mut self, abi: &ast::Abi) {
        if !matches!(abi.name.as_str(), "C" | "system") {
            self.malformed(abi.span, format!("unknown ABI {:?}", abi.name), "write `\"C\"`");
        }
    }
}
