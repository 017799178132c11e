//! Turns each `cf.assert`, and each mismatch of extents, into a rok panic at its place.

use rustc_hash::FxHashMap;

use crate::ir::{Attribute, Builder, Op, Result, Type, cf};
use crate::marks::{MISMATCH_WORDS, is_mismatch};
use crate::pipeline::lowering::Lowering;

const PANIC_FOR_MISMATCH: &str = "rok.panic_for_mismatch";
const CHECK: &str = "rok.assert";

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    let asserts = lowering.ops_where(|op| op.is(cf::ASSERT) || is_mismatch(op));
    if asserts.is_empty() {
        return Ok(());
    }
    lowering.rewrite_module("rok-lower-asserts", |lowering| {
        if asserts.iter().copied().any(is_mismatch) {
            lowering.require(PANIC_FOR_MISMATCH, include_str!("mismatch.mlir"))?;
        }
        let mut texts = FxHashMap::default();
        asserts.into_iter().for_each(|assert| replace(lowering, assert, &mut texts));
        lowering.require(CHECK, include_str!("assert.mlir"))
    })
}

/// `texts` numbers the messages and file names, each of which gets one global.
fn replace(lowering: &mut Lowering, assert: Op, texts: &mut FxHashMap<&str, usize>) {
    let builder = Builder::before(assert);
    let integer = |bits, value| builder.integer(Type::integer(builder.context(), bits), value);
    let (callee, mut arguments, words) = if is_mismatch(assert) {
        let words = assert.attribute(MISMATCH_WORDS).map(Attribute::elements).unwrap_or_default();
        (
            PANIC_FOR_MISMATCH,
            assert.operands().into_iter().map(|index| builder.index_to_i64(index)).collect(),
            words,
        )
    } else {
        (CHECK, assert.operands(), Vec::from_iter(assert.attribute("msg")))
    };
    let (file, line, column) = assert.location().place().unwrap_or(("", 0, 0));
    for text in words.into_iter().map(|text| text.as_string().unwrap_or_default()).chain([file]) {
        let count = texts.len();
        let symbol = format!("rok.assert.text{}", texts.entry(text).or_insert(count));
        if let Some(top) = lowering.define(&symbol) {
            top.define_bytes(&symbol, text.as_bytes());
        }
        arguments.extend([builder.address_of(&symbol), integer(64, text.len() as i64)]);
    }
    arguments.extend([line, column].map(|number| integer(32, number.into())));
    builder.call(callee, &arguments, &[]);
    assert.erase();
}
