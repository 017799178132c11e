//! Questions about MIR types, and the making of new MLIR ones.

use std::cell::RefCell;
use std::rc::Rc;

use rok_ir::{MlirClass, MlirType, MlirTypeId, Type};
use rok_ops::TypeText;
use rustc_hash::FxHashMap;

const SCALARS: [(Type, &str, u64); 9] = [
    (Type::Bool, "i1", 1),
    (Type::I8, "i8", 1),
    (Type::I16, "i16", 2),
    (Type::I32, "i32", 4),
    (Type::I64, "i64", 8),
    (Type::I128, "i128", 16),
    (Type::F32, "f32", 4),
    (Type::F64, "f64", 8),
    (Type::Ptr, "!llvm.ptr", 8),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Number,
    Pointer,
    Vector,
    Tensor,
    MemRef,
    Other,
}

pub struct Types<'h> {
    resolve: &'h dyn Fn(&str) -> Option<MlirType>,
    /// Each type, and whether it is a leaf.
    table: RefCell<Vec<(Rc<MlirType>, bool)>>,
    by_text: RefCell<FxHashMap<String, MlirTypeId>>,
}

impl<'h> Types<'h> {
    pub fn new(table: Vec<MlirType>, resolve: &'h dyn Fn(&str) -> Option<MlirType>) -> Self {
        let types = Types { resolve, table: RefCell::default(), by_text: RefCell::default() };
        table.into_iter().for_each(|ty| _ = types.add(ty));
        types
    }

    pub fn into_table(self) -> Vec<MlirType> {
        self.table.into_inner().into_iter().map(|(ty, _)| Rc::unwrap_or_clone(ty)).collect()
    }

    fn add(&self, ty: MlirType) -> MlirTypeId {
        let is_value = matches!(ty.class, MlirClass::Number | MlirClass::Vector(_) | MlirClass::Tensor(_));
        let is_leaf = is_value && TypeText(&ty.text).element_or_self().is_float();
        let id = MlirTypeId(self.table.borrow().len() as u32);
        self.by_text.borrow_mut().insert(ty.text.clone(), id);
        self.table.borrow_mut().push((Rc::new(ty), is_leaf));
        id
    }

    fn mlir(&self, ty: Type) -> Option<Rc<MlirType>> {
        if let Type::Mlir(id) = ty { Some(self.table.borrow()[id.index()].0.clone()) } else { None }
    }

    /// `text` is as MLIR prints it. The back end reports one that MLIR does not know.
    pub fn named(&self, text: &str) -> Type {
        if let Some((scalar, ..)) = SCALARS.iter().find(|(_, name, _)| *name == text) {
            return *scalar;
        }
        let known = self.by_text.borrow().get(text).copied();
        let unknown = || MlirType { text: text.to_owned(), class: MlirClass::Other, storage: None };
        Type::Mlir(known.unwrap_or_else(|| self.add((self.resolve)(text).unwrap_or_else(unknown))))
    }

    pub fn text(&self, ty: Type) -> String {
        let scalar =
            || SCALARS.iter().filter(|(scalar, ..)| *scalar == ty).map(|(_, name, _)| *name).collect();
        self.mlir(ty).map_or_else(scalar, |mlir| mlir.text.clone())
    }

    pub fn index(&self) -> Type {
        self.named("index")
    }

    pub fn form(&self, ty: Type) -> Form {
        match self.mlir(ty).as_ref().map(|mlir| &mlir.class) {
            None if ty == Type::Ptr => Form::Pointer,
            None | Some(MlirClass::Number) => Form::Number,
            Some(MlirClass::Pointer) => Form::Pointer,
            Some(MlirClass::Vector(_)) => Form::Vector,
            Some(MlirClass::Tensor(_)) => Form::Tensor,
            Some(MlirClass::MemRef(_)) => Form::MemRef,
            Some(_) => Form::Other,
        }
    }

    /// Whether it is a float, or a vector or a tensor of floats.
    pub fn is_leaf(&self, ty: Type) -> bool {
        match ty {
            Type::Mlir(id) => self.table.borrow()[id.index()].1,
            _ => matches!(ty, Type::F32 | Type::F64),
        }
    }

    pub fn is_tensor(&self, ty: Type) -> bool {
        self.form(ty) == Form::Tensor
    }

    pub fn is_address(&self, ty: Type) -> bool {
        matches!(self.form(ty), Form::Pointer | Form::MemRef)
    }

    fn shaped(&self, ty: Type) -> Option<rok_ir::Shaped> {
        match &self.mlir(ty)?.class {
            MlirClass::Vector(shaped) | MlirClass::Tensor(shaped) | MlirClass::MemRef(shaped) => {
                Some(shaped.clone())
            }
            _ => None,
        }
    }

    /// A dynamic extent is `None`. A scalar has no extents.
    pub fn extents(&self, ty: Type) -> Vec<Option<u64>> {
        self.shaped(ty).map_or(vec![], |shaped| shaped.extents)
    }

    /// The number of elements, if the type says.
    pub fn count(&self, ty: Type) -> Option<u64> {
        let extents = self.extents(ty);
        if extents.contains(&Some(0)) { Some(0) } else { extents.into_iter().product() }
    }

    /// A scalar is its own element.
    pub fn element(&self, ty: Type) -> Type {
        self.shaped(ty).map_or(ty, |shaped| self.named(&shaped.element))
    }

    pub fn float_width(&self, ty: Type) -> Option<u64> {
        TypeText(&self.text(ty)).element_or_self().float_width()
    }

    /// `container` is `tensor`, `vector` or `memref`.
    pub fn of_shape(&self, container: &str, extents: &[Option<u64>], element: Type) -> Type {
        let spelt = |extent: &Option<u64>| extent.map_or("?x".to_owned(), |extent| format!("{extent}x"));
        let extents: String = extents.iter().map(spelt).collect();
        self.named(&format!("{container}<{extents}{}>", self.text(element)))
    }

    pub fn tensor(&self, extents: &[Option<u64>], element: Type) -> Type {
        self.of_shape("tensor", extents, element)
    }

    /// A scalar, a vector or a tensor like `ty`, with other elements.
    pub fn with_element(&self, ty: Type, element: Type) -> Type {
        match self.form(ty) {
            Form::Vector => self.of_shape("vector", &self.extents(ty), element),
            Form::Tensor => self.tensor(&self.extents(ty), element),
            _ => element,
        }
    }

    /// The bytes that a value takes in memory.
    pub fn size(&self, ty: Type) -> u64 {
        match self.mlir(ty) {
            Some(mlir) => mlir.storage.map_or(0, |storage| storage.size),
            None => SCALARS.iter().filter(|(scalar, ..)| *scalar == ty).map(|(.., size)| size).sum(),
        }
    }

    pub fn has_pointers(&self, ty: Type) -> bool {
        self.mlir(ty).map_or(ty == Type::Ptr, |mlir| mlir.storage.is_some_and(|storage| storage.has_pointers))
    }
}
