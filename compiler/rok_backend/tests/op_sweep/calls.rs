//! Makes up calls. They lean towards what the op declares, so that many get past the first checks.

use std::fmt;

use rok_ops::TypeText;
use rok_ops::ods::{Arity, OpDefinition, ValueDefinition};

use crate::attributes;
use crate::random::Random;

pub const DIALECTS_WITH_TYPES: [&str; 3] = ["complex", "quant", "sparse_tensor"];

const ELEMENTS: &[&str] = &[
    "f32", "f32", "f32", "i32", "i32", "i32", "f64", "i64", "i8", "i1", "index", "f16", "bf16", "i128", "i7",
];
const RARE_ELEMENTS: &[&str] = &["f80", "f128", "f8E4M3FN", "ui8", "tf32"];
const SHAPES: &[&str] =
    &["4x", "4x", "4x", "4x4x", "4x4x", "", "1x", "3x", "?x", "4x?x", "4x4x4x", "4x4x4x4x", "0x"];
const ODD_TYPES: &[&str] = &[
    "none",
    "complex<f32>",
    "tuple<i32>",
    "() -> ()",
    "tensor<*xf32>",
    "memref<*xf32>",
    "tensor<2xvector<2xf32>>",
    "memref<2xvector<2x2xf32>>",
    "memref<4xf32, strided<[?], offset: ?>>",
    "memref<4xf32, affine_map<(i) -> (i mod 2)>>",
    "memref<4xf32, 3>",
    "vector<[4]xf32>",
    "vector<4x!llvm.ptr>",
    "!llvm.void",
    "!llvm.token",
    "!llvm.ptr<3>",
    "!llvm.struct<(i32, i1)>",
    "!llvm.array<2 x f32>",
    "!async.token",
    "!async.value<f32>",
    "!gpu.async.token",
];
const QUANTIZED: &[&str] = &[
    "!quant.uniform<i8:f32, 0.5:3>",
    "!quant.uniform<u4<1:15>:f16, 2.0>",
    "!quant.uniform<i32:f64, 1.0e-3>",
    "!quant.uniform<i8:f32:0, {1.0, 2.0, 3.0:1, 4.0}>",
    "!quant.uniform<i8:f32:{0:2}, {1.0, 2.0}>",
    "!quant.any<i8:f32>",
    "!quant.calibrated<f32<-1.0:1.0>>",
];
/// The shapes of sparse tensors, each with some maps.
const ENCODINGS: &[(&str, &[&str])] = &[
    ("4x", &["(i) -> (i : compressed)", "(i) -> (i : dense)", "(i) -> (i : loose_compressed)"]),
    ("?x", &["(i) -> (i : compressed), posWidth = 32, crdWidth = 32", "(i) -> (i : compressed(nonordered))"]),
    ("4x?x", &["(i, j) -> (i : dense, j : compressed)", "(i, j) -> (j : compressed, i : compressed)"]),
    (
        "4x4x",
        &[
            "(i, j) -> (i : dense, j : compressed)",
            "(i, j) -> (j : dense, i : compressed), posWidth = 64, crdWidth = 8",
            "(i, j) -> (i : compressed(nonunique), j : singleton)",
            "(i, j) -> (i : compressed(nonunique, nonordered), j : singleton(nonordered))",
            "(i, j) -> (i : compressed(nonunique), j : singleton(soa))",
            "(i, j) -> (i floordiv 2 : dense, j floordiv 2 : compressed, i mod 2 : dense, j mod 2 : dense)",
            "(i, j) -> (i : dense, j floordiv 4 : dense, j mod 4 : structured[2, 4])",
            "(i, j) -> (i : batch, j : compressed)",
        ],
    ),
];
const TERMINATORS: &[&str] =
    &["scf.yield", "scf.condition", "scf.reduce.return", "linalg.yield", "gpu.terminator", "gpu.yield"];

/// The types that one call draws on. They share an element and a shape, and the first is the most likely.
pub struct Theme {
    pub types: Vec<String>,
    pub rank: usize,
}

impl Theme {
    pub fn arbitrary(random: &mut Random) -> Self {
        let elements = if random.one_in(12) { RARE_ELEMENTS } else { ELEMENTS };
        let (element, other, shape) = (random.pick(elements), random.pick(ELEMENTS), random.pick(SHAPES));
        let lanes = shape.replace(['?', '0'], "4");
        let family = |element: &str| {
            [
                element.to_owned(),
                format!("vector<{lanes}{element}>"),
                format!("tensor<{shape}{element}>"),
                format!("memref<{shape}{element}>"),
            ]
        };
        let mut types = [family(element), family(other), family("i1")].concat();
        types.swap(0, random.below(4));
        types.extend(["index", "i32", "i64", "!llvm.ptr", random.pick(ODD_TYPES)].map(String::from));
        Theme { types, rank: shape.matches('x').count() }
    }

