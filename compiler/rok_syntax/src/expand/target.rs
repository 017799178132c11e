//! The item that a derive or an attribute is on.

use std::ops::Range;

use rok_diagnostics::Span;

use super::Environment;
use super::text::{Edit, Input};
use crate::ast::{self, AttributeArgument, AttributeInput, Fields, ItemKind};

/// The spans of its tree are offsets in the input.
pub(super) struct Target {
    /// After `cfg` and `cfg_attr`, on its fields and variants too.
    pub item: ast::Item,
    /// From its doc comments to its end.
    pub bytes: Range<u32>,
    /// Where its attributes and its visibility end.
    pub prefix_end: u32,
    /// The arguments of the attribute that is being expanded.
    pub arguments: Range<u32>,
    /// What takes the attributes that have been used out of its text, in order.
    pub edits: Vec<Edit>,
}

pub(super) fn bytes(span: Span) -> Range<u32> {
    span.start..span.end
}

/// Replaces each `cfg_attr` with what it adds. Says whether what the attributes are on is part of the build.
pub(super) fn configure(attributes: &mut Vec<ast::Attribute>, environment: &Environment) -> bool {
    let mut pending = std::mem::take(attributes);
    pending.reverse();
    let mut is_enabled = true;
    while let Some(attribute) = pending.pop() {
        match attribute.name.text.as_str() {
            "cfg_attr" if (environment.holds)(&attribute) => {
                pending.extend(nested(&attribute).into_iter().skip(1).rev().cloned())
            }
            "cfg" | "test" | "bench" => is_enabled &= (environment.holds)(&attribute),
            _ => attributes.push(attribute),
        }
    }
    is_enabled
}

/// The arguments that start with a name.
pub(super) fn nested(attribute: &ast::Attribute) -> Vec<&ast::Attribute> {
    let AttributeInput::Arguments(arguments) = &attribute.input else { return vec![] };
    let named = arguments.iter().filter_map(|argument| match argument {
        AttributeArgument::Nested(it) => Some(it),
        AttributeArgument::Value(_) => None,
    });
    named.collect()
}

/// What is written between an attribute's parentheses, or after its `=`.
pub(super) fn arguments_of(attribute: &ast::Attribute, input: &Input) -> Range<u32> {
    let after_name = input.tokens.within(&(attribute.name.span.end..attribute.span.end));
    match &attribute.input {
        AttributeInput::Empty => attribute.span.end..attribute.span.end,
        AttributeInput::Value(value) => bytes(value.span),
        AttributeInput::Arguments(_) => input.tokens.bytes(input.tokens.inside(after_name.start)),
    }
}

/// The edit that takes an attribute away. Within a `cfg_attr`, one that says nothing must stand in for it.
pub(super) fn removal(attribute: &ast::Attribute, input: &Input) -> Edit {
    let Range { start, end } = input.tokens.within(&bytes(attribute.span));
    if input.tokens.text(start - 1) == "#[" {
        (input.tokens.bytes(start - 1..end + 1), "")
    } else {
        (bytes(attribute.span), "allow()")
    }
}

pub(super) fn declared(fields: &Fields) -> &[ast::FieldDeclaration] {
    match fields {
        Fields::Unit => &[],
        Fields::Tuple(declared) | Fields::Named(declared) => declared,
    }
}

impl Target {
    pub fn new(mut item: ast::Item, bytes: Range<u32>, prefix_end: u32, environment: &Environment) -> Self {
        let configure_fields = |fields: &mut Fields| {
            if let Fields::Tuple(declared) | Fields::Named(declared) = fields {
                declared.retain_mut(|field| configure(&mut field.attributes, environment));
            }
        };
        configure(&mut item.attributes, environment);
        match &mut item.kind {
            ItemKind::Struct(it) | ItemKind::Union(it) => configure_fields(&mut it.fields),
            ItemKind::Enum(it) => it.variants.retain_mut(|variant| {
                configure_fields(&mut variant.fields);
                configure(&mut variant.attributes, environment)
            }),
            _ => {}
        }
        Target { item, bytes, prefix_end, arguments: 0..0, edits: vec![] }
    }

    /// The keyword that declares it.
    pub fn kind(&self) -> &'static str {
        match self.item.kind {
            ItemKind::Function(_) => "fn",
            ItemKind::Struct(_) => "struct",
            ItemKind::Union(_) => "union",
            ItemKind::Enum(_) => "enum",
            ItemKind::Trait(_) => "trait",
            ItemKind::Impl(_) => "impl",
            ItemKind::TypeAlias(_) => "type",
            ItemKind::Const(_) => "const",
            ItemKind::Static(_) => "static",
            ItemKind::Module(_) => "mod",
            ItemKind::Use(_) => "use",
            ItemKind::ExternBlock { .. } => "extern",
            ItemKind::MetaBlock { .. } | ItemKind::Error => "macro",
        }
    }

    pub fn is_type(&self) -> bool {
        matches!(self.item.kind, ItemKind::Struct(_) | ItemKind::Union(_) | ItemKind::Enum(_))
    }

    pub fn fields(&self) -> Option<&Fields> {
        let (ItemKind::Struct(it) | ItemKind::Union(it)) = &self.item.kind else { return None };
        Some(&it.fields)
    }

    pub fn variants(&self) -> Option<&[ast::Variant]> {
        let ItemKind::Enum(it) = &self.item.kind else { return None };
        Some(&it.variants)
    }

    /// Takes the attributes of these names off the type and its parts, unless the compiler reads them there too.
    pub fn remove_attributes(&mut self, names: &[&str], input: &Input) {
        let variants = self.variants().unwrap_or_default();
        let fields = self.fields().into_iter().chain(variants.iter().map(|it| &it.fields)).flat_map(declared);
        let of_variants =
            variants.iter().flat_map(|it| &it.attributes).filter(|it| it.name.text != "default");
        let is_builtin = |name: &str| {
            matches!(name, "doc" | "allow" | "warn" | "deny" | "deprecated" | "derive" | "repr" | "must_use")
        };
        let all = fields.flat_map(|it| &it.attributes).chain(of_variants).chain(&self.item.attributes);
        let used = all.filter(|it| names.contains(&it.name.text.as_str()) && !is_builtin(&it.name.text));
        let edits: Vec<Edit> = used.map(|attribute| removal(attribute, input)).collect();
        self.edits.extend(edits);
        self.edits.sort_by_key(|edit| edit.0.start);
        self.edits.dedup();
    }
}
