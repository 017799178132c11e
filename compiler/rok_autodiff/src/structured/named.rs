//! The indexing maps and the bodies of the named `linalg` ops.

use rok_ir::{HatchOp, Value};

use super::{Combiner, written_maps};
use crate::affine::{self, Affine, Map, Operator};
use crate::emit::Emitter;
use crate::hatch;

#[derive(Clone, Copy, PartialEq)]
pub enum Named {
    Copy,
    /// This op of each element.
    Elementwise(&'static str),
    Square,
    Reciprocal,
    Select,
    Product,
    /// The first input, combined by this op. The second only gives the window.
    Pooling(&'static str),
}

/// A letter for each axis of the factors and of the result.
const PRODUCTS: [(&str, &str); 10] = [
    ("dot", "k,k,"),
    ("matvec", "mk,k,m"),
    ("vecmat", "k,kn,n"),
    ("matmul", "mk,kn,mn"),
    ("batch_matvec", "bmk,bk,bm"),
    ("batch_vecmat", "bk,bkn,bn"),
    ("batch_matmul", "bmk,bkn,bmn"),
    ("batch_reduce_matmul", "bmk,bkn,mn"),
    ("mmt4d", "mkpr,nkqr,mnpq"),
    ("batch_mmt4d", "bmkpr,bnkqr,bmnpq"),
];

const ELEMENTWISE: [(&str, &str); 17] = [
    ("abs", "math.absf"),
    ("add", "arith.addf"),
    ("ceil", "math.ceil"),
    ("div", "arith.divf"),
    ("erf", "math.erf"),
    ("exp", "math.exp"),
    ("floor", "math.floor"),
    ("log", "math.log"),
    ("max", "arith.maximumf"),
    ("min", "arith.minimumf"),
    ("mul", "arith.mulf"),
    ("negf", "arith.negf"),
    ("powf", "math.powf"),
    ("round", "math.round"),
    ("rsqrt", "math.rsqrt"),
    ("sqrt", "math.sqrt"),
    ("sub", "arith.subf"),
];

/// `name` has no dialect, and `rank` is that of the result.
pub(super) fn describe(name: &str, op: &HatchOp, rank: usize) -> Option<(Vec<Map>, Named)> {
    let identity = affine::of_loops(0..rank);
    if let Some((_, letters)) = PRODUCTS.iter().find(|(known, _)| *known == name) {
        let axes = |letters: &str| letters.chars().map(Axis::Loop).collect();
        return Some((
            written_maps(op).unwrap_or_else(|| numbered(letters.split(',').map(axes).collect())),
            Named::Product,
        ));
    }
    Some(match name {
        "contract" => (written_maps(op)?, Named::Product),
        "fill" => (vec![vec![], identity], Named::Copy),
        "copy" => (vec![identity; 2], Named::Copy),
        "transpose" => {
            let order = hatch::axes(op, "permutation")?;
            let loops = (0..rank).map(|axis| order.iter().position(|source| *source == axis));
            (vec![affine::of_loops(loops.collect::<Option<Vec<_>>>()?), identity], Named::Copy)
        }
        "broadcast" => {
            let added = hatch::axes(op, "dimensions")?;
            (vec![affine::of_loops((0..rank).filter(|axis| !added.contains(axis))), identity], Named::Copy)
        }
        _ if name.contains("conv_") || name.starts_with("pooling_") => windowed(name, op)?,
        _ => {
            let kind = if name == "elementwise" {
                hatch::case(op, "kind")?.trim_end_matches("_signed")
            } else {
                name
            };
            let (inputs, named) = match kind {
                "square" => (1, Named::Square),
                "reciprocal" => (1, Named::Reciprocal),
                "select" => (3, Named::Select),
                "tanh" => (1, Named::Elementwise("math.tanh")),
                _ => {
                    let (_, scalar) = ELEMENTWISE.into_iter().find(|(known, _)| *known == kind)?;
                    (rok_ops::derivatives::of(scalar)?.len().max(1), Named::Elementwise(scalar))
                }
            };
            (written_maps(op).unwrap_or_else(|| vec![identity; inputs + 1]), named)
        }
    })
}

enum Axis {
    Loop(char),
    /// The place in the result times the stride, plus that in the window times the dilation.
    Sliding {
        letter: char,
        stride: i64,
        dilation: i64,
    },
}

/// A small letter is a loop of its own, and its capital is the loop over the window along the same axis.
fn numbered(operands: Vec<Vec<Axis>>) -> Vec<Map> {
    let mut letters = indexmap::IndexSet::new();
    let mut of = |letter: char| Affine::Loop(letters.insert_full(letter).0);
    let mut map = |axes: &Vec<Axis>| -> Map {
        let times = |place, factor| Affine::binary(Operator::Multiply, place, Affine::Constant(factor));
        let axis = |axis: &Axis| match *axis {
            Axis::Loop(letter) => of(letter),
            Axis::Sliding { letter, stride, dilation } => Affine::binary(
                Operator::Add,
                times(of(letter), stride),
                times(of(letter.to_ascii_uppercase()), dilation),
            ),
        };
        axes.iter().map(axis).collect()
    };
    // The loops of the result come first, and then the others in the order of the second operand.
    let mut maps: Vec<_> = operands.iter().rev().map(&mut map).collect();
    maps.reverse();
    maps
}

/// The name of a convolution or a pooling spells the axes of its operands.
fn windowed(name: &str, op: &HatchOp) -> Option<(Vec<Map>, Named)> {
    let is_spatial = |letter: &char| "dhw".contains(*letter);
    let (image, window, result, named) = match name.split('_').collect::<Vec<_>>()[..] {
        ["conv", rank] => {
            let axes = "dhw".get(3usize.checked_sub(rank.trim_end_matches('d').parse().ok()?)?..)?;
            (axes, axes.to_owned(), axes.to_owned(), Named::Product)
        }
        ["conv", _, image, window] => (image, window.to_owned(), image.replace('c', "f"), Named::Product),
        ["depthwise", "conv", _, image, window] => {
            let multiplier = if window.ends_with('m') { "m" } else { "" };
            (image, window.to_owned(), format!("{image}{multiplier}"), Named::Product)
        }
        ["pooling", image, kind] => {
            let kinds = [("sum", "arith.addf"), ("max", "arith.maximumf"), ("min", "arith.minimumf")];
            let (_, combiner) = kinds.into_iter().find(|(known, _)| *known == kind)?;
            (image, image.chars().filter(is_spatial).collect(), image.to_owned(), Named::Pooling(combiner))
        }
        _ => return None,
    };
    let entry = |name, letter| {
        let position = image.chars().filter(is_spatial).position(|spatial| spatial == letter)?;
        let entries = hatch::integers(op, name)?;
        entries.get(position).or(entries.first()).copied()
    };
    let of_image = |letter| match is_spatial(&letter) {
        true => Axis::Sliding {
            letter,
            stride: entry("strides", letter).unwrap_or(1),
            dilation: entry("dilations", letter).unwrap_or(1),
        },
        false => Axis::Loop(letter),
    };
    let of_window =
        |letter: char| Axis::Loop(if is_spatial(&letter) { letter.to_ascii_uppercase() } else { letter });
    let operands = vec![
        image.chars().map(of_image).collect(),
        window.chars().map(of_window).collect(),
        result.chars().map(Axis::Loop).collect(),
    ];
    Some((numbered(operands), named))
}

impl Named {
    pub(super) fn combiner(self) -> Combiner {
        match self {
            Named::Product | Named::Pooling("arith.addf") => Combiner::Sum,
            Named::Pooling(_) => Combiner::FirstExtreme,
            _ => Combiner::Write,
        }
    }

    /// `elements` has one for each input and for the destination, whose type the inputs are converted to.
    pub fn term(self, out: &mut Emitter, op: &HatchOp, elements: &[Value]) -> Value {
        let ty = out.type_of(elements[elements.len() - 1]);
        let is_cast_unsigned = hatch::case(op, "cast") == Some("cast_unsigned");
        let mut inputs = elements.to_vec();
        for (input, written) in
            inputs.iter_mut().zip(hatch::written_operands(op)).skip((self == Named::Select).into())
        {
            let is_unsigned =
                !out.types.is_leaf(out.type_of(*input)) && (is_cast_unsigned || written.written.is_unsigned);
            *input =
                if is_unsigned { out.op("arith.uitofp", &[*input], ty) } else { out.converted(*input, ty) };
        }
        inputs.pop();
        match self {
            Named::Copy | Named::Pooling(_) => inputs[0],
            Named::Elementwise(name) => out.arithmetic(name, &inputs),
            Named::Square => out.arithmetic("arith.mulf", &[inputs[0]; 2]),
            Named::Reciprocal => {
                let one = out.float(ty, 1.0);
                out.arithmetic("arith.divf", &[one, inputs[0]])
            }
            Named::Select => out.choose(inputs[0], inputs[1], inputs[2]),
            Named::Product => out.arithmetic("arith.mulf", &inputs),
        }
    }

    /// The new element of the destination.
    pub fn body(self, out: &mut Emitter, op: &HatchOp, elements: &[Value]) -> Value {
        let (term, old) = (self.term(out, op, elements), elements[elements.len() - 1]);
        match self {
            Named::Product => out.add(old, term),
            Named::Pooling(combiner) => out.arithmetic(combiner, &[old, term]),
            _ => term,
        }
    }
}
