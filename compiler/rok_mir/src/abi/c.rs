//! The scalars that carry each argument and result of a C function, by the target's C ABI.

use std::rc::Rc;

use rok_hir::AdtKind;
use rok_ir::{CSignature, MlirClass, MlirType, MlirTypeId, Passing, Shaped, Storage, Type};
use rok_target::c_abi::{self, CAbi, CType, FreeRegisters, Kind, PassMode, Register};
use rok_types::c_types::Scalar;
use rok_types::{Db, Ty, TyKind};

use crate::layout::{Layout, Layouts, Leaf, POINTER_SIZE, Problem, Shape};
use crate::ssa::{bit_width, integer_of_size};

pub struct CConvention {
    pub params: Vec<CValue>,
    pub returned: CValue,
    pub result: Ty,
    pub param_types: Vec<Type>,
    pub result_types: Vec<Type>,
    pub signature: CSignature,
    abi: &'static CAbi,
    free: FreeRegisters,
}

pub struct CValue {
    pub layout: Rc<Layout>,
    pub form: Form,
    /// The wider type that C takes its one scalar as.
    pub promoted: Option<Type>,
    pub is_signed: bool,
    uses_vector_register: bool,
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
    fn new(
        db: &dyn Db,
        layouts: &mut Layouts<'_>,
        abi: &CAbi,
        ty: Ty,
        pass: impl FnOnce(&CType) -> PassMode,
    ) -> Result<CValue, Problem> {
        let layout = layouts.of(ty)?;
        let mode = pass(&match () {
            _ if ty == Ty::str() => scalar_c_type(layouts, Leaf::new(0, Type::Ptr)),
            _ if layout.size > abi.max_size_in_registers => {
                CType { size: layout.size, shape: c_abi::Shape::Opaque }
            }
            _ => c_type(layouts, &layout)?,
        });
        let uses_vector_register =
            matches!(&mode, PassMode::Registers(all) if all.iter().any(|it| it.kind != Kind::Integer));
        let form = match (mode, layout.leaves()) {
            _ if ty == Ty::str() => Form::Text,
            (PassMode::Memory, _) => Form::Memory,
            _ if layout.is_empty() => Form::Direct,
            (_, [only]) if only.size == layout.size && !only.is_mlir() => Form::Direct,
            (PassMode::Registers(all), _) => {
                Form::Registers(all.into_iter().map(|it| leaf_for(layouts, it)).collect())
            }
        };
        let is_plain_enum = matches!(ty.kind(), TyKind::Adt(def, _) if {
            let data = rok_hir::adt_data(db, def);
            data.kind == AdtKind::Enum && data.repr.tag.is_none()
        });
        let promoted = (is_plain_enum && layout.size < 4).then_some(Type::I32);
        Ok(CValue {
            is_signed: layout.size < 4 && is_signed(db, ty),
            layout,
            form,
            promoted,
            uses_vector_register,
        })
    }

    /// The types of its scalars before any promotion.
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
}

impl CConvention {
    pub fn new(
        db: &dyn Db,
        layouts: &mut Layouts<'_>,
        abi: &'static CAbi,
        params: &[Ty],
        result: Ty,
    ) -> Result<Self, Problem> {
        let mut free = abi.argument_registers;
        let returned = CValue::new(db, layouts, abi, result, |ty| (abi.pass_result)(ty, &mut free))?;
        let mut convention = CConvention {
            params: vec![],
            result,
            param_types: vec![],
            result_types: returned.types(),
            signature: CSignature { result: returned.extension(), ..CSignature::default() },
            abi,
            free,
            returned,
        };
        if let Form::Memory = convention.returned.form {
            let Layout { size, align, .. } = *convention.returned.layout;
            convention.signature.params.push(Passing::ResultPointer { size, align });
            convention.param_types.append(&mut convention.result_types);
        }
        for ty in params {
            let param = convention.next_argument(db, layouts, *ty)?;
            convention.add(param);
        }
        Ok(convention)
    }

    /// Adds an argument in the place of `...`, with C's default promotions.
    pub fn add_variadic(&mut self, db: &dyn Db, layouts: &mut Layouts<'_>, ty: Ty) -> Result<(), Problem> {
        let value = self.next_argument(db, layouts, ty)?;
        let promoted = match value.types()[..] {
            // A float of 16 bits travels in an `F32`, and C does not promote it.
            [Type::F32] if value.layout.size == 4 => Some(Type::F64),
            [only] if bit_width(only) < 32 => Some(Type::I32),
            _ => value.promoted,
        };
        self.add(CValue { promoted, ..value });
        Ok(())
    }

