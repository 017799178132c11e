//! `gpu.printf`. The host does the formatting, also for a device, so both print the same.

use crate::ir::{Builder, Float, Op, Result, Type, Value, arith, gpu};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::parallel::Record;

pub(super) fn lower(lowering: &mut Lowering, op: gpu::Printf) -> Result {
    let (builder, context) = (Builder::before(*op), op.context());
    let (mut rest, mut arguments) = (op.format(), op.args().into_iter());
    if rest.contains('\0') {
        return Err(op.invalid("its format holds a NUL character"));
    }
    // For each word, a letter for its type and then a C format with one conversion.
    let (mut pieces, mut words, mut plain) = (String::new(), Vec::new(), String::new());
    while let Some((before, after)) = rest.split_once('%') {
        plain += before;
        if let Some(after) = after.strip_prefix('%') {
            plain += "%%";
            rest = after;
            continue;
        }
        let (conversion, after) = Conversion::parse(*op, after)?;
        let argument = arguments
            .next()
            .ok_or_else(|| op.invalid("its format has more conversions than it has values"))?;
        words.push(conversion.widen(*op, argument)?);
        let Conversion { options, letter } = conversion;
        let (tag, size) =
            if conversion.is_float() { ('f', "") } else { ('i', if letter == 'c' { "" } else { "ll" }) };
        pieces += &format!("{tag}{}%{options}{size}{letter}\0", std::mem::take(&mut plain));
        rest = after;
    }
    if arguments.next().is_some() {
        return Err(op.invalid("it has more values than its format has conversions"));
    }
    pieces += &format!("i{plain}{rest}\0");
    words.push(builder.integer(Type::integer(context, 64), 0));

    let symbol = lowering.fresh_symbol("rok.format.");
    lowering.define(&symbol).map(|top| top.define_bytes(&symbol, pieces.as_bytes()));
    let record = Record::of(*op, &words)?;
    let address = record.on_stack(builder, 1);
    record.store(builder, address, &words);
    let [length, count] = [pieces.len(), words.len()].map(|number| builder.index(number as i64));
    lowering.call_runtime(builder, "printf", &[builder.address_of(&symbol), length, address, count]);
    Ok(())
}

#[derive(Clone, Copy)]
struct Conversion {
    /// The flags, the width and the precision.
    options: &'static str,
    letter: char,
}

impl Conversion {
    /// `text` follows a `%`. A size such as `l` is passed over, because the value's type gives that.
    fn parse(op: Op, text: &'static str) -> Result<(Conversion, &'static str)> {
        let digits = |text: &'static str| text.trim_start_matches(|next: char| next.is_ascii_digit());
        let after_width = digits(text.trim_start_matches(['-', '+', ' ', '#', '0']));
        let after_options = after_width.strip_prefix('.').map_or(after_width, digits);
        let mut rest = after_options.trim_start_matches(['h', 'l', 'j', 'z', 't']).chars();
        let letter = rest.next().filter(|letter| "diuoxXcaAeEfFgG".contains(*letter)).ok_or_else(|| {
            op.invalid("each `%` of its format must end in one of `d i u o x X c a e f g`; write `%%` for the sign itself")
        })?;
        Ok((Conversion { options: &text[..text.len() - after_options.len()], letter }, rest.as_str()))
    }

    fn is_float(self) -> bool {
        "aefg".contains(self.letter.to_ascii_lowercase())
    }

    /// Gives the bits of an `f64` or an `i64`.
    fn widen(self, op: Op, value: Value) -> Result<Value> {
        let (builder, ty, word) = (Builder::before(op), value.ty(), Type::integer(op.context(), 64));
        let bits = if ty.is_index() { Some(64) } else { ty.bits() };
        if ty.is_float() != self.is_float() || bits.is_none_or(|bits| bits > 64) {
            return Err(op.invalid(format!("`%{}` cannot print a `{ty}`", self.letter)));
        }
        Ok(match bits {
            _ if ty.is_float() => arith::bitcast(
                builder,
                word,
                builder.resize_float(value, Type::float(op.context(), Float::F64)),
            ),
            _ if ty.is_index() => builder.index_to_i64(value),
            Some(64) => value,
            Some(2..) if "di".contains(self.letter) => arith::extsi(builder, word, value),
            _ => arith::extui(builder, word, value),
        })
    }
}
