//! Ops with regions, as blocks and branches. A parallel loop runs in order.

use rok_ir::{HatchOp, HatchRegion, Op, Type, Value, Values};

use crate::affine::{self, Map};
use crate::copier::Copier;
use crate::emit::{Extent, Slice};
use crate::hatch;

pub fn knows(op: &HatchOp) -> bool {
    match op.name.as_str() {
        "scf.for" => hatch::attribute(op, "unsignedCmp").is_none(),
        "scf.if" | "scf.while" | "scf.parallel" | "scf.execute_region" | "scf.index_switch" => true,
        "memref.alloca_scope" | "tensor.generate" | "tensor.pad" => true,
        "affine.for" => bounds(op).is_some(),
        _ => false,
    }
}

pub fn expand(copier: &mut Copier, op: &HatchOp, operands: &[Value], results: &[Type]) -> Option<Values> {
    let regions = op.regions.as_ref()?;
    Some(match op.name.as_str() {
        "scf.for" => {
            let range = copier.out.as_integers(&operands[..3]).try_into().ok()?;
            counted_loop(copier, &regions[0], range, &operands[3..])
        }
        "affine.for" => {
            let [(lower_count, lower), (upper_count, upper)] = bounds(op)?;
            let (given, carried) = operands.split_at(lower_count + upper_count);
            let (out, step) = (&mut copier.out, *hatch::integers(op, "step")?.first()?);
            let given = out.as_integers(given);
            let range = [
                out.affine(&lower[0], &given),
                out.affine(&upper[0], &given[lower_count..]),
                out.integer(step),
            ];
            counted_loop(copier, &regions[0], range, carried)
        }
        "scf.while" => while_loop(copier, regions, operands),
        "scf.parallel" => parallel_loop(copier, &regions[0], operands)?,
        "scf.if" => choice(copier, &[(operands[0], &regions[0])], regions.get(1), results),
        "scf.index_switch" => {
            let value = copier.out.as_type(operands[0], Type::I64);
            let cases = hatch::integers(op, "cases")?
                .into_iter()
                .map(|case| copier.out.equals_constant(value, case as u64));
            let cases: Vec<_> = cases.zip(&regions[1..]).collect();
            choice(copier, &cases, regions.first(), results)
        }
        "tensor.generate" => {
            let extents = Extent::of_type(copier.out.types.extents(results[0]), operands)?;
            [generated(copier, &regions[0], results[0], &extents)][..].into()
        }
        "tensor.pad" => [padded(copier, op, operands, results[0])?][..].into(),
        _ => copier.values.inline_region(&mut copier.out, &regions[0], &[]).into(),
    })
}

/// Absent for a bound that is the least or the greatest of several.
fn bounds(op: &HatchOp) -> Option<[(usize, Map); 2]> {
    let bound = |name| affine::parse(hatch::attribute(op, name)?).filter(|(_, map)| map.len() == 1);
    hatch::integers(op, "step")?;
    Some([bound("lowerBoundMap")?, bound("upperBoundMap")?])
}

fn counted_loop(copier: &mut Copier, region: &HatchRegion, range: [Value; 3], carried: &[Value]) -> Values {
    let open = copier.out.begin_loop(range, carried);
    let index = copier.out.as_type(open.index, copier.values.types(&hatch::params(region))[0]);
    let next = copier.values.inline_region(&mut copier.out, region, &[&[index], &open.carried[..]].concat());
    copier.out.end_loop(open, &next)
}

fn while_loop(Copier { out, values }: &mut Copier, regions: &[HatchRegion], initial: &[Value]) -> Values {
    let ((header, carried), body, exit) = (out.block_taking(initial), out.new_block(), out.new_block());
    out.jump_with(header, initial);
    out.enter(header);
    let decided = values.inline_region(out, &regions[0], &carried);
    out.branch(decided[0], body, exit);
    out.enter(body);
    let next = values.inline_region(out, &regions[1], &decided[1..]);
    out.jump_with(header, &next);
    out.enter(exit);
    decided[1..].into()
}

fn parallel_loop(
    Copier { out, values }: &mut Copier,
    region: &HatchRegion,
    operands: &[Value],
) -> Option<Values> {
    let rank = region.params.len();
    let (bounds, mut totals) = (out.as_integers(&operands[..3 * rank]), Values::from(&operands[3 * rank..]));
    let mut loops = vec![];
    for axis in 0..rank {
        let open = out.begin_loop([0, 1, 2].map(|part| bounds[part * rank + axis]), &totals);
        totals = open.carried.clone();
        loops.push(open);
    }
    let indices = out.as_indices(&loops.iter().map(|open| open.index).collect::<Vec<_>>());
    let terms = values.inline_region(out, region, &indices);
    if let Some(Op::Hatch(reduce)) = hatch::split_terminator(region).1.map(|terminator| &terminator.op) {
        for (number, (total, term)) in totals.iter_mut().zip(terms).enumerate() {
            *total = values.inline_region(out, hatch::region(reduce, number)?, &[*total, term])[0];
        }
    }
    Some(loops.into_iter().rev().fold(totals, |totals, open| out.end_loop(open, &totals)))
}

/// Runs the first region whose condition holds.
fn choice(
    Copier { out, values }: &mut Copier,
    cases: &[(Value, &HatchRegion)],
    otherwise: Option<&HatchRegion>,
    results: &[Type],
) -> Values {
    let join = out.new_block();
    let joined = results.iter().map(|ty| out.add_param(join, *ty)).collect();
    for (condition, region) in cases {
        let [taken, next] = [out.new_block(), out.new_block()];
        out.branch(*condition, taken, next);
        out.enter(taken);
        let yields = values.inline_region(out, region, &[]);
        out.jump_with(join, &yields);
        out.enter(next);
    }
    let yields = otherwise.map_or(vec![], |region| values.inline_region(out, region, &[]));
    out.jump_with(join, &yields);
    out.enter(join);
    joined
}

/// A `linalg.generic` whose elements a region computes from their indices.
fn generated(
    Copier { out, values }: &mut Copier,
    region: &HatchRegion,
    ty: Type,
    extents: &[Extent],
) -> Value {
    let empty = out.empty(ty, extents);
    out.combine(extents.len(), &[(empty, affine::of_loops(0..extents.len()))], |out, _| {
        let indices: Vec<_> = (0..extents.len()).map(|axis| out.loop_index(axis)).collect();
        values.define(&hatch::params(region), &indices);
        hatch::split_terminator(region).0.iter().for_each(|instruction| values.copy(out, instruction));
        values.get(hatch::yields(region)[0])
    })
}

fn padded(copier: &mut Copier, op: &HatchOp, operands: &[Value], ty: Type) -> Option<Value> {
    let (out, mut given) = (&mut copier.out, operands[1..].iter().copied());
    let (low, high) =
        (Extent::list(op, "static_low", &mut given)?, Extent::list(op, "static_high", &mut given)?);
    let sizes = out.extents(operands[0]);
    let extents: Vec<_> =
        (0..sizes.len()).map(|axis| out.sum_of_extents(&[low[axis], sizes[axis], high[axis]])).collect();
    let background = generated(copier, hatch::region(op, 0)?, ty, &extents);
    let slice: Slice = [low, sizes, vec![Extent::Static(1); extents.len()]];
    Some(copier.out.slice(&[operands[0], background], &slice, ty))
}
