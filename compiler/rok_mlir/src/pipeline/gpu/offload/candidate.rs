//! Recognizes the ops that a device can run, and chooses a kind of kernel for each.

use super::buffers::{Tensors, aliases, is_whole_allocation, takes_only_layout};
use super::kernels::{Product, combiners};
use super::loops::Loops;
use crate::ir::{
    Attribute, Dialect, Float, Op, OpName, Type, Value, affine, arith, builtin, linalg, llvm, math, memref,
    scf,
};
use crate::pipeline::gpu::device::is_defined_everywhere;
use crate::pipeline::structured::{Structured, is_constant};

/// A kernel's parameters have at most 4 KiB, of which this leaves some for the runtime.
pub(super) const MAX_WORDS: usize = 480;

/// The runtime has the same numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Elementwise,
    /// A reduction in its written order, with a thread for each output.
    Sequential,
    /// One whose terms may be combined in any order.
    Reduction,
    /// A softmax, or a [group](super::lines) of ops.
    Lines,
    Product,
}

pub(super) struct Candidate {
    pub(super) op: Op,
    pub(super) kind: Kind,
    pub(super) loops: Loops,
    /// Those whose elements it touches, with the operands first.
    pub(super) buffers: Vec<Buffer>,
    /// For each destination, the `linalg.fill` that the kernel stands in for.
    pub(super) starts: Vec<Option<Op>>,
}

#[derive(Clone, Copy)]
pub(super) struct Buffer {
    pub(super) view: Value,
    pub(super) root: Value,
    /// Absent for one that the body loads from by itself.
    pub(super) operand: Option<usize>,
    /// Whether anything that the root holds beforehand still matters.
    pub(super) needs_contents: bool,
    pub(super) is_written: bool,
}

impl Candidate {
    pub(super) fn recognize(op: Op, tensors: &Tensors) -> Option<Candidate> {
        let is_sequential =
            |outer: Op| matches!(outer.name(), scf::FOR | scf::IF | scf::WHILE | scf::INDEX_SWITCH);
        let around: Vec<Op> = op.ancestors().skip(1).collect();
        // The last two are the function and the module.
        let is_on_one_thread = around[..around.len() - 2].iter().copied().all(is_sequential);
        let values = captured(op);
        let can_pass =
            |value: &Value| is_plain(value.ty()) && (value.ty().is_scalar() || tensors.has(*value));
        if !is_on_one_thread || !values.iter().all(can_pass) || words_for(&values) > MAX_WORDS {
            return None;
        }
        let read = |view, operand| Buffer {
            view,
            root: tensors.root(view),
            operand,
            needs_contents: true,
            is_written: false,
        };
        if let Some(softmax) = op.view::<linalg::Softmax>() {
            let (input, output) = (softmax.input(), softmax.output());
            let needs_contents = !is_whole_allocation(output);
            let buffers = vec![
                read(input, Some(0)),
                Buffer { needs_contents, is_written: true, ..read(output, Some(1)) },
            ];
            let (loops, element) = (Loops::along(input, softmax.dimension() as usize), input.ty().element());
            let candidate = Candidate { op, kind: Kind::Lines, loops, buffers, starts: Vec::new() };
            return (element.is_float() && element == output.ty().element()).then_some(candidate);
        }
        let structured = Structured::new(op).filter(|_| op.descendants().into_iter().all(runs_on_device))?;
        let loops = Loops::of(structured)?;
        let (arguments, maps): (Vec<Value>, _) = (structured.body.arguments().collect(), structured.maps());
        let is_used =
            |operand: usize| arguments.get(operand).is_some_and(|argument| !argument.uses().is_empty());
        if maps.len() != op.operands().len() || maps.iter().any(|map| map.input_count() != loops.len()) {
            return None;
        }
        let inputs = structured.inputs().into_iter().enumerate();
        let inputs = inputs.filter(|(operand, input)| input.ty().is_memref() && is_used(*operand));
        let mut buffers: Vec<Buffer> = inputs.map(|(operand, input)| read(input, Some(operand))).collect();
        let loads = op.descendants_named(memref::LOAD);
        let gathered: Vec<Buffer> = loads.into_iter().map(|load| read(load.operand(0), None)).collect();

        let mut starts = Vec::new();
        for (operand, destination) in (structured.inputs().len()..).zip(structured.destinations()) {
            let (root, writes_all) = (tensors.root(destination), maps[operand].is_projection());
            let has_other_view = values.iter().filter(|value| tensors.root(**value) == root).count() > 1
                || op.operands().iter().filter(|other| **other == destination).count() > 1
                || gathered.iter().any(|buffer| buffer.root == root);
            let earlier = earlier_uses(root, op);
            let start = match earlier.as_deref() {
                Some([fill]) if writes_all && !has_other_view => {
                    Some(*fill).filter(|fill| fills(*fill, destination))
                }
                _ => None,
            };
            let is_fresh = start.is_some() || earlier.is_some_and(|uses| uses.is_empty());
            let is_replaced = writes_all && !is_used(operand) && is_whole_allocation(destination);
            let needs_contents = !is_fresh && !is_replaced;
            buffers.push(Buffer { needs_contents, is_written: true, ..read(destination, Some(operand)) });
            starts.push(start);
        }
        buffers.extend(gathered);
        let kind = match () {
            () if loops.summed.is_empty() => Kind::Elementwise,
            () if Product::recognize(structured, &loops).is_some() => Kind::Product,
            () if combiners(structured).is_some() => Kind::Reduction,
            () => Kind::Sequential,
        };
        Some(Candidate { op, kind, loops, buffers, starts })
    }

