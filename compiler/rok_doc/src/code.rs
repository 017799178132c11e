//! Rok source as HTML: examples in colour, and declarations with a link on each type.

use std::ops::Range;

use rok_diagnostics::FileId;
use rok_hir::{DefId, DefKind, Name, PathRoot, Site, browse, exports};
use rok_syntax::ast::{self, ItemKind};
use rok_syntax::stages::{Kind, Token, lexed};

use crate::html::{escape, link};
use crate::places::{Page, Places};

const CONTEXTUAL_KEYWORDS: [&str; 12] = [
    "any", "catch", "const", "extern", "finally", "in", "rethrows", "static", "throws", "type", "union",
    "where",
];
/// A constant's value is shown if it is no longer than this.
const MAX_VALUE_LENGTH: usize = 60;

fn coloured(token: Token, source: &str) -> String {
    let text = token.text(source);
    let class = match token.kind {
        Kind::LineComment | Kind::BlockComment => "comment",
        Kind::String | Kind::Character | Kind::FormatStart | Kind::FormatText | Kind::FormatEnd => "string",
        Kind::Number => "number",
        kind if kind.is_keyword() || CONTEXTUAL_KEYWORDS.contains(&text) => "keyword",
        _ => return escape(text),
    };
    format!("<span class=\"{class}\">{}</span>", escape(text))
}

pub fn highlighted(source: &str) -> String {
    let (mut html, mut end) = (String::new(), 0);
    for token in lexed(FileId::default(), source).0 {
        html.extend([
            escape(source.get(end..token.start as usize).unwrap_or_default()),
            coloured(token, source),
        ]);
        end = token.end as usize;
    }
    html
}

/// Writes the parts of one item's source, with the names that are in scope there.
pub struct Declarations<'a> {
    places: &'a Places<'a>,
    page: &'a Page,
    def: DefId,
    pub item: &'a ast::Item,
    /// That of its file.
    text: &'a str,
    generics: Vec<&'a str>,
}

impl<'a> Declarations<'a> {
    pub fn of(places: &'a Places<'a>, page: &'a Page, def: DefId) -> Self {
        let db = places.db;
        let (item, text) = exports::syntax(db, def);
        let generics = def.ancestors(db).take(2).filter_map(|def| exports::syntax(db, def).0.kind.generics());
        let generics = generics.flat_map(|it| &it.parameters).map(|it| it.name.text.as_str()).collect();
        Self { places, page, def, item, text, generics }
    }

    /// The item without its body, its members or its named fields.
    pub fn header(&self) -> String {
        let whole = self.item.span.range();
        match &self.item.kind {
            ItemKind::Function(ast::Function { body: Some(body), .. }) => {
                self.part(whole.start..body.span.start as usize)
            }
            ItemKind::Const(it) | ItemKind::Static(it)
                if it.value.as_ref().is_some_and(|value| value.span.range().len() > MAX_VALUE_LENGTH) =>
            {
                self.part(whole.start..it.ty.span.end as usize)
            }
            ItemKind::Struct(ast::Struct { fields: ast::Fields::Tuple(fields), .. })
                if !fields.is_empty() =>
            {
                let shown = fields
                    .iter()
                    .map(|it| if is_public(it) { self.part(it.span.range()) } else { "_".into() });
                let start = self.part(whole.start..fields[0].span.start as usize);
                format!("{start}{})", shown.collect::<Vec<_>>().join(", "))
            }
            ItemKind::Struct(_)
            | ItemKind::Union(_)
            | ItemKind::Enum(_)
            | ItemKind::Trait(_)
            | ItemKind::Impl(_) => self.write(whole, true),
            _ => self.part(whole),
        }
    }

    pub fn part(&self, range: Range<usize>) -> String {
        self.write(range, false)
    }

    /// Keeps the line breaks, and drops the comments and the attributes.
    fn write(&self, range: Range<usize>, ends_at_brace: bool) -> String {
        let source = self.text.get(range.clone()).unwrap_or_default();
        let tokens = significant(source, ends_at_brace);
        let before = tokens.first().map_or("", |first| &self.text[..range.start + first.start as usize]);
        let margin = indentation(before.rsplit('\n').next().unwrap_or_default());
        let (mut html, mut path) = (String::new(), vec![]);
        for (index, &token) in tokens.iter().enumerate() {
            let previous = index.checked_sub(1).map(|previous| tokens[previous]);
            let gap =
                previous.and_then(|it| source.get(it.end as usize..token.start as usize)).unwrap_or_default();
            match gap.rsplit_once('\n') {
                Some((_, line)) => html.extend(["\n", &" ".repeat(indentation(line).saturating_sub(margin))]),
                None => html.extend((!gap.is_empty()).then_some(' ')),
            }
            let [previous, next] =
                [previous, tokens.get(index + 1).copied()].map(|it| it.map_or("", |it| it.text(source)));
            if previous != "::" && token.kind != Kind::PathSeparator {
                path.clear();
            }
            if token.kind != Kind::PathSeparator {
                path.push(token.text(source));
            }
            let is_declared = matches!(previous, "" | "fn" | "struct" | "enum" | "trait" | "type" | "union")
                || next == ":"
                || next == "=" && matches!(previous, "<" | ",");
            let href = (token.kind == Kind::Identifier && !is_declared)
                .then(|| self.href(&path, next == "("))
                .flatten();
            html += &match href {
                Some(href) => link(&href, token.text(source)),
                None if previous == "fn" && token.kind == Kind::Identifier => {
                    format!("<b>{}</b>", coloured(token, source))
                }
                None => coloured(token, source),
            };
        }
        html
    }

    fn href(&self, path: &[&str], is_called: bool) -> Option<String> {
        let Self { places, page, def, .. } = *self;
        let first = path.first().filter(|first| !self.generics.contains(first))?;
        if let Some(home) = places.impls.home_of_built_in(first).filter(|_| path.len() == 1) {
            return places.href_of(page, &home);
        }
        let named = resolve(places, def, path)?;
        places.href(page, named).filter(|_| is_called || named.kind(places.db) != DefKind::Function)
    }
}

/// The item that a path means in the signature or the doc comment of `def`.
pub fn resolve(places: &Places, def: DefId, path: &[&str]) -> Option<DefId> {
    let path: Vec<_> = path.iter().map(|name| Name::new(name)).collect();
    match browse::resolve_path(places.db, Site { def, start: 0, end: 0 }, &path)? {
        PathRoot::Def(def) => Some(def),
        _ => None,
    }
}

pub fn is_public(field: &ast::FieldDeclaration) -> bool {
    field.visibility.reach == ast::Reach::Public
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn significant(source: &str, ends_at_brace: bool) -> Vec<Token> {
    let (mut kept, mut depth, mut attribute_depth) = (vec![], 0, None);
    for token in lexed(FileId::default(), source).0 {
        match token.kind {
            Kind::OpenBrace if ends_at_brace && depth == 0 => break,
            Kind::LineComment | Kind::BlockComment | Kind::EndOfFile => continue,
            Kind::OpenAttribute => attribute_depth = attribute_depth.or(Some(depth)),
            _ => {}
        }
        depth += i32::from(token.kind.closer().is_some()) - i32::from(token.kind.is_closer());
        kept.extend(attribute_depth.is_none().then_some(token));
        attribute_depth = attribute_depth.filter(|outside| depth > *outside);
    }
    kept.pop_if(|last| matches!(last.kind, Kind::Semicolon | Kind::Comma));
    kept
}
