//! With AVX-512, LLVM 22 aborts on an argument of type `<1 x i1>` that is in a mask register: it copies 8 bits to a
//! 32-bit register. So each such argument is rebuilt from a byte that the code generator cannot see through.

use inkwell::builder::{Builder, BuilderError};
use inkwell::module::Module;
use inkwell::values::{BasicValueEnum, InstructionOpcode};

use crate::raw::Value;

pub fn rebuild_one_lane_masks(module: &Module) -> Result<(), BuilderError> {
    let builder = module.get_context().create_builder();
    let blocks = module.get_functions().flat_map(|function| function.get_basic_blocks());
    let instructions = blocks.flat_map(|block| block.get_instructions());
    for call in instructions.filter(|instruction| instruction.get_opcode() == InstructionOpcode::Call) {
        // The last operand is the callee.
        if Value::of(call).operands().next_back().is_some_and(Value::is_intrinsic) {
            continue;
        }
        for (index, argument) in (0..).zip(Value::of(call).operands()) {
            if let Some(masks) = argument.as_one_lane_masks() {
                builder.position_before(&call);
                call.set_operand(index, rebuild(module, &builder, masks)?);
            }
        }
    }
    Ok(())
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
