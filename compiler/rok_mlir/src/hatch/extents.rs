//! Checks at run time the dynamic extents that an op needs to agree. The verifier checks static ones.

use std::fmt::Write;

use rok_diagnostics::Diagnostic;
use rok_ops::{Container, ExtentRule, Plan, Shape};

use super::Hatch;
use crate::collect_errors;
use crate::ir::{Attribute, Builder, Failed, Location, Op, Result, quoted};
use crate::pipeline::{MISMATCH, MISMATCH_WORDS};

const STAND_IN: &str = "builtin.unrealized_conversion_cast";

impl Hatch<'_, '_> {
    pub(super) fn add_extent_checks(&self, module: Op) {
        let (built, mut is_declared) = (self.built.borrow(), false);
        for (op, call) in module.descendants().into_iter().filter_map(|op| Some((op, built.get(&op)?))) {
            let Some(text) = checks(op, &call.plan) else { continue };
            let (outcome, messages) = collect_errors(self.context, || {
                if !std::mem::replace(&mut is_declared, true) {
                    declare_mismatch(module)?;
                }
                insert(op, &text)
            });
            if outcome.is_err() {
                let reason = messages.first().map_or("", |message| &message.text);
                self.report(
                    call.function,
                    Diagnostic::bug(format!("cannot check extents: {reason}")).at(call.plan.span),
                );
            }
        }
    }
}

fn declare_mismatch(module: Op) -> Result {
    let donor = Op::parse_module(module.context(), &format!("func.func private @{MISMATCH}(index, index)"))?;
    let declaration = donor.children().next().ok_or(Failed)?;
    declaration.set_location(Location::support_code(module.context()));
    declaration.move_to_end(module.body().ok_or(Failed)?);
    donor.erase();
    Ok(())
}

/// Text that is parsed alone can call nothing, so a cast holds the place of each call.
fn insert(op: Op, checks: &str) -> Result {
    let start = Builder::before(op).op(STAND_IN, &[], &[], &[]);
    Builder::before(op).splice(&op.operands(), &[], checks)?;
    let inserted = std::iter::successors(start.next(), |check| check.next()).take_while(|check| *check != op);
    for stand_in in inserted.flat_map(|check| check.descendants_named(STAND_IN)) {
        let call = Builder::before(stand_in).call(MISMATCH, &stand_in.operands(), &[]);
        call.set_attribute(MISMATCH_WORDS, stand_in.attribute(MISMATCH_WORDS).ok_or(Failed)?);
        stand_in.erase();
    }
    start.erase();
    Ok(())
}

/// One axis of one operand, and the affine expression that indexes it.
struct Axis {
    operand: usize,
    number: usize,
    is_dynamic: bool,
    index: String,
}

impl Axis {
    fn extent(&self) -> String {
        format!("%extent{}_{}", self.operand, self.number)
    }

    fn loop_number(&self) -> Option<usize> {
        self.index.strip_prefix('d')?.parse().ok()
    }

    fn describe(&self) -> String {
        format!("extent {} of operand {}", self.number, self.operand)
    }
}

/// MLIR text that panics unless the operands `%0`, `%1` and so on fit each other.
fn checks(op: Op, plan: &Plan) -> Option<String> {
    if plan.extents == ExtentRule::None {
        return None;
    }
    let is_buffer = |shape: &Shape| shape.container != Container::Vector && shape.extents.is_some();
    let shapes: Vec<_> =
        plan.operands.iter().map(|operand| operand.typed.mlir.shape().filter(is_buffer)).collect();
    if shapes.iter().flatten().all(Shape::is_static) {
        return None;
    }
    let maps = (plan.extents == ExtentRule::IndexingMaps)
        .then(|| op.indexing_maps())
        .flatten()
        .map(Attribute::elements);
    let mut writer = Checks { name: plan.name, text: String::new(), count: 0 };
    let mut axes = Vec::new();
    for (operand, shape) in
        shapes.iter().enumerate().filter_map(|(operand, shape)| Some((operand, shape.as_ref()?)))
    {
        let indices = maps.as_ref().and_then(|maps| results_of(*maps.get(operand)?));
        for (number, extent) in shape.extents.iter().flatten().enumerate() {
            let index = indices
                .as_ref()
                .and_then(|indices| indices.get(number).cloned())
                .unwrap_or(format!("d{number}"));
            let axis = Axis { operand, number, is_dynamic: extent.is_none(), index };
            writer.measure(&axis, shape.container, plan.operands[operand].typed.mlir.0);
            axes.push(axis);
        }
    }
    writer.compare(&axes);
    (writer.count > 0).then(|| writer.text + "return")
}

