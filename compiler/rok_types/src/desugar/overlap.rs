//! The check, as a call starts, that no two of its `ref` arguments overlap (4.7.2).
//!
//! [`super::exclusivity`] refuses the calls whose text shows an overlap. Which of the others have one depends on
//! the values of their handles and indices.

use rok_hir::{BinaryOp, DefId, LangItem};

use super::Desugarer;
use super::place::Origin;
use crate::typed::*;
use crate::{Ty, TyKind};

/// The way to a place from a variable or a handle, through no other handle.
struct Path {
    root: Root,
    steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Root {
    Local(LocalId),
    Static(DefId),
    Handle(ExprId),
}

#[derive(Clone, Copy)]
enum Step {
    Field(u32),
    /// Of a fixed array.
    Element {
        index: ExprId,
        length: Ty,
    },
    Index(ExprId),
}

/// What must hold at run time for two steps, or two roots, to lead to one place.
enum Equality {
    Handle(ExprId, ExprId),
    Position { length: Ty, indices: [ExprId; 2] },
    Index { handle: Option<ExprId>, indices: [ExprId; 2] },
}

impl Path {
    /// The conditions under which one of the two holds the other. There are none if neither can.
    fn overlap(&self, other: &Path) -> Option<Vec<Equality>> {
        let (mut conditions, mut handle) = match (self.root, other.root) {
            (Root::Handle(mine), Root::Handle(theirs)) => (vec![Equality::Handle(mine, theirs)], Some(mine)),
            (mine, theirs) if mine == theirs => (vec![], None),
            _ => return None,
        };
        for steps in self.steps.iter().zip(&other.steps) {
            conditions.extend(match (*steps.0, *steps.1) {
                (Step::Field(mine), Step::Field(theirs)) if mine == theirs => None,
                (Step::Element { index: mine, length }, Step::Element { index: theirs, .. }) => {
                    Some(Equality::Position { length, indices: [mine, theirs] })
                }
                (Step::Index(mine), Step::Index(theirs)) => {
                    Some(Equality::Index { handle: handle.take(), indices: [mine, theirs] })
                }
                _ => return None,
            });
        }
        Some(conditions)
    }
}

impl Desugarer<'_> {
    /// The statements that panic if any two of these pinned places overlap. A place that holds a handle
    /// overlaps the elements that were reached through it, as it does for the compiler's own check.
    pub(super) fn overlap_checks(&mut self, pinned: &[ExprId]) -> Vec<ExprId> {
        let (mut checks, mut earlier) = (Vec::new(), Vec::<Vec<Path>>::new());
        for &place in pinned {
            let paths = self.paths(place);
            for others in &earlier {
                let (Some((mine, my_handles)), Some((theirs, their_handles))) =
                    (paths.split_last(), others.split_last())
                else {
                    continue;
                };
                let holding = |path: &Path, handles: &[Path]| -> Vec<_> {
                    let within = handles.iter().filter(|handle| handle.steps.len() >= path.steps.len());
                    within.filter_map(|handle| path.overlap(handle)).collect()
                };
                let ways = mine.overlap(theirs).into_iter();
                for conditions in ways.chain(holding(mine, their_handles)).chain(holding(theirs, my_handles))
                {
                    checks.push(self.at(self.site(place), |this| this.forbid(conditions)));
                }
            }
            earlier.push(paths);
        }
        checks
    }

    /// The paths to each handle on the way to a pinned place, and then that to the place itself.
    fn paths(&self, place: ExprId) -> Vec<Path> {
        let rooted = |root| Path { root, steps: vec![] };
        let (mut paths, step) = match (&self.build.exprs[place].kind, self.origins.get(&place).copied()) {
            (_, Some(Origin::Indexed { base, index, .. })) if self.is_handle(base) => {
                let mut paths = match self.origins.get(&base) {
                    Some(Origin::HandleAt(source)) => self.paths(*source),
                    _ => vec![],
                };
                paths.push(rooted(Root::Handle(base)));
                (paths, Step::Index(index))
            }
            (_, Some(Origin::Indexed { base, index, .. })) => (self.paths(base), Step::Index(index)),
            (_, Some(Origin::Narrowed(whole))) => return self.paths(whole),
            (ExprKind::Local(local), _) => return vec![rooted(Root::Local(*local))],
            (ExprKind::Static(def), _) => return vec![rooted(Root::Static(*def))],
            (ExprKind::Field { base, index }, _) => (self.paths(*base), Step::Field(*index)),
            (ExprKind::Element { base, index }, _)
                if let TyKind::Array { length, .. } = self.ty(*base).kind() =>
            {
                (self.paths(*base), Step::Element { index: *index, length })
            }
            _ => return vec![],
        };
        paths.last_mut().into_iter().for_each(|path| path.steps.push(step));
        paths
    }

    /// A region holds no branches, so every condition is evaluated.
    fn forbid(&mut self, conditions: Vec<Equality>) -> ExprId {
        let mut all = self.build.bool(true);
        for condition in conditions {
            let test = self.test(condition);
            all = self.build.binary(BinaryOp::BitAnd, all, test);
        }
        self.call_lang(LangItem::ForbidOverlap, &[], &[all])
    }

    fn test(&mut self, condition: Equality) -> ExprId {
        match condition {
            Equality::Handle(first, second) => {
                self.call_generic_lang(LangItem::IsIdentical, &[first, second])
            }
            Equality::Position { length, indices: [first, second] } => {
                let length = self.build.expr(ExprKind::TypeConstant(length), Ty::usize());
                self.call_lang(
                    LangItem::SamePosition,
                    &[self.ty(first), self.ty(second)],
                    &[length, first, second],
                )
            }
            Equality::Index { handle, indices: [first, second] } => {
                let container = handle.unwrap_or_else(|| self.build.unit());
                self.call_generic_lang(LangItem::SameIndex, &[container, first, second])
            }
        }
    }
}
