//! The level of a lint at a place: that of the nearest attribute around it, or else of the command line.

use super::{file_items, graph, source};
use crate::{Db, Diagnostic, Level, Lint, Role, Site};

impl Lint {
    /// Gives a warning of this lint the level in force at its place, or drops it.
    pub fn apply(self, db: &dyn Db, warning: Diagnostic) -> Option<Diagnostic> {
        let level = warning.primary.as_ref().map_or(Level::Warn, |label| self.level_at(db, label.place));
        self.at_level(level, warning)
    }

    pub(crate) fn level_at(self, db: &dyn Db, site: Site) -> Level {
        // What one use of a template does not need, another may.
        if source(db, site.def).hygiene.author_at(site.start) != 0 {
            return Level::Allow;
        }
        let statements = source(db, site.def).statement_lints.iter().rev();
        let mut around = statements.filter(|(range, _)| range.contains(&site.start));
        let on_items = || {
            site.def.ancestors(db).find_map(|def| {
                let has_file = def.role(db) == Role::FileModule;
                let in_file = has_file.then(|| self.level_in(&file_items(db, def).lints)).flatten();
                in_file.or_else(|| self.level_in(&def.attributes(db).lints))
            })
        };
        let given = || self.level_in(&graph(db).lints);
        around
            .find_map(|(_, lints)| self.level_in(lints))
            .or_else(on_items)
            .or_else(given)
            .unwrap_or(Level::Warn)
    }
}
