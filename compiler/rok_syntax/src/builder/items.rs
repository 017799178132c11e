//! Items.

use rok_diagnostics::Span;

use super::{Body, Builder, Entry, Prefix};
use crate::ast::*;
use crate::token::Token;

/// An item without its prefix.
pub(crate) struct ParsedItem {
    kind: ItemKind,
    inner_attributes: Vec<Attribute>,
}

impl From<ItemKind> for ParsedItem {
    fn from(kind: ItemKind) -> Self {
        ParsedItem { kind, inner_attributes: vec![] }
    }
}

pub(crate) struct Modifier {
    pub word: Token,
    pub abi: Option<Abi>,
}

#[derive(Default)]
pub(super) struct Modifiers {
    is_const: bool,
    pub is_unsafe: bool,
    is_async: bool,
    is_yield: bool,
    pub abi: Option<Abi>,
}

/// What follows the parameters of a function, a closure or a function type.
#[derive(Default)]
pub(crate) struct Signature {
    pub throws: Option<Throws>,
    pub result: Option<Type>,
}

/// A function's name, generic parameters and parameters.
pub(crate) type FunctionHead = (Name, Vec<GenericParameter>, Vec<ListedParameter>);

pub(crate) enum ListedParameter {
    Named(Box<Parameter>),
    Ellipsis(Token),
}

pub(crate) enum ImplTarget {
    Inherent(Type),
    Trait { is_negative: bool, of_trait: Path, self_type: Type },
}

pub(crate) fn type_alias(
    name: Name,
    parameters: Vec<GenericParameter>,
    bounds: Vec<Path>,
    mut predicates: Vec<WherePredicate>,
    definition: Option<(Type, Vec<WherePredicate>)>,
) -> ItemKind {
    let (value, later_predicates) = definition.unzip();
    predicates.extend(later_predicates.unwrap_or_default());
    ItemKind::TypeAlias(TypeAlias { name, generics: Generics { parameters, predicates }, bounds, value })
}

