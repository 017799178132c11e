//! The variables of a body, and which of them are in scope.

use la_arena::Arena;
use rok_syntax::ast;
use rustc_hash::FxHashMap;

use super::Lowerer;
use crate::collect::Author;
use crate::{Diagnostic, Local, LocalId, Name, Site, codes};

/// A template's variable and one of its user's are two, though they are spelt alike.
pub(super) type Variable = (Name, Author);

#[derive(Default)]
pub(super) struct Locals {
    pub all: Arena<Local>,
    visible: FxHashMap<Variable, Visible>,
    /// What each declaration shadowed, to restore when its scope ends.
    hidden: Vec<(Variable, Option<Visible>)>,
    pub depth: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Visible {
    pub local: LocalId,
    pub depth: u32,
}

impl Locals {
    /// The variable that no template has declared.
    pub fn get(&self, name: Name) -> Option<Visible> {
        self.visible.get(&(name, 0)).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.visible.keys().filter(|variable| variable.1 == 0).map(|variable| variable.0)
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

    pub fn variable_named(&self, name: Name, site: Site) -> Variable {
        (name, if name.as_str() == "self" { 0 } else { self.source.hygiene.author_at(site.start) })
    }

    /// A name that its template does not declare means what it does where the template is used.
    pub fn visible(&self, name: &ast::Name) -> Option<Visible> {
        let (name, author) = self.variable_named(name.into(), self.site(name.span));
        self.source
            .hygiene
            .outwards(author)
            .find_map(|author| self.locals.visible.get(&(name, author)))
            .copied()
    }

    /// Declares a function's parameters. The code that a template is given may use that template's too.
    pub fn declare_parameters(&mut self, parameters: &[LocalId]) {
        for &local in parameters {
            let Local { name, site } = self.locals.all[local];
            // A repeated name is an error of the signature.
            if name.as_str() != "_" && !self.locals.visible.contains_key(&self.variable_named(name, site)) {
                self.declare(local);
            }
        }
        for &local in parameters {
            self.locals
                .visible
                .entry((self.locals.all[local].name, 0))
                .or_insert(Visible { local, depth: 0 });
        }
    }

    /// Brings a variable into the current scope.
    pub fn declare(&mut self, local: LocalId) {
        let Local { name, site } = self.locals.all[local];
        let depth = self.locals.depth;
        let variable = self.variable_named(name, site);
        let hidden = self.locals.visible.insert(variable, Visible { local, depth });
        self.locals.hidden.push((variable, hidden));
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
        } else if let Some(item) = self.block_item(name, depth).filter(|_| variable.1 == 0) {
            self.report(error().also(item.name_site(self.db), "an item of the same name").help("rename one"));
        }
    }
}
