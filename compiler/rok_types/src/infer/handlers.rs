//! Chooses among the handlers of one literal: by the expected type, and then by priority (6.5.5).

use rok_hir::{self as hir, Choice, DefId, ExprId};

use super::{Expected, InferenceContext};
use crate::inference::Resolution;
use crate::items::declared_signature;
use crate::{Ty, TyKind, sum};

impl InferenceContext<'_> {
    pub(super) fn choose_handler(&mut self, id: ExprId, choices: &[Choice], expected: Expected) -> Ty {
        let slot = self.expected_type(expected).filter(|ty| !ty.is_variable() && !ty.is_any());
        let mut fitting: Vec<&Choice> = choices.iter().collect();
        if let Some(slot) = slot {
            fitting.retain(|choice| choice.handler.is_some_and(|handler| self.makes(handler, slot)));
        }
        if fitting.is_empty() {
            // The language's own literal comes first, and has its own ways to fit a type.
            fitting = if choices[0].handler.is_none() { vec![&choices[0]] } else { choices.iter().collect() };
        }
        let highest = fitting.iter().map(|choice| choice.priority).max();
        fitting.retain(|choice| Some(choice.priority) == highest);
        if fitting.len() > 1 {
            let error = self
                .error(hir::codes::AMBIGUOUS_LITERAL, "this literal is ambiguous: several handlers take it");
            let handlers = fitting.iter().filter_map(|choice| choice.handler);
            let error = handlers.fold(error, |error, it| error.also(it.name_site(self.db), "this is one"));
            return self
                .fail(error.help("write the type that it is to have, or give one handler a `priority`"));
        }
        let ty = self.infer(fitting[0].value, expected);
        self.resolved(id, Resolution::Chosen(fitting[0].value), ty)
    }

    fn makes(&mut self, handler: DefId, slot: Ty) -> bool {
        let result = declared_signature(self.db, handler).value.result;
        sum::alternatives(self.db, slot).into_iter().any(|member| {
            match (result.kind(), self.shallow(member).kind()) {
                (TyKind::Adt(made, _), TyKind::Adt(wanted, _)) if result.has_params() => made == wanted,
                _ => self.solver.table.can_unify(result, member),
            }
        })
    }
}
