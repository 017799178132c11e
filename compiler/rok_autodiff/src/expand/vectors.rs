//! Ops that move or combine the lanes of vectors, as scalar ops on those lanes.

use rok_ir::{BinaryOp, HatchOp, Type, Value, Values};
use rok_ops::list_entries;

use crate::affine;
use crate::emit::{Emitter, Extent};
use crate::hatch;

/// The indices of each lane, in row-major order.
pub fn positions(shape: &[u64]) -> Vec<Vec<u64>> {
    let extended = |outer: Vec<Vec<u64>>, extent: &u64| {
        outer
            .iter()
            .flat_map(|outer| (0..*extent).map(move |index| [&outer[..], &[index]].concat()))
            .collect()
    };
    shape.iter().fold(vec![vec![]], extended)
}

/// A vector or a scalar, taken apart.
struct Lanes {
    values: Values,
    shape: Vec<u64>,
}

impl Lanes {
    fn of(out: &mut Emitter, vector: Value) -> Lanes {
        Lanes { values: out.lanes(vector), shape: shape_of(out, out.type_of(vector)) }
    }

    fn place(&self, indices: impl IntoIterator<Item = u64>) -> usize {
        indices.into_iter().zip(&self.shape).fold(0, |outer, (index, extent)| outer * extent + index) as usize
    }

    fn at(&self, indices: impl IntoIterator<Item = u64>) -> Value {
        self.values[self.place(indices)]
    }
}

fn shape_of(out: &Emitter, ty: Type) -> Vec<u64> {
    out.types.extents(ty).into_iter().flatten().collect()
}

pub fn expand(out: &mut Emitter, op: &HatchOp, operands: &[Value], result: Type) -> Option<Value> {
    let name = op.name.strip_prefix("vector.").filter(|_| out.types.is_leaf(result))?;
    let (source, shape) = (Lanes::of(out, *operands.first()?), shape_of(out, result));
    let each =
        |lane: &dyn Fn(&[u64]) -> Value| positions(&shape).iter().map(|at| lane(at)).collect::<Values>();
    let offsets = || {
        Some(hatch::axes(op, "offsets")?.into_iter().map(|offset| offset as u64).chain(std::iter::repeat(0)))
    };
    let lanes = match name {
        "broadcast" => each(&|at| {
            source.at(at[at.len() - source.shape.len()..]
                .iter()
                .zip(&source.shape)
                .map(|(index, extent)| index % extent))
        }),
        "transpose" => {
            let order = hatch::axes(op, "permutation")?;
            let sources: Vec<_> =
                (0..order.len()).filter_map(|axis| order.iter().position(|it| *it == axis)).collect();
            each(&|at| source.at(sources.iter().map(|axis| at[*axis])))
        }
        "shuffle" => {
            let (all, width) = (
                [source.values, out.lanes(operands[1])].concat(),
                shape[1..].iter().product::<u64>() as usize,
            );
            hatch::integers(op, "mask")?
                .into_iter()
                .flat_map(|row| all[row.max(0) as usize * width..][..width].to_vec())
                .collect()
        }
        "interleave" => {
            source.values.iter().zip(out.lanes(operands[1])).flat_map(|(even, odd)| [*even, odd]).collect()
        }
        "extract_strided_slice" => {
            let offsets: Vec<_> = offsets()?.take(shape.len()).collect();
            each(&|at| source.at(at.iter().zip(&offsets).map(|(index, offset)| index + offset)))
        }
        "insert_strided_slice" => {
            let mut whole = Lanes::of(out, operands[1]);
            for (at, lane) in positions(&source.shape).into_iter().zip(source.values) {
                let at = std::iter::repeat_n(0, shape.len() - at.len()).chain(at);
                let place = whole.place(at.zip(offsets()?).map(|(index, offset)| index + offset));
                whole.values[place] = lane;
            }
            whole.values
        }
        "extract" => {
            let (row, width) =
                (row_number(out, op, &source.shape, &operands[1..])?, shape.iter().product::<u64>() as usize);
            let mut lanes: Values = source.values[..width].into();
            for (number, others) in source.values.chunks(width).enumerate().skip(1) {
                let is_it = out.equals_constant(row, number as u64);
                lanes
                    .iter_mut()
                    .zip(others)
                    .for_each(|(lane, other)| *lane = out.select(is_it, *other, *lane));
            }
            lanes
        }
        "insert" => {
            let (row, mut lanes) = (row_number(out, op, &shape, &operands[2..])?, out.lanes(operands[1]));
            for (number, old) in lanes.chunks_mut(source.values.len()).enumerate() {
                let is_it = out.equals_constant(row, number as u64);
                old.iter_mut()
                    .zip(&source.values)
                    .for_each(|(lane, new)| *lane = out.select(is_it, *new, *lane));
            }
            lanes
        }
        "reduction" => {
            let (combiner, terms) = (combiner(op)?, operands[1..].iter().copied().chain(source.values));
            terms.reduce(|total, term| out.arithmetic(combiner, &[total, term])).into_iter().collect()
        }
        "multi_reduction" => {
            let (reduced, mut totals) = (hatch::axes(op, "reduction_dims")?, Lanes::of(out, operands[1]));
            for (at, term) in positions(&source.shape).into_iter().zip(source.values) {
                let place =
                    totals.place((0..at.len()).filter(|axis| !reduced.contains(axis)).map(|axis| at[axis]));
                totals.values[place] = out.arithmetic(combiner(op)?, &[totals.values[place], term]);
            }
            totals.values
        }
        "outerproduct" => {
            let (right, totals) = (out.lanes(operands[1]), operands.get(2).map(|totals| out.lanes(*totals)));
            let pairs = source.values.iter().flat_map(|left| right.iter().map(move |right| [*left, *right]));
            let mut products: Values = pairs.map(|pair| out.arithmetic("arith.mulf", &pair)).collect();
            for (product, total) in products.iter_mut().zip(totals.into_iter().flatten()) {
                *product = out.arithmetic(combiner(op)?, &[total, *product]);
            }
            products
        }
        "contract" => {
            let operands = [source, Lanes::of(out, operands[1]), Lanes::of(out, operands[2])];
            contraction(out, op, operands)?
        }
        _ => return None,
    };
    Some(out.of_lanes(&lanes, result))
}

