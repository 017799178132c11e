//! What is true of single ops and is not in their ODS definitions. The checker itself names no op.

pub mod derivatives;
mod table;

use self::table::TABLE;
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
    /// Its region must hold an op besides the terminator.
    MasksAnOp,
    /// Each of its regions may be empty, which a closure with no parameters and no code stands for.
    EmptyRegions,
    /// How many regions its variadic region stands for.
    RegionPer(Count),
    Terminator(Which, &'static str),
    Arguments(Which, &'static [Types]),
    Yields(Which, &'static [Types]),
    Operands(&'static [Types]),
    Results(&'static [Types]),
    /// It has one result where the type of this operand starts with this text, and none otherwise.
    ResultFor(&'static str, &'static str),
    /// This variadic operand has a value.
    AtLeastOne(&'static str),
    /// The form of these operands and results.
    Needs(&'static str, Form),
    /// The content of these attributes.
    Holds(&'static str, Content),
    /// It moves vectors to or from the memory of this operand.
    AccessesVectorsIn(&'static str),
    /// Only these completed texts of the attribute can become native code, and why.
    OnlyWith(&'static str, &'static [&'static str], &'static str),
    /// This attribute names an LLVM intrinsic.
    NamesIntrinsic(&'static str),
    /// It compiles only for an architecture that has this.
    Requires(rok_target::Capability),
    /// Why it cannot become native code.
    Refused(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Elements {
    Floats,
    Integers,
    /// Complex ones too.
    Numbers,
    /// Integers, floats and `bool`.
    Ordered,
    /// The body only moves elements.
    Anything,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// A ranked tensor or memref.
    Buffer,
    /// An LLVM struct of two members.
    Pair,
    NumberVector,
    NumberOrPointer,
    /// A scalar or a vector.
    Lanes,
    /// A `!quant.uniform`, or a dense and ranked tensor of them.
    Quantized,
    /// A `complex` of floats.
    Complex,
    /// A tensor with no sparse encoding.
    Dense,
    WithElements(&'static str),
    ScalarOrShapeOf(&'static str),
    TypeOf(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// Axes of the operands or results, none of them twice.
    Axes,
    OnePerOperand,
    /// One entry for each entry of this attribute.
    OnePer(&'static str),
    /// Static values, with a mark for each value of this operand.
    StaticPartOf(&'static str),
    /// A map that picks axes of this operand.
    Projection(&'static str),
    /// A map whose dimensions and symbols are the values of this operand.
    MapOver(&'static str),
    NotEmpty,
    Dictionaries,
    MapsOfLoops(usize),
    LlvmType,
    AssemblyConstraints,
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
    Plain(&'static str),
    Indices(Count),
    /// Any further types.
    Rest,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Count {
    Exactly(usize),
    ValuesOf(&'static str),
    EntriesOf(&'static str),
    RankOf(&'static str),
}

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
        self == Which::Every || self == Which::Only(region)
    }
}

#[cfg(test)]
mod tests;