fn results_of(map: Attribute) -> Option<Vec<String>> {
    let text = map.to_string();
    let results = text.split_once(" -> (")?.1.strip_suffix(")>")?;
    Some(results.split(", ").map(str::to_owned).collect())
}

struct Checks<'a> {
    name: &'a str,
    text: String,
    count: usize,
}

impl Checks<'_> {
    fn line(&mut self, line: std::fmt::Arguments) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.text, "{line}");
    }

    fn measure(&mut self, axis: &Axis, container: Container, ty: &str) {
        let dialect = if container == Container::Tensor { "tensor" } else { "memref" };
        let (extent, operand) = (axis.extent(), axis.operand);
        self.line(format_args!("{extent}_axis = arith.constant {} : index", axis.number));
        self.line(format_args!("{extent} = {dialect}.dim %{operand}, {extent}_axis : {ty}"));
    }

    /// A loop runs over the first axis that it alone indexes.
    fn compare(&mut self, axes: &[Axis]) {
        let first_of = |number| axes.iter().find(|axis| axis.loop_number() == Some(number));
        let loops: Vec<_> = (0..).map_while(first_of).collect();
        for axis in axes {
            match axis.loop_number().and_then(first_of) {
                Some(first) if std::ptr::eq(first, axis) || !(first.is_dynamic || axis.is_dynamic) => {}
                Some(first) => self.require_equal(first, axis),
                None => self.require_within(&loops, axis),
            }
        }
    }

    fn require_equal(&mut self, first: &Axis, other: &Axis) {
        let holds = format!("{}_agrees", other.extent());
        self.line(format_args!("{holds} = arith.cmpi eq, {}, {} : index", first.extent(), other.extent()));
        let words = [format!("{} is ", other.describe()), format!(", but {} is ", first.describe())];
        self.assert(&holds, words, [&other.extent(), &first.extent()]);
    }

    /// As MLIR does for static shapes, this tries the first trip of the loops and the last.
    fn require_within(&mut self, loops: &[&Axis], axis: &Axis) {
        let extent = axis.extent();
        let dimensions = (0..loops.len()).map(|number| format!("d{number}")).collect::<Vec<_>>().join(", ");
        self.line(format_args!(
            "{extent}_zero = arith.constant 0 : index\n{extent}_one = arith.constant 1 : index"
        ));
        for (number, bound) in loops.iter().enumerate() {
            self.line(format_args!(
                "{extent}_last{number} = arith.subi {}, {extent}_one : index",
                bound.extent()
            ));
        }
        let firsts = vec![format!("{extent}_zero"); loops.len()];
        let lasts = (0..loops.len()).map(|number| format!("{extent}_last{number}")).collect();
        for (trip, indices) in [("start", firsts), ("end", lasts)] {
            let map = format!("affine_map<({dimensions}) -> ({})>", axis.index);
            self.line(format_args!("{extent}_{trip} = affine.apply {map}({})", indices.join(", ")));
            self.line(format_args!(
                "{extent}_{trip}_fits = arith.cmpi ult, {extent}_{trip}, {extent} : index"
            ));
        }
        self.line(format_args!("{extent}_holds0 = arith.andi {extent}_start_fits, {extent}_end_fits : i1"));
        for (number, bound) in loops.iter().enumerate() {
            let next = number + 1;
            self.line(format_args!(
                "{extent}_idle{number} = arith.cmpi eq, {}, {extent}_zero : index",
                bound.extent()
            ));
            self.line(format_args!(
                "{extent}_holds{next} = arith.ori {extent}_holds{number}, {extent}_idle{number} : i1"
            ));
        }
        self.line(format_args!(
            "{extent}_outside = arith.select {extent}_start_fits, {extent}_end, {extent}_start : index"
        ));
        let words = [format!("{} is ", axis.describe()), ", but the op reaches index ".into()];
        self.assert(
            &format!("{extent}_holds{}", loops.len()),
            words,
            [&extent, &format!("{extent}_outside")],
        );
    }

    /// Unless the condition holds, panics with each number after its words.
    fn assert(&mut self, condition: &str, [head, middle]: [String; 2], [first, second]: [&str; 2]) {
        let (head, middle) = (quoted(format!("shape mismatch in `{}`: {head}", self.name)), quoted(middle));
        self.line(format_args!(
            "scf.if {condition} {{}} else {{\n\
             {STAND_IN} {first}, {second} : index, index to index {{{MISMATCH_WORDS} = [{head}, {middle}]}}\n}}"
        ));
        self.count += 1;
    }
}
