//! The names of lints, and the level that attributes give one at a place.

use rok_diagnostics::Severity;

use crate::collect::{file_items, source};
use crate::{Db, Diagnostic, Name, Role, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lint {
    UnusedVariables,
    UnusedImports,
    UnreachableCode,
    UnusedMustUse,
    UnusedAssignments,
    Deprecated,
    IrrefutableLetPatterns,
}

impl Lint {
    pub fn name(self) -> &'static str {
        match self {
            Lint::UnusedVariables => "unused_variables",
            Lint::UnusedImports => "unused_imports",
            Lint::UnreachableCode => "unreachable_code",
            Lint::UnusedMustUse => "unused_must_use",
            Lint::UnusedAssignments => "unused_assignments",
            Lint::Deprecated => "deprecated",
            Lint::IrrefutableLetPatterns => "irrefutable_let_patterns",
        }
    }

    fn is_named_by(self, name: Name) -> bool {
        match name.as_str() {
            "all" | "warnings" => true,
            "unused" => !matches!(self, Lint::Deprecated | Lint::IrrefutableLetPatterns),
            other => other == self.name(),
        }
    }

    /// Gives a warning of this lint the level in force at its place, or drops it.
    pub fn apply(self, db: &dyn Db, warning: Diagnostic) -> Option<Diagnostic> {
        let level = warning.primary.as_ref().map_or(Level::Warn, |label| self.level_at(db, label.place));
        self.at_level(level, warning)
    }

    pub(crate) fn at_level<Place>(
        self,
        level: Level,
        mut warning: rok_diagnostics::Diagnostic<Place>,
    ) -> Option<rok_diagnostics::Diagnostic<Place>> {
        match level {
            Level::Allow => None,
            Level::Warn => Some(warning.note(format!("`#[allow({})]` turns this off", self.name()))),
            Level::Deny => {
                warning.severity = Severity::Error;
                Some(warning.note(format!("`{}` is denied here", self.name())))
            }
        }
    }

    pub(crate) fn level_at(self, db: &dyn Db, site: Site) -> Level {
        let statements = source(db, site.def).statement_lints.iter().rev();
        let mut around = statements.filter(|(range, _)| range.contains(&site.start));
        let on_items = || {
            site.def.ancestors(db).find_map(|def| {
                let has_file = def.role(db) == Role::FileModule;
                let in_file = has_file.then(|| self.level_in(&file_items(db, def).lints)).flatten();
                in_file.or_else(|| self.level_in(&def.attributes(db).lints))
            })
        };
        let given = || self.level_in(&crate::graph(db).lints);
        around
            .find_map(|(_, lints)| self.level_in(lints))
            .or_else(on_items)
            .or_else(given)
            .unwrap_or(Level::Warn)
    }

    pub(crate) fn level_in(self, levels: &[(Name, Level)]) -> Option<Level> {
        levels.iter().rev().find(|(name, _)| self.is_named_by(*name)).map(|(_, level)| *level)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Allow,
    Warn,
    Deny,
}