    pub(super) fn fills(&self) -> impl Iterator<Item = Op> {
        self.starts.iter().copied().flatten()
    }

    pub(super) fn known_work(&self) -> Option<i64> {
        self.loops.known_count(&[&self.loops.parallel[..], &self.loops.summed].concat())
    }

    /// Whether the terms of an output are neighbours in the largest input.
    pub(super) fn are_terms_adjacent(&self) -> bool {
        let Some(op) = Structured::new(self.op) else {
            let after: Vec<usize> = (self.loops.summed[0] + 1..self.loops.len()).collect();
            return self.loops.known_count(&after) == Some(1);
        };
        let maps = op.maps().into_iter().take(op.inputs().len());
        let largest =
            maps.max_by_key(|map| self.loops.walked_by(*map).map_or(map.rank(), |loops| loops.len()));
        largest.is_none_or(|map| !self.loops.run_along_rows(&self.loops.parallel, map))
    }
}

/// The op's operands and what its body takes from around it, each once.
pub(super) fn captured(op: Op) -> Vec<Value> {
    let is_outside = |value: &Value| !value.block().parent().ancestors().any(|outer| outer == op);
    let mut values = Vec::new();
    for value in [op].into_iter().chain(op.descendants()).flat_map(Op::operands).filter(is_outside) {
        if !values.contains(&value) {
            values.push(value);
        }
    }
    values
}

/// How much of a kernel's parameters these values may take. A buffer is there once more for each use.
pub(super) fn words_for(values: &[Value]) -> usize {
    values.iter().map(|value| if value.ty().is_memref() { 9 + 2 * value.ty().rank() } else { 2 }).sum()
}

/// A number that a device computes with, or a strided buffer of such.
pub(super) fn is_plain(ty: Type) -> bool {
    let element = ty.element();
    let is_integer =
        element.bits().is_some_and(|bits| bits <= 64 && element == Type::integer(ty.context(), bits));
    let is_number = is_integer
        || element.is_index()
        || element.is_one_of(&[Float::F16, Float::BF16, Float::F32, Float::F64]);
    is_number && (ty.is_scalar() || (ty.is_in_default_space() && ty.strides().is_some()))
}

/// The ops that touch an allocation before `op` does. Absent unless both are in one block.
fn earlier_uses(root: Value, op: Op) -> Option<Vec<Op>> {
    let block = root.produced_by(memref::ALLOC).map(Op::block).filter(|block| *block == op.block())?;
    let uses =
        aliases([root]).into_iter().flat_map(Value::uses).filter(|operand| !takes_only_layout(*operand));
    Some(uses.filter_map(|operand| operand.op.ancestor_in(block)).filter(|user| user.is_before(op)).collect())
}

fn fills(fill: Op, destination: Value) -> bool {
    fill.is(linalg::FILL)
        && fill.operand(1) == destination
        && fill.operand(0).ty() == destination.ty().element()
}

/// Whether a device has the op, and it has no effect there but its results.
fn runs_on_device(op: Op) -> bool {
    let is_exact = |name: &str| EXACT_FUNCTIONS.contains(&name);
    let is_known = match op.dialect() {
        Dialect::ARITH => !op.is(arith::REMF),
        Dialect::INDEX | Dialect::UB => true,
        Dialect::MATH if op.is(math::ERF) => op.result().ty().is_one_of(&[Float::F32]),
        Dialect::MATH => is_exact(op.name().mnemonic()) || is_defined_everywhere(op),
        Dialect::LLVM => {
            let name = op.attribute("intrin").and_then(Attribute::as_string).unwrap_or(op.name().as_str());
            let intrinsic =
                name.strip_prefix(if op.is(llvm::CALL_INTRINSIC) { "llvm." } else { "llvm.intr." });
            is_constant(op)
                || intrinsic.and_then(|name| name.split('.').next()).is_some_and(is_exact)
                || is_defined_everywhere(op)
        }
        _ => OTHER_OPS.contains(&op.name()),
    };
    is_known && op.results().all(|result| result.ty().is_scalar() && is_plain(result.ty()))
}

/// As `math` or LLVM names them. A device has instructions for them.
const EXACT_FUNCTIONS: &[&str] = &[
    "abs",
    "absf",
    "absi",
    "ceil",
    "copysign",
    "ctlz",
    "ctpop",
    "cttz",
    "fabs",
    "floor",
    "fma",
    "fmuladd",
    "fptosi",
    "fptoui",
    "isfinite",
    "isinf",
    "isnan",
    "maximum",
    "maxnum",
    "minimum",
    "minnum",
    "round",
    "roundeven",
    "rsqrt",
    "smax",
    "smin",
    "sqrt",
    "trunc",
    "umax",
    "umin",
];

const OTHER_OPS: &[OpName] = &[
    affine::APPLY,
    builtin::UNREALIZED_CONVERSION_CAST,
    linalg::INDEX,
    linalg::YIELD,
    memref::DIM,
    memref::LOAD,
    scf::FOR,
    scf::IF,
    scf::YIELD,
];
