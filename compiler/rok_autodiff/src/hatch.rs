//! Reads the operands, attributes and regions of an op as its author wrote them.

use rok_ir::{HatchArgument, HatchOp, HatchRegion, HatchValue, Instruction, Op, Value};
use rok_ops::list_entries;
use rustc_hash::FxHashSet;

/// How MLIR marks an entry of a static list that an operand gives.
pub const DYNAMIC: i64 = i64::MIN;

pub fn written_operands(op: &HatchOp) -> impl Iterator<Item = &HatchValue> {
    op.arguments.iter().flat_map(|argument| match argument {
        HatchArgument::Single(only) => std::slice::from_ref(only),
        HatchArgument::Group(group, _) => group,
    })
}

pub fn operands(op: &Op) -> Vec<Value> {
    let mut values = vec![];
    op.for_each_operand(|value| values.push(*value));
    values
}

/// The operands, and the values from outside that its regions or arms read.
pub fn inputs(instruction: &Instruction) -> Vec<Value> {
    let (mut read, mut inner) = (vec![], FxHashSet::default());
    instruction.walk(&mut |each| {
        read.extend(operands(&each.op));
        inner.extend(each.results.iter().copied());
        if let Op::Hatch(op) = &each.op {
            inner.extend(op.regions.iter().flatten().flat_map(params));
        }
    });
    read.retain(|value| inner.insert(*value));
    read
}

pub fn name(op: &Op) -> Option<&str> {
    if let Op::Hatch(op) = op { Some(&op.name) } else { None }
}

pub fn attribute<'a>(op: &'a HatchOp, name: &str) -> Option<&'a str> {
    op.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| attribute.text.trim())
}

/// A list in any of its spellings. A lone number, or a `dense` that repeats one, gives one entry.
pub fn integers(op: &HatchOp, name: &str) -> Option<Vec<i64>> {
    let text = attribute(op, name)?;
    let text = text.strip_prefix("dense<").and_then(|rest| rest.split('>').next()).unwrap_or(text);
    let entries = list_entries(text).unwrap_or_else(|| vec![text]);
    let number = |entry: &str| entry.split(':').next()?.trim().parse().ok();
    entries.into_iter().filter(|entry| !entry.is_empty()).map(number).collect()
}

pub fn axes(op: &HatchOp, name: &str) -> Option<Vec<usize>> {
    integers(op, name)?.into_iter().map(|axis| axis.try_into().ok()).collect()
}

/// The case of an enum, however it is spelt: `add` for `#vector.kind<add>`.
pub fn case<'a>(op: &'a HatchOp, name: &str) -> Option<&'a str> {
    attribute(op, name)?.trim_end_matches(['>', '"', ' ']).rsplit(['<', '"', ' ']).next()
}

pub fn list(entries: impl IntoIterator<Item = impl ToString>) -> String {
    format!("[{}]", entries.into_iter().map(|entry| entry.to_string()).collect::<Vec<_>>().join(", "))
}

pub fn region(op: &HatchOp, number: usize) -> Option<&HatchRegion> {
    op.regions.as_ref()?.get(number)
}

pub fn params(region: &HatchRegion) -> Vec<Value> {
    region.params.iter().map(|param| param.value).collect()
}

pub fn is_terminator(name: &str) -> bool {
    name.ends_with(".yield") || matches!(name, "scf.condition" | "scf.reduce" | "scf.reduce.return")
}

/// The instructions of a region, and its terminator if that is written.
pub fn split_terminator(region: &HatchRegion) -> (&[Instruction], Option<&Instruction>) {
    match region.instructions.split_last() {
        Some((last, others)) if name(&last.op).is_some_and(is_terminator) => (others, Some(last)),
        _ => (&region.instructions, None),
    }
}

pub fn yields(region: &HatchRegion) -> Vec<Value> {
    split_terminator(region).1.map_or(vec![], |terminator| operands(&terminator.op))
}
