//! Turns each `cf.assert`, and each mismatch of extents, into a rok panic at its place.

use rustc_hash::FxHashMap;

use crate::ir::{Attribute, Builder, Op, Result, Type, Value, quoted};
use crate::pipeline::lowering::Lowering;

/// A function that is only declared. A call of it, with two indices, stands for a panic that shows them.
pub(crate) const MISMATCH: &str = "rok.mismatch";
/// The attribute of such a call that holds the words before each index.
pub(crate) const MISMATCH_WORDS: &str = "rok.words";

const PANIC_FOR_MISMATCH: &str = "rok.panic_for_mismatch";
const CHECK: &str = "rok.assert";

const SUPPORT: &str = r#"
llvm.func @rok_panic_at(!llvm.ptr, i64, !llvm.ptr, i64, i32, i32) attributes {passthrough = ["cold", "noreturn"]}

func.func private @rok.assert(
  %holds: i1, %message: !llvm.ptr, %message_length: i64, %file: !llvm.ptr, %file_length: i64, %line: i32, %column: i32
) attributes {llvm.linkage = #llvm.linkage<internal>, passthrough = ["alwaysinline"]} {
  llvm.cond_br %holds, ^done, ^panic
^panic:
  llvm.call @rok_panic_at(%message, %message_length, %file, %file_length, %line, %column)
    : (!llvm.ptr, i64, !llvm.ptr, i64, i32, i32) -> ()
  llvm.unreachable
^done:
  return
}
"#;

pub(super) fn lower(lowering: &mut Lowering) -> Result {
    let mut asserts: Vec<Op> = lowering.functions().into_iter().flat_map(Op::descendants).collect();
    asserts.retain(|op| op.name() == "cf.assert" || is_mismatch(*op));
    if asserts.is_empty() {
        return Ok(());
    }
    lowering.context().load_dialect("arith");
    if asserts.iter().copied().any(is_mismatch) {
        lowering.require(PANIC_FOR_MISMATCH, include_str!("mismatch.mlir"))?;
    }
    let mut texts = Texts::default();
    for assert in asserts {
        replace(assert, &mut texts);
    }
    lowering.require(CHECK, &(texts.globals + SUPPORT))?;
    lowering.report("rok-lower-asserts", &[lowering.module]);
    Ok(())
}

pub fn is_mismatch(op: Op) -> bool {
    op.name() == "func.call" && op.attribute("callee").and_then(Attribute::as_symbol) == Some(MISMATCH)
}

fn replace(assert: Op, texts: &mut Texts) {
    let builder = Builder::before(assert);
    let integer = |bits| Type::integer(builder.context(), bits);
    let (callee, mut arguments, words) = if is_mismatch(assert) {
        let number = |index| builder.value("arith.index_cast", &[index], integer(64));
        let words = assert.attribute(MISMATCH_WORDS).map(Attribute::elements).unwrap_or_default();
        (PANIC_FOR_MISMATCH, assert.operands().into_iter().map(number).collect(), words)
    } else {
        (CHECK, assert.operands(), Vec::from_iter(assert.attribute("msg")))
    };
    let (file, line, column) = assert.location().place().unwrap_or(("", 0, 0));
    for text in words.into_iter().map(|text| text.as_string().unwrap_or_default()).chain([file]) {
        arguments.extend(texts.address_and_length(builder, text));
    }
    arguments.extend([line, column].map(|number| builder.integer(integer(32), number.into())));
    builder.call(callee, &arguments, &[]);
    assert.erase();
}

/// One global for each distinct message and file name.
#[derive(Default)]
struct Texts<'c> {
    symbols: FxHashMap<&'c str, Attribute>,
    globals: String,
}

impl<'c> Texts<'c> {
    fn address_and_length(&mut self, builder: Builder, text: &'c str) -> [Value; 2] {
        let count = self.symbols.len();
        let symbol = *self.symbols.entry(text).or_insert_with(|| {
            let name = format!("rok.assert.text{count}");
            self.globals +=
                &format!("llvm.mlir.global private unnamed_addr constant @{name}({})\n", quoted(text));
            Attribute::symbol(builder.context(), &name)
        });
        let pointer = Type::pointer(builder.context());
        let address = builder.op("llvm.mlir.addressof", &[], &[pointer], &[("global_name", symbol)]);
        [address.result(), builder.integer(Type::integer(builder.context(), 64), text.len() as i64)]
    }
}
