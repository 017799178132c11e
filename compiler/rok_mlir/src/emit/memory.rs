//! Addresses, loads and stores, and barriers to the optimizer.

use melior::ir::attribute::{BoolAttribute, DenseI32ArrayAttribute, TypeAttribute};
use melior::ir::operation::OperationMutLike;
use melior::ir::{Attribute, BlockLike, ValueLike};
use rok_ir::{Access, MlirClass, Type, Value as Name};

use super::body::BodyEmitter;
use super::builder::NewOp;
use super::{Fault, Result, Value};

const ADDRESS_IN_BOUNDS: &str = "llvm.func @f(%p: !llvm.ptr, %i: i64) {
    %0 = llvm.getelementptr inbounds %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8 llvm.return }";
const ADDRESS_ANYWHERE: &str = "llvm.func @f(%p: !llvm.ptr, %i: i64) {
    %0 = llvm.getelementptr %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8 llvm.return }";
/// MLIR keeps a constant index of an address in 29 signed bits.
const SMALL_OFFSETS: u64 = 1 << 28;

impl<'c> BodyEmitter<'c, '_> {
    pub fn element_address(
        &self,
        base: Value<'c>,
        index: Value<'c>,
        stride: u64,
        is_in_bounds: bool,
    ) -> Result<Value<'c>> {
        let template = if is_in_bounds { ADDRESS_IN_BOUNDS } else { ADDRESS_ANYWHERE };
        let mut op = self.shared.parsed.copy_of(template, &[base, index], self.cursor.location)?;
        op.set_inherent_attribute("elem_type", TypeAttribute::new(self.shared.types.bytes(stride)?).into());
        Ok(self.cursor.block.append_operation(op).result(0)?.into())
    }

    fn offset_address(&self, base: Name, offset: u64) -> Result<Value<'c>> {
        let base = self.value(base)?;
        if offset == 0 {
            return Ok(base);
        }
        if offset >= SMALL_OFFSETS {
            return self.element_address(base, self.cursor.integer(offset, self.shared.types.i64)?, 1, true);
        }
        let mut op = self.shared.parsed.copy_of(ADDRESS_IN_BOUNDS, &[base], self.cursor.location)?;
        let indices = DenseI32ArrayAttribute::new(self.shared.context, &[offset as i32]);
        op.set_inherent_attribute("rawConstantIndices", indices.into());
        Ok(self.cursor.block.append_operation(op).result(0)?.into())
    }

    pub fn load(&self, address: Name, access: &Access, ty: Type) -> Result<Value<'c>> {
        let op = self.access("llvm.load", access)?.operands(&[self.offset_address(address, access.offset)?]);
        let readable = (access.readable_bytes > 0).then(|| {
            self.shared.parsed.attribute(&format!("#llvm.dereferenceable<bytes = {}>", access.readable_bytes))
        });
        let op = op.maybe_attribute("dereferenceable", readable.transpose()?);
        self.revived(op.value(self.cursor.block, self.stored_type(ty)?)?, ty)
    }

    pub fn store(&self, address: Name, value: Name, access: &Access) -> Result<()> {
        let operands = [self.storable(value)?, self.offset_address(address, access.offset)?];
        self.access("llvm.store", access)?.operands(&operands).append(self.cursor.block).map(drop)
    }

    fn access(&self, name: &'static str, access: &Access) -> Result<NewOp<'c>> {
        let tag = self.alias_tag(access.alias_class)?;
        let op = self.cursor.op(name).integer("alignment", access.align.max(1).into());
        Ok(op.flag("volatile_", access.is_volatile).maybe_attribute("tbaa", tag))
    }

    fn alias_tag(&self, class: Option<u32>) -> Result<Option<Attribute<'c>>> {
        class.map(|class| self.shared.parsed.attribute(&alias_tag_text(class))).transpose()
    }

    fn stored_type(&self, ty: Type) -> Result<melior::ir::Type<'c>> {
        match ty {
            Type::Bool => Ok(self.shared.types.i8),
            Type::Mlir(id) => self.shared.types.lowered(&self.shared.program.mlir_types[id.index()]),
            _ => Ok(self.shared.types.of(ty)),
        }
    }

    fn storable(&self, name: Name) -> Result<Value<'c>> {
        match self.mir_type_of(name) {
            Type::Bool => self.cursor.apply("llvm.zext", &[self.value(name)?], self.shared.types.i8),
            ty => self.cursor.reinterpret(self.value(name)?, self.stored_type(ty)?),
        }
    }

    fn revived(&self, stored: Value<'c>, ty: Type) -> Result<Value<'c>> {
        match ty {
            Type::Bool => self.cursor.apply("llvm.trunc", &[stored], self.shared.types.bool),
            _ => self.cursor.reinterpret(stored, self.shared.types.of(ty)),
        }
    }

    pub fn bulk_memory(
        &self,
        name: &'static str,
        operands: [Name; 3],
        alias_class: Option<u32>,
    ) -> Result<Vec<Value<'c>>> {
        let tag = self.alias_tag(alias_class)?;
        let op = self.cursor.op(name).operands(&self.values(&operands)?).maybe_attribute("tbaa", tag);
        op.attribute("isVolatile", BoolAttribute::new(self.shared.context, false)).append(self.cursor.block)
    }

    pub fn keep_alive(&self, pointer: Name) -> Result<Vec<Value<'c>>> {
        self.empty_assembly("r", self.value(pointer)?).append(self.cursor.block)
    }

    /// Passes the value through stack memory that the optimizer must assume changed, which suits any type.
    pub fn opaque(&self, operand: Name) -> Result<Value<'c>> {
        let (stored, block) = (self.storable(operand)?, self.cursor.block);
        let room = self.stack_room(stored.r#type())?;
        self.cursor.op("llvm.store").operands(&[stored, room]).append(block)?;
        self.empty_assembly("r,~{memory}", room).append(block)?;
        self.revived(self.cursor.apply("llvm.load", &[room], stored.r#type())?, self.mir_type_of(operand))
    }

    fn empty_assembly(&self, constraints: &str, operand: Value<'c>) -> NewOp<'c> {
        let op = self.cursor.op("llvm.inline_asm").operands(&[operand]);
        op.text("asm_string", "").text("constraints", constraints).flag("has_side_effects", true)
    }

    pub fn memref_from_raw(&self, pointer: Name, dynamic: &[Name], result: Type) -> Result<Value<'c>> {
        let (cursor, i64) = (&self.cursor, self.shared.types.i64);
        let extents = self.memref_extents(dynamic, result)?;
        let mut descriptor = cursor.apply("llvm.mlir.zero", &[], self.stored_type(result)?)?;
        for field in [ALLOCATION, FIRST_ELEMENT] {
            descriptor = cursor.insert(descriptor, &[field], self.value(pointer)?)?;
        }
        let mut stride = cursor.integer(1, i64)?;
        for (dimension, extent) in extents.into_iter().enumerate().rev() {
            descriptor = cursor.insert(descriptor, &[EXTENTS, dimension as i64], extent)?;
            descriptor = cursor.insert(descriptor, &[STRIDES, dimension as i64], stride)?;
            stride = cursor.apply("llvm.mul", &[stride, extent], i64)?;
        }
        self.revived(descriptor, result)
    }

    fn memref_extents(&self, dynamic: &[Name], ty: Type) -> Result<Vec<Value<'c>>> {
        let mismatch = || Fault("the extents do not suit the memref".into());
        let Type::Mlir(id) = ty else { return Err(mismatch()) };
        let MlirClass::MemRef(shaped) = &self.shared.program.mlir_types[id.index()].class else {
            return Err(mismatch());
        };
        let mut dynamic = dynamic.iter();
        let extent = |known: &Option<u64>| match known {
            Some(extent) => self.cursor.integer(*extent, self.shared.types.i64),
            None => self.value(*dynamic.next().ok_or_else(mismatch)?),
        };
        shaped.extents.iter().map(extent).collect()
    }
}

/// The fields of a memref's descriptor.
const ALLOCATION: i64 = 0;
const FIRST_ELEMENT: i64 = 1;
const EXTENTS: i64 = 3;
const STRIDES: i64 = 4;

/// Classes are siblings under one root, so LLVM's type-based alias analysis tells them apart.
fn alias_tag_text(class: u32) -> String {
    let ty =
        format!(r#"#llvm.tbaa_type_desc<id = "{class}", members = {{<#llvm.tbaa_root<id = "rok">, 0>}}>"#);
    format!("[#llvm.tbaa_tag<base_type = {ty}, access_type = {ty}, offset = 0>]")
}
