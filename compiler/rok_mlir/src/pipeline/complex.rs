//! Lowers the `complex` dialect to arithmetic on the parts. Only the ops that join and take those stay.

use super::lowering::Lowering;
use super::structured::{Structured, generalize_marked, mark_to_generalize};
use crate::ir::{Builder, Dialect, Op, OrBug, Result, Type, Value, arith, complex};

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    let functions = lowering.using(Dialect::COMPLEX);
    lowering.rewrite("rok-prepare-complex", &functions, |lowering, function| {
        for op in function.descendants().into_iter().filter(|op| op.dialect() == Dialect::COMPLEX) {
            // A named op's verifier would reject the new body.
            op.parent().and_then(Structured::new).inspect(|outer| mark_to_generalize(outer.op));
            if op.is(complex::BITCAST) {
                expand_bitcast(op)?;
            }
        }
        generalize_marked(lowering, function)
    })?;
    lowering.run("convert-complex-to-standard", &functions)
}

/// MLIR only cancels one against another. The real part has the low bits, as it has in memory.
fn expand_bitcast(cast: Op) -> Result {
    let (builder, source, target) = (Builder::before(cast), cast.operand(0), cast.result().ty());
    if source.ty() == target {
        cast.replace_with(&[source]);
        return Ok(());
    }
    let (part, number) = match source.ty().complex_part() {
        Some(part) => (part, target),
        None => (target.complex_part().or_bug()?, source.ty()),
    };
    let bits = part.bits().or_bug()?;
    let (half, whole) = (part.with_integers(bits), part.with_integers(2 * bits));
    if !part.is_float() || !(number.is_float() || number == whole) {
        return Err(cast.invalid("it needs a `complex` of floats, and a float or an integer with no sign"));
    }
    let cast_to =
        |ty: Type, value: Value| if value.ty() == ty { value } else { arith::bitcast(builder, ty, value) };
    let result = if number == target {
        let [low, high] = [complex::RE, complex::IM].map(|name| {
            builder.number(cast_to(half, builder.value(name, &[source], part))).cast(arith::EXTUI, whole)
        });
        cast_to(target, (low | (high << i64::from(bits))).value)
    } else {
        let all = builder.number(cast_to(whole, source));
        let [real, imaginary] =
            [all, all >> i64::from(bits)].map(|bits| cast_to(part, bits.cast(arith::TRUNCI, half).value));
        complex::create(builder, target, real, imaginary)
    };
    cast.replace_with(&[result]);
    Ok(())
}
