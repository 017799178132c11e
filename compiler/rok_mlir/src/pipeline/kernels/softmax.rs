//! Expands `linalg.softmax` line by line, so that its three passes find the line in the cache.

use crate::ir::arith::{CmpFPredicate, FastMathFlags};
use crate::ir::{Attribute, Builder, Float, Number, Op, Result, Type, Value, arith, linalg, math, memref};
use crate::pipeline::Settings;

pub(in crate::pipeline) fn expand_softmaxes(function: Op, settings: &Settings) -> Result {
    function.find_all::<linalg::Softmax>().into_iter().try_for_each(|softmax| expand(softmax, settings))
}

fn expand(softmax: linalg::Softmax, settings: &Settings) -> Result {
    let (input, output, along) = (softmax.input(), softmax.output(), softmax.dimension() as usize);
    let element = input.ty().element();
    if !element.is_float() || element != output.ty().element() {
        return Err(softmax.invalid("it needs one floating-point element type"));
    }
    let mut builder = Builder::before(*softmax);
    let length = builder.extent(input, along);
    let mut indices = vec![length; input.ty().rank()];
    for axis in (0..indices.len()).filter(|axis| *axis != along) {
        let (index, inside) = builder.repeat(builder.extent(input, axis));
        (indices[axis], builder) = (index.value, inside);
    }
    let work = if element.bits() < Some(32) { Type::float(builder.context(), Float::F32) } else { element };
    let line = Line { input, output, indices, along, length, work };
    // Vectorized, a run has many partial sums.
    let total = line.exponentiate(builder, line.maximum(builder), if settings.optimize { 4096 } else { 16 });
    let scale = builder.number(builder.float(work, 1.0)) / builder.resize_float(total, work);
    let (index, _) = builder.repeat(length);
    line.store(index, line.load(output, index) * scale);
    softmax.erase();
    Ok(())
}

/// The elements along one axis.
struct Line {
    input: Value,
    output: Value,
    /// The index on every axis but `along`.
    indices: Vec<Value>,
    along: usize,
    length: Value,
    /// The type to compute in.
    work: Type,
}

impl Line {
    fn indices(&self, index: Number) -> Vec<Value> {
        let mut indices = self.indices.clone();
        indices[self.along] = index.value;
        indices
    }

    fn load(&self, buffer: Value, index: Number) -> Number {
        let builder = index.builder;
        builder.number(builder.resize_float(memref::load(builder, buffer, &self.indices(index)), self.work))
    }

    fn store(&self, index: Number, Number { builder, value }: Number) {
        let narrowed = builder.resize_float(value, self.output.ty().element());
        memref::store(builder, narrowed, self.output, &self.indices(index));
    }

    /// A NaN is passed over here, and spoils the total later.
    fn maximum(&self, builder: Builder) -> Value {
        let lowest = builder.float(self.work, f64::NEG_INFINITY);
        let flags = Attribute::fixed(builder.context(), "#arith.fastmath<nnan, nsz>");
        let bounds = [builder.index(0), self.length, builder.index(1)];
        let search = builder.for_loop(bounds, &[lowest], |body, index, so_far| {
            let x = self.load(self.input, index);
            let number = x.like(lowest).unless(x.compare_floats(CmpFPredicate::Ogt, lowest), x);
            let larger = arith::Maxnumf::create(body, so_far[0], number.value);
            larger.set_attribute("fastmath", flags);
            vec![larger.result()]
        });
        search.result()
    }

    /// Stores `exp(x - maximum)`, and gives the sum as an `f64`. Each run is added up on its own, for accuracy.
    fn exponentiate(&self, builder: Builder, maximum: Value, run: i64) -> Value {
        let double = Type::float(builder.context(), Float::F64);
        let bounds = [builder.index(0), self.length, builder.index(run)];
        let runs = builder.for_loop(bounds, &[builder.float(double, 0.0)], |in_run, first, earlier| {
            let bounds = [first.value, (first + run).min(self.length).value, in_run.index(1)];
            let partial = in_run.for_loop(bounds, &[in_run.float(self.work, 0.0)], |body, index, so_far| {
                let weight = math::exp(body, (self.load(self.input, index) - maximum).value);
                self.store(index, body.number(weight));
                vec![
                    arith::Addf::create(body, so_far[0], weight)
                        .with_fastmath(FastMathFlags::Reassoc)
                        .result(),
                ]
            });
            vec![arith::addf(in_run, earlier[0], in_run.resize_float(partial.result(), double))]
        });
        runs.result()
    }
}
