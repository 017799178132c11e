//! The ops of a subgroup, which is 32 consecutive threads of a block. Each is made of one kind of shuffle.

use super::thread_and_count;
use crate::ir::arith::CmpIPredicate;
use crate::ir::gpu::ShuffleMode;
use crate::ir::{Builder, Case, Number, Op, OrBug, Result, Type, Value, arith, gpu, vector};
use crate::pipeline::lowering::Lowering;

const SIZE: i64 = 32;

pub(super) fn query(lowering: &mut Lowering, op: Op) -> Value {
    let builder = Builder::before(op);
    if op.is(gpu::SUBGROUP_SIZE) {
        return builder.index(SIZE);
    }
    let (thread, count) = thread_and_count(lowering, builder);
    match op.name() {
        gpu::LANE_ID => (thread % SIZE).value,
        gpu::SUBGROUP_ID => (thread / SIZE).value,
        _ => count.div_ceil(SIZE).value,
    }
}

pub(super) fn shuffle(lowering: &mut Lowering, op: gpu::Shuffle) -> Result<Vec<Value>> {
    let lanes = Lanes::of(lowering, *op);
    let (lane, offset) = (lanes.own, lanes.index(op.offset()));
    let source = match op.mode() {
        ShuffleMode::Down => lane + offset,
        ShuffleMode::Up => lane - offset,
        ShuffleMode::Xor => lane ^ offset,
        ShuffleMode::Idx => offset,
    };
    Ok(lanes.first(lanes.index(op.width())).read(lowering, op.value(), source)?.to_vec())
}

pub(super) fn rotate(lowering: &mut Lowering, op: gpu::Rotate) -> Result<Vec<Value>> {
    let lanes = Lanes::of(lowering, *op);
    let source = (lanes.own + op.offset()) & (op.width() - 1);
    Ok(lanes.first(lanes.own.like(op.width())).read(lowering, op.value(), source)?.to_vec())
}

pub(super) fn broadcast(lowering: &mut Lowering, op: gpu::SubgroupBroadcast) -> Result<Value> {
    let lanes = Lanes::of(lowering, *op);
    let source = op.lane().map_or(lanes.own.like(0), |lane| lanes.index(lane));
    Ok(lanes.read(lowering, op.src(), source)?[0])
}

/// A tree whose root is the first lane of each cluster, from which the others then read.
pub(super) fn reduce(lowering: &mut Lowering, op: gpu::SubgroupReduce) -> Result<Value> {
    let (lanes, builder) = (Lanes::of(lowering, *op), Builder::before(*op));
    let (size, stride) = (op.cluster_size().unwrap_or(SIZE), op.cluster_stride().unwrap_or(1));
    if size.saturating_mul(stride) > SIZE {
        return Err(op.beyond_limit(format!("a cluster must lie within the {SIZE} lanes of a subgroup")));
    }
    let mut total = op.value();
    for round in 0..size.max(1).ilog2() {
        let [other, is_there] = lanes.read(lowering, total, lanes.own + (stride << round))?;
        total = arith::select(
            builder,
            is_there,
            builder.combine(op.op().convert().or_bug()?, total, other),
            total,
        );
    }
    Ok(lanes.read(lowering, total, lanes.own & !((size - 1) * stride))?[0])
}

/// The lanes that take part in an op.
#[derive(Clone, Copy)]
struct Lanes {
    op: Op,
    own: Number,
    width: Number,
}

impl Lanes {
    /// All that there are. The last subgroup of a block may be short.
    fn of(lowering: &mut Lowering, op: Op) -> Lanes {
        let (thread, count) = thread_and_count(lowering, Builder::before(op));
        let own = thread % SIZE;
        Lanes { op, own, width: (count - (thread - own)).min(SIZE) }
    }

    fn first(self, count: Number) -> Lanes {
        Lanes { width: self.width.min(count).max(0), ..self }
    }

    fn index(self, integer: Value) -> Number {
        self.own.like(arith::index_cast(self.own.builder, self.own.value.ty(), integer))
    }

    /// Gives the source's value and true, or this lane's own and false if either does not take part.
    fn read(self, lowering: &mut Lowering, value: Value, source: Number) -> Result<[Value; 2]> {
        let (builder, ty) = (self.own.builder, value.ty());
        let takes_part = self.own.compare(CmpIPredicate::Ult, self.width);
        let is_valid = takes_part & source.compare(CmpIPredicate::Ult, self.width);
        let source = self.own.unless(is_valid, source).value;
        let mut read = |scalar: Value| {
            let word = self.to_word(scalar)?;
            let exchange =
                |inside| vec![lowering.runtime_index(inside, "shuffle", &[word, source, self.width.value])];
            let other = builder.choose(takes_part.value, &[word.ty()], exchange, |_| vec![word])[0];
            Ok(self.to_scalar(other, scalar.ty()))
        };
        let result = if ty.is_vector() {
            let elements =
                vector::to_elements(builder, &vec![ty.element(); ty.static_size() as usize], value);
            vector::from_elements(builder, ty, &elements.results().map(read).collect::<Result<Vec<_>>>()?)
        } else {
            read(value)?
        };
        Ok([result, is_valid.value])
    }

    fn to_word(self, scalar: Value) -> Result<Value> {
        let (builder, ty) = (self.own.builder, scalar.ty());
        match ty.bits() {
            _ if ty.is_index() => Ok(scalar),
            Some(bits @ ..=64) => {
                let integer = Type::integer(ty.context(), bits);
                let scalar = if ty.is_float() { arith::bitcast(builder, integer, scalar) } else { scalar };
                Ok(arith::index_castui(builder, self.own.value.ty(), scalar))
            }
            _ => Err(self.op.unsupported(format!("passing a `{ty}` between lanes"))),
        }
    }

    fn to_scalar(self, word: Value, ty: Type) -> Value {
        let Some(bits) = ty.bits() else { return word };
        let integer = arith::index_castui(self.own.builder, Type::integer(ty.context(), bits), word);
        if ty.is_float() { arith::bitcast(self.own.builder, ty, integer) } else { integer }
    }
}
