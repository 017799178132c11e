//! Names that are not in the usual case for their kind. Letters without case suit every style.

use rok_hir::{self as hir, DefId, DefKind, Diagnostic, Lint, Name, Site};
use rustc_hash::FxHashSet;

use super::NAME_STYLE;
use crate::Db;

pub(super) fn check(db: &dyn Db, def: DefId) -> Vec<Diagnostic> {
    let mut names: Vec<(Lint, Name, Site)> =
        style_of(db, def).map(|lint| (lint, def.name(db), def.name_site(db))).into_iter().collect();
    if def.kind(db) == DefKind::Adt && hir::adt_data(db, def).kind == hir::AdtKind::Enum {
        names.extend(
            hir::adt_data(db, def).variants.iter().map(|it| (Lint::NonCamelCaseTypes, it.name, it.site)),
        );
    }
    if hir::has_body(db, def) {
        let body = hir::body(db, def);
        let type_tests: FxHashSet<_> = body
            .patterns
            .values()
            .filter_map(|pattern| match pattern.kind {
                hir::PatternKind::TypeOrBinding { local, .. } => Some(local),
                _ => None,
            })
            .collect();
        let variables = body.locals.iter().filter(|(id, _)| !type_tests.contains(id));
        names.extend(variables.map(|(_, it)| (Lint::NonSnakeCase, it.name, it.site)));
    }
    let warn = |(lint, name, site): (Lint, Name, Site)| {
        let (style, better) = restyled(lint, name.as_str());
        let warning = Diagnostic::warning(NAME_STYLE, site, format!("`{name}` is not in {style}"));
        lint.apply(db, warning.help(format!("name it `{better}`")))
    };
    names.into_iter().filter(|(lint, name, _)| !is_in_style(*lint, *name)).filter_map(warn).collect()
}

/// Absent where the name is chosen elsewhere: by a trait or by C.
fn style_of(db: &dyn Db, def: DefId) -> Option<Lint> {
    let parent = def.parent(db)?;
    if parent.kind(db) == DefKind::Impl && hir::impl_data(db, parent).of_trait.is_some() {
        return None;
    }
    match def.kind(db) {
        DefKind::Function => Some(hir::function_data(db, def))
            .filter(|it| !it.is_c && it.symbol.is_none())
            .map(|_| Lint::NonSnakeCase),
        DefKind::Module => Some(Lint::NonSnakeCase),
        DefKind::Adt | DefKind::Trait | DefKind::Alias => Some(Lint::NonCamelCaseTypes),
        DefKind::Const | DefKind::Static => {
            hir::const_data(db, def).symbol.is_none().then_some(Lint::NonUpperCaseGlobals)
        }
        DefKind::Impl => None,
    }
}

/// Only ASCII letters count, since in mathematics `Δ` and `δ` are different things.
fn is_in_style(lint: Lint, name: Name) -> bool {
    let name = name.as_str().trim_matches('_').as_bytes();
    match lint {
        Lint::NonSnakeCase => !name.iter().any(u8::is_ascii_uppercase),
        Lint::NonUpperCaseGlobals => !name.iter().any(u8::is_ascii_lowercase),
        _ => {
            let parts_words = |pair: &[u8]| pair.contains(&b'_') && pair.iter().any(u8::is_ascii_alphabetic);
            !name.first().is_some_and(u8::is_ascii_lowercase) && !name.windows(2).any(parts_words)
        }
    }
}

fn restyled(lint: Lint, name: &str) -> (&'static str, String) {
    let mut snake = String::new();
    for (previous, letter) in std::iter::once('_').chain(name.chars()).zip(name.chars()) {
        if letter.is_ascii_uppercase() && (previous.is_ascii_lowercase() || previous.is_ascii_digit()) {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    let capitalized = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        first.to_ascii_uppercase() + rest
    };
    match lint {
        Lint::NonSnakeCase => ("snake_case", snake),
        Lint::NonUpperCaseGlobals => ("UPPER_SNAKE_CASE", snake.to_ascii_uppercase()),
        _ => ("UpperCamelCase", snake.split('_').map(capitalized).collect()),
    }
}
