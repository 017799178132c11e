//! Reports a name that was not found, with what the code around it says of the cause.

use rok_diagnostics::Span;
use rok_syntax::ast::{self, ItemKind};

use super::names::Rib;
use super::{Lowerer, body, impl_data, syntax_of};
use crate::collect::{ScopeId, source, takes_self};
use crate::resolve::{MAX_CANDIDATES, Mention, NameError, explain};
use crate::{Db, DefId, DefKind, Diagnostic, Name, Path, PathRoot, Role, TypeRefKind, codes, entry_point};

impl Lowerer<'_> {
    pub fn report_name(
        &mut self,
        error: NameError,
        name: &ast::Name,
        container: Option<DefId>,
        wanted: &'static str,
    ) {
        self.has_errors = true;
        if error == NameError::Missing && container.is_none() && self.report_special_name(name) {
            return;
        }
        let params = self.ribs.iter().flat_map(|rib| match rib {
            Rib::Header { params, is_usable: true, .. } => *params,
            _ => &[],
        });
        let mut nearby: Vec<Name> = params.map(|param| Name::from(&param.name)).collect();
        nearby.extend(self.locals.names().take(if container.is_none() { MAX_CANDIDATES } else { 0 }));
        let innermost = self.ribs.iter().rev().find_map(|rib| match *rib {
            Rib::Items { scope, .. } => Some(scope),
            Rib::Header { .. } => None,
        });
        let scope = innermost.unwrap_or(ScopeId::of(self.item));
        let mention = Mention {
            name: name.into(),
            wanted,
            container,
            scope,
            from: self.item,
            nearby: &nearby,
            is_import: false,
        };
        self.findings.diagnostics.extend(explain(self.db, error, &mention, self.site(name.span)));
    }

    fn report_special_name(&mut self, written: &ast::Name) -> bool {
        let (name, span) = (Name::from(written), written.span);
        let (message, help) = match name.as_str() {
            "Self" => (
                "`Self` has no meaning here",
                "it names the type of an `impl`, a trait or a type declaration",
            ),
            "self" if self.locals.get(name).is_some() => {
                ("a path cannot start with `self::`", "name an item of this module without it")
            }
            _ if self.report_variable(name, span) => return true,
            "self" => {
                ("there is no `self` here", "a method takes `self` or `ref self` as its first parameter")
            }
            _ => return self.report_member(name, span),
        };
        self.error(codes::UNKNOWN_NAME, span, message, help);
        true
    }

    /// Reports a member of `Self` that is named without `self.` or `Self::`, if there is one of this name.
    fn report_member(&mut self, name: Name, span: Span) -> bool {
        let db = self.db;
        let has_members = |def: &DefId| matches!(def.kind(db), DefKind::Impl | DefKind::Trait);
        let Some(owner) = self.item.parent(db).filter(has_members) else { return false };
        let member =
            source(db, owner).members.iter().find(|member| member.0 == name && member.1 != self.item);
        let prefix = match member.map(|member| syntax_of(db, member.1)) {
            Some(member) if takes_self(member) => "self.",
            Some(_) => "Self::",
            None if has_field(db, owner, name) => "self.",
            None => return false,
        };
        self.error(
            codes::UNKNOWN_NAME,
            span,
            format!("cannot find `{name}`"),
            format!("for the member, write `{prefix}{name}`"),
        );
        true
    }

    /// Reports a variable that cannot be used here, if there is one of this name.
    fn report_variable(&mut self, name: Name, span: Span) -> bool {
        let db = self.db;
        let has_variable = |def: DefId| match syntax_of(db, def) {
            ItemKind::Function(function)
                if self.def.role(db) == Role::SignatureConstant && def == self.item =>
            {
                function.parameters.iter().any(|parameter| parameter.name.text == name.as_str())
            }
            ItemKind::Function(_) if def != self.def => {
                body(db, def).locals.values().any(|it| it.name == name)
            }
            _ => false,
        };
        let script =
            || entry_point(db).filter(|main| main.role(db) == Role::ImplicitMain && self.item.is_local(db));
        let is_in_script = self.item.ancestors(db).any(|def| def.role(db) == Role::ImplicitMain);
        let (problem, help) =
            if self.locals.get(name).is_some() || (self.def != self.item && has_variable(self.item)) {
                (
                    "is a variable, but a type or a constant is needed here",
                    "to use its value here, declare it as a `const`",
                )
            } else if self.item.ancestors(db).skip(1).any(has_variable) {
                ("is a variable of the function around this item", "pass it as a parameter, or use a closure")
            } else if !is_in_script && script().is_some_and(|main| self.is_top_level_variable(main, name)) {
                (
                    "is a variable of the top-level statements, which items cannot see",
                    "pass it as a parameter, or declare it as a `const`",
                )
            } else {
                return false;
            };
        self.report(
            Diagnostic::error(codes::OUTER_NAME, self.site(span), format!("`{name}` {problem}")).help(help),
        );
        true
    }

    fn is_top_level_variable(&self, main: DefId, name: Name) -> bool {
        let ItemKind::Function(ast::Function { body: Some(block), .. }) = syntax_of(self.db, main) else {
            return false;
        };
        block.statements.iter().any(|statement| match &statement.kind {
            ast::StmtKind::Let(it) => {
                matches!(&it.pattern.kind, ast::PatternKind::Name(it) if it.text == name.as_str())
            }
            _ => false,
        })
    }
}

fn has_field(db: &dyn Db, owner: DefId, name: Name) -> bool {
    let self_type = (owner.kind(db) == DefKind::Impl).then(|| &impl_data(db, owner).self_type.kind);
    let Some(TypeRefKind::Path(Path { root: PathRoot::Def(def), .. })) = self_type else { return false };
    let ItemKind::Struct(ast::Struct { fields: ast::Fields::Named(fields), .. }) = syntax_of(db, *def) else {
        return false;
    };
    fields.iter().filter_map(|field| field.name.as_ref()).any(|field| field.text == name.as_str())
}