fn combiner(op: &HatchOp) -> Option<&'static str> {
    let kind = hatch::case(op, "kind").unwrap_or("add");
    let combiners =
        ["arith.addf", "arith.mulf", "arith.maxnumf", "arith.minnumf", "arith.maximumf", "arith.minimumf"];
    combiners.into_iter().find(|name| name["arith.".len()..].starts_with(kind))
}

/// Which of the parts that `static_position` can name it does, as an `I64`.
fn row_number(out: &mut Emitter, op: &HatchOp, shape: &[u64], dynamic: &[Value]) -> Option<Value> {
    let position = Extent::list(op, "static_position", &mut dynamic.iter().copied())?;
    let start = out.integer(0);
    Some(position.into_iter().zip(shape).fold(start, |outer, (index, extent)| {
        let (rows, index) = (out.with_constant(BinaryOp::Multiply, outer, *extent), out.count(index));
        out.binary(BinaryOp::Add, rows, index)
    }))
}

fn contraction(out: &mut Emitter, op: &HatchOp, mut operands: [Lanes; 3]) -> Option<Values> {
    let loops_of = |text| affine::distinct_loops(&affine::parse(text)?.1);
    let maps: Vec<_> = list_entries(hatch::attribute(op, "indexing_maps")?)?
        .into_iter()
        .map(loops_of)
        .collect::<Option<_>>()?;
    let trips_of = |number| {
        maps.iter()
            .zip(&operands)
            .find_map(|(map, lanes)| Some(lanes.shape[map.iter().position(|it| *it == number)?]))
    };
    let (trips, ty): (Vec<_>, _) = ((0..).map_while(trips_of).collect(), out.type_of(operands[2].values[0]));
    for at in positions(&trips) {
        let [left, right, place] =
            [0, 1, 2].map(|which| operands[which].place(maps[which].iter().map(|number| at[*number])));
        let factors =
            [out.converted(operands[0].values[left], ty), out.converted(operands[1].values[right], ty)];
        let product = out.arithmetic("arith.mulf", &factors);
        operands[2].values[place] = out.arithmetic(combiner(op)?, &[operands[2].values[place], product]);
    }
    let [.., totals] = operands;
    Some(totals.values)
}
