//! Reads MLIR types from the text that MLIR prints for them, and tests ODS constraints against them.

use std::fmt;

use rok_ir::{Program, Type};
use rok_ods::{Constraint, TypeTest};

use crate::text::split_outside_brackets;

/// A type as MLIR prints it, so that equal types have equal texts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeText<'a>(pub &'a str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Vector,
    Tensor,
    MemRef,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape<'a> {
    pub container: Container,
    /// Absent for an unranked type. An extent that is dynamic or scalable is `None`.
    pub extents: Option<Vec<Option<u64>>>,
    pub element: TypeText<'a>,
}

impl Shape<'_> {
    pub fn is_static(&self) -> bool {
        self.extents.as_ref().is_some_and(|extents| extents.iter().all(Option::is_some))
    }

    /// Whether the two may have the same extents at run time.
    pub(crate) fn may_equal(&self, other: &Shape) -> bool {
        let (Some(left), Some(right)) = (&self.extents, &other.extents) else { return true };
        left.len() == right.len() && left.iter().zip(right).all(|(a, b)| a.is_none() || b.is_none() || a == b)
    }
}

impl<'a> TypeText<'a> {
    pub const BOOL: TypeText<'static> = TypeText("i1");
    pub const INDEX: TypeText<'static> = TypeText("index");

    pub fn of(program: &'a Program, value_type: Type) -> Self {
        TypeText(match value_type {
            Type::Bool => "i1",
            Type::I8 => "i8",
            Type::I16 => "i16",
            Type::I32 => "i32",
            Type::I64 => "i64",
            Type::I128 => "i128",
            Type::F32 => "f32",
            Type::F64 => "f64",
            Type::Ptr => "!llvm.ptr",
            Type::Mlir(id) => &program.mlir_types[id.index()].text,
        })
    }

    /// The width of an integer of any signedness.
    pub fn integer_width(self) -> Option<u64> {
        ["i", "si", "ui"].into_iter().find_map(|prefix| self.0.strip_prefix(prefix)?.parse().ok())
    }

    pub fn is_signless_integer(self) -> bool {
        self.0.starts_with('i') && self.integer_width().is_some()
    }

    pub fn float_width(self) -> Option<u64> {
        let digits = ["f", "bf", "tf"].into_iter().find_map(|prefix| self.0.strip_prefix(prefix))?;
        digits.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
    }

    pub fn is_float(self) -> bool {
        self.float_width().is_some()
    }

