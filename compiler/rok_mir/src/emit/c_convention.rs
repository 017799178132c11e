//! Where the System V ABI of x86-64 puts each argument and result of a C function.

use std::rc::Rc;

use rok_hir::AdtKind;
use rok_ir::{CSignature, MlirClass, MlirType, MlirTypeId, Passing, Shaped, Storage, Type};
use rok_types::c_types::Scalar;
use rok_types::{Db, Ty, TyKind};

use super::c_classes::{Class, Classes, EIGHTBYTE, classify};
use crate::layout::{Layout, Layouts, Leaf, Problem};
use crate::ssa::{bit_width, integer_of_size};

const INTEGER_REGISTERS: usize = 6;
const VECTOR_REGISTERS: usize = 8;

pub struct CConvention {
    pub params: Vec<CValue>,
    pub returned: CValue,
    pub result: Ty,
    pub param_types: Vec<Type>,
    pub result_types: Vec<Type>,
    pub signature: CSignature,
    /// How many integer and vector registers the parameters leave.
    free: [usize; 2],
}

pub struct CValue {
    pub layout: Rc<Layout>,
    pub form: Form,
    /// The wider type that C takes its one scalar as.
    pub promoted: Option<Type>,
    pub is_signed: bool,
    classes: Classes,
}

pub enum Form {
    /// As its one scalar, or as nothing if it is empty.
    Direct,
    /// A `str`, as a pointer to bytes that end in NUL.
    Text,
    /// Its bytes, as one scalar for each register.
    Registers(Vec<Leaf>),
    Memory,
}

impl CValue {
    fn new(db: &dyn Db, layouts: &mut Layouts<'_>, ty: Ty) -> Result<CValue, Problem> {
        let layout = layouts.of(ty)?;
        let classes =
            if ty == Ty::str() { [Class::Integer, Class::None] } else { classify(layouts, &layout)? };
        let form = match layout.leaves() {
            _ if ty == Ty::str() => Form::Text,
            _ if classes[0] == Class::Memory => Form::Memory,
            [] if layout.is_empty() => Form::Direct,
            [only] if only.size == layout.size && !only.is_mlir() => Form::Direct,
            _ => Form::Registers(registers(layouts, classes, layout.size)),
        };
        let is_plain_enum = matches!(ty.kind(), TyKind::Adt(def, _) if {
            let data = rok_hir::adt_data(db, def);
            data.kind == AdtKind::Enum && data.repr.tag.is_none()
        });
        let promoted = (is_plain_enum && layout.size < 4).then_some(Type::I32);
        Ok(CValue { is_signed: layout.size < 4 && is_signed(db, ty), layout, form, promoted, classes })
    }

    /// Before any promotion.
    pub fn own_types(&self) -> Vec<Type> {
        match &self.form {
            Form::Direct => self.layout.scalar_types().collect(),
            Form::Text | Form::Memory => vec![Type::Ptr],
            Form::Registers(leaves) => leaves.iter().map(|leaf| leaf.ty).collect(),
        }
    }

    pub fn types(&self) -> Vec<Type> {
        self.own_types().into_iter().map(|ty| self.promoted.unwrap_or(ty)).collect()
    }

    fn extension(&self) -> Passing {
        match self.types()[..] {
            [only] if bit_width(only) < 32 && self.is_signed => Passing::SignExtended,
            [only] if bit_width(only) < 32 => Passing::ZeroExtended,
            _ => Passing::Plain,
        }
    }

    fn count(&self, class: Class) -> usize {
        self.classes.iter().filter(|each| **each == class).count()
    }
}

impl CConvention {
    pub fn new(db: &dyn Db, layouts: &mut Layouts<'_>, params: &[Ty], result: Ty) -> Result<Self, Problem> {
        let returned = CValue::new(db, layouts, result)?;
        let mut convention = CConvention {
            params: vec![],
            result,
            param_types: vec![],
            result_types: returned.types(),
            signature: CSignature { result: returned.extension(), ..CSignature::default() },
            free: [INTEGER_REGISTERS, VECTOR_REGISTERS],
            returned,
        };
        if let Form::Memory = convention.returned.form {
            let Layout { size, align, .. } = *convention.returned.layout;
            convention.signature.params.push(Passing::ResultPointer { size, align });
            convention.param_types.append(&mut convention.result_types);
            convention.free[0] -= 1;
        }
        for ty in params {
            convention.add(CValue::new(db, layouts, *ty)?);
        }
        Ok(convention)
    }

