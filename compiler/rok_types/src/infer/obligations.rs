//! Obligations: what must hold, but cannot be decided until some inference variables are bound.

use rok_hir::{DefId, Site};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::predicate::Predicate;
use crate::solve::{Snapshot, Table, VariableKind};
use crate::{Instance, Ty, TyKind};

/// Why a predicate must hold, for the message if it does not.
#[derive(Clone, Copy)]
pub(super) enum Reason {
    Unstated,
    BoundOf(DefId),
    Operator(&'static str),
    Index,
    Iteration,
    Await,
    Format,
}

#[derive(Clone, Copy)]
pub(super) enum Obligation {
    Prove(Predicate, Reason),
    /// A value whose type is still unknown goes into a sum or an `any`.
    Coerce {
        from: Ty,
        to: Ty,
    },
    /// An error whose type is still unknown leaves a function that declares its errors.
    Raise {
        error: Ty,
        declared: Ty,
    },
    /// A call of a function with untyped parameters, and the variable for its result.
    Instance(Instance, Ty),
}

impl Obligation {
    /// The open variables that it waits for.
    fn inputs(self, table: &Table) -> Vec<u32> {
        match self {
            Obligation::Prove(Predicate::Implements(trait_ref), _) => variables_in(table, &trait_ref.args),
            Obligation::Instance(instance, _) => variables_in(table, &instance.args),
            Obligation::Prove(Predicate::Equals(input, _), _)
            | Obligation::Coerce { from: input, .. }
            | Obligation::Raise { error: input, .. } => table.variables_in(input),
        }
    }

    /// The open variables that deciding it may bind.
    fn outputs(self, table: &Table) -> Vec<u32> {
        match self {
            Obligation::Prove(Predicate::Implements(it), _) => {
                // No impl is chosen until something else has told what `Self` is.
                let first = usize::from(table.open_kind(it.self_type()).is_some());
                variables_in(table, &it.args[first..])
            }
            Obligation::Prove(Predicate::Equals(_, output), _)
            | Obligation::Instance(_, output)
            | Obligation::Coerce { to: output, .. }
            | Obligation::Raise { declared: output, .. } => table.variables_in(output),
        }
    }
}

fn variables_in(table: &Table, types: &[Ty]) -> Vec<u32> {
    types.iter().flat_map(|ty| table.variables_in(*ty)).collect()
}

/// Ordered from the oldest obligation to the newest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ObligationId(usize);

type ByVariable = FxHashMap<u32, Vec<ObligationId>>;

/// The obligations of one body. Each is tried again only when one of its own variables has been bound.
#[derive(Default)]
pub(super) struct Obligations {
    /// `None` once it is decided, and while it is being tried.
    all: Vec<Option<(Obligation, Site)>>,
    by_input: ByVariable,
    by_output: ByVariable,
    /// The bindings that [`Obligations::wake`] has seen.
    seen: Snapshot,
    /// Variables that become the second type if nothing else binds them.
    fallbacks: Vec<(Ty, Ty)>,
}

fn index_under(index: &mut ByVariable, variables: &[u32], id: ObligationId) {
    for variable in variables {
        let ids = index.entry(*variable).or_default();
        if ids.last() != Some(&id) {
            ids.push(id);
        }
    }
}

impl Obligations {
    pub fn new_id(&mut self) -> ObligationId {
        self.all.push(None);
        ObligationId(self.all.len() - 1)
    }

    /// Keeps an obligation that could not be decided.
    pub fn suspend(&mut self, id: ObligationId, obligation: Obligation, site: Site, table: &Table) {
        self.all[id.0] = Some((obligation, site));
        index_under(&mut self.by_input, &obligation.inputs(table), id);
        index_under(&mut self.by_output, &obligation.outputs(table), id);
    }

    pub fn take(&mut self, id: ObligationId) -> Option<(Obligation, Site)> {
        self.all[id.0].take()
    }

    pub fn may_wake(&self, table: &Table) -> bool {
        self.seen != table.snapshot()
    }

    /// The obligations that wait for a variable which has been bound since the last call, oldest first.
    pub fn wake(&mut self, table: &Table) -> Vec<ObligationId> {
        let mut woken = Vec::new();
        for variable in table.bound_since(std::mem::replace(&mut self.seen, table.snapshot())) {
            woken.extend(self.by_input.remove(variable).into_iter().flatten());
            // What could have bound this variable can now bind those within its value.
            for id in
                self.by_output.remove(variable).into_iter().flatten().filter(|id| self.all[id.0].is_some())
            {
                index_under(
                    &mut self.by_output,
                    &table.variables_in(Ty::new(TyKind::Variable(*variable))),
                    id,
                );
            }
        }
        woken.sort_unstable();
        woken.dedup();
        woken
    }

    pub fn undecided(&self) -> impl Iterator<Item = (Obligation, Site)> {
        self.all.iter().flatten().copied()
    }

    /// Those that wait for `ty`, if it is an open variable.
    pub fn waiting_for(&self, ty: Ty, table: &Table) -> impl Iterator<Item = (Obligation, Site)> {
        let variable =
            if let TyKind::Variable(variable) = table.shallow(ty).kind() { Some(variable) } else { None };
        variable.and_then(|it| self.by_input.get(&it)).into_iter().flatten().filter_map(|id| self.all[id.0])
    }

    /// The literals whose defaults would help to decide `ty`. Of the computed types that it depends on, directly
    /// or through other obligations, they are the inputs of the newest that has any.
    pub fn blocking_literals(&self, ty: Ty, table: &Table) -> Vec<Ty> {
        let (mut waiting, mut visited) = (table.variables_in(ty), FxHashSet::default());
        let mut newest = None;
        while let Some(variable) = waiting.pop() {
            for &id in self.by_output.get(&variable).into_iter().flatten() {
                let Some((obligation, _)) = self.all[id.0].filter(|_| visited.insert(id)) else { continue };
                let (unknown, literals): (Vec<u32>, Vec<u32>) = obligation
                    .inputs(table)
                    .iter()
                    .partition(|it| table.kind_of(**it) == VariableKind::General);
                waiting.extend(unknown);
                let computes = matches!(
                    obligation,
                    Obligation::Prove(Predicate::Equals(..), _) | Obligation::Instance(..)
                );
                if computes && !literals.is_empty() {
                    newest = newest.max(Some((id, literals)));
                }
            }
        }
        newest.into_iter().flat_map(|it| it.1).map(|variable| Ty::new(TyKind::Variable(variable))).collect()
    }

    pub fn add_fallback(&mut self, variable: Ty, fallback: Ty) {
        self.fallbacks.push((variable, fallback));
    }

    pub fn fallbacks(&self) -> &[(Ty, Ty)] {
        &self.fallbacks
    }

    pub fn take_fallbacks(&mut self) -> Vec<(Ty, Ty)> {
        std::mem::take(&mut self.fallbacks)
    }
}