    /// The type of each part of a `complex`.
    pub fn complex_part(self) -> Option<TypeText<'a>> {
        Some(TypeText(self.0.strip_prefix("complex<")?.strip_suffix('>')?))
    }

    /// The width of the integer that a `!quant.uniform` is stored as.
    pub fn quantized_width(self) -> Option<u64> {
        let digits = self.0.strip_prefix("!quant.uniform<")?.strip_prefix(['i', 'u'])?;
        digits.split([':', '<']).next()?.parse().ok()
    }

    /// Whether it is a tensor with a sparse encoding.
    pub fn is_sparse(self) -> bool {
        self.container() == Some(Container::Tensor) && self.0.contains(", #sparse_tensor.encoding<")
    }

    /// The members of a literal `!llvm.struct`.
    pub(crate) fn struct_members(self) -> Option<Vec<&'a str>> {
        Some(split_outside_brackets(self.0.strip_prefix("!llvm.struct<(")?.strip_suffix(")>")?))
    }

    pub fn shape(self) -> Option<Shape<'a>> {
        let (keyword, parameters) = self.0.strip_suffix('>')?.split_once('<')?;
        let container = match keyword {
            "vector" => Container::Vector,
            "tensor" => Container::Tensor,
            "memref" => Container::MemRef,
            _ => return None,
        };
        let mut rest = *split_outside_brackets(parameters).first()?;
        if let Some(element) = rest.strip_prefix("*x") {
            return Some(Shape { container, extents: None, element: TypeText(element) });
        }
        let mut extents = Vec::new();
        while rest.starts_with(|first: char| first.is_ascii_digit() || first == '?' || first == '[') {
            let (extent, after) = rest.split_once('x')?;
            extents.push(extent.parse().ok());
            rest = after;
        }
        Some(Shape { container, extents: Some(extents), element: TypeText(rest) })
    }

    pub fn container(self) -> Option<Container> {
        self.shape().map(|shape| shape.container)
    }

    pub fn rank(self) -> Option<usize> {
        Some(self.shape()?.extents?.len())
    }

    pub fn element_or_self(self) -> TypeText<'a> {
        self.shape().map_or(self, |shape| shape.element)
    }

    /// `None` where only MLIR can tell.
    pub fn satisfies(self, constraint: &Constraint) -> Option<bool> {
        match constraint {
            Constraint::Opaque => None,
            Constraint::All(parts) => self.decide(parts, false),
            Constraint::Any(parts) => self.decide(parts, true),
            Constraint::Not(part) => self.satisfies(part).map(|holds| !holds),
            Constraint::Element(part) => self.shape()?.element.satisfies(part),
            Constraint::Is(test) => Some(self.passes(test)),
        }
    }

    /// One part whose answer is `decisive` settles the whole.
    fn decide(self, parts: &[Constraint], decisive: bool) -> Option<bool> {
        let mut outcome = Some(!decisive);
        for part in parts {
            match self.satisfies(part) {
                Some(answer) if answer == decisive => return Some(decisive),
                Some(_) => {}
                None => outcome = None,
            }
        }
        outcome
    }

    fn passes(self, test: &TypeTest) -> bool {
        match test {
            TypeTest::Exactly(text) => self.0 == text,
            TypeTest::Named(name) => self.0.starts_with(name),
            TypeTest::SignlessInteger => self.is_signless_integer(),
            TypeTest::Integer => self.integer_width().is_some(),
            TypeTest::Float => self.is_float(),
            TypeTest::Vector => self.container() == Some(Container::Vector),
            TypeTest::Tensor => self.container() == Some(Container::Tensor),
            TypeTest::MemRef => self.container() == Some(Container::MemRef),
            TypeTest::Ranked => self.rank().is_some(),
            TypeTest::StaticShape => {
                self.shape().is_some_and(|shape| shape.container == Container::Vector || shape.is_static())
            }
            TypeTest::Rank(rank) => self.rank() == Some(*rank),
            TypeTest::RankAtLeast(least) => self.rank().is_some_and(|rank| rank >= *least),
        }
    }
}

/// Shows the rok type that stands for it.
impl fmt::Display for TypeText<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            "i1" => out.write_str("bool"),
            "i8" | "i16" | "i32" | "i64" | "i128" | "f32" | "f64" => out.write_str(self.0),
            text => write!(out, "__mlir_type<{text:?}>"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_shapes() {
        let shape = TypeText("memref<4x?xvector<2xindex>, strided<[?, 1], offset: ?>>").shape().unwrap();
        assert_eq!(shape.extents, Some(vec![Some(4), None]));
        assert_eq!(shape.element, TypeText("vector<2xindex>"));
        assert_eq!(TypeText("tensor<*xf32>").rank(), None);
        assert_eq!(TypeText("tensor<f32>").rank(), Some(0));
        assert_eq!(TypeText("vector<[4]xi1>").shape().unwrap().extents, Some(vec![None]));
    }

    #[test]
    fn reads_widths() {
        assert_eq!(TypeText("f8E4M3FN").float_width(), Some(8));
        assert_eq!(TypeText("bf16").float_width(), Some(16));
        assert_eq!(TypeText("ui7").integer_width(), Some(7));
        assert_eq!(TypeText("index").integer_width(), None);
        assert_eq!(TypeText("!quant.uniform<u4<1:15>:f32, 0.5>").quantized_width(), Some(4));
    }
}
