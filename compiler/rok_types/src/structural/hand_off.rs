//! The library's `HandOff`, which gives another thread a copy of each collection in a value (stdlib 2.13.9).

use rok_hir::{AdtKind, LangItem};

use super::Writer;
use crate::lang::lang_member;
use crate::solve::Solver;
use crate::typed::*;
use crate::{TyKind, Tys};

impl Writer<'_> {
    fn has(&self, item: LangItem) -> bool {
        Solver::closed(self.db).implements(self.ty, item)
    }

    fn is_copied(&self) -> bool {
        self.has(LangItem::Send) && !self.has(LangItem::Sync)
    }

    pub(super) fn is_copied_on_hand_off(&mut self) -> Option<ExprId> {
        Some(self.builder.bool(self.is_copied()))
    }

    /// The default body copies. A program that needs no copy then holds none of that code.
    pub(super) fn itself_unless_copied(&mut self) -> Option<ExprId> {
        (!self.is_copied()).then(|| self.param(0))
    }

    pub(super) fn crosses_threads_freely(&mut self) -> Option<ExprId> {
        Some(self.builder.bool(self.has(LangItem::Send) && self.has(LangItem::Sync)))
    }

    /// The default body panics. Only what a future captures can reach it, as all else is known to be `Send`.
    pub(super) fn handed_over(&mut self) -> Option<ExprId> {
        let (db, ty, is_send) = (self.db, self.ty, self.has(LangItem::Send));
        let (value, memo) = (self.param(0), self.param(1));
        let has_parts =
            Solver::closed(db).thread_safety_parts(rok_hir::lang_item(db, LangItem::Send)?, ty).is_some();
        if is_send && self.has(LangItem::Sync) {
            Some(value)
        } else if self.has(LangItem::Transfer) {
            let def = lang_member(db, LangItem::Transfer, "transfer")?;
            Some(self.builder.call(Instance { def, args: Tys::new(&[ty]) }, vec![value, memo], ty))
        } else if let TyKind::Function(_) = ty.kind() {
            self.call_library(LangItem::HandOverFunction, &[ty], vec![value], ty)
        } else if has_parts && ty.adt_kind(db) != Some(AdtKind::Union) {
            self.rebuild(Some(memo))
        } else {
            // A type with an `unsafe impl Send` manages its own sharing.
            is_send.then_some(value)
        }
    }
}
