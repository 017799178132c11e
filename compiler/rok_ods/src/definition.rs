//! What ODS says about one op, as plain data.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OpDefinition {
    /// With its dialect: `arith.addi`.
    pub name: String,
    /// The C++ class, without its namespace.
    pub class: String,
    pub summary: String,
    pub operands: Vec<ValueDefinition>,
    pub attributes: Vec<AttributeDefinition>,
    pub results: Vec<ValueDefinition>,
    pub regions: Vec<RegionDefinition>,
    pub has_successors: bool,
    pub traits: Vec<Trait>,
    pub relations: Vec<Relation>,
    /// The op that ends each of its regions, where ODS names one.
    pub terminator: Option<String>,
    /// The ops that it may be directly inside. Empty where any will do.
    pub parents: Vec<String>,
    /// How many inputs a named `linalg` op takes. It is in generated C++ only, so the build fills it in.
    pub input_count: Option<usize>,
}

impl OpDefinition {
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    pub fn attribute(&self, name: &str) -> Option<&AttributeDefinition> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }
}

/// An operand or a result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueDefinition {
    /// Empty where ODS gives none.
    pub name: String,
    pub arity: Arity,
    pub summary: String,
    pub constraint: Constraint,
    /// For a list of lists, the attribute that holds their lengths.
    pub lengths_attribute: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arity {
    Single,
    Optional,
    Variadic,
}

/// A predicate on one type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Constraint {
    /// C++ that only MLIR can run.
    Opaque,
    All(Vec<Constraint>),
    Any(Vec<Constraint>),
    Not(Box<Constraint>),
    /// Holds of the element type.
    Element(Box<Constraint>),
    Is(TypeTest),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TypeTest {
    Exactly(String),
    /// A dialect's type with any parameters, such as `!llvm.ptr`.
    Named(String),
    SignlessInteger,
    Integer,
    Float,
    Vector,
    Tensor,
    MemRef,
    Ranked,
    StaticShape,
    Rank(usize),
    RankAtLeast(usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttributeDefinition {
    pub name: String,
    pub summary: String,
    pub kind: AttributeKind,
    pub is_required: bool,
    /// Stored natively in the op, where only the generic syntax can set it.
    pub is_property: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AttributeKind {
    Enum(Enumeration),
    List(Box<AttributeKind>),
    /// `array<i64: ..>`, with its element type.
    DenseArray(String),
    /// `dense<..> : tensor<Nxi64>`, with its element type.
    DenseElements(String),
    /// An integer or a float of this type.
    Number(String),
    /// A constant that states its own type.
    Typed,
    Bool,
    Unit,
    String,
    Type,
    Symbol,
    AffineMap,
    IntegerSet,
    Other,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Enumeration {
    /// The C++ name: `CmpIPredicate`.
    pub class: String,
    pub cases: Vec<(String, i64)>,
    /// What joins the cases of a set of flags. Absent where there is one case at a time.
    pub separator: Option<String>,
    pub spelling: Spelling,
}

/// How MLIR's generic syntax writes a case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Spelling {
    /// Its value, as an integer of this width.
    Integer(u32),
    /// `#dialect.mnemonic<case>` if bracketed, else `#dialect<mnemonic case>`.
    Dialect { dialect: String, mnemonic: String, is_bracketed: bool },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegionDefinition {
    pub name: String,
    pub is_variadic: bool,
    pub may_be_empty: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Trait {
    Terminator,
    NoTerminator,
    NoRegionArguments,
    IsolatedFromAbove,
    Symbol,
    Elementwise,
    /// A `linalg` op that is a loop nest over its operands.
    Structured,
    OperandSegments,
    ResultSegments,
    EqualOperandGroups,
    EqualResultGroups,
}

/// A rule that ties the types of several operands and results together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Relation {
    Same(Aspect, Members),
    /// The type of `to` follows from that of `from`.
    Derived {
        from: String,
        to: String,
        derivation: Derivation,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Aspect {
    Type,
    Element,
    Shape,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Members {
    Operands,
    OperandsAndResults,
    Named(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Derivation {
    Same,
    Element,
    /// The same shape, with `i1` elements.
    Truths,
}
