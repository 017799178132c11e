//! Rewrites the ops that the sparsifier takes only in a simpler form.

use super::support::{is_involved, is_unordered};
use crate::ir::arith::CmpIPredicate;
use crate::ir::{Builder, Op, OrBug, Result, Type, Value, bufferization, memref, sparse_tensor, tensor};
use crate::pipeline::lowering::Lowering;

pub(super) fn simplify(lowering: &Lowering) -> Result {
    let all = |name| lowering.ops_where(|op| op.is(name) && is_involved(op));
    all(bufferization::DEALLOC_TENSOR).into_iter().for_each(Op::erase);
    all(sparse_tensor::FOREACH).into_iter().try_for_each(loop_over_entries)?;
    [sparse_tensor::REORDER_COO, sparse_tensor::CONVERT].into_iter().flat_map(all).for_each(copy_unordered);
    for query in all(sparse_tensor::LVL) {
        ask_for_each_axis(query, query.operand(0).ty().sparse_levels().or_bug()?.len());
    }
    all(tensor::DIM).into_iter().for_each(|query| ask_for_each_axis(query, query.operand(0).ty().rank()));
    Ok(())
}

/// MLIR sorts the entries of the operand where they are.
fn copy_unordered(op: Op) {
    let source = op.operand(0);
    if is_unordered(source.ty()) {
        op.set_operand(
            0,
            bufferization::alloc_tensor(Builder::before(op), source.ty(), &[], Some(source), None),
        );
    }
}

/// The axis of an extent must be a constant.
fn ask_for_each_axis(query: Op, count: usize) {
    let builder = Builder::before(query);
    let extent = |axis: i64| {
        builder.number(builder.value(
            query.name(),
            &[query.operand(0), builder.index(axis)],
            query.result().ty(),
        ))
    };
    let is_asked = |axis: i64| builder.number(query.operand(1)).compare(CmpIPredicate::Eq, axis);
    let asked =
        (1..count as i64).fold(extent(0), |earlier, axis| earlier.unless(is_asked(axis), extent(axis)));
    query.replace_with(&[asked.value]);
}

/// Lists the entries first, and runs the body in an ordinary loop, where it may do anything.
fn loop_over_entries(visit: Op) -> Result {
    let (builder, source, body) = (Builder::before(visit), visit.operand(0), visit.body().or_bug()?);
    let (rank, index) = (source.ty().rank(), Type::index(visit.context()));
    let most = match source.ty().is_sparse() {
        true => sparse_tensor::number_of_entries(builder, source),
        false => (0..rank).fold(builder.number(1), |count, axis| count * builder.extent(source, axis)).value,
    };
    // One list for each coordinate, and one for the values.
    let types = [vec![index; rank], vec![source.ty().element()]].concat();
    let list_of = |ty: &Type| {
        Type::tensor(&[None], *ty).buffer().ok_or_else(|| visit.invalid("no buffer can hold its elements"))
    };
    let lists = types
        .iter()
        .map(|ty| Ok(memref::alloc(builder, list_of(ty)?, &[most], &[])))
        .collect::<Result<Vec<_>>>()?;

    let lister = sparse_tensor::foreach(builder, &[index], source, &[builder.index(0)]);
    let block = lister.add_block(0, &[&types[..], &[index]].concat());
    let (inside, arguments) = (Builder::at_end(block), block.arguments().collect::<Vec<_>>());
    let place = arguments[rank + 1];
    lists.iter().zip(&arguments).for_each(|(list, value)| _ = memref::store(inside, *value, *list, &[place]));
    sparse_tensor::yield_(inside, &[(inside.number(place) + 1).value]);

    let (end, bounds) = (body.terminator().or_bug()?, [builder.index(0), lister.result(), builder.index(1)]);
    let visits = builder.for_loop(bounds, &visit.operands()[1..], |inside, place, carried| {
        let entry = lists.iter().map(|list| memref::load(inside, *list, &[place.value]));
        body.arguments()
            .zip(entry.chain(carried.iter().copied()))
            .for_each(|(old, new)| old.replace_with(new));
        inside.take_body(body);
        end.operands()
    });
    lists.into_iter().for_each(|list| _ = memref::dealloc(builder, list));
    visit.replace_with(&visits.results().collect::<Vec<Value>>());
    Ok(())
}
