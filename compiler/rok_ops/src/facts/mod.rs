//! What is true of single ops and is not in their ODS definitions. No other file of the checker names an op.

use crate::catalogue::matches;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fact {
    /// The text of an attribute that is not written.
    Default(&'static str, &'static str),
    /// An attribute that the op reads though ODS does not list it.
    Reads(&'static str),
    /// This attribute defaults to one identity map per operand.
    IdentityMaps(&'static str),
    /// How many inputs come before the destination.
    Inputs(usize),
    /// The operand that holds the result's first value, for an op that is not structured.
    Destination(&'static str),
    /// What the body of a named op can compute with.
    Computes(Elements),
    /// The body converts nothing, so the operands from this one on have the destination's element type.
    SameElementsFrom(usize),
    /// Where this attribute has a case `c`, the facts of the named op `linalg.c` hold.
    LikeNamedOp(&'static str),
    /// Its shaped operands have one shape.
    SameShape,
    /// Its region may be empty as ODS declares it, but the verifier needs a body and MLIR has none to give.
    NeedsBody,
    /// Its region may hold only these ops, so whatever computes their operands moves in front of it.
    HoldsOnly(&'static str),
    /// How many regions its variadic region stands for.
    RegionPer(Count),
    Terminator(Which, &'static str),
    Arguments(Which, &'static [Types]),
    Yields(Which, &'static [Types]),
    Results(&'static [Types]),
    /// Why it cannot become native code.
    Refused(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Elements {
    Floats,
    Integers,
    Numbers,
    /// The body only moves elements.
    Anything,
}

/// Which of an op's regions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Which {
    Every,
    Only(usize),
}

/// A run of types, in terms of the op's operands and results.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Types {
    Of(&'static str),
    ElementsOf(&'static str),
    /// Of this operand's values, the one that has the region's number.
    OwnOf(&'static str),
    OfResults,
    Bool,
    Indices(Count),
    /// Any further types.
    Rest,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Count {
    Exactly(usize),
    ValuesOf(&'static str),
    EntriesOf(&'static str),
    RankOfResult,
}

use Count::{EntriesOf, Exactly, RankOfResult, ValuesOf};
use Elements::{Anything, Floats, Integers, Numbers};
use Fact::*;
use Types::{Bool, ElementsOf, Indices, Of, OfResults, OwnOf, Rest};
use Which::{Every, Only};

/// Op names, separated by spaces and with `*` for any text, and what holds of each.
const TABLE: &[(&str, &[Fact])] = &[
    ("llvm.alloca", &[Default("elem_type", "i8")]),
    ("linalg.matmul linalg.batch_matmul linalg.batch_reduce_matmul linalg.contract", &[Inputs(2)]),
    ("linalg.transpose linalg.broadcast", &[Inputs(1), Computes(Anything), SameElementsFrom(0)]),
    ("linalg.copy linalg.fill", &[Computes(Anything)]),
    ("linalg.elementwise", &[LikeNamedOp("kind"), IdentityMaps("indexing_maps")]),
    (
        "linalg.abs linalg.ceil linalg.erf linalg.exp linalg.floor linalg.log linalg.negf linalg.powf \
         linalg.reciprocal linalg.round linalg.rsqrt linalg.sqrt linalg.square linalg.tanh",
        &[Computes(Floats), SameElementsFrom(0)],
    ),
    ("linalg.add linalg.mul linalg.max linalg.min", &[SameElementsFrom(0)]),
    ("linalg.sub linalg.div", &[Computes(Numbers), SameElementsFrom(0)]),
    ("linalg.div_unsigned", &[SameElementsFrom(0)]),
    ("linalg.*_unsigned", &[Computes(Integers)]),
    ("linalg.*_q linalg.quantized_* linalg.fill_rng_2d", &[Computes(Numbers)]),
    ("linalg.select", &[Computes(Anything), SameElementsFrom(1)]),
    ("linalg.generic linalg.map linalg.reduce", &[NeedsBody]),
    ("linalg.softmax", &[Destination("output"), SameShape]),
    ("linalg.pack linalg.unpack", &[Destination("dest")]),
    ("linalg.winograd_*", &[Destination("output")]),
    ("memref.copy gpu.memcpy bufferization.materialize_in_destination", &[SameShape]),
    (
        "scf.if scf.index_switch scf.execute_region affine.if memref.alloca_scope vector.mask",
        &[Arguments(Every, &[]), Yields(Every, &[OfResults])],
    ),
    ("scf.execute_region", &[NeedsBody, Terminator(Every, "scf.yield")]),
    ("scf.index_switch", &[RegionPer(EntriesOf("cases"))]),
    (
        "scf.for",
        &[
            Results(&[Of("initArgs")]),
            Arguments(Every, &[Of("lowerBound"), Of("initArgs")]),
            Yields(Every, &[OfResults]),
        ],
    ),
    (
        "scf.while",
        &[
            Arguments(Only(0), &[Of("inits")]),
            Terminator(Only(0), "scf.condition"),
            Yields(Only(0), &[Bool, OfResults]),
            Arguments(Only(1), &[OfResults]),
            Terminator(Only(1), "scf.yield"),
            Yields(Only(1), &[Of("inits")]),
        ],
    ),
    (
        "scf.parallel",
        &[
            Results(&[Of("initVals")]),
            Arguments(Every, &[Indices(ValuesOf("lowerBound"))]),
            Yields(Every, &[OfResults]),
        ],
    ),
    (
        "scf.reduce",
        &[
            RegionPer(ValuesOf("operands")),
            Arguments(Every, &[OwnOf("operands"), OwnOf("operands")]),
            Terminator(Every, "scf.reduce.return"),
            Yields(Every, &[OwnOf("operands")]),
        ],
    ),
    (
        "scf.forall",
        &[
            Results(&[Of("outputs")]),
            Arguments(Every, &[Indices(EntriesOf("staticUpperBound")), Of("outputs")]),
        ],
    ),
    ("scf.forall.in_parallel", &[Arguments(Every, &[]), HoldsOnly("tensor.parallel_insert_slice")]),
    (
        "vector.mask",
        &[HoldsOnly(
            "vector.transfer_* vector.contract vector.*reduction vector.outerproduct vector.gather vector.scatter",
        )],
    ),
    (
        "affine.for",
        &[
            Results(&[Of("inits")]),
            Arguments(Every, &[Indices(Exactly(1)), Of("inits")]),
            Yields(Every, &[OfResults]),
        ],
    ),
    ("affine.parallel", &[Arguments(Every, &[Indices(EntriesOf("steps"))]), Yields(Every, &[OfResults])]),
    (
        "tensor.generate tensor.pad",
        &[Arguments(Every, &[Indices(RankOfResult)]), Yields(Every, &[ElementsOf("result")])],
    ),
    (
        "memref.generic_atomic_rmw",
        &[NeedsBody, Arguments(Every, &[ElementsOf("memref")]), Yields(Every, &[OfResults])],
    ),
    (
        "gpu.all_reduce",
        &[
            Arguments(Every, &[Of("value"), Of("value")]),
            Terminator(Every, "gpu.yield"),
            Yields(Every, &[OfResults]),
        ],
    ),
    (
        "gpu.launch",
        &[
            NeedsBody,
            Reads("workgroup_attributions"),
            Arguments(Every, &[Indices(Exactly(12)), Rest]),
            Terminator(Every, "gpu.terminator"),
        ],
    ),
    (
        "gpu.launch_func",
        &[Refused("the compiler makes kernels and their launches itself, from `gpu.launch`")],
    ),
];

/// The cases of [`Fact::LikeNamedOp`] whose op has another name, each with an op that computes alike.
const RENAMED_CASES: &[(&str, &str)] = &[
    ("max_signed", "max"),
    ("min_signed", "min"),
    ("max_unsigned", "div_unsigned"),
    ("min_unsigned", "div_unsigned"),
];

pub fn facts_of(op_name: &str) -> impl Iterator<Item = Fact> {
    let rows = TABLE.iter().filter(move |(names, _)| is_among(op_name, names));
    rows.flat_map(|(_, facts)| facts.iter().copied())
}

pub fn is_among(op_name: &str, patterns: &str) -> bool {
    patterns.split(' ').any(|pattern| matches(pattern, op_name))
}

pub fn named_op_for(case: &str) -> String {
    let renamed = RENAMED_CASES.iter().find(|(from, _)| *from == case);
    format!("linalg.{}", renamed.map_or(case, |(_, to)| to))
}

impl Which {
    pub fn includes(self, region: usize) -> bool {
        self == Every || self == Only(region)
    }
}

#[cfg(test)]
mod tests;
