//! The text of `--emit=hir`: the package as rok-like source, in which every name is resolved.
//!
//! An item is its full path, a variable is `name%N`, a label is `'N`, and `.{member}` is left for the type checker.

mod bodies;
mod signatures;

use crate::{Db, body, has_body, local_defs};

pub fn dump(db: &dyn Db) -> String {
    let mut text = String::new();
    for &def in local_defs(db) {
        let printer = signatures::Printer { db };
        text += &printer.signature(def);
        if has_body(db, def) {
            text += &bodies::print(printer, body(db, def));
        }
        text += "\n\n";
    }
    text
}

fn join<T>(items: impl IntoIterator<Item = T>, separator: &str, print: impl FnMut(T) -> String) -> String {
    items.into_iter().map(print).collect::<Vec<_>>().join(separator)
}

fn list<T>(items: impl IntoIterator<Item = T>, print: impl FnMut(T) -> String) -> String {
    join(items, ", ", print)
}

/// The printed item after `prefix`, or nothing.
fn after<T>(prefix: &str, item: Option<T>, print: impl FnOnce(T) -> String) -> String {
    item.map_or_else(String::new, |item| format!("{prefix}{}", print(item)))
}

fn when(condition: bool, text: &'static str) -> &'static str {
    if condition { text } else { "" }
}
