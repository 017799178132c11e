//! A place passed as `ref` belongs to that one argument for the length of the call (4.7.2).

use rok_hir::Diagnostic;

use super::Desugarer;
use super::arguments::Argument;
use super::place::Origin;
use crate::codes;
use crate::typed::*;

/// A variable, and the steps from it to one of its parts.
struct Access {
    root: LocalId,
    steps: Vec<Step>,
    /// The expressions in its brackets, which may use other places.
    indices: Vec<ExprId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Field(u32),
    At(i128),
    AtVariable(LocalId),
    /// A computed index. It is taken to differ from all others here, and is compared at run time.
    Unknown,
}

impl Access {
    fn overlaps(&self, other: &Access) -> bool {
        self.root == other.root
            && self
                .steps
                .iter()
                .zip(&other.steps)
                .all(|(mine, theirs)| mine == theirs && *mine != Step::Unknown)
    }
}

impl Desugarer<'_> {
    fn access(&self, expr: ExprId) -> Option<Access> {
        let step = |index: ExprId| match self.build.exprs[index].kind {
            ExprKind::Literal(Literal::Integer(position)) => Step::At(position),
            ExprKind::Local(local) => Step::AtVariable(local),
            _ => Step::Unknown,
        };
        let (base, step, index) = match (&self.build.exprs[expr].kind, self.origins.get(&expr)) {
            (ExprKind::Local(root), _) => {
                return Some(Access { root: *root, steps: vec![], indices: vec![] });
            }
            (_, Some(Origin::Narrowed(whole))) => return self.access(*whole),
            (ExprKind::Field { base, index }, _) => (*base, Step::Field(*index), None),
            (ExprKind::Element { base, index }, _) | (_, Some(Origin::Indexed { base, index, .. })) => {
                (*base, step(*index), Some(*index))
            }
            _ => return None,
        };
        let mut access = self.access(base)?;
        access.steps.push(step);
        access.indices.extend(index);
        Some(access)
    }

    pub(super) fn has_ref_within(&self, expr: ExprId) -> bool {
        let kind = &self.build.exprs[expr].kind;
        let mut found = matches!(kind, ExprKind::Ref(_) | ExprKind::Assign { .. });
        kind.for_each_child(|child| found = found || self.has_ref_within(child));
        found
    }

    /// The first use of `owned` within `expr`. With `only_lasting`, only a use in a closure, which can run during the call.
    fn conflicting_use(&self, expr: ExprId, owned: &Access, only_lasting: bool) -> Option<ExprId> {
        let kind = &self.build.exprs[expr].kind;
        if let Some(access) = self.access(expr) {
            // Reading a container does not conflict with lending one of its elements.
            let is_of_handle = owned
                .steps
                .get(access.steps.len()..)
                .is_some_and(|rest| rest.iter().any(|step| !matches!(step, Step::Field(_))));
            let whole = (access.overlaps(owned) && !is_of_handle && !only_lasting).then_some(expr);
            return whole.or_else(|| self.conflicting_index(&access, owned, only_lasting));
        }
        let mut found = None;
        let only_lasting = only_lasting && !matches!(kind, ExprKind::Closure(_));
        kind.for_each_child(|child| {
            found = found.or_else(|| self.conflicting_use(child, owned, only_lasting))
        });
        found
    }

    fn conflicting_index(&self, place: &Access, owned: &Access, only_lasting: bool) -> Option<ExprId> {
        place.indices.iter().find_map(|index| self.conflicting_use(*index, owned, only_lasting))
    }

    /// The other arguments of a `ref self` call are evaluated before the receiver is copied in, so they may
    /// read its parts.
    pub(super) fn check_exclusivity(&mut self, args: &[Argument], is_ref: &dyn Fn(usize) -> bool) {
        for owner in (0..args.len()).filter(|position| is_ref(*position)) {
            let Some(owned) = self.access(args[owner].value) else { continue };
            let conflict = (0..args.len()).filter(|other| *other != owner).find_map(|other| {
                // The place of an earlier `ref` has already been compared with this one.
                if is_ref(other)
                    && other < owner
                    && let Some(place) = self.access(args[other].value)
                {
                    return self.conflicting_index(&place, &owned, false);
                }
                let is_same_place = self
                    .access(args[other].value)
                    .is_some_and(|it| it.overlaps(&owned) && it.steps.len() <= owned.steps.len());
                self.conflicting_use(
                    args[other].value,
                    &owned,
                    args[owner].is_receiver && !is_ref(other) && !is_same_place,
                )
            });
            if let (Some(conflict), Some(name)) = (conflict, self.build.locals[owned.root].name) {
                let message = format!("`{name}` is passed as `ref`, so this call cannot use it again");
                let error = Diagnostic::error(codes::EXCLUSIVITY, self.site(conflict), message)
                    .also(args[owner].site, "the call may change this");
                return self.diagnostics.push(error.help("copy the value to a variable before the call"));
            }
        }
    }
}