    /// A callee does not assume that narrow arguments are extended, because C does not extend a small struct.
    pub fn signature_of_definition(&self) -> CSignature {
        let received = |passing: &Passing| match passing {
            Passing::SignExtended | Passing::ZeroExtended => Passing::Plain,
            other => *other,
        };
        CSignature { params: self.signature.params.iter().map(received).collect(), ..self.signature }
    }

    /// Whether an argument that could be variadic (any but the first) is in a vector register.
    pub fn has_later_floats(&self) -> bool {
        self.params.iter().skip(1).any(|param| param.uses_vector_register)
    }

    fn next_argument(&mut self, db: &dyn Db, layouts: &mut Layouts<'_>, ty: Ty) -> Result<CValue, Problem> {
        CValue::new(db, layouts, self.abi, ty, |ty| (self.abi.pass_argument)(ty, &mut self.free))
    }

    fn add(&mut self, param: CValue) {
        let passing = match param.form {
            Form::Memory => {
                Passing::ByValue { size: param.layout.size, align: param.layout.align.max(POINTER_SIZE) }
            }
            _ => param.extension(),
        };
        self.signature.params.extend(param.types().iter().map(|_| passing));
        self.param_types.extend(param.types());
        self.params.push(param);
    }
}

/// An enum with fields is to C a union of its tag and its payloads.
fn c_type(layouts: &mut Layouts<'_>, layout: &Layout) -> Result<CType, Problem> {
    let (leaves, parts) = match &layout.shape {
        _ if layout.size == 0 => (&[][..], vec![]),
        Shape::Opaque => (layout.leaves(), vec![]),
        Shape::Fields(fields) => (&[][..], fields.iter().map(|it| (it.offset, it.layout.clone())).collect()),
        Shape::Array { element, length } => {
            (&[][..], (0..*length).map(|index| (index * element.size, element.clone())).collect())
        }
        Shape::Variants { tag, variants } => {
            let payloads = variants.iter().map(|variant| Ok((variant.offset, layouts.of(variant.payload)?)));
            (tag.as_slice(), payloads.collect::<Result<_, Problem>>()?)
        }
    };
    let mut fields: Vec<_> = leaves.iter().map(|leaf| (leaf.offset, scalar_c_type(layouts, *leaf))).collect();
    for (offset, part) in parts {
        fields.push((offset, c_type(layouts, &part)?));
    }
    Ok(CType { size: layout.size, shape: c_abi::Shape::Aggregate(fields) })
}

fn scalar_c_type(layouts: &Layouts<'_>, leaf: Leaf) -> CType {
    let kind = match leaf.ty {
        Type::F32 | Type::F64 => Some(Kind::Float),
        Type::Mlir(id) => Scalar::of(&layouts.mlir_types[id.index()]).map(|scalar| match scalar {
            Scalar { name: Scalar::LONG_DOUBLE, .. } => Kind::LongDouble,
            Scalar { is_vector: true, .. } => Kind::Vector,
            Scalar { is_float: true, .. } => Kind::Float,
            _ => Kind::Integer,
        }),
        _ => Some(Kind::Integer),
    };
    CType { size: leaf.size, shape: kind.map_or(c_abi::Shape::Opaque, c_abi::Shape::Scalar) }
}

/// A scalar that LLVM puts in such a register.
fn leaf_for(layouts: &mut Layouts<'_>, Register { offset, size, kind }: Register) -> Leaf {
    let (text, class) = match kind {
        Kind::Integer => return Leaf::new(offset, integer_of_size(size)),
        Kind::Float => return Leaf::new(offset, if size <= 4 { Type::F32 } else { Type::F64 }),
        Kind::LongDouble => ("f80".to_owned(), MlirClass::Number),
        Kind::Vector => {
            let shaped = Shaped { extents: vec![Some(size / 8)], element: "f64".into() };
            (format!("vector<{}xf64>", size / 8), MlirClass::Vector(shaped))
        }
    };
    let storage = Some(Storage { size, align: size, has_pointers: false });
    let (id, _) = layouts.mlir_types.insert_full(MlirType { text, class, storage });
    Leaf { offset, size, ty: Type::Mlir(MlirTypeId(id as u32)) }
}

/// Whether an integer is signed, or an enum or a wrapper that C takes as one.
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
