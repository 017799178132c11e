//! The places in one definition where a name means what no path could: a variable, a field, a method or a label.

use std::collections::HashMap;

use rok_hir::{self as hir, DefId, DefKind, ExprId, ExprKind, Name, PathRoot, PatternKind, Site};
use rok_project::Database;
use rok_types::inference::{CallKind, Callee, Inference, Resolution};
use rok_types::{TyKind, editor};

use crate::symbol::{self, Symbol};

/// By the offset in the file. `Point { x }` mentions a variable and then a field, and an argument's label may
/// mention nothing.
pub type Mentions = HashMap<u32, Vec<Symbol>>;

pub fn mentions(db: &Database, def: DefId, name: Name) -> Mentions {
    let mut finder = Finder { db, name, file: def.placement(db).file(), found: Mentions::new() };
    let mut bodies = vec![def];
    match def.kind(db) {
        DefKind::Function => {
            bodies.extend(hir::function_data(db, def).params.iter().filter_map(|it| it.default))
        }
        DefKind::Adt => {
            let fields = hir::adt_data(db, def).variants.iter().flat_map(|variant| &variant.fields);
            bodies.extend(fields.filter_map(|field| field.default));
        }
        _ => {}
    }
    for owner in bodies.into_iter().filter(|owner| hir::has_body(db, *owner)) {
        let (body, inference) = (hir::body(db, owner), rok_types::infer_body(db, owner));
        finder.variables(body, inference);
        body.exprs.iter().for_each(|(id, _)| finder.members(owner, body, inference, id));
        body.patterns.values().for_each(|pattern| finder.fields_of_pattern(&pattern.kind));
    }
    finder.declarations(def);
    finder.found
}

struct Finder<'db> {
    db: &'db Database,
    name: Name,
    file: rok_diagnostics::FileId,
    found: Mentions,
}

impl Finder<'_> {
    fn add(&mut self, site: Site, symbol: Option<Symbol>) {
        let span = site.span(self.db);
        if span.file == self.file {
            let known = self.found.entry(span.start).or_default();
            known.extend(symbol.filter(|new| known.iter().all(|old| old.site(self.db) != new.site(self.db))));
        }
    }

    fn declarations(&mut self, def: DefId) {
        let db = self.db;
        let mut declared = vec![(def.name(db), Symbol::Def(def))];
        match def.kind(db) {
            DefKind::Adt => declared.extend(symbol::parts(db, def)),
            DefKind::Function => declared.extend(parameter(db, def, self.name).map(|it| (self.name, it))),
            _ => {}
        }
        for (name, symbol) in declared {
            let site = symbol.site(db);
            if name == self.name && site.start < site.end {
                self.add(site, Some(symbol));
            }
        }
    }

    fn variables(&mut self, body: &hir::Body, inference: &Inference) {
        let mut places: Vec<_> = body.locals.iter().map(|(id, local)| (id, local.site)).collect();
        for expr in body.exprs.values() {
            match &expr.kind {
                ExprKind::Local(local) => places.push((*local, expr.site)),
                ExprKind::Closure(closure) => places.extend(&closure.ref_captures),
                _ => {}
            }
        }
        let mut types = vec![];
        for pattern in body.patterns.values() {
            match pattern.kind {
                PatternKind::TypeOrBinding { local, .. }
                    if self.name.as_str().starts_with(char::is_uppercase) =>
                {
                    types.push(local)
                }
                PatternKind::Binding { local, .. } | PatternKind::TypeOrBinding { local, .. } => {
                    places.push((local, pattern.site))
                }
                _ => {}
            }
        }
        for (local, site) in places {
            if body.locals[local].name == self.name && !types.contains(&local) {
                self.add(site, Some(Symbol::of_local(body, inference, local)));
            }
        }
    }

    fn members(&mut self, owner: DefId, body: &hir::Body, inference: &Inference, id: ExprId) {
        let (db, name, kind) = (self.db, self.name, &body.exprs[id].kind);
        let member = match kind {
            ExprKind::Field { base: receiver, name: own, name_site }
            | ExprKind::MethodCall { receiver, name: own, name_site, .. }
                if *own == name =>
            {
                // A call with an error may have no resolution.
                let by_name = || {
                    let members = editor::members_of_type(db, owner, inference.ty(*receiver));
                    members.into_iter().find(|member| member.name(db) == name).map(Symbol::Def)
                };
                resolved(db, inference, id, *receiver).or_else(by_name).map(|it| (*name_site, it))
            }
            ExprKind::Path(path) => {
                let last = path.members.last().filter(|last| last.name == name);
                last.and_then(|last| Some((last.site, resolved(db, inference, id, id)?)))
            }
            _ => None,
        };
        member.into_iter().for_each(|(site, symbol)| self.add(site, Some(symbol)));
        match kind {
            ExprKind::Struct { path, fields, .. } => {
                for field in fields.iter().filter(|field| field.name == name) {
                    self.add(field.name_site, field_of(db, path, name));
                }
            }
            ExprKind::Call { args, .. } | ExprKind::MethodCall { args, .. } => {
                for (_, site) in args.iter().filter_map(|arg| arg.name).filter(|label| label.0 == name) {
                    let symbol = match inference.calls.get(&(id, CallKind::Direct)).map(|call| call.callee) {
                        Some(Callee::Function(callee)) => parameter(db, callee.def, name),
                        _ => None,
                    };
                    self.add(site, symbol);
                }
            }
            _ => {}
        }
    }

    fn fields_of_pattern(&mut self, pattern: &PatternKind) {
        let PatternKind::Struct { path, fields, .. } = pattern else { return };
        let name = self.name;
        for field in fields.iter().filter(|field| field.name == name) {
            self.add(field.name_site, field_of(self.db, path, name));
        }
    }
}

fn parameter(db: &Database, function: DefId, name: Name) -> Option<Symbol> {
    let data = (function.kind(db) == DefKind::Function).then(|| hir::function_data(db, function))?;
    let site = data.params.iter().find(|param| param.name == name)?.site;
    Some(Symbol::Variable { name, site, ty: None })
}

/// A method, a field or an associated item, as inference resolved it. `owner` has the type that a field belongs to.
fn resolved(db: &Database, inference: &Inference, id: ExprId, owner: ExprId) -> Option<Symbol> {
    match (inference.resolution(id)?, inference.ty(owner).kind()) {
        (Resolution::Function(it) | Resolution::Const(it), _) => {
            let is_concrete = !it.args.iter().any(|arg| arg.has_params() || arg.has_error());
            Some(Symbol::Def(if is_concrete { rok_types::resolve_instance(db, it).def } else { it.def }))
        }
        (Resolution::Field(index, _), TyKind::Adt(adt, _)) => {
            Some(Symbol::Field { adt, variant: 0, index: index as usize })
        }
        _ => None,
    }
}

/// A field of the struct or the variant that a literal or a pattern names.
fn field_of(db: &Database, path: &hir::Path, name: Name) -> Option<Symbol> {
    let (adt, variant) = match (&path.root, path.members.first()) {
        (&PathRoot::Variant { adt, index }, _) => (adt, index as usize),
        (root, None) => (editor::adt_of_root(db, root)?, 0),
        (root, Some(member)) => {
            let adt = editor::adt_of_root(db, root)?;
            (adt, hir::adt_data(db, adt).variants.iter().position(|variant| variant.name == member.name)?)
        }
    };
    let fields = &hir::adt_data(db, adt).variants.get(variant)?.fields;
    Some(Symbol::Field { adt, variant, index: fields.iter().position(|field| field.name == name)? })
}
