//! Finds the layout of each concrete type, once.

use std::rc::Rc;

use indexmap::IndexSet;
use rok_hir::{AdtKind, DefId, Primitive, Repr};
use rok_ir::{MlirType, MlirTypeId, Type};
use rok_types::{Db, Ty, TyKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::records::{array, record, union};
use super::variants::{Case, choice};
use super::{Layout, Leaf, Niche, Shape};
use crate::limits::{MAX_TYPE_DEPTH, MAX_VALUE_SIZE};

/// Why a type has no layout.
#[derive(Clone, Debug)]
pub enum Problem {
    TooLarge(Ty),
    TooDeep,
    ContainsItself(Ty),
    Unstorable { container: Option<Ty>, part: Ty },
    Unpackable { ty: Ty, field: Ty },
    BadMlirType { ty: Ty, reason: String },
    NotConcrete(Ty),
}

type Outcome = Result<Rc<Layout>, Problem>;

pub struct Layouts<'db> {
    db: &'db dyn Db,
    known: FxHashMap<Ty, Outcome>,
    in_progress: FxHashSet<Ty>,

    pub mlir_types: IndexSet<MlirType>,
    /// Whether floats never travel as the bits of an integer or a pointer, where a derivative could not follow them.
    pub keeps_floats_apart: bool,
}

impl<'db> Layouts<'db> {
    pub fn new(db: &'db dyn Db) -> Self {
        let (known, in_progress, mlir_types) = Default::default();
        Layouts { db, known, in_progress, mlir_types, keeps_floats_apart: rok_hir::uses_autodiff(db) }
    }

    pub fn of(&mut self, ty: Ty) -> Outcome {
        if let Some(outcome) = self.known.get(&ty) {
            return outcome.clone();
        }
        if self.in_progress.len() > MAX_TYPE_DEPTH || ty.size() > Ty::MAX_SIZE {
            return Err(Problem::TooDeep);
        }
        if !self.in_progress.insert(ty) {
            return Err(Problem::ContainsItself(ty));
        }
        let outcome = self.compute(ty).and_then(|layout| checked(ty, layout));
        self.in_progress.remove(&ty);

        self.known.insert(ty, outcome.clone());
        outcome
    }

    fn compute(&mut self, ty: Ty) -> Result<Layout, Problem> {
        if let Some(resolved) = rok_types::mlir_type_of(self.db, ty) {
            return Ok(self.of_mlir_type(ty, resolved.map_err(|reason| Problem::BadMlirType { ty, reason })?));
        }
        Ok(match ty.kind() {
            TyKind::Primitive(primitive) => of_primitive(primitive),
            TyKind::Never | TyKind::None => record(vec![], Repr::default()),
            TyKind::Tuple(_) => record(self.of_parts(ty)?, Repr::default()),
            TyKind::Array { element, length } => match length.kind() {
                TyKind::Integer(length) => array(self.of(element)?, length.try_into().unwrap_or(u64::MAX)),
                _ => return Err(Problem::NotConcrete(ty)),
            },
            // A raw pointer may be null, so only a sum that holds it directly takes that for `none`.
            TyKind::Adt(..) if rok_types::is_raw_pointer(self.db, ty) => Layout::of_scalars(&[Type::Ptr]),
            TyKind::Adt(def, _) => self.of_adt(ty, def)?,
            TyKind::Sum(_) => self.of_sum(ty)?,
            TyKind::Function(function) if function.is_c => Layout::of_nonzero(&[Type::Ptr]),
            TyKind::Function(_) => Layout { has_code: true, ..Layout::of_nonzero(&[Type::Ptr, Type::Ptr]) },
            TyKind::Any(_) => Layout { has_code: true, ..Layout::of_nonzero(&[Type::I64, Type::Ptr]) },
            _ => return Err(Problem::NotConcrete(ty)),
        })
    }

    fn of_parts(&mut self, ty: Ty) -> Result<Vec<Rc<Layout>>, Problem> {
        self.parts(ty).into_iter().map(|part| self.of(part)).collect()
    }

    /// The types that a value holds directly: its fields, its elements or its payloads.
    fn parts(&self, ty: Ty) -> Vec<Ty> {
        let fields = |variant| rok_types::field_types(self.db, ty, variant);
        match ty.kind() {
            TyKind::Tuple(elements) => elements.to_vec(),
            TyKind::Array { element, .. } => vec![element],
            TyKind::Sum(_) => rok_types::sum::alternatives(self.db, ty).to_vec(),
            TyKind::Adt(def, _) => match rok_hir::adt_data(self.db, def) {
                data if data.kind == AdtKind::Enum => (0..data.variants.len() as u32)
                    .map(|variant| Ty::new(TyKind::Tuple(fields(variant))))
                    .collect(),
                _ => fields(0).to_vec(),
            },
            _ => vec![],
        }
    }

