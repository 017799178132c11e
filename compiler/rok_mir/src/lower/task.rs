//! Regions that may still be running when their op, or their function, has ended.

use rok_ir::{HatchRegion, Value};
use rok_types::typed::{self, Body, ExprId, ExprKind, LocalId};

use super::Lowering;
use crate::emit::Owner;
use crate::ssa::{Flow, Variable};

pub(super) fn outlives_its_call(op: &str) -> bool {
    op == "async.execute"
}

impl Lowering<'_, '_, '_> {
    /// The region sees each outer local that is in memory through a copy on the heap, made now.
    pub(super) fn task_region(&mut self, region: &typed::HatchRegion) -> Flow<HatchRegion> {
        let mut locals = vec![];
        gather_locals(self.body, region.body, &mut locals);
        locals.sort();
        locals.dedup();
        let moved = locals.into_iter().map(|local| self.point_at_copy(local)).collect::<Flow<Vec<_>>>()?;
        let lowered = self.region(region)?;
        for (variable, address) in moved.into_iter().flatten() {
            self.out.code.write(variable, address);
        }
        Ok(lowered)
    }

    /// Gives the variable that holds the local's address, and what it held before.
    fn point_at_copy(&mut self, local: LocalId) -> Flow<Option<(Variable, Value)>> {
        let Some(&variable) = self.variables.get(&local) else { return Ok(None) };
        let layout = self.out.layout(self.body.locals[local].ty)?;
        if self.body.locals[local].is_shared || self.owner_of(local, &layout).is_none() {
            return Ok(None);
        }
        let (original, value) = (self.out.code.read(variable), self.read_local(local)?);
        let copy = self.out.heap_storage(&layout, Owner::Temporary)?;
        self.out.store(copy, &value, &layout);
        self.out.code.write(variable, copy.base);
        Ok(Some((variable, original)))
    }
}

fn gather_locals(body: &Body, expr: ExprId, found: &mut Vec<LocalId>) {
    match &body.exprs[expr].kind {
        ExprKind::Local(local) => found.push(*local),
        kind => kind.for_each_child(|child| gather_locals(body, child, found)),
    }
}
