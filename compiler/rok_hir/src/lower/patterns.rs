//! Patterns, and the variables that they bind.

use indexmap::IndexMap;
use rok_diagnostics::Span;
use rok_syntax::ast::{self, PatternKind as Written};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Lowerer;
use super::locals::Variable;
use super::names::Meaning;
use super::paths::Wanted;
use crate::collect::{Namespace, Target};
use crate::resolve::NameError;
use crate::{
    DefKind, Diagnostic, FieldPattern, Local, LocalId, Name, Pattern, PatternId, PatternKind, Positional,
    TypeRef, TypeRefKind, codes,
};

/// Where a pattern cannot fail, a bare name always binds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Refutability {
    Refutable,
    Irrefutable,
}

/// The variables of one whole pattern.
struct Bindings {
    refutability: Refutability,
    /// The variables of all alternatives of the or-patterns.
    all: IndexMap<Variable, LocalId, FxBuildHasher>,
    /// The variables bound so far in the current alternative.
    bound: IndexMap<Variable, Span, FxBuildHasher>,
}

impl Lowerer<'_> {
    /// Lowers a pattern, and declares its variables in the current scope.
    pub fn pattern(&mut self, pattern: &ast::Pattern, refutability: Refutability) -> PatternId {
        let mut bindings = Bindings { refutability, all: IndexMap::default(), bound: IndexMap::default() };
        let id = self.subpattern(pattern, &mut bindings);
        bindings.all.into_values().for_each(|local| self.declare(local));
        id
    }

    pub fn add_pattern(&mut self, kind: PatternKind, span: Span) -> PatternId {
        let site = self.site(span);
        self.patterns.alloc(Pattern { kind, site })
    }

    fn subpattern(&mut self, pattern: &ast::Pattern, bindings: &mut Bindings) -> PatternId {
        let kind = match &pattern.kind {
            Written::Paren(inner) => return self.subpattern(inner, bindings),
            Written::Wildcard => PatternKind::Wildcard,
            Written::Name(name) => self.name_pattern(name, bindings),
            Written::Path(path) => PatternKind::Path(self.path(path, Wanted::Shape)),
            Written::Literal(literal) => self
                .pattern_literal(Some(literal), pattern.span)
                .map_or(PatternKind::Error, PatternKind::Literal),
            Written::Range { start, end, inclusive } => {
                let start = self.pattern_literal(start.as_deref(), pattern.span);
                let bounds = start
                    .and_then(|start| Some((start, self.pattern_literal(end.as_deref(), pattern.span)?)));
                bounds.map_or(PatternKind::Error, |(start, end)| PatternKind::Range {
                    start,
                    end,
                    is_inclusive: *inclusive,
                })
            }
            Written::Typed { pattern, ty } => {
                PatternKind::Typed { inner: self.typed_inner(pattern, bindings), ty: self.ty(ty) }
            }
            Written::At { name, pattern } => PatternKind::Binding {
                local: self.bind(name, bindings),
                inner: Some(self.subpattern(pattern, bindings)),
            },
            Written::Tuple(elements) => PatternKind::Tuple(self.positional(elements, bindings)),
            Written::TupleStruct { path, elements } => {
                PatternKind::TupleStruct(self.path(path, Wanted::Shape), self.positional(elements, bindings))
            }
            Written::Struct { path, fields, has_rest } => PatternKind::Struct {
                path: self.path(path, Wanted::Shape),
                fields: fields.iter().map(|field| self.field_pattern(field, bindings)).collect(),
                has_rest: *has_rest,
            },
            Written::Or(alternatives) => self.or_pattern(alternatives, bindings),
            Written::Rest(_) | Written::Error => PatternKind::Error,
        };
        self.add_pattern(kind, pattern.span)
    }

    fn pattern_literal(&mut self, literal: Option<&ast::Expr>, span: Span) -> Option<crate::Literal> {
        let errors_before = self.findings.diagnostics.len();
        let value = literal.and_then(|literal| self.literal_value(literal));
        if value.is_none() && self.findings.diagnostics.len() == errors_before {
            let message = "a pattern compares only with literals, and a range needs one at each end";
            self.error(codes::INVALID_PATTERN, span, message, "use a guard, as in `n if n >= LIMIT`");
        }
        value
    }

    /// The name of `name: T` is always a variable.
    fn typed_inner(&mut self, inner: &ast::Pattern, bindings: &mut Bindings) -> PatternId {
        match &inner.kind {
            Written::Name(name) => self.binding(name, bindings),
            _ => self.subpattern(inner, bindings),
        }
    }

    fn binding(&mut self, name: &ast::Name, bindings: &mut Bindings) -> PatternId {
        let local = self.bind(name, bindings);
        self.add_pattern(PatternKind::Binding { local, inner: None }, name.span)
    }

    fn field_pattern(&mut self, field: &ast::FieldPattern, bindings: &mut Bindings) -> FieldPattern {
        let is_shorthand = field.pattern.span == field.name.span;
        let pattern = if is_shorthand {
            self.binding(&field.name, bindings)
        } else {
            self.subpattern(&field.pattern, bindings)
        };
        FieldPattern { name: (&field.name).into(), name_site: self.site(field.name.span), pattern }
    }

    fn positional(&mut self, elements: &[ast::Pattern], bindings: &mut Bindings) -> Positional {
        let mut positional = Positional { elements: vec![], rest: None };
        for element in elements {
            match &element.kind {
                Written::Rest(name) => {
                    positional.rest = Some((
                        positional.elements.len(),
                        name.as_ref().map(|name| self.bind(name, bindings)),
                    ));
                }
                _ => positional.elements.push(self.subpattern(element, bindings)),
            }
        }
        positional
    }

    fn name_pattern(&mut self, name: &ast::Name, bindings: &mut Bindings) -> PatternKind {
        let is_refutable = bindings.refutability == Refutability::Refutable;
        if is_refutable && self.names_value_to_match(name) {
            return PatternKind::Path(self.path(&name.clone().into(), Wanted::Value));
        }
        if is_refutable && self.names_type(name.into()) {
            let path = self.path(&name.clone().into(), Wanted::Type);
            let ty = TypeRef { site: path.site, kind: TypeRefKind::Path(path) };
            return PatternKind::TypeOrBinding { ty, local: self.variable(name, bindings) };
        }
        PatternKind::Binding { local: self.bind(name, bindings), inner: None }
    }

    /// Whether the name is a variant, a unit struct or a constant. The prelude's constants do not count.
    fn names_value_to_match(&mut self, written: &ast::Name) -> bool {
        let (db, name) = (self.db, Name::from(written));
        let is_written = self.lookup_written(name, Namespace::Values, false) != Err(NameError::Missing);
        match self.lookup(name, Namespace::Values, false) {
            _ if self.local(written).is_some() => false,
            Ok(Meaning::Item(Target::Variant { .. })) => is_written || !self.has_own_type(name),
            Ok(Meaning::Item(Target::Def(def))) => match super::syntax_of(db, def) {
                ast::ItemKind::Struct(it) => {
                    it.fields == ast::Fields::Unit && (is_written || !self.has_own_type(name))
                }
                _ => is_written && def.kind(db) == DefKind::Const,
            },
            Err(NameError::Ambiguous(Target::Variant { .. }, _)) => is_written,
            _ => false,
        }
    }

    fn has_own_type(&mut self, name: Name) -> bool {
        self.lookup_written(name, Namespace::Types, true).is_ok()
    }

    fn names_type(&mut self, name: Name) -> bool {
        match self.lookup(name, Namespace::Types, true) {
            Ok(Meaning::Item(Target::Def(def))) => matches!(def.kind(self.db), DefKind::Adt | DefKind::Alias),
            Ok(Meaning::Param { is_const, .. }) => !is_const,
            Ok(Meaning::Primitive(_) | Meaning::SelfType(_) | Meaning::AssociatedType(_)) => true,
            _ => false,
        }
    }

    fn variable(&mut self, name: &ast::Name, bindings: &mut Bindings) -> LocalId {
        let local = Local { name: name.into(), site: self.site(name.span) };
        *bindings
            .all
            .entry(self.variable_named(local.name, local.site))
            .or_insert_with(|| self.locals.all.alloc(local))
    }

    fn bind(&mut self, name: &ast::Name, bindings: &mut Bindings) -> LocalId {
        if let Some(first) =
            bindings.bound.insert(self.variable_named(name.into(), self.site(name.span)), name.span)
        {
            let message = format!("`{}` is bound twice in this pattern", name.text);
            let error = Diagnostic::error(codes::DUPLICATE_NAME, self.site(name.span), message);
            self.report(
                error
                    .also(self.site(first), "first bound here")
                    .help("rename one, and compare them in a guard"),
            );
        }
        self.variable(name, bindings)
    }

    fn or_pattern(&mut self, alternatives: &[ast::Pattern], bindings: &mut Bindings) -> PatternKind {
        let before = bindings.bound.len();
        let mut counts: FxHashMap<Variable, usize> = FxHashMap::default();
        let mut lowered = vec![];
        for alternative in alternatives {
            let id = self.subpattern(alternative, bindings);
            let bound = bindings.bound.split_off(before);
            bound.keys().for_each(|&name| *counts.entry(name).or_default() += 1);
            lowered.push((id, bound));
        }
        for (&name, &span) in lowered.iter().flat_map(|(_, bound)| bound) {
            let is_first_mention = bindings.bound.insert(name, span).is_none();
            if is_first_mention && counts[&name] < alternatives.len() {
                let lacking = lowered.iter().find(|(_, bound)| !bound.contains_key(&name));
                self.report_unbound(name.0, span, lacking.map(|(id, _)| *id));
            }
        }
        PatternKind::Or(lowered.into_iter().map(|(id, _)| id).collect())
    }

    fn report_unbound(&mut self, name: Name, span: Span, lacking: Option<PatternId>) {
        let message = format!("`{name}` is not bound in every alternative of this pattern");
        let mut error = Diagnostic::error(codes::INVALID_PATTERN, self.site(span), message);
        if let Some(lacking) = lacking {
            error = error.also(self.patterns[lacking].site, format!("this one does not bind `{name}`"));
        }
        self.report(error.help(if name.as_str().starts_with(char::is_uppercase) {
            format!("if `{name}` is a variant, write it with its enum, as in `Enum::{name}`")
        } else {
            "bind the same names in each, or give each an arm of its own".to_owned()
        }));
    }
}
