//! The variables of a body, and which of them are in scope.

use la_arena::Arena;
use rustc_hash::FxHashMap;

use super::Lowerer;
use crate::{Diagnostic, Local, LocalId, Name, codes};

#[derive(Default)]
pub(super) struct Locals {
    pub all: Arena<Local>,
    visible: FxHashMap<Name, Visible>,
    /// What each declaration shadowed, to restore when its scope ends.
    hidden: Vec<(Name, Option<Visible>)>,
    pub depth: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Visible {
    pub local: LocalId,
    pub depth: u32,
}

impl Locals {
    pub fn get(&self, name: Name) -> Option<Visible> {
        self.visible.get(&name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.visible.keys().copied()
    }
}

impl Lowerer<'_> {
    pub fn in_new_scope<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.locals.hidden.len();
        self.locals.depth += 1;
        let result = lower(self);
        self.locals.depth -= 1;
        for (name, hidden) in self.locals.hidden.drain(mark..).rev() {
            match hidden {
                Some(hidden) => self.locals.visible.insert(name, hidden),
                None => self.locals.visible.remove(&name),
            };
        }
        result
    }

    /// Brings a variable into the current scope.
    pub fn declare(&mut self, local: LocalId) {
        let Local { name, site } = self.locals.all[local];
        let depth = self.locals.depth;
        let hidden = self.locals.visible.insert(name, Visible { local, depth });
        self.locals.hidden.push((name, hidden));
        let error = || {
            Diagnostic::error(
                codes::DUPLICATE_NAME,
                site,
                format!("`{name}` is already declared in this scope"),
            )
        };
        if let Some(first) = hidden.filter(|hidden| hidden.depth == depth) {
            let help =
                format!("to change the variable, write `{name} = ..` without `let`; or choose another name");
            self.report(error().also(self.locals.all[first.local].site, "first declared here").help(help));
        } else if let Some(item) = self.block_item(name, depth) {
            self.report(error().also(item.name_site(self.db), "an item of the same name").help("rename one"));
        }
    }
}
