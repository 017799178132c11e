//! Lets LLVM vectorize the math functions in kernels, with the vector forms in the C library's `libmvec`.
//!
//! A lone element goes through the vector form too, so that a result does not depend on its place in a tensor.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::builder::BuilderError;
use inkwell::module::{Linkage, Module};
use inkwell::types::{BasicMetadataTypeEnum, FloatType};
use inkwell::values::{CallSiteValue, FunctionValue};
use rok_target::Target;

/// By their names in C, for `double`. `log10` is left out, as its vector form misses some powers of ten.
const FUNCTIONS: &[&str] = &[
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cos", "cosh", "erf", "erfc", "exp", "exp2",
    "expm1", "hypot", "log", "log1p", "log2", "pow", "sin", "sinh", "tan", "tanh",
];

/// Only kernels have it.
const WIDTH: &str = "prefer-vector-width";

pub fn use_vector_math(module: &Module, target: &Target) -> Result<(), BuilderError> {
    let mut vector_forms = Vec::new();
    for kernel in module.get_functions().collect::<Vec<_>>() {
        let Some(form) = Form::of(kernel, target) else { continue };
        let instructions = kernel.get_basic_block_iter().flat_map(|block| block.get_instructions());
        for instruction in instructions {
            let Ok(call) = CallSiteValue::try_from(instruction) else { continue };
            let Some((name, float)) = call.get_called_fn_value().and_then(math_function) else { continue };
            let (arity, lanes) = (call.count_arguments(), form.bits / float.get_bit_width());
            let suffix = if float.get_bit_width() == 32 { "f" } else { "" };
            let parameters = "v".repeat(arity as usize);
            let vector = format!("_ZGV{}N{lanes}{parameters}_{name}{suffix}", form.letter);
            let scalar = format!("rok.lane.{vector}");
            let function = match module.get_function(&scalar) {
                Some(function) => function,
                None => {
                    let ty = float.vec_type(lanes);
                    let signature = ty.fn_type(&vec![ty.into(); arity as usize], false);
                    let declared = module
                        .get_function(&vector)
                        .unwrap_or_else(|| module.add_function(&vector, signature, None));
                    vector_forms.push(declared);
                    define_lane(module, &scalar, kernel, declared, float)?
                }
            };
            instruction.set_operand(arity, function.as_global_value().as_pointer_value());
            let variant = format!("_ZGV_LLVM_N{lanes}{parameters}_{scalar}({vector})");
            let variant =
                module.get_context().create_string_attribute("vector-function-abi-variant", &variant);
            call.add_attribute(AttributeLoc::Function, variant);
        }
    }
    vector_forms.into_iter().for_each(|function| add_traits(module, function, &[]));
    Ok(())
}

/// The vectors that a kernel's math functions take, and their letter in the x86-64 vector ABI.
struct Form {
    bits: u32,
    letter: char,
}

impl Form {
    fn of(kernel: FunctionValue, target: &Target) -> Option<Form> {
        let width = kernel.get_string_attribute(AttributeLoc::Function, WIDTH)?;
        let lacks_avx2 = target.vector_registers().bits == 256 && !target.features().contains("avx2");
        Some(match width.get_string_value().to_bytes() {
            b"512" => Form { bits: 512, letter: 'e' },
            b"256" => Form { bits: 256, letter: if lacks_avx2 { 'c' } else { 'd' } },
            _ => Form { bits: 128, letter: 'b' },
        })
    }
}

/// Knows both LLVM's intrinsic and the C library's function.
fn math_function(callee: FunctionValue<'_>) -> Option<(&'static str, FloatType<'_>)> {
    let symbol = callee.get_name().to_str().ok().filter(|_| callee.count_basic_blocks() == 0)?;
    let (name, bits) = match symbol.strip_prefix("llvm.").and_then(|rest| rest.rsplit_once('.')) {
        Some((name, "f32")) => (name, 32),
        Some((name, "f64")) => (name, 64),
        _ if FUNCTIONS.contains(&symbol) => (symbol, 64),
        _ => (symbol.strip_suffix('f')?, 32),
    };
    let name = *FUNCTIONS.iter().find(|known| **known == name)?;
    let context = callee.get_type().get_context();
    let float = if bits == 32 { context.f32_type() } else { context.f64_type() };
    let arity = if matches!(name, "atan2" | "hypot" | "pow") { 2 } else { 1 };
    (callee.get_type() == float.fn_type(&vec![float.into(); arity], false)).then_some((name, float))
}

/// A function of scalars, which calls the vector form with each argument in all its lanes.
fn define_lane<'m>(
    module: &Module<'m>,
    symbol: &str,
    kernel: FunctionValue<'m>,
    vector_form: FunctionValue<'m>,
    float: FloatType<'m>,
) -> Result<FunctionValue<'m>, BuilderError> {
    let (context, types) = (module.get_context(), vector_form.get_type().get_param_types());
    let parameters: Vec<BasicMetadataTypeEnum> = vec![float.into(); types.len()];
    // LLVM would drop a constant argument of an internal function, which then no longer matches its vector form.
    let function = module.add_function(symbol, float.fn_type(&parameters, false), Some(Linkage::LinkOnceODR));
    add_traits(module, function, &["noinline"]);
    for name in ["target-cpu", "target-features", WIDTH] {
        let inherited = kernel.get_string_attribute(AttributeLoc::Function, name);
        inherited.inspect(|attribute| function.add_attribute(AttributeLoc::Function, *attribute));
    }
    let (builder, first) = (context.create_builder(), context.i32_type().const_zero());
    builder.position_at_end(context.append_basic_block(function, ""));
    let mut arguments = Vec::new();
    for (scalar, ty) in function.get_param_iter().zip(types) {
        let ty = ty.into_vector_type();
        let lane = builder.build_insert_element(ty.get_poison(), scalar, first, "")?;
        let everywhere = context.i32_type().vec_type(ty.get_size()).const_zero();
        arguments.push(builder.build_shuffle_vector(lane, ty.get_poison(), everywhere, "")?.into());
    }
    let results = builder.build_call(vector_form, &arguments, "")?.try_as_basic_value().unwrap_basic();
    builder.build_return(Some(&builder.build_extract_element(results.into_vector_value(), first, "")?))?;
    Ok(function)
}

/// Says that the function has no effects. It may set `errno`, as the functions behind LLVM's intrinsics may.
fn add_traits(module: &Module, function: FunctionValue, more: &[&str]) {
    for name in ["memory", "nounwind", "willreturn", "speculatable"].iter().chain(more) {
        let attribute =
            module.get_context().create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0);
        function.add_attribute(AttributeLoc::Function, attribute);
    }
}
