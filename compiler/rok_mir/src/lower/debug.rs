//! Notes each new value of a variable, for a debugger.

use rok_hir::{self as hir, BinaryOp, ExprKind, Site, Statement};
use rok_ir::{Op, Values, Variable, VariableId};
use rok_types::typed::{ExprId, LocalId};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::mutation::root_local;
use crate::emit::Place;

/// The variables of a function whose values are being noted.
pub(super) struct Shown {
    ids: FxHashMap<LocalId, VariableId>,
    params: Vec<LocalId>,
}

impl Lowering<'_, '_, '_> {
    /// Call this before the parameters are bound. A generator does not, as its stack does not outlast a `yield`.
    pub(super) fn start_showing(&mut self, params: &[LocalId]) {
        let session = &self.out.session;
        if session.shows_variables && session.program.debug.user_files.contains(&self.out.code.span.file) {
            self.shown = Some(Shown { ids: FxHashMap::default(), params: params.into() });
            let mut captures: Vec<LocalId> = self.variables.keys().copied().collect();
            captures.sort();
            captures.into_iter().for_each(|local| self.show(local));
        }
    }

    /// After a write to `place`. What lives in memory needs no more than its address.
    pub(super) fn show_written(&mut self, place: ExprId, written: Place) {
        if let (Some(local), Place::Variables(_)) = (root_local(self.body, place), written) {
            self.show(local);
        }
    }

    pub(super) fn show(&mut self, local: LocalId) {
        let data = &self.body.locals[local];
        let Some((shown, name)) = self.shown.as_ref().zip(data.name) else { return };
        let (known, is_parameter) = (shown.ids.get(&local).copied(), shown.params.contains(&local));
        let Ok(layout) = self.out.session.layouts.of(data.ty) else { return };
        if self.out.code.is_in_region() || layout.unstorable.is_some() || name.as_str() == "_" {
            return;
        }
        let Ok(place) = self.local_place(local) else { return };
        let (values, offsets) = match place {
            Place::Memory(pointer) => (Values::from_slice(&[pointer.base]), None),
            Place::Variables(_) => {
                let offsets = layout.leaves().iter().map(|leaf| leaf.offset).collect();
                (Values::from_slice(self.out.read(place, &layout).scalars()), Some(offsets))
            }
        };
        let variable = known.unwrap_or_else(|| {
            let (db, def) = (self.out.db, data.site.def);
            let scopes = self.out.session.variable_scopes.entry(def).or_insert_with(|| scopes(db, def));
            let scope = scope_of(scopes, data.site).map(|it| self.span_of(it));
            let (span, ty) = (self.span_of(data.site), self.out.session.debug_type(data.ty));
            let variables = &mut self.out.session.program.debug.variables;
            variables.push(Variable { name: name.to_string(), span, scope, is_parameter, ty, offsets });
            VariableId(variables.len() as u32 - 1)
        });
        if let Some(shown) = &mut self.shown {
            shown.ids.insert(local, variable);
        }
        self.out.code.effect(Op::Variable { variable, values });
    }
}

/// Absent for a parameter of the function.
fn scope_of(scopes: &[(Site, Site)], name: Site) -> Option<Site> {
    let before = &scopes[..scopes.partition_point(|(pattern, _)| pattern.start <= name.start)];
    before.last().filter(|(pattern, _)| pattern.contains(name)).map(|(_, scope)| *scope)
}

/// Each pattern of the body, in order, with the code that can name its variables.
fn scopes(db: &dyn rok_types::Db, def: hir::DefId) -> Vec<(Site, Site)> {
    if !hir::has_body(db, def) {
        return vec![];
    }
    let (body, mut scopes) = (hir::body(db, def), vec![]);
    let site = |id: hir::ExprId| body.exprs[id].site;
    let mut add = |pattern: hir::PatternId, start: u32, last: Site| {
        scopes.push((body.patterns[pattern].site, Site { start, ..last }));
    };
    for expr in body.exprs.values() {
        match &expr.kind {
            ExprKind::Block(block) => {
                for statement in &block.statements {
                    if let Statement::Let { pattern, value, otherwise, .. } = *statement {
                        add(pattern, site(otherwise.unwrap_or(value)).end, expr.site);
                    }
                }
            }
            ExprKind::Match { arms, .. } | ExprKind::Catch { arms, .. } => arms
                .iter()
                .for_each(|arm| add(arm.pattern, site(arm.guard.unwrap_or(arm.body)).start, site(arm.body))),
            ExprKind::For { pattern, body, .. } | ExprKind::Using { pattern, body, .. } => {
                add(*pattern, site(*body).start, site(*body))
            }
            ExprKind::If { condition, then, .. } | ExprKind::While { condition, body: then, .. } => {
                let mut terms = vec![*condition];
                while let Some(term) = terms.pop() {
                    match body.exprs[term].kind {
                        ExprKind::Binary(BinaryOp::And, left, right) => terms.extend([left, right]),
                        ExprKind::Let { pattern, value } => add(pattern, site(value).end, site(*then)),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    scopes.sort_by_key(|(pattern, _)| pattern.start);
    scopes
}