impl Builder<'_> {
    pub fn item(&mut self, prefix: Prefix, parsed: ParsedItem, end: Token) -> Entry {
        let (visibility, span) = (prefix.visibility, self.span(prefix.span.start, end.end));
        let mut attributes = self.documented(prefix);
        attributes.extend(parsed.inner_attributes);
        let kind = StmtKind::Item(Box::new(Item { attributes, visibility, kind: parsed.kind, span }));
        Entry::Statement(Stmt { attributes: vec![], kind, span })
    }

    /// `allowed` lists the words that may be written, in the order in which they must be.
    pub(super) fn modifiers(&mut self, written: Vec<Modifier>, allowed: &[&str]) -> Modifiers {
        let mut modifiers = Modifiers::default();
        let mut remaining = allowed.iter();
        for Modifier { word, abi } in written {
            let text = self.text(word);
            if !remaining.any(|&allowed| allowed == text) {
                let help = format!(
                    "the modifiers here, in order and at most once each, are `{}`",
                    allowed.join(" ")
                );
                self.misplaced(self.span_of(word), &format!("`{text}` is out of place"), &help);
                break;
            }
            match text {
                "const" => modifiers.is_const = true,
                "unsafe" => modifiers.is_unsafe = true,
                "async" => modifiers.is_async = true,
                "yield" => modifiers.is_yield = true,
                _ => modifiers.abi = abi,
            }
        }
        modifiers
    }

    pub fn function(
        &mut self,
        modifiers: Vec<Modifier>,
        (name, generic_parameters, listed): FunctionHead,
        Signature { throws, result }: Signature,
        predicates: Vec<WherePredicate>,
        mut body: Option<Body>,
    ) -> ParsedItem {
        let Modifiers { is_const, is_unsafe, is_async, is_yield, abi } =
            self.modifiers(modifiers, &["const", "unsafe", "async", "yield", "extern"]);
        let coroutine = match (is_async, is_yield) {
            (false, false) => None,
            (false, true) => Some(Coroutine::Generator),
            (true, false) => Some(Coroutine::Future),
            (true, true) => Some(Coroutine::Stream),
        };
        let (parameters, ellipsis) = self.parameter_list(listed);
        for late in parameters.iter().skip(1).filter(|parameter| parameter.name.text == "self") {
            self.misplaced(late.span, "`self` must be the first parameter", "move it to the front");
        }
        let inner_attributes = body.as_mut().map(|body| self.inner_attributes(body)).unwrap_or_default();
        let body = body.map(|body| self.block(body));
        let generics = Generics { parameters: generic_parameters, predicates };
        let function = Function {
            is_const,
            is_unsafe,
            coroutine,
            abi,
            name,
            generics,
            parameters,
            ellipsis,
            throws,
            result,
            body,
        };
        ParsedItem { kind: ItemKind::Function(function), inner_attributes }
    }

    fn parameter_list(&mut self, listed: Vec<ListedParameter>) -> (Vec<Parameter>, Option<Span>) {
        let (mut parameters, mut ellipsis) = (vec![], None);
        for parameter in listed {
            if let Some(early) = ellipsis.take() {
                self.misplaced(early, "`...` must be the last parameter", "move it to the end");
            }
            match parameter {
                ListedParameter::Named(named) => parameters.push(*named),
                ListedParameter::Ellipsis(token) => ellipsis = Some(self.span_of(token)),
            }
        }
        (parameters, ellipsis)
    }

    pub fn parameter(
        &mut self,
        attributes: Vec<Attribute>,
        by_ref: bool,
        name: Name,
        annotation: Option<(Option<Token>, Type)>,
        default: Option<Expr>,
        span: Span,
    ) -> Parameter {
        self.reject_parameter_docs(span.start);
        if name.text == "Self" {
            self.misplaced(name.span, "the keyword `Self` cannot name a parameter", "the receiver is `self`");
        }
        let (ellipsis, ty) = annotation.unzip();
        Parameter { attributes, by_ref, name, variadic: ellipsis.flatten().is_some(), ty, default, span }
    }

    pub fn implementation(
        &mut self,
        modifiers: Vec<Modifier>,
        generics: Generics,
        target: ImplTarget,
        body: Body,
    ) -> ParsedItem {
        let is_unsafe = self.modifiers(modifiers, &["unsafe"]).is_unsafe;
        let (is_negative, of_trait, self_type) = match target {
            ImplTarget::Inherent(self_type) => (false, None, self_type),
            ImplTarget::Trait { is_negative, of_trait, self_type } => {
                (is_negative, Some(of_trait), self_type)
            }
        };
        ItemKind::Impl(Impl {
            is_unsafe,
            is_negative,
            generics,
            of_trait,
            self_type,
            items: self.items(body),
        })
        .into()
    }

    pub fn trait_item(
        &mut self,
        name: Name,
        generics: Generics,
        supertraits: Vec<Path>,
        body: Body,
    ) -> ParsedItem {
        ItemKind::Trait(Trait { name, generics, supertraits, items: self.items(body) }).into()
    }

    pub fn module(&mut self, name: Name, mut body: Option<Body>) -> ParsedItem {
        let inner_attributes = body.as_mut().map(|body| self.inner_attributes(body)).unwrap_or_default();
        let items = body.map(|body| self.items(body));
        ParsedItem { kind: ItemKind::Module(Module { name, items }), inner_attributes }
    }

    pub fn extern_block(&mut self, abi: Abi, body: Body) -> ParsedItem {
        ItemKind::ExternBlock { abi, items: self.items(body) }.into()
    }

    pub fn import(&mut self, tree: UseTree) -> ItemKind {
        if tree.path.is_empty() {
            self.misplaced(tree.span, "an import starts with a path", "write `use module::{a, b};`");
            return ItemKind::Error;
        }
        ItemKind::Use(tree)
    }

    pub fn meta_block(&self, token: Token) -> ItemKind {
        ItemKind::MetaBlock { introducer: self.label(token) }
    }

    pub fn field(
        &mut self,
        prefix: Prefix,
        name: Option<Name>,
        ty: Type,
        default: Option<Expr>,
    ) -> FieldDeclaration {
        let span = self.span(prefix.span.start, default.as_ref().map_or(ty.span, |value| value.span).end);
        let visibility = prefix.visibility;
        FieldDeclaration { attributes: self.documented(prefix), visibility, name, ty, default, span }
    }

    pub fn variant(
        &mut self,
        prefix: Prefix,
        name: Name,
        fields: Option<Fields>,
        discriminant: Option<Expr>,
        end: u32,
    ) -> Variant {
        let message = "a variant and its fields have the visibility of their enum";
        self.reject_visibility(prefix.visibility, message);
        if let Some(Fields::Named(declared) | Fields::Tuple(declared)) = &fields {
            declared.iter().for_each(|field| self.reject_visibility(field.visibility, message));
            if let Some(value) = &discriminant {
                self.misplaced(value.span, "a variant with fields cannot have a value", "remove the value");
            }
        }
        let span = self.span(prefix.span.start, end);
        Variant {
            attributes: self.documented(prefix),
            name,
            fields: fields.unwrap_or(Fields::Unit),
            discriminant,
            span,
        }
    }
}
