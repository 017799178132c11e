//! With AVX-512, LLVM 22 aborts on an argument of type `<1 x i1>` that is in a mask register: it copies 8 bits to a
//! 32-bit register. So each such argument is rebuilt from a byte that the code generator cannot see through.

use inkwell::builder::{Builder, BuilderError};
use inkwell::llvm_sys::LLVMTypeKind::{LLVMArrayTypeKind, LLVMVectorTypeKind};
use inkwell::llvm_sys::core as llvm;
use inkwell::llvm_sys::prelude::LLVMTypeRef;
use inkwell::module::Module;
use inkwell::values::{AsValueRef, BasicValueEnum, InstructionOpcode};

pub fn rebuild_one_lane_masks(module: &Module) -> Result<(), BuilderError> {
    let builder = module.get_context().create_builder();
    let blocks = module.get_functions().flat_map(|function| function.get_basic_blocks());
    let instructions = blocks.flat_map(|block| block.get_instructions());
    for call in instructions.filter(|instruction| instruction.get_opcode() == InstructionOpcode::Call) {
        let raw = call.as_value_ref();
        // SAFETY: the instruction is a live call, and each index is one of its arguments.
        unsafe {
            if !llvm::LLVMIsAIntrinsicInst(raw).is_null() {
                continue;
            }
            for index in 0..llvm::LLVMGetNumArgOperands(raw) {
                let argument = llvm::LLVMGetOperand(raw, index);
                if holds_one_lane_masks(llvm::LLVMTypeOf(argument)) {
                    builder.position_before(&call);
                    call.set_operand(index, rebuild(module, &builder, BasicValueEnum::new(argument))?);
                }
            }
        }
    }
    Ok(())
}

/// A vector of several dimensions is an array of its rows.
///
/// # Safety
/// The type is alive.
unsafe fn holds_one_lane_masks(ty: LLVMTypeRef) -> bool {
    // SAFETY: only arrays and vectors are asked for their elements.
    unsafe {
        match llvm::LLVMGetTypeKind(ty) {
            LLVMArrayTypeKind => holds_one_lane_masks(llvm::LLVMGetElementType(ty)),
            LLVMVectorTypeKind => {
                ty == llvm::LLVMVectorType(llvm::LLVMInt1TypeInContext(llvm::LLVMGetTypeContext(ty)), 1)
            }
            _ => false,
        }
    }
}

fn rebuild<'m>(
    module: &Module<'m>,
    builder: &Builder<'m>,
    value: BasicValueEnum<'m>,
) -> Result<BasicValueEnum<'m>, BuilderError> {
    if let BasicValueEnum::ArrayValue(mut rows) = value {
        for index in 0..rows.get_type().len() {
            let row = rebuild(module, builder, builder.build_extract_value(rows, index, "")?)?;
            rows = builder.build_insert_value(rows, row, index, "")?.into_array_value();
        }
        return Ok(rows.into());
    }
    let (context, mask) = (module.get_context(), value.into_vector_value());
    let (byte, first) = (context.i8_type(), context.i32_type().const_zero());
    let identity = byte.fn_type(&[byte.into()], false);
    let assembly =
        context.create_inline_asm(identity, String::new(), "=r,0".into(), false, false, None, false);
    let lane = builder.build_extract_element(mask, first, "")?.into_int_value();
    let wide = builder.build_int_z_extend(lane, byte, "")?;
    let opaque = builder.build_indirect_call(identity, assembly, &[wide.into()], "")?;
    let opaque = opaque.try_as_basic_value().unwrap_basic().into_int_value();
    let lane = builder.build_int_truncate(opaque, context.bool_type(), "")?;
    Ok(builder.build_insert_element(mask.get_type().get_poison(), lane, first, "")?.into())
}