    fn of_adt(&mut self, ty: Ty, def: DefId) -> Result<Layout, Problem> {
        let data = rok_hir::adt_data(self.db, def);
        if let Some(&(_, field)) = rok_types::unpackable_fields(self.db, ty).first() {
            return Err(Problem::Unpackable { ty, field });
        }
        match data.kind {
            AdtKind::Struct => self.of_struct(ty, def, data.repr),
            AdtKind::Union => Ok(union(self.of_parts(ty)?, data.repr)),
            AdtKind::Enum => {
                let tags = rok_types::discriminants(self.db, def).iter().copied();
                Ok(choice(&self.cases(ty, tags)?, data.repr, self.keeps_floats_apart))
            }
        }
    }

    fn of_struct(&mut self, ty: Ty, def: DefId, repr: Repr) -> Result<Layout, Problem> {
        let mut layout = record(self.of_parts(ty)?, repr);
        // The library promises that a struct of one pointer is never null, and that a `Ptr<Self>` is a header.
        if let [only] = self.parts(ty)[..]
            && def.is_in_stdlib(self.db)
            && rok_types::is_raw_pointer(self.db, only)
        {
            layout.niche = Layout::of_nonzero(&[Type::Ptr]).niche;
            layout.handles = matches!(only.kind(), TyKind::Adt(_, target) if *target == [ty]).into();
        }
        if let (Some(start), &[leaf]) = (rok_types::declared_niche(self.db, ty), layout.leaves()) {
            let leaf = Leaf { ty: crate::ssa::integer_of_size(leaf.size), ..leaf };
            layout.niche = Some(Niche { leaf, start, count: 1 });
        }
        Ok(layout)
    }

    /// The tags count down, so that zeroed memory holds `none`.
    fn of_sum(&mut self, ty: Ty) -> Result<Layout, Problem> {
        let count = self.parts(ty).len() as i128;
        let mut cases = self.cases(ty, (0..count).rev())?;
        if let [pointer, none] = &mut cases[..]
            && none.payload.is_none()
            && rok_types::is_raw_pointer(self.db, pointer.payload)
        {
            pointer.layout = Rc::new(Layout::of_nonzero(&[Type::Ptr]));
        }
        Ok(choice(&cases, Repr::default(), self.keeps_floats_apart))
    }

    fn cases(&mut self, ty: Ty, tags: impl Iterator<Item = i128>) -> Result<Vec<Case>, Problem> {
        let payloads = self.parts(ty).into_iter().zip(tags);
        payloads.map(|(payload, tag)| Ok(Case { tag, payload, layout: self.of(payload)? })).collect()
    }

    fn of_mlir_type(&mut self, ty: Ty, resolved: MlirType) -> Layout {
        let storage = resolved.storage;
        let id = MlirTypeId(self.mlir_types.insert_full(resolved).0 as u32);
        let (size, align) = storage.map_or((0, 1), |storage| (storage.size, storage.align.max(1)));
        Layout {
            size: size.next_multiple_of(align),
            align,
            leaves: Some(vec![Leaf { offset: 0, size, ty: Type::Mlir(id) }]),
            has_pointers: storage.is_some_and(|storage| storage.has_pointers),
            unstorable: storage.is_none().then_some(ty),
            has_code: false,
            handles: 0,
            niche: None,
            shape: Shape::Opaque,
        }
    }
}

fn checked(ty: Ty, layout: Layout) -> Outcome {
    let is_in_registers = matches!(ty.kind(), TyKind::Tuple(_)) && !layout.is_in_memory();
    match layout.unstorable {
        _ if layout.size > MAX_VALUE_SIZE => Err(Problem::TooLarge(ty)),
        Some(part) if part != ty && !is_in_registers => {
            Err(Problem::Unstorable { container: Some(ty), part })
        }
        _ => Ok(Rc::new(layout)),
    }
}

fn of_primitive(primitive: Primitive) -> Layout {
    let with_niche = |ty, carrier, start, count| {
        let niche = Niche { leaf: Leaf::new(0, carrier), start, count };
        Layout { niche: Some(niche), ..Layout::of_scalars(&[ty]) }
    };
    match primitive {
        Primitive::Str => Layout::of_nonzero(&[Type::Ptr, Type::I64]),
        Primitive::Bool => with_niche(Type::Bool, Type::I8, 2, 254),
        // The surrogates are not characters.
        Primitive::Char => with_niche(Type::I32, Type::I32, 0xD800, 0x800),
        _ => Layout::of_scalars(&[scalar_type(primitive)]),
    }
}

/// The scalar that carries anything but a `str`.
pub fn scalar_type(primitive: Primitive) -> Type {
    match primitive {
        Primitive::Bool => Type::Bool,
        Primitive::F32 => Type::F32,
        Primitive::F64 => Type::F64,
        _ => crate::ssa::integer_of_size((primitive.bits().unwrap_or(64) / 8).into()),
    }
}
