//! Statics, constant data and the texts of panics.

use rok_ir::{Address, Global, GlobalData};

use super::{Dialects, Shared};
use crate::ir::llvm::UnnamedAddr;
use crate::ir::{Attribute, Builder, Case, Linkage, Location, Op, Type, Value, llvm};

const POINTER_SIZE: usize = 8;
/// Each insertion into a constant struct copies it, so a long table is nested to keep the cost linear.
const MEMBERS_PER_STRUCT: usize = 16;

impl Shared<'_> {
    /// A text that is new gets a global just before `function`.
    pub(super) fn text_symbol(&self, function: Op, text: &str) -> String {
        let mut texts = self.texts.borrow_mut();
        if let Some(symbol) = texts.get(text) {
            return symbol.clone();
        }
        let symbol = format!("rok.panic_text.{}", texts.len());
        let at = Builder::before(function).with_location(Location::unknown(self.context));
        at.define_bytes(&symbol, text.as_bytes()).with_alignment(1);
        texts.insert(text.into(), symbol.clone());
        symbol
    }

    pub(super) fn define_global(&self, global: &Global) {
        let (context, top) = (self.context, self.module.builder(Location::unknown(self.context)));
        let linkage = match global.data {
            None => Linkage::External,
            Some(_) if global.is_mutable => Linkage::Internal,
            Some(_) => Linkage::Private,
        };
        let ty = Type::bytes(context, global.data.as_ref().map_or(0, |data| data.bytes.len() as u64));
        let op = llvm::mlir_global(top, ty, &global.symbol, linkage.attribute(context));
        op.with_alignment(global.align.max(1) as i64);
        if linkage == Linkage::Private {
            op.with_constant(true).with_unnamed_addr(UnnamedAddr::UnnamedAddr);
        }
        match &global.data {
            None => {}
            Some(data) if data.pointers.is_empty() => {
                _ = op.with_value(Attribute::string(context, &data.bytes))
            }
            Some(data) => {
                let initializer = Builder::at_end(op.add_block(0, &[]));
                let value = self.data_with_pointers(initializer, data);
                llvm::return_(initializer, Some(value));
                op.with_global_type(value.ty());
            }
        }
    }

    fn data_with_pointers(&self, at: Builder, data: &GlobalData) -> Value {
        let byte_run = |bytes: &[u8]| {
            let ty = Type::bytes(self.context, bytes.len() as u64);
            (!bytes.is_empty()).then(|| llvm::mlir_constant(at, ty, Attribute::string(self.context, bytes)))
        };
        let packed_struct = |members: &[Value]| {
            let types: Vec<_> = members.iter().map(|member| member.ty()).collect();
            at.pack(Type::structure(self.context, &types, true), members)
        };
        let (mut members, mut done) = (Vec::new(), 0);
        for (offset, address) in &data.pointers {
            members.extend(byte_run(&data.bytes[done..*offset as usize]));
            members.push(self.address_of(at, *address));
            done = *offset as usize + POINTER_SIZE;
        }
        members.extend(byte_run(&data.bytes[done..]));
        while members.len() > MEMBERS_PER_STRUCT {
            members = members.chunks(MEMBERS_PER_STRUCT).map(packed_struct).collect();
        }
        packed_struct(&members)
    }

    pub(super) fn address_of(&self, at: Builder, address: Address) -> Value {
        let id = match address {
            Address::Global(id) => return at.address_of(&self.program.globals[id.index()].symbol),
            Address::Function(id) => id.index(),
        };
        let function = &self.program.functions[id];
        match self.dialects[id] {
            Dialects::Llvm => at.address_of(&function.symbol),
            Dialects::Structured => at.function_address(&function.symbol, self.function_type_of(function)),
        }
    }
}
