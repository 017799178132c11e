//! The names of lints, and their levels.

use rok_diagnostics::{Diagnostic, Severity, nearest_name};

use crate::{Name, codes};

macro_rules! lints {
    ($($variant:ident $name:literal $($group:literal)*,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Lint { $($variant),* }

        impl Lint {
            const ALL: &[Lint] = &[$(Lint::$variant),*];

            /// Its own, then its groups and its other names.
            fn names(self) -> &'static [&'static str] {
                match self { $(Lint::$variant => &[$name, $($group,)* "all", "warnings"]),* }
            }
        }
    };
}

lints! {
    UnusedVariables "unused_variables" "unused",
    UnusedImports "unused_imports" "unused",
    UnreachableCode "unreachable_code" "unused",
    UnusedMustUse "unused_must_use" "unused",
    UnusedAssignments "unused_assignments" "unused" "write_to_copy" "capture_field_write",
    UnusedDocComments "unused_doc_comments" "unused",
    DeadCode "dead_code" "unused",
    Deprecated "deprecated",
    IrrefutableLetPatterns "irrefutable_let_patterns",
    IgnoredError "ignored_error",
    ShadowedLoopVar "shadowed_loop_var",
    NanComparison "nan_comparison",
    SelfAssignment "self_assignment",
    UnclosedResource "unclosed_resource",
    MissingFPrefix "missing_f_prefix",
    NoneComparison "none_comparison",
    BoolComparison "bool_comparison",
    WhileTrue "while_true",
    RedundantCast "redundant_cast",
    RedundantClone "redundant_clone",
    NonSnakeCase "non_snake_case" "nonstandard_style",
    NonCamelCaseTypes "non_camel_case_types" "nonstandard_style",
    NonUpperCaseGlobals "non_upper_case_globals" "nonstandard_style",
    ConfusableIdents "confusable_idents",
    UnknownLints "unknown_lints",
}

/// The reference's last release of 0.1 has these, mostly to prepare programs for 0.2. They have no effect here.
const TRANSITIONAL: &str = "ambiguous_int_literal const_item_mutation deprecated_safe discarded_ref_write \
    extern_static_unsafe finally_jump float_to_bool fstring_g_precision guard_escape implicit_core_fn improper_ctypes \
    keyword_idents literal_spread_mismatch pattern_binds_const thread_local_across_await trailing_closure_operator \
    trailing_closure_return trait_not_in_scope try_coalesce_precedence unclosed_sender unqualified_meta using_twice \
    zero_prefixed_literal";

/// The warning for a name that is no lint and no group.
pub(crate) fn unknown_lint(name: &str) -> Option<Diagnostic> {
    let known = || Lint::ALL.iter().flat_map(|lint| lint.names()).copied();
    if known().chain(TRANSITIONAL.split(' ')).any(|it| it == name) {
        return None;
    }
    let help = nearest_name(name, known()).map(|nearest| format!("did you mean `{nearest}`?"));
    Some(
        Diagnostic::new(Severity::Warning, codes::UNKNOWN_LINT, format!("unknown lint `{name}`"))
            .maybe_help(help),
    )
}

impl Lint {
    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// The lint behind a warning that is given while a file is read.
    pub(crate) fn of_code(code: rok_diagnostics::Code) -> Option<Lint> {
        match code {
            rok_syntax::codes::MIXED_SCRIPTS => Some(Lint::ConfusableIdents),
            rok_syntax::codes::UNUSED_DOC_COMMENT => Some(Lint::UnusedDocComments),
            codes::UNKNOWN_LINT => Some(Lint::UnknownLints),
            _ => None,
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
        levels.iter().rev().find(|(name, _)| self.names().contains(&name.as_str())).map(|(_, level)| *level)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Allow,
    Warn,
    Deny,
}
