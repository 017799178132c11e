//! Finds the headers that take something over from the item: an `impl` for `@Self` gets the type's generics (6.9.5),
//! and `fn @item.name` what the function has and no token stands for.

use super::{Inherited, Parser};
use crate::token::Kind;

impl Parser<'_> {
    pub(super) fn find_headers(&mut self, open: usize) {
        let inside = self.tokens.inside(open);
        for at in inside.clone() {
            if self.tokens.kind(at) == Kind::Impl && self.tokens.kind(at - 1) != Kind::Dot {
                self.impl_header(at);
            }
        }
        let is_wrapper = |at: &usize| self.tokens.reads(*at, &["fn", "@", "item", ".", "name"]);
        let wrapper = self.tokens.trees(inside).find(is_wrapper);
        if let Some(at) = wrapper {
            self.function_header(at);
        }
    }

    fn inherit(&mut self, before: usize, part: Inherited) {
        self.inherited.entry(before).or_default().push(part);
    }

    /// The token trees from `start` to the body of their item, which is the last.
    fn header(&self, start: usize) -> Vec<usize> {
        let ends = |at: usize| matches!(self.tokens.kind(at), Kind::OpenBrace | Kind::Semicolon | Kind::Impl);
        let mut trees = vec![];
        for at in self.tokens.trees(start..usize::MAX) {
            trees.push(at);
            if ends(at) || self.tokens.kind(at).is_closer() {
                break;
            }
        }
        trees
    }

    fn impl_header(&mut self, keyword: usize) {
        let header = self.header(keyword + 1);
        let is_self =
            |at: &usize| self.tokens.reads(*at, &["@", "Self"]) && self.tokens.kind(at + 2) != Kind::Dot;
        if (keyword..header[header.len() - 1]).any(|at| is_self(&at)) {
            let is_continued = self.tokens.text(keyword + 1) == "<";
            self.inherit(keyword + 1 + usize::from(is_continued), Inherited::Generics { is_continued });
            self.predicates(&header);
        }
    }

    fn predicates(&mut self, header: &[usize]) {
        let (own, last) =
            (header.iter().find(|at| self.tokens.text(**at) == "where"), header[header.len() - 1]);
        if own.is_some() || self.tokens.kind(last) == Kind::OpenBrace {
            self.inherit(
                own.map_or(last, |at| at + 1),
                Inherited::Predicates { is_continued: own.is_some() },
            );
        }
    }

    fn function_header(&mut self, keyword: usize) {
        let is_modifier = |at: &usize| {
            self.tokens.kind(*at) == Kind::String
                || matches!(self.tokens.text(*at), "const" | "unsafe" | "async" | "yield" | "extern")
        };
        let mut start = (0..keyword).rev().take_while(is_modifier).last().unwrap_or(keyword);
        let visibility = [1, 4].into_iter().filter_map(|length| start.checked_sub(length)).find(|at| {
            self.tokens.kind(*at) == Kind::Pub && (at + 1 == start || self.tokens.after(at + 1) == start)
        });
        start = visibility.unwrap_or(start);
        self.inherit(start, Inherited::Prefix { has_visibility: visibility.is_none() });
        let parameters = keyword + 5;
        if self.tokens.kind(parameters) == Kind::OpenParen {
            self.inherit(parameters, Inherited::Generics { is_continued: false });
            let after = self.tokens.after(parameters);
            if !matches!(self.tokens.text(after), "throws" | "rethrows") {
                self.inherit(after, Inherited::Throws);
            }
            self.predicates(&self.header(after));
        }
    }
}
