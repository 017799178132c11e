//! The functions of the runtime that emitted code and the pass pipeline call.

use melior::ir::attribute::TypeAttribute;
use melior::ir::{Location, Region, Type};
use rok_diagnostics::Span;

use super::builder::NewOp;
use super::cursor::Cursor;
use super::{Result, Shared, Value};

const ALLOCATE_SCANNED: &str = "rok_alloc";
const ALLOCATE_ATOMIC: &str = "rok_alloc_atomic";
const PANIC: &str = "rok_panic_at";

/// The bits of LLVM's `allockind`, which lets it remove and read through allocations.
const ALLOCATES: u32 = 1;
const UNINITIALIZED: u32 = 8;
const ZEROED: u32 = 16;

/// `allocsize(0)`, as LLVM packs it.
const SIZE_IS_FIRST_ARGUMENT: u32 = u32::MAX;

const FRESH_POINTER: &str = "[{llvm.noalias, llvm.nonnull, llvm.noundef, llvm.align = 16 : i64}]";
const TOUCHES_ONLY_THE_HEAP: &str = "#llvm.memory_effects<other = none, argMem = none, \
    inaccessibleMem = readwrite, errnoMem = none, targetMem0 = none, targetMem1 = none>";

impl<'c> Shared<'c, '_> {
    pub(super) fn declare_runtime(&self) -> Result<()> {
        for (symbol, contents) in [(ALLOCATE_SCANNED, ZEROED), (ALLOCATE_ATOMIC, UNINITIALIZED)] {
            let kind = ALLOCATES | contents;
            let traits = format!(
                r#"["willreturn", ["allockind", "{kind}"], ["allocsize", "{SIZE_IS_FIRST_ARGUMENT}"],
                    ["alloc-family", "rok"]]"#
            );
            self.runtime_declaration(symbol)
                .attribute("passthrough", self.parsed.attribute(&traits)?)
                .attribute("res_attrs", self.parsed.attribute(FRESH_POINTER)?)
                .attribute("memory_effects", self.parsed.attribute(TOUCHES_ONLY_THE_HEAP)?)
                .append(self.top)?;
        }
        let traits = self.parsed.attribute(r#"["cold", "noreturn"]"#)?;
        self.runtime_declaration(PANIC).attribute("passthrough", traits).append(self.top).map(drop)
    }

    /// The type of a function that is always declared.
    pub(super) fn runtime_type(&self, symbol: &str) -> Option<Type<'c>> {
        let types = &self.types;
        let (pointer, size, number) = (types.pointer, types.i64, types.i32);
        match symbol {
            ALLOCATE_SCANNED | ALLOCATE_ATOMIC => Some(types.llvm_function(&[size], &[pointer])),
            PANIC => Some(types.llvm_function(&[pointer, size, pointer, size, number, number], &[])),
            _ => None,
        }
    }

    fn runtime_declaration(&self, symbol: &str) -> NewOp<'c> {
        NewOp::new(self.context, "llvm.func", Location::unknown(self.context))
            .text("sym_name", symbol)
            .maybe_attribute("function_type", self.runtime_type(symbol).map(TypeAttribute::new))
            .region(Region::new())
    }
}

impl<'c> Cursor<'c, '_> {
    pub fn allocate(&self, size: Value<'c>, is_scanned: bool) -> Result<Value<'c>> {
        let symbol = if is_scanned { ALLOCATE_SCANNED } else { ALLOCATE_ATOMIC };
        let call = self.llvm_call(&[size]).attribute("callee", self.symbol(symbol));
        call.value(self.block, self.shared.types.pointer)
    }

    /// Ends the block.
    pub fn panic(&self, message: &str, span: Span) -> Result<()> {
        let types = &self.shared.types;
        let file = self.shared.program.files.get(span.file.0 as usize);
        let path = file.map_or("", |file| &file.path);
        let (line, column) = file.map_or((0, 0), |file| file.line_and_column(span.start));
        let arguments = [
            self.address_of_symbol(&self.shared.text_symbol(message)?)?,
            self.integer(message.len() as u64, types.i64)?,
            self.address_of_symbol(&self.shared.text_symbol(path)?)?,
            self.integer(path.len() as u64, types.i64)?,
            self.integer(line.into(), types.i32)?,
            self.integer(column.into(), types.i32)?,
        ];
        self.llvm_call(&arguments).attribute("callee", self.symbol(PANIC)).append(self.block)?;
        self.op("llvm.unreachable").append(self.block).map(drop)
    }
}
