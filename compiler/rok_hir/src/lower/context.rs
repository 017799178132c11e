//! The state of lowering one signature or one body.

use la_arena::Arena;
use rok_diagnostics::{Code, Span};
use rok_syntax::ast;

use super::control::Jumps;
use super::locals::Locals;
use super::names::{Rib, outer_ribs};
use super::{AnonymousConst, Findings, anonymous_const};
use crate::collect::{Source, source};
use crate::{Db, DefId, DefKind, Diagnostic, Expr, ExprId, ExprKind, Name, Pattern, Role, Site, TypeRef};

pub(super) struct Lowerer<'db> {
    pub db: &'db dyn Db,
    pub def: DefId,
    /// `def`, or the item that it is written in if it is an anonymous constant. Sites count from it.
    pub item: DefId,
    pub source: &'db Source,
    pub constant: Option<&'db AnonymousConst>,
    /// Where names are looked up, outermost first.
    pub ribs: Vec<Rib<'db>>,
    /// The innermost block with items.
    pub block: Option<u32>,
    pub locals: Locals,
    pub jumps: Jumps,
    pub exprs: Arena<Expr>,
    pub patterns: Arena<Pattern>,
    pub findings: Findings,
    /// Set also by a name whose error was reported elsewhere.
    pub has_errors: bool,
    constant_role: Role,
}

impl<'db> Lowerer<'db> {
    pub fn new(db: &'db dyn Db, def: DefId, constant_role: Role) -> Self {
        let item = def.item(db);
        let constant = anonymous_const(db, def);
        let block = constant.and_then(|constant| constant.block);
        Lowerer {
            db,
            def,
            item,
            source: source(db, item),
            constant,
            ribs: outer_ribs(db, item, block),
            block,
            locals: Locals::default(),
            jumps: Jumps::default(),
            exprs: Arena::new(),
            patterns: Arena::new(),
            findings: Findings::default(),
            has_errors: false,
            constant_role,
        }
    }

    pub fn site(&self, span: Span) -> Site {
        match self.constant {
            Some(constant) => constant.value.site(self.item, span),
            None => self.source.syntax.site(self.item, span),
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.has_errors = true;
        self.findings.diagnostics.push(diagnostic);
    }

    pub fn error(&mut self, code: Code, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.report(Diagnostic::error(code, self.site(span), message).help(help));
    }

    pub fn unsupported(&mut self, span: Span, feature: impl std::fmt::Display) {
        self.report(Diagnostic::unsupported(self.site(span), feature));
    }

    pub fn add(&mut self, kind: ExprKind, span: Span) -> ExprId {
        let site = self.site(span);
        self.exprs.alloc(Expr { kind, site })
    }

    /// Makes an expression an anonymous constant, which is a definition of its own and is lowered later.
    pub fn anonymous_const(&mut self, value: &ast::Expr, ty: Option<TypeRef>) -> DefId {
        let number = self.findings.constants.len() as u32;
        let def = self.def.child(self.db, DefKind::Const, self.constant_role, Name::new(""), number);
        let value = match self.constant {
            Some(outer) => outer.value.part(value.clone(), value.span),
            None => self.source.syntax.part(value.clone(), value.span),
        };
        self.findings.constants.push(AnonymousConst { def, value, block: self.block, ty });
        def
    }
}

impl From<&ast::Name> for Name {
    fn from(name: &ast::Name) -> Name {
        Name::new(&name.text)
    }
}
