//! Turns a plan into an op, with its regions.

use melior::ir::{BlockRef, ValueLike};
use rok_diagnostics::{Diagnostic, nearest_name};
use rok_ir::HatchRegion;
use rok_ops::{Plan, Region, Site, codes};

use super::{Checked, Hatch, Host, attributes, linalg, properties};
use crate::ir::{Block, GenericOp, Op, Value};

impl<'c, 'p> Hatch<'c, 'p> {
    pub(super) fn build(
        &self,
        host: &mut impl Host<'c, 'p>,
        block: Block,
        site: Site<'p>,
        plan: &Plan<'p>,
    ) -> Checked<Op> {
        self.load_dialect(site)?;
        let attributes = attributes::parse(self.context, plan)?;
        let operands =
            (0..plan.operands.len()).map(|position| self.operand(host, block, site, plan, position));
        let results = plan.results.iter().map(|result| self.type_of(result.mlir, plan.span));
        let parts = GenericOp {
            name: plan.name,
            location: self.location(plan.span),
            operands: &operands.collect::<Checked<Vec<_>>>()?,
            results: &results.collect::<Checked<Vec<_>>>()?,
            attributes: &attributes,
            region_count: plan.regions.len(),
        };
        let op = if plan.attributes.iter().any(|attribute| attribute.is_property) {
            properties::append(self.context, plan, &parts, block)?
        } else {
            parts.append_to(block)
        };
        attributes::check_kept(op, plan, &attributes)?;
        for (number, region) in plan.regions.iter().enumerate() {
            match *region {
                Region::Written(written) => {
                    let body = self.fill_region(host, site, (op, number), written)?;
                    hoist_preparations(plan, op, body);
                }
                Region::Named { follows_signedness } => linalg::fill_body(op, plan, follows_signedness),
                Region::Empty => {}
            }
        }
        Ok(op)
    }

    /// Only a plugin with no catalogue, or with a stale one, can lack an op that got this far.
    fn load_dialect(&self, site: Site) -> Checked {
        let name = &site.op.name;
        let dialect = name.split('.').next().unwrap_or(name);
        self.handle().load_dialect(dialect);
        if self.handle().knows_op(name) {
            return Ok(());
        }
        let nearest = nearest_name(name, self.catalogue.names());
        let error = Diagnostic::error(codes::UNKNOWN_OP, site.op.name_span, format!("unknown op `{name}`"))
            .label(format!("the plugin's dialect `{dialect}` has no such op"))
            .maybe_help(nearest.map(|nearest| format!("did you mean `{nearest}`?")));
        Err(error.into())
    }

    fn operand(
        &self,
        host: &impl Host<'c, 'p>,
        block: Block,
        site: Site,
        plan: &Plan<'p>,
        position: usize,
    ) -> Checked<Value> {
        let operand = &plan.operands[position];
        let value = match operand.value {
            Some(written) => host.value(written).map(|value| Value(value.to_raw())),
            None => {
                let number =
                    plan.operands[..position].iter().filter(|earlier| earlier.value.is_none()).count();
                let (ty, neutral) = (
                    self.type_of(operand.typed.mlir, plan.span)?,
                    linalg::neutral_of(site.op, number, operand),
                );
                linalg::filled(block, self.location(plan.span), ty, neutral).ok()
            }
        };
        value.ok_or_else(|| Diagnostic::bug("an operand has no value").at(operand.typed.written.span).into())
    }

    fn fill_region(
        &self,
        host: &mut impl Host<'c, 'p>,
        site: Site<'p>,
        (op, number): (Op, usize),
        region: &'p HatchRegion,
    ) -> Checked<Block> {
        let arguments = region.params.iter().map(|parameter| {
            let span = parameter.written.span;
            Ok((self.type_of(site.type_of(parameter.value), span)?, self.location(span)))
        });
        let block = op.add_block(number, &arguments.collect::<Checked<Vec<_>>>()?);
        self.parents.borrow_mut().push(&site.op.name);
        // SAFETY: the block is in the module, which outlives the host.
        host.emit_region(region, unsafe { BlockRef::from_raw(block.0) });
        self.parents.borrow_mut().pop();
        Ok(block)
    }
}

/// Some regions may hold only certain ops, and not even the literals among those ops' operands. They run
/// exactly once and have no arguments, so what comes first in them can run just before.
fn hoist_preparations(plan: &Plan, op: Op, body: Block) {
    let inner: Vec<_> = body.ops().collect();
    let last = inner.iter().rposition(|inner| plan.exists_to_hold(inner.name())).unwrap_or(0);
    for preparation in inner[..last].iter().filter(|inner| !plan.exists_to_hold(inner.name())) {
        preparation.move_before(op);
    }
}
