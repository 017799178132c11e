//! Turns each `cf.assert` into a rok panic at its place.

use rustc_hash::FxHashMap;

use crate::ir::{Attribute, Builder, Op, Result, Type, Value, quoted};
use crate::pipeline::lowering::Lowering;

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
    let asserts: Vec<Op> = lowering
        .functions()
        .into_iter()
        .flat_map(|function| function.descendants_named("cf.assert"))
        .collect();
    if asserts.is_empty() {
        return Ok(());
    }
    lowering.context().load_dialect("arith");
    let mut texts = Texts::default();
    for assert in asserts {
        replace(assert, &mut texts);
    }
    lowering.require(CHECK, &(texts.globals + SUPPORT))?;
    lowering.report("rok-lower-asserts", &[lowering.module]);
    Ok(())
}

fn replace(assert: Op, texts: &mut Texts) {
    let builder = Builder::before(assert);
    let message = assert.attribute("msg").and_then(Attribute::as_string).unwrap_or_default();
    let (file, line, column) = assert.location().place().unwrap_or(("", 0, 0));
    let word = Type::integer(builder.context(), 32);
    let mut arguments = vec![assert.operand(0)];
    arguments.extend(texts.address_and_length(builder, message));
    arguments.extend(texts.address_and_length(builder, file));
    arguments.extend([line, column].map(|number| builder.integer(word, number.into())));
    builder.call(CHECK, &arguments, &[]);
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
