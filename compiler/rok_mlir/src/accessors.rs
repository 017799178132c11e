//! Functions that move a value of a plugin's type to and from memory.
//!
//! Only the plugin knows what such a value becomes. So the emitter calls functions that are just declared, the plugin's
//! pass converts their signatures as it does any other, and they are then defined for the types that it chose.

use rok_ir::{MlirType, Storage};

use crate::hatch::resolve_type;
use crate::ir::{
    Attribute, Builder, Case, Failure, Linkage, Location, Module, Op, OrBug, Result, Type, Value, View, func,
    llvm,
};

const PREFIX: &str = "rok.accessor.";
const LOAD: &str = "load";
const STORE: &str = "store";
const HIDE: &str = "hide";
const ANY_VALUE: &str = "any";

#[derive(Clone, Copy)]
pub struct Accessors {
    /// The place of the type among the program's.
    pub number: usize,
    pub ty: Type,
}

impl Accessors {
    pub fn declare(self, module: &Module) {
        let (top, pointer) =
            (module.builder(Location::support_code(module.context())), Type::pointer(module.context()));
        top.declare_function(&self.symbol(LOAD), &[pointer], &[self.ty]);
        top.declare_function(&self.symbol(STORE), &[pointer, self.ty], &[]);
        top.declare_function(&self.symbol(HIDE), &[self.ty], &[self.ty]);
        top.declare_function(&self.symbol(ANY_VALUE), &[], &[self.ty]);
    }

    pub fn load(self, at: Builder, address: Value) -> Value {
        at.call(&self.symbol(LOAD), &[address], &[self.ty]).result()
    }

    pub fn store(self, at: Builder, value: Value, address: Value) -> Op {
        at.call(&self.symbol(STORE), &[address, value], &[])
    }

    /// The same value, of which the optimizer knows nothing.
    pub fn hide(self, at: Builder, value: Value) -> Value {
        at.call(&self.symbol(HIDE), &[value], &[self.ty]).result()
    }

    /// For a value that is never read. A plugin need not convert `ub.poison`.
    pub fn any_value(self, at: Builder) -> Value {
        at.call(&self.symbol(ANY_VALUE), &[], &[self.ty]).result()
    }

    fn symbol(self, role: &str) -> String {
        format!("{PREFIX}{}.{role}", self.number)
    }
}

/// The storage of these values side by side, and the offset of each. Absent unless memory can hold them all.
pub fn layout(parts: &[Type]) -> Option<(Storage, Vec<u64>)> {
    let (mut whole, mut offsets) = (Storage { size: 0, align: 1, has_pointers: false }, Vec::new());
    for part in parts {
        let Storage { size, align, has_pointers } =
            resolve_type(part.context(), &part.to_string()).ok()?.storage?;
        let offset = whole.size.next_multiple_of(align);
        offsets.push(offset);
        whole = Storage {
            size: offset + size,
            align: whole.align.max(align),
            has_pointers: whole.has_pointers || has_pointers,
        };
    }
    Some((Storage { size: whole.size.max(1).next_multiple_of(whole.align), ..whole }, offsets))
}

/// Gives each accessor its body, once the user's passes have run.
pub fn define(module: &Module, types: &[MlirType]) -> Result {
    for function in module.body().ops().filter_map(func::Func::of) {
        let name = function.sym_name().strip_prefix(PREFIX).and_then(|rest| rest.split_once('.'));
        if let Some((number, role)) = name {
            define_one(
                function,
                role,
                number.parse().ok().and_then(|number: usize| types.get(number)).or_bug()?,
            )?;
        }
    }
    Ok(())
}

fn define_one(function: func::Func, role: &str, written: &MlirType) -> Result {
    let (context, (parameters, results)) =
        (function.context(), function.function_type().signature().or_bug()?);
    let parts = if role == STORE { &parameters[1..] } else { &results[..] };
    let (storage, offsets) = layout(parts)
        .filter(|(storage, _)| Some(*storage) == written.storage)
        .ok_or_else(|| Failure::bug(format!("a pass lowers `{}` in two ways", written.text)))?;
    function.set_attribute("llvm.linkage", Linkage::Internal.attribute(context));
    let block = function.add_block(0, &parameters);
    let (at, arguments) = (Builder::at_end(block), block.arguments().collect::<Vec<_>>());
    let stored = parts.iter().map(|part| part.lowered().or_bug()).collect::<Result<Vec<_>>>()?;
    // A packed struct may hold the value at any address.
    let store = |base: Value, values: &[Value]| {
        for ((value, ty), offset) in values.iter().zip(&stored).zip(&offsets) {
            llvm::store(at, at.reinterpret(*value, *ty), at.byte_address(base, *offset as i32))
                .with_alignment(1);
        }
    };
    let load = |base: Value| -> Vec<Value> {
        let one = |(ty, offset): (&Type, &u64)| {
            llvm::Load::create(at, *ty, at.byte_address(base, *offset as i32)).with_alignment(1).result()
        };
        stored.iter().zip(&offsets).map(one).collect()
    };
    let values = match role {
        LOAD => load(arguments[0]),
        STORE => {
            store(arguments[0], &arguments[1..]);
            Vec::new()
        }
        HIDE => {
            let word = Type::integer(context, 64);
            let size = llvm::mlir_constant(at, word, Attribute::integer(word, storage.size as i64));
            let slot = llvm::alloca(at, Type::pointer(context), size, Type::integer(context, 8));
            store(slot, &arguments);
            llvm::inline_asm(at, None, &[slot], "", "r,~{memory}").with_has_side_effects(true);
            load(slot)
        }
        _ => stored.iter().map(|ty| llvm::mlir_zero(at, *ty)).collect(),
    };
    let values: Vec<Value> =
        values.into_iter().zip(&results).map(|(value, ty)| at.reinterpret(value, *ty)).collect();
    func::return_(at, &values);
    Ok(())
}
