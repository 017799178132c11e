//! Where the System V ABI of x86-64 puts each argument and result of a C function.

use std::rc::Rc;

use rok_hir::Primitive;
use rok_ir::{CSignature, Passing, Type};
use rok_types::{Ty, TyKind};

use crate::layout::{Layout, Layouts, Problem, Shape};
use crate::ssa::bit_width;

const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;
const REGISTER_SIZE: u64 = 8;

pub struct CConvention {
    pub params: Vec<CValue>,
    pub returned: CValue,
    pub result: Ty,
    pub param_types: Vec<Type>,
    pub result_types: Vec<Type>,
    pub signature: CSignature,
}

pub struct CValue {
    pub layout: Rc<Layout>,
    pub form: Form,
    extension: Passing,
}

pub enum Form {
    /// As its one scalar, or as nothing if it is empty.
    Direct,
    /// A `str`, as a pointer to bytes that end in NUL.
    Text,
    /// Eight bytes in each of one or two registers.
    Registers(Vec<Type>),
    Memory,
}

impl CValue {
    pub fn new(layouts: &mut Layouts<'_>, ty: Ty) -> Result<CValue, Problem> {
        let layout = layouts.of(ty)?;
        let form = match layout.leaves() {
            _ if ty.kind() == TyKind::Primitive(Primitive::Str) => Form::Text,
            _ if layout.size == 0 => Form::Direct,
            [only] if only.size == layout.size || only.is_mlir() => Form::Direct,
            _ => registers(layouts, &layout)?.map_or(Form::Memory, Form::Registers),
        };
        let is_narrow = matches!((&form, layout.leaves()), (Form::Direct, [only]) if bit_width(only.ty) < 32);
        let extension = match ty.as_primitive() {
            Some(primitive) if is_narrow && primitive.is_signed() => Passing::SignExtended,
            _ if is_narrow => Passing::ZeroExtended,
            _ => Passing::Plain,
        };
        Ok(CValue { layout, form, extension })
    }

    pub fn types(&self) -> Vec<Type> {
        match &self.form {
            Form::Direct => self.layout.scalar_types().collect(),
            Form::Text | Form::Memory => vec![Type::Ptr],
            Form::Registers(types) => types.clone(),
        }
    }

    /// How many integer and float registers it takes.
    fn demand(&self) -> [usize; 2] {
        let types = if matches!(self.form, Form::Memory) { vec![] } else { self.types() };
        let floats = types.iter().filter(|ty| matches!(ty, Type::F32 | Type::F64 | Type::Mlir(_))).count();
        [types.len() - floats, floats]
    }
}

impl CConvention {
    pub fn new(layouts: &mut Layouts<'_>, params: &[Ty], result: Ty) -> Result<CConvention, Problem> {
        let returned = CValue::new(layouts, result)?;
        let mut signature = CSignature { params: vec![], result: returned.extension };
        let (mut param_types, mut result_types) = (vec![], returned.types());
        let mut free = [INTEGER_REGISTERS, FLOAT_REGISTERS];
        if let Form::Memory = returned.form {
            signature
                .params
                .push(Passing::ResultPointer { size: returned.layout.size, align: returned.layout.align });
            param_types.append(&mut result_types);
            free[0] -= 1;
        }
        let mut params = params.iter().map(|ty| CValue::new(layouts, *ty)).collect::<Result<Vec<_>, _>>()?;
        for param in &mut params {
            let [integers, floats] = param.demand();
            if integers <= free[0] && floats <= free[1] {
                free = [free[0] - integers, free[1] - floats];
            } else if let Form::Registers(_) = param.form {
                // An aggregate is never split between registers and the stack.
                param.form = Form::Memory;
            }
            let passing = match param.form {
                Form::Memory => {
                    Passing::ByValue { size: param.layout.size, align: param.layout.align.max(REGISTER_SIZE) }
                }
                _ => param.extension,
            };
            signature.params.extend(param.types().iter().map(|_| passing));
            param_types.extend(param.types());
        }
        Ok(CConvention { params, returned, result, param_types, result_types, signature })
    }
}

/// The register for each eight bytes, unless the value goes in memory.
fn registers(layouts: &mut Layouts<'_>, layout: &Layout) -> Result<Option<Vec<Type>>, Problem> {
    if layout.size > 2 * REGISTER_SIZE {
        return Ok(None);
    }
    let mut types = vec![Type::F64; layout.size.div_ceil(REGISTER_SIZE) as usize];
    Ok(classify(layouts, layout, 0, &mut types)?.then_some(types))
}

/// Marks the registers that hold anything but floats, and says whether every scalar is aligned.
fn classify(
    layouts: &mut Layouts<'_>,
    layout: &Layout,
    offset: u64,
    types: &mut [Type],
) -> Result<bool, Problem> {
    let mut parts: Vec<(u64, Rc<Layout>)> = vec![];
    let mut leaves = vec![];
    match &layout.shape {
        _ if layout.size == 0 => {}
        Shape::Opaque => leaves.extend(layout.leaves()),
        Shape::Fields(fields) => {
            parts.extend(fields.iter().map(|field| (field.offset, field.layout.clone())))
        }
        Shape::Array { element, length } => {
            parts.extend((0..*length).map(|index| (index * element.size, element.clone())))
        }
        Shape::Variants { tag, variants } => {
            leaves.extend(tag);
            for variant in variants {
                parts.push((variant.offset, layouts.of(variant.payload)?));
            }
        }
    }
    let mut is_aligned = true;
    for leaf in leaves.into_iter().map(|leaf: &crate::layout::Leaf| leaf.shifted(offset)) {
        is_aligned &= leaf.offset.is_multiple_of(leaf.size);
        if !matches!(leaf.ty, Type::F32 | Type::F64) {
            types[(leaf.offset / REGISTER_SIZE) as usize..leaf.end().div_ceil(REGISTER_SIZE) as usize]
                .fill(Type::I64);
        }
    }
    for (inner_offset, part) in parts {
        is_aligned &= classify(layouts, &part, offset + inner_offset, types)?;
    }
    Ok(is_aligned)
}