    /// Mostly the types of one of the `DIALECTS_WITH_TYPES`.
    pub fn of_dialect(dialect: &str, random: &mut Random) -> Self {
        let (shape, maps) = random.pick(ENCODINGS);
        let (float, element) = (random.pick(&["f32", "f32", "f64", "f16"]), random.pick(ELEMENTS));
        let of = |element: &str| [format!("tensor<{shape}{element}>"), element.to_owned()];
        let mut types = match dialect {
            "complex" => [
                of(&format!("complex<{float}>")),
                of(float),
                of(&format!("complex<{}>", element.replace("index", "i8"))),
            ]
            .concat(),
            "quant" => [of(random.pick(QUANTIZED)), of(float), of("i8")].concat(),
            _ => {
                let sparse =
                    |map| format!("tensor<{shape}{element}, #sparse_tensor.encoding<{{map = {map}}}>>");
                let buffers = ["index", "i32", element].map(|element| format!("memref<?x{element}>"));
                let lists = ["index", element].map(|element| format!("tensor<?x{element}>"));
                [&[sparse(random.pick(maps)), sparse(random.pick(maps))], &of(element)[..], &buffers, &lists]
                    .concat()
            }
        };
        let first = random.below(4);
        types.swap(0, if random.one_in(2) { 0 } else { first });
        types.extend(["index", "i1", "i32", "i64", random.pick(ODD_TYPES)].map(String::from));
        Theme { types, rank: shape.matches('x').count() }
    }

    fn type_for(&self, declared: &ValueDefinition, random: &mut Random) -> String {
        let fits = |ty: &&String| TypeText(ty).satisfies(&declared.constraint) != Some(false);
        let fitting: Vec<_> = self.types.iter().filter(fits).cloned().collect();
        match random.below(20) {
            _ if fitting.is_empty() => random.pick(ODD_TYPES).into(),
            0 => random.pick(&self.types),
            1..6 => random.pick(&fitting),
            _ => fitting[0].clone(),
        }
    }

    fn group_for(&self, declared: &ValueDefinition, random: &mut Random) -> Vec<String> {
        let count = match declared.arity {
            _ if random.one_in(30) => random.below(4),
            Arity::Single => 1,
            Arity::Optional => random.below(2),
            Arity::Variadic => random.pick(&[0, 1, 1, 2, self.rank, self.rank]),
        };
        (0..count).map(|_| self.type_for(declared, random)).collect()
    }
}

/// A call whose operands, results and block arguments are given by their types.
#[derive(Debug)]
pub struct Call {
    pub name: String,
    pub operands: Vec<Vec<String>>,
    pub has_tuples: bool,
    pub results: Vec<String>,
    pub attributes: Vec<(String, String)>,
    pub regions: Option<Vec<Region>>,
}

#[derive(Debug)]
pub struct Region {
    pub params: Vec<String>,
    /// Its name and its operands.
    pub terminator: Option<(String, Vec<String>)>,
}

impl Call {
    pub fn arbitrary(op: &OpDefinition, theme: &Theme, random: &mut Random) -> Self {
        let mut call = Call {
            name: op.name.clone(),
            operands: op.operands.iter().map(|declared| theme.group_for(declared, random)).collect(),
            has_tuples: random.one_in(2),
            results: op.results.iter().flat_map(|declared| theme.group_for(declared, random)).collect(),
            attributes: Vec::new(),
            regions: None,
        };
        for declared in &op.attributes {
            let is_written = if declared.is_required {
                !random.one_in(20)
            } else {
                random.one_in(op.attributes.len() + 2)
            };
            if is_written {
                call.attributes
                    .push((declared.name.clone(), attributes::arbitrary(&declared.kind, theme, random)));
            }
        }
        if random.one_in(40) {
            call.attributes.push((
                "operandSegmentSizes".into(),
                random.pick(&["[2, 1]", "[-1, 4]", "[0, 0]", "unit"]).into(),
            ));
        }
        let is_optional = op.regions.iter().all(|region| region.may_be_empty);
        if if is_optional {
            random.one_in(4 + 20 * usize::from(op.regions.is_empty()))
        } else {
            !random.one_in(20)
        } {
            let count = if random.one_in(10) { random.below(4) } else { op.regions.len() };
            call.regions = Some((0..count).map(|_| call.arbitrary_region(op, theme, random)).collect());
        }
        call
    }

    fn arbitrary_region(&self, op: &OpDefinition, theme: &Theme, random: &mut Random) -> Region {
        let elements =
            |types: &[String]| types.iter().map(|ty| TypeText(ty).element_or_self().0.to_owned()).collect();
        let indices = |count| vec!["index".to_owned(); count];
        let params = random.pick(&[
            vec![],
            vec![],
            elements(&self.operands.concat()),
            self.results.clone(),
            [indices(1), self.results.clone()].concat(),
            indices(theme.rank),
            indices(12),
        ]);
        let yielded =
            random.pick(&[self.results.clone(), self.results.clone(), elements(&self.results), vec![]]);
        let name = op
            .terminator
            .clone()
            .or(op.name.starts_with("sparse_tensor.").then(|| "sparse_tensor.yield".into()))
            .filter(|_| !random.one_in(10))
            .unwrap_or_else(|| random.pick(TERMINATORS).into());
        Region { params, terminator: (!random.one_in(10)).then_some((name, yielded)) }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Call { name, operands, results, attributes, regions, has_tuples } = self;
        let form = if *has_tuples { "tuples" } else { "flat" };
        write!(out, "{name} {form} {operands:?} {attributes:?} {regions:?} -> {results:?}")
    }
}