    /// Adds an argument in the place of `...`, with C's default promotions.
    pub fn add_variadic(&mut self, db: &dyn Db, layouts: &mut Layouts<'_>, ty: Ty) -> Result<(), Problem> {
        let value = CValue::new(db, layouts, ty)?;
        let promoted = match value.types()[..] {
            // A float of 16 bits travels in an `F32`, and C does not promote it.
            [Type::F32] if value.layout.size == 4 => Some(Type::F64),
            [only] if bit_width(only) < 32 => Some(Type::I32),
            _ => value.promoted,
        };
        self.add(CValue { promoted, ..value });
        Ok(())
    }

    /// Rok extends each narrow argument that it gives, but does not count on that: C does not extend a struct.
    pub fn signature_of_definition(&self) -> CSignature {
        let received = |passing: &Passing| match passing {
            Passing::SignExtended | Passing::ZeroExtended => Passing::Plain,
            other => *other,
        };
        CSignature { params: self.signature.params.iter().map(received).collect(), ..self.signature }
    }

    /// Whether a variadic function would need to be told of vector registers. Its first parameter is named.
    pub fn has_later_floats(&self) -> bool {
        self.params.iter().skip(1).any(|param| param.count(Class::Sse) > 0)
    }

    fn add(&mut self, mut param: CValue) {
        let [integers, vectors] = [Class::Integer, Class::Sse].map(|class| param.count(class));
        if integers <= self.free[0] && vectors <= self.free[1] && param.count(Class::X87) == 0 {
            self.free = [self.free[0] - integers, self.free[1] - vectors];
        } else if matches!(param.form, Form::Registers(_)) && param.layout.size > EIGHTBYTE {
            // A value is never split between registers and the stack. LLVM itself moves a single eightbyte.
            param.form = Form::Memory;
        }
        let passing = match param.form {
            Form::Memory => {
                Passing::ByValue { size: param.layout.size, align: param.layout.align.max(EIGHTBYTE) }
            }
            _ => param.extension(),
        };
        self.signature.params.extend(param.types().iter().map(|_| passing));
        self.param_types.extend(param.types());
        self.params.push(param);
    }
}

/// Scalars that LLVM puts in registers of these classes.
fn registers(layouts: &mut Layouts<'_>, classes: Classes, size: u64) -> Vec<Leaf> {
    let mut wide = |text: &str, class| {
        let storage = Some(Storage { size: 16, align: 16, has_pointers: false });
        let (id, _) = layouts.mlir_types.insert_full(MlirType { text: text.into(), class, storage });
        vec![Leaf { offset: 0, size: 16, ty: Type::Mlir(MlirTypeId(id as u32)) }]
    };
    let eightbyte = |(offset, class)| match class {
        Class::Integer => Some(Leaf::new(offset, integer_of_size(size))),
        Class::Sse => Some(Leaf::new(offset, if size <= 4 { Type::F32 } else { Type::F64 })),
        _ => None,
    };
    match classes {
        [Class::X87, _] => wide("f80", MlirClass::Number),
        [_, Class::SseUp] => {
            wide("vector<2xf64>", MlirClass::Vector(Shaped { extents: vec![Some(2)], element: "f64".into() }))
        }
        _ => [0, EIGHTBYTE].into_iter().zip(classes).filter_map(eightbyte).collect(),
    }
}

/// Of an integer, or of the enum or the wrapper that C takes as one.
fn is_signed(db: &dyn Db, ty: Ty) -> bool {
    if let Some(Ok(mlir)) = rok_types::mlir_type_of(db, ty) {
        return Scalar::of(&mlir).is_some_and(|it| it.is_signed) && !rok_types::has_unsigned_elements(db, ty);
    }
    match ty.kind() {
        TyKind::Primitive(primitive) => primitive.is_signed(),
        TyKind::Sum(_) => rok_types::sum::without_none(ty).is_some_and(|payload| is_signed(db, payload)),
        TyKind::Adt(def, _) => match rok_hir::adt_data(db, def) {
            data if let Some(tag) = data.repr.tag => tag.is_signed(),
            data if data.kind == AdtKind::Enum => rok_types::discriminants(db, def).iter().any(|it| *it < 0),
            _ => matches!(rok_types::field_types(db, ty, 0)[..], [only] if is_signed(db, only)),
        },
        _ => false,
    }
}
