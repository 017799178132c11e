//! Addresses, loads and stores, and barriers to the optimizer.

use rok_ir::{Access, AtomicOp, Type as MirType, Value as Name};

use super::body::BodyEmitter;
use super::constants::llvm_integer;
use crate::ir::llvm::{AtomicBinOp, AtomicOrdering, GEPNoWrapFlags};
use crate::ir::{Attribute, Builder, Op, OpName, OrBug, Result, Type, Value, descriptor, llvm};

/// MLIR keeps a constant index of an address in 29 signed bits.
const SMALL_OFFSETS: u64 = 1 << 28;

impl BodyEmitter<'_> {
    pub fn element_address(&self, base: Value, index: Value, stride: u64, is_in_bounds: bool) -> Value {
        let op = self.at.element_address(base, self.shared.types.i8.array(stride), index);
        if is_in_bounds { op.with_no_wrap_flags(GEPNoWrapFlags::Inbounds).result() } else { op.result() }
    }

    fn offset_address(&self, base: Name, offset: u64) -> Result<Value> {
        let base = self.value(base)?;
        Ok(match offset {
            0 => base,
            1..SMALL_OFFSETS => self.at.byte_address(base, offset as i32),
            _ => self.element_address(base, llvm_integer(self.at, self.shared.types.i64, offset), 1, true),
        })
    }

    pub fn load(&self, address: Name, access: &Access, ty: MirType) -> Result<Value> {
        let address = self.offset_address(address, access.offset)?;
        if let Some(accessors) = self.shared.types.accessors(ty) {
            return Ok(accessors.load(self.at, address));
        }
        let load = llvm::Load::create(self.at, self.shared.types.in_memory(ty)?, address);
        load.with_alignment(access.align.max(1).into()).with_volatile(access.is_volatile);
        if access.readable_bytes > 0 {
            load.with_dereferenceable(Attribute::dereferenceable(load.context(), access.readable_bytes));
        }
        self.set_alias_class(*load, access.alias_class);
        Ok(self.in_registers(load.result(), ty))
    }

    pub fn store(&self, address: Name, value: Name, access: &Access) -> Result<Op> {
        if let Some(accessors) = self.shared.types.accessors(self.mir_type_of(value)) {
            return Ok(accessors.store(
                self.at,
                self.value(value)?,
                self.offset_address(address, access.offset)?,
            ));
        }
        let store =
            llvm::store(self.at, self.in_memory(value)?, self.offset_address(address, access.offset)?);
        store.with_alignment(access.align.max(1).into()).with_volatile(access.is_volatile);
        Ok(self.set_alias_class(*store, access.alias_class))
    }

    pub fn atomic(&self, op: AtomicOp, operands: &[Name], results: &[Name]) -> Result<Vec<Value>> {
        /// Memory from the collector has this much, and it suits every integer.
        const ALIGNMENT: i64 = 8;
        let (at, order, values) = (self.at, AtomicOrdering::SeqCst, self.values(operands)?);
        let update = |op| llvm::atomicrmw(at, values[0], values[1], op, order);
        Ok(vec![match op {
            AtomicOp::Load => {
                let load = llvm::Load::create(at, *self.types_of(results).first().or_bug()?, values[0]);
                load.with_alignment(ALIGNMENT).with_ordering(order).result()
            }
            AtomicOp::Store => {
                llvm::store(at, values[1], values[0])
                    .with_alignment(ALIGNMENT)
                    .with_ordering(AtomicOrdering::Release);
                return Ok(Vec::new());
            }
            AtomicOp::Swap => update(AtomicBinOp::Xchg),
            AtomicOp::Add => update(AtomicBinOp::Add),
            AtomicOp::And => update(AtomicBinOp::And),
            AtomicOp::Or => update(AtomicBinOp::Or),
            AtomicOp::Xor => update(AtomicBinOp::Xor),
            AtomicOp::CompareExchange => {
                let (context, ty) = (self.shared.context, values[1].ty());
                let pair = Type::structure(context, &[ty, Type::integer(context, 1)], false);
                let outcome = llvm::cmpxchg(at, pair, values[0], values[1], values[2], order, order);
                llvm::extractvalue(at, ty, outcome, &[0])
            }
        }])
    }

    /// A `memcpy`, a `memmove` or a `memset`.
    pub fn bulk_memory(&self, name: OpName, operands: [Name; 3], alias_class: Option<u32>) -> Result<Op> {
        let op = self.at.op(name, &self.values(&operands)?, &[]);
        op.set_attribute("isVolatile", Attribute::bool(op.context(), false));
        Ok(self.set_alias_class(op, alias_class))
    }

    fn set_alias_class(&self, access: Op, class: Option<u32>) -> Op {
        if let Some(class) = class {
            let context = self.shared.context;
            let tags =
                || Attribute::array(context, [Attribute::tbaa_tag(context, "rok", &class.to_string())]);
            access.set_attribute(
                "tbaa",
                *self.shared.alias_tags.borrow_mut().entry(class).or_insert_with(tags),
            );
        }
        access
    }

    pub fn in_memory(&self, name: Name) -> Result<Value> {
        let (value, ty) = (self.value(name)?, self.mir_type_of(name));
        let stored = self.shared.types.in_memory(ty)?;
        Ok(if ty == MirType::Bool {
            llvm::zext(self.at, stored, value)
        } else {
            self.at.reinterpret(value, stored)
        })
    }

    fn in_registers(&self, stored: Value, ty: MirType) -> Value {
        let loaded = self.shared.types.of(ty);
        if ty == MirType::Bool {
            llvm::trunc(self.at, loaded, stored)
        } else {
            self.at.reinterpret(stored, loaded)
        }
    }

    /// Passes the value through stack memory that the optimizer must assume changed, which suits any type.
    pub fn opaque(&self, operand: Name) -> Result<Value> {
        if let Some(accessors) = self.shared.types.accessors(self.mir_type_of(operand)) {
            return Ok(accessors.hide(self.at, self.value(operand)?));
        }
        let stored = self.in_memory(operand)?;
        // In the entry block, so that a loop does not grow the stack.
        let entry = Builder::at_start(self.blocks[0]).with_location(self.at.location);
        let slot = self.stack_slot(entry, stored.ty()).result();
        llvm::store(self.at, stored, slot);
        self.empty_assembly("r,~{memory}", slot);
        Ok(self.in_registers(llvm::load(self.at, stored.ty(), slot), self.mir_type_of(operand)))
    }

    pub fn stack_slot(&self, at: Builder, ty: Type) -> llvm::Alloca {
        llvm::Alloca::create(at, self.shared.types.pointer, llvm_integer(at, self.shared.types.i32, 1), ty)
    }

    pub fn empty_assembly(&self, constraints: &str, operand: Value) -> Op {
        *llvm::inline_asm(self.at, None, &[operand], "", constraints).with_has_side_effects(true)
    }

    pub fn memref_from_raw(&self, pointer: Name, dynamic: &[Name], result: MirType) -> Result<Value> {
        let (at, types, mut dynamic) = (self.at, &self.shared.types, dynamic.iter());
        let extent = |known: Option<i64>| match known {
            Some(extent) => Ok(llvm_integer(at, types.i64, extent as u64)),
            None => self.value(*dynamic.next().or_bug()?),
        };
        let extents = types.of(result).extents().into_iter().map(extent).collect::<Result<Vec<_>>>()?;
        let mut fields = llvm::mlir_zero(at, types.in_memory(result)?);
        for field in [descriptor::ALLOCATED, descriptor::ALIGNED] {
            fields = llvm::insertvalue(at, fields, self.value(pointer)?, &[field]);
        }
        let mut stride = llvm_integer(at, types.i64, 1);
        for (axis, extent) in extents.into_iter().enumerate().rev() {
            fields = llvm::insertvalue(at, fields, extent, &[descriptor::EXTENTS, axis as i64]);
            fields = llvm::insertvalue(at, fields, stride, &[descriptor::STRIDES, axis as i64]);
            stride = llvm::mul(at, stride, extent);
        }
        Ok(self.in_registers(fields, result))
    }
}
