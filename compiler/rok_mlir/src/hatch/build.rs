//! Turns a plan into an op, with its regions.

use rok_diagnostics::{Diagnostic, nearest_name};
use rok_ir::HatchRegion;
use rok_ops::{Plan, Region, Site, codes};

use super::{Checked, Hatch, Host, attributes, linalg};
use crate::ir::{Block, Builder, Op, OpName, Parts, Value};

impl<'p> Hatch<'p> {
    pub(super) fn build(
        &self,
        host: &mut impl Host<'p>,
        at: Builder,
        site: Site<'p>,
        plan: &Plan<'p>,
    ) -> Checked<Op> {
        let (name, at) = (self.find_op(site)?, at.with_location(self.locations.location(plan.span)));
        let values = attributes::parse(self.context, plan)?;
        let operands = (0..plan.operands.len()).map(|position| self.operand(host, at, site, plan, position));
        let operands = operands.collect::<Checked<Vec<_>>>()?;
        let results = plan.results.iter().map(|result| self.type_of(result.mlir, plan.span));
        let results = results.collect::<Checked<Vec<_>>>()?;
        let regions = plan.regions.len();
        let op = at.create(
            name,
            Parts { operands: &[&operands], results: &[&results], regions, ..Parts::default() },
        );
        attributes::set(op, plan, &values)?;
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

    /// `rok_ops` has checked the name, unless it is from a plugin whose definitions are missing or out of date.
    fn find_op(&self, site: Site) -> Checked<OpName> {
        let name = &site.op.name;
        if let Some(found) = self.context.find_op(name) {
            return Ok(found);
        }
        let dialect = name.split('.').next().unwrap_or(name);
        let nearest = nearest_name(name, self.catalogue.names());
        let error = Diagnostic::error(codes::UNKNOWN_OP, site.op.name_span, format!("unknown op `{name}`"))
            .label(format!("the plugin's dialect `{dialect}` has no such op"))
            .maybe_help(nearest.map(|nearest| format!("did you mean `{nearest}`?")));
        Err(error.into())
    }

    fn operand(
        &self,
        host: &impl Host<'p>,
        at: Builder,
        site: Site,
        plan: &Plan<'p>,
        position: usize,
    ) -> Checked<Value> {
        let operand = &plan.operands[position];
        let value = match operand.value {
            Some(written) => host.value(written),
            None => {
                let number =
                    plan.operands[..position].iter().filter(|earlier| earlier.value.is_none()).count();
                let neutral = linalg::neutral_of(site.op, number, operand);
                Some(linalg::filled(at, self.type_of(operand.typed.mlir, plan.span)?, neutral))
            }
        };
        value.ok_or_else(|| Diagnostic::bug("an operand has no value").at(operand.typed.written.span).into())
    }

    fn fill_region(
        &self,
        host: &mut impl Host<'p>,
        site: Site<'p>,
        (op, number): (Op, usize),
        region: &'p HatchRegion,
    ) -> Checked<Block> {
        let block = op.add_block(number, &[]);
        for parameter in &region.params {
            let span = parameter.written.span;
            block.add_argument(
                self.type_of(site.type_of(parameter.value), span)?,
                self.locations.location(span),
            );
        }
        self.parents.borrow_mut().push(&site.op.name);
        host.emit_region(region, block);
        self.parents.borrow_mut().pop();
        Ok(block)
    }
}

/// Some regions, such as that of `vector.mask`, may hold only certain ops, and not even the constants that those use.
/// Such a region runs once and has no arguments, so the other ops before them are hoisted out of it.
fn hoist_preparations(plan: &Plan, op: Op, body: Block) {
    let inner: Vec<_> = body.ops().collect();
    let last = inner.iter().rposition(|inner| plan.exists_to_hold(inner.name().as_str())).unwrap_or(0);
    for preparation in inner[..last].iter().filter(|inner| !plan.exists_to_hold(inner.name().as_str())) {
        Builder::before(op).take(*preparation);
    }
}
