//! The names of lints, and their levels.

use rok_diagnostics::Severity;

use crate::Name;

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
