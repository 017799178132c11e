//! Statics, constant data and the texts of panics.

use melior::dialect::llvm::r#type as llvm;
use melior::ir::attribute::TypeAttribute;
use melior::ir::{Attribute, Location, Region, RegionLike, Type, ValueLike};
use rok_ir::{Global, GlobalData};

use super::builder::NewOp;
use super::cursor::Cursor;
use super::{Result, Shared, Value};

const POINTER_SIZE: usize = 8;
/// Each insertion into a constant struct copies it, so a long table is nested to keep the cost linear.
const MEMBERS_PER_STRUCT: usize = 16;
/// The value of `unnamed_addr` that lets LLVM merge equal constants.
const ADDRESS_IS_INSIGNIFICANT: u64 = 2;

impl<'c> Shared<'c, '_> {
    pub(super) fn define_globals(&self) -> Result<()> {
        self.program.globals.iter().try_for_each(|global| self.define_global(global))
    }

    pub(super) fn text_symbol(&self, text: &str) -> Result<String> {
        let mut texts = self.texts.borrow_mut();
        if let Some(symbol) = texts.get(text) {
            return Ok(symbol.clone());
        }
        let symbol = format!("rok.panic_text.{}", texts.len());
        let data = GlobalData { bytes: text.into(), pointers: vec![] };
        self.define_global(&Global {
            symbol: symbol.clone(),
            align: 1,
            is_mutable: false,
            data: Some(data),
        })?;
        texts.insert(text.into(), symbol.clone());
        Ok(symbol)
    }

    fn define_global(&self, global: &Global) -> Result<()> {
        let op = NewOp::new(self.context, "llvm.mlir.global", Location::unknown(self.context))
            .text("sym_name", &global.symbol)
            .integer("alignment", global.align.max(1));
        let initializer = Region::new();
        let (op, ty) = match &global.data {
            None => (op.attribute("linkage", self.linkage("external")?), self.types.bytes(0)?),
            Some(data) => self.initialize(self.local_global(op, global.is_mutable)?, data, &initializer)?,
        };
        op.attribute("global_type", TypeAttribute::new(ty)).region(initializer).append(self.top).map(drop)
    }

    fn local_global(&self, op: NewOp<'c>, is_mutable: bool) -> Result<NewOp<'c>> {
        if is_mutable {
            return Ok(op.attribute("linkage", self.linkage("internal")?));
        }
        let op = op.attribute("linkage", self.linkage("private")?);
        Ok(op.flag("constant", true).integer("unnamed_addr", ADDRESS_IS_INSIGNIFICANT))
    }

    pub(super) fn linkage(&self, kind: &str) -> Result<Attribute<'c>> {
        self.parsed.attribute(&format!("#llvm.linkage<{kind}>"))
    }

    fn initialize(
        &self,
        op: NewOp<'c>,
        data: &GlobalData,
        initializer: &Region<'c>,
    ) -> Result<(NewOp<'c>, Type<'c>)> {
        if data.pointers.is_empty() {
            let ty = self.types.bytes(data.bytes.len() as u64)?;
            return Ok((op.attribute("value", self.bytes_attribute(&data.bytes)), ty));
        }
        let block = initializer.append_block(melior::ir::Block::new(&[]));
        let cursor = Cursor { shared: self, block, location: Location::unknown(self.context) };
        let value = cursor.data_with_pointers(data)?;
        cursor.op("llvm.return").operands(&[value]).append(block)?;
        Ok((op, value.r#type()))
    }

    fn bytes_attribute(&self, bytes: &[u8]) -> Attribute<'c> {
        let text = mlir_sys::MlirStringRef { data: bytes.as_ptr().cast(), length: bytes.len() };
        // SAFETY: a string attribute holds any bytes, and MLIR copies them during the call.
        unsafe { Attribute::from_raw(mlir_sys::mlirStringAttrGet(self.context.to_raw(), text)) }
    }
}

impl<'c> Cursor<'c, '_> {
    fn data_with_pointers(&self, data: &GlobalData) -> Result<Value<'c>> {
        let mut members = Vec::new();
        let mut done = 0;
        for (offset, address) in &data.pointers {
            members.extend(self.byte_run(&data.bytes[done..*offset as usize])?);
            members.push(self.address_of(*address)?);
            done = *offset as usize + POINTER_SIZE;
        }
        members.extend(self.byte_run(&data.bytes[done..])?);
        while members.len() > MEMBERS_PER_STRUCT {
            let groups = members.chunks(MEMBERS_PER_STRUCT).map(|group| self.packed_struct(group));
            members = groups.collect::<Result<_>>()?;
        }
        self.packed_struct(&members)
    }

    fn byte_run(&self, bytes: &[u8]) -> Result<Option<Value<'c>>> {
        if bytes.is_empty() {
            return Ok(None);
        }
        let op = self.op("llvm.mlir.constant").attribute("value", self.shared.bytes_attribute(bytes));
        op.value(self.block, self.shared.types.bytes(bytes.len() as u64)?).map(Some)
    }

    fn packed_struct(&self, members: &[Value<'c>]) -> Result<Value<'c>> {
        let types: Vec<_> = members.iter().map(|member| member.r#type()).collect();
        self.pack(members, llvm::r#struct(self.shared.context, &types, true))
    }
}
