//! The functions of the runtime that emitted code and the pass pipeline call.

use rok_diagnostics::Span;

use super::Shared;
use super::constants::llvm_integer;
use crate::ir::{Attribute, Builder, Location, OrBug, Result, Type, Value, llvm};
use crate::marks::ALLOCATE_SCANNED;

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

impl Shared<'_> {
    pub(super) fn declare_runtime(&self) -> Result {
        let (context, top) = (self.context, self.module.builder(Location::unknown(self.context)));
        let declare = |symbol| self.runtime_type(symbol).or_bug().map(|ty| llvm::func(top, symbol, ty));
        for (symbol, contents) in [(ALLOCATE_SCANNED, ZEROED), (ALLOCATE_ATOMIC, UNINITIALIZED)] {
            let traits = [
                Attribute::string(context, "willreturn"),
                Attribute::strings(context, &["allockind", &(ALLOCATES | contents).to_string()]),
                Attribute::strings(context, &["allocsize", &SIZE_IS_FIRST_ARGUMENT.to_string()]),
                Attribute::strings(context, &["alloc-family", "rok"]),
            ];
            declare(symbol)?
                .with_passthrough(Attribute::array(context, traits))
                .with_res_attrs(Attribute::fixed(context, FRESH_POINTER))
                .with_memory_effects(Attribute::fixed(context, TOUCHES_ONLY_THE_HEAP));
        }
        if !self.program.debug.variables.is_empty() {
            llvm::func(
                top,
                rok_ir::VARIABLE_MARKER,
                self.types.llvm_function(&[self.types.pointer, self.types.i32], &[]),
            );
        }
        declare(PANIC)?.with_passthrough(Attribute::strings(context, &["cold", "noreturn"]));
        Ok(())
    }

    /// The type of a function that is always declared.
    pub(super) fn runtime_type(&self, symbol: &str) -> Option<Type> {
        let types = &self.types;
        let (pointer, size, number) = (types.pointer, types.i64, types.i32);
        match symbol {
            ALLOCATE_SCANNED | ALLOCATE_ATOMIC => Some(types.llvm_function(&[size], &[pointer])),
            PANIC => Some(types.llvm_function(&[pointer, size, pointer, size, number, number], &[])),
            _ => None,
        }
    }

    pub(super) fn allocate(&self, at: Builder, size: Value, is_scanned: bool) -> Value {
        let symbol = if is_scanned { ALLOCATE_SCANNED } else { ALLOCATE_ATOMIC };
        at.llvm_call(symbol, &[size], Some(self.types.pointer)).result()
    }

    /// Ends a block that is directly in its function.
    pub(super) fn panic(&self, at: Builder, message: &str, span: Span) {
        let file = self.program.files.get(span.file.0 as usize);
        let (line, column) = file.map_or((0, 0), |file| file.line_and_column(span.start));
        let texts = [message, file.map_or("", |file| &file.path)].map(|text| {
            let symbol = self.text_symbol(at.block().parent(), text);
            [at.address_of(&symbol), llvm_integer(at, self.types.i64, text.len() as u64)]
        });
        let place = [line, column].map(|number| llvm_integer(at, self.types.i32, number.into()));
        at.llvm_call(PANIC, &[texts[0], texts[1], place].concat(), None);
        llvm::unreachable(at);
    }
}
