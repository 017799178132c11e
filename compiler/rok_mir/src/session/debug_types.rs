//! Describes types to a debugger. `rok_backtrace/gdb_printers.py` reads the members that are named here.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use rok_diagnostics::FileId;
use rok_hir::{AdtKind, Primitive, Repr};
use rok_ir::{DebugMember, DebugType, DebugTypeId, DebugTypeKind as Kind, Encoding, MlirClass, Shaped, Type};
use rok_types::{Ty, TyKind};
use rustc_hash::FxHashMap;

use super::Session;
use super::functions::shortened;
use crate::layout::{Layout, POINTER_SIZE, Shape, record};

/// Types behind pointers may go on for ever. One that is further than this from any variable shows no members.
const MAX_DISTANCE: usize = 32;
const MAX_TYPES: usize = 10_000;

#[derive(Default)]
pub(super) struct DebugTypes {
    known: FxHashMap<Ty, DebugTypeId>,
    waiting: VecDeque<(Ty, DebugTypeId, usize)>,
    /// That of the type being described.
    distance: usize,
}

pub fn user_files(db: &dyn rok_types::Db) -> Vec<FileId> {
    let defs = rok_hir::local_defs(db).iter().chain(rok_hir::dependency_defs(db));
    BTreeSet::from_iter(defs.map(|def| def.placement(db)).flat_map(|it| [it.file(), it.extent.file]))
        .into_iter()
        .collect()
}

impl Session<'_> {
    pub fn debug_type(&mut self, ty: Ty) -> DebugTypeId {
        self.debug_types.distance = 0;
        let id = self.reserve(ty);
        while let Some((ty, id, distance)) = self.debug_types.waiting.pop_front() {
            self.debug_types.distance = distance;
            let Ok(layout) = self.layouts.of(ty) else { continue };
            self.program.debug.types[id.index()].size = layout.size;
            if distance <= MAX_DISTANCE && self.program.debug.types.len() <= MAX_TYPES {
                self.program.debug.types[id.index()].kind = self.describe(ty, &layout);
            }
        }
        id
    }

    fn reserve(&mut self, ty: Ty) -> DebugTypeId {
        self.debug_types.known.get(&ty).copied().unwrap_or_else(|| {
            // gdb prints a record of this name as text, with no script.
            let name = if ty == Ty::str() { "&str".to_owned() } else { shortened(ty.display(self.db)) };
            let id = self.add_type(name, 0, Kind::Record(vec![]));
            self.debug_types.known.insert(ty, id);
            self.debug_types.waiting.push_back((ty, id, self.debug_types.distance + 1));
            id
        })
    }

    fn add_type(&mut self, name: impl Into<String>, size: u64, kind: Kind) -> DebugTypeId {
        self.program.debug.types.push(DebugType { name: name.into(), size, kind });
        DebugTypeId(self.program.debug.types.len() as u32 - 1)
    }

    fn pointer_to(&mut self, target: DebugTypeId) -> DebugTypeId {
        self.add_type("", POINTER_SIZE, Kind::Pointer(target))
    }

    fn describe(&mut self, ty: Ty, layout: &Layout) -> Kind {
        match (ty.kind(), &layout.shape, layout.leaves()) {
            (_, Shape::Opaque, [leaf]) if let Type::Mlir(id) = leaf.ty => {
                self.of_mlir_type(ty, id.index(), layout)
            }
            (TyKind::Primitive(Primitive::Str), ..) => {
                let byte = self.reserve(Ty::primitive(Primitive::U8));
                let words = [("data_ptr", self.pointer_to(byte)), ("length", self.reserve(Ty::usize()))];
                Kind::Record(in_words(0, words))
            }
            (TyKind::Primitive(primitive), ..) => Kind::Scalar(encoding(primitive)),
            (TyKind::Adt(_, target), ..) if rok_types::is_raw_pointer(self.db, ty) => {
                Kind::Pointer(self.reserve(target[0]))
            }
            (TyKind::Array { element, .. }, Shape::Array { length, .. }, _) => {
                Kind::Array { element: self.reserve(element), length: *length }
            }
            (_, Shape::Variants { .. }, _) => self.of_variants(ty, layout),
            (TyKind::Adt(..), ..) if let Some(header) = self.header_of(ty) => {
                Kind::Record(in_words(0, [("header", self.pointer_to(header))]))
            }
            (TyKind::Adt(def, _), ..) => {
                let names = field_names(&rok_hir::adt_data(self.db, def).variants[0]);
                Kind::Record(self.members(names, &rok_types::field_types(self.db, ty, 0), layout))
            }
            (TyKind::Tuple(elements), ..) => {
                Kind::Record(self.members((0..).map(position), &elements, layout))
            }
            (TyKind::Function(_) | TyKind::Any(_), ..) => {
                let unit = self.reserve(Ty::unit());
                let (address, number) = (self.pointer_to(unit), self.reserve(Ty::usize()));
                let words = match ty.kind() {
                    TyKind::Any(_) => [("type_id", number), ("value", address)],
                    _ => [("code", address), ("captures", address)],
                };
                Kind::Record(in_words(0, words.into_iter().take(layout.leaves().len())))
            }
            _ => Kind::Record(vec![]),
        }
    }

    fn members(
        &mut self,
        names: impl IntoIterator<Item = String>,
        types: &[Ty],
        layout: &Layout,
    ) -> Vec<DebugMember> {
        let fields = layout.fields().iter().zip(types).zip(names);
        fields
            .map(|((field, ty), name)| DebugMember { name, offset: field.offset, ty: self.reserve(*ty) })
            .collect()
    }

    /// A `tag` whose values are named for the variants, and a member for each variant that holds anything. The one
    /// variant that has no tag of its own is meant by any other value.
    fn of_variants(&mut self, ty: Ty, layout: &Layout) -> Kind {
        let declared = match ty.kind() {
            TyKind::Adt(def, _) => {
                Some(rok_hir::adt_data(self.db, def)).filter(|it| it.kind == AdtKind::Enum)
            }
            _ => None,
        };
        let (mut tags, mut members) = (vec![], vec![]);
        for (index, variant) in layout.variants().iter().enumerate() {
            let written = declared.map(|data| &data.variants[index]);
            let name =
                written.map_or_else(|| shortened(variant.payload.display(self.db)), |it| it.name.to_string());
            tags.extend(variant.tag.map(|tag| (name.clone(), tag)));
            let payload = match (written, variant.payload.kind(), self.layouts.of(variant.payload)) {
                (_, _, Ok(payload)) if payload.size == 0 && variant.tag.is_some() => continue,
                (Some(written), TyKind::Tuple(types), Ok(payload)) => {
                    let fields = self.members(field_names(written), &types, &payload);
                    self.add_type(&*name, payload.size, Kind::Record(fields))
                }
                _ => self.reserve(variant.payload),
            };
            members.push(DebugMember { name, offset: variant.offset, ty: payload });
        }
        match layout.tag() {
            Some(tag) if members.is_empty() && tag.size == layout.size => Kind::Enumeration(tags),
            Some(tag) => {
                let ty = self.add_type("Variant", tag.size, Kind::Enumeration(tags));
                members.insert(0, DebugMember { name: "tag".to_owned(), offset: tag.offset, ty });
                Kind::Record(members)
            }
            None => Kind::Record(members),
        }
    }

    /// The words of a collection's header, in the order that its file in `stdlib/core/collections` gives them.
    fn header_of(&mut self, ty: Ty) -> Option<DebugTypeId> {
        let TyKind::Adt(def, args) = ty.kind() else { return None };
        let (first, element, counts) =
            match (def.is_in_stdlib(self.db), def.name(self.db).as_str(), &args[..]) {
                (true, "List", &[element]) => (0, self.reserve(element), &["len", "capacity"][..]),
                (true, "Deque", &[element]) => (0, self.reserve(element), &["len", "capacity", "head"][..]),
                (true, "Table", &[key, value]) => {
                    (2, self.table_entry(key, value)?, &["start", "end", "len"][..])
                }
                _ => return None,
            };
        let (data, count) = (self.pointer_to(element), self.reserve(Ty::usize()));
        let members =
            in_words(first, [("data", data)].into_iter().chain(counts.iter().map(|name| (*name, count))));
        Some(self.add_type("Header", (first + members.len() as u64) * POINTER_SIZE, Kind::Record(members)))
    }

    fn table_entry(&mut self, key: Ty, value: Ty) -> Option<DebugTypeId> {
        let types = [key, value, Ty::primitive(Primitive::U32)];
        let parts: Vec<Rc<Layout>> =
            types.iter().map(|ty| self.layouts.of(*ty).ok()).collect::<Option<_>>()?;
        let layout = record(parts, Repr::default());
        let members = self.members(["key", "value", "tag"].map(String::from), &types, &layout);
        Some(self.add_type("Entry", layout.size, Kind::Record(members)))
    }

    /// A tensor or a memref is MLIR's descriptor of its buffer.
    fn of_mlir_type(&mut self, ty: Ty, index: usize, layout: &Layout) -> Kind {
        let described = self.layouts.mlir_types[index].clone();
        let is_unsigned = rok_types::has_unsigned_elements(self.db, ty);
        match &described.class {
            MlirClass::Number => {
                number(&described.text, is_unsigned).map_or(Kind::Record(vec![]), |it| it.kind)
            }
            MlirClass::Pointer => Kind::Pointer(self.reserve(Ty::unit())),
            // The lanes of a mask are bits, and those of several dimensions are padded.
            MlirClass::Vector(Shaped { extents, element }) if element != "i1" => {
                match (&extents[..], number(element, is_unsigned)) {
                    (&[Some(length)], Some(DebugType { name, size, kind }))
                        if length * size <= layout.size =>
                    {
                        Kind::Array { element: self.add_type(name, size, kind), length }
                    }
                    _ => Kind::Record(vec![]),
                }
            }
            MlirClass::Tensor(Shaped { extents, element })
            | MlirClass::MemRef(Shaped { extents, element }) => {
                let element = match number(element, is_unsigned) {
                    Some(DebugType { name, size, kind }) => self.add_type(name, size, kind),
                    None => self.reserve(Ty::unit()),
                };
                let (rank, word) = (extents.len() as u64, self.reserve(Ty::primitive(Primitive::Isize)));
                let axes =
                    self.add_type("", rank * POINTER_SIZE, Kind::Array { element: word, length: rank });
                let mut members =
                    in_words(1, [("data", self.pointer_to(element)), ("offset", word), ("extents", axes)]);
                members.extend(in_words(3 + rank, [("strides", axes)]));
                Kind::Record(members)
            }
            _ => Kind::Record(vec![]),
        }
    }
}

/// A float that is narrower than `f32` is described as its bits, under its own name.
fn number(text: &str, is_unsigned: bool) -> Option<DebugType> {
    let (name, size, encoding) = match text {
        "i1" => ("bool".to_owned(), 1, Encoding::Bool),
        "f32" => (text.to_owned(), 4, Encoding::Float),
        "f64" => (text.to_owned(), 8, Encoding::Float),
        "f16" | "bf16" => (text.to_owned(), 2, Encoding::Unsigned),
        "index" => (text.to_owned(), POINTER_SIZE, Encoding::Signed),
        _ => {
            let bits: u64 =
                text.strip_prefix('i')?.parse().ok().filter(|bits| [8, 16, 32, 64].contains(bits))?;
            let (letter, encoding) =
                if is_unsigned { ('u', Encoding::Unsigned) } else { ('i', Encoding::Signed) };
            (format!("{letter}{bits}"), bits / 8, encoding)
        }
    };
    Some(DebugType { name, size, kind: Kind::Scalar(encoding) })
}

fn encoding(primitive: Primitive) -> Encoding {
    match primitive {
        Primitive::Bool => Encoding::Bool,
        Primitive::Char => Encoding::Char,
        _ if primitive.is_float() => Encoding::Float,
        _ if primitive.is_signed() => Encoding::Signed,
        _ => Encoding::Unsigned,
    }
}

/// Members of one word each, from the word `first` on.
fn in_words<'a>(first: u64, members: impl IntoIterator<Item = (&'a str, DebugTypeId)>) -> Vec<DebugMember> {
    let member = |(word, (name, ty)): (u64, (&str, _))| DebugMember {
        name: name.into(),
        offset: word * POINTER_SIZE,
        ty,
    };
    (first..).zip(members).map(member).collect()
}

/// gdb takes members of these names for those of a tuple.
fn position(index: usize) -> String {
    format!("__{index}")
}

fn field_names(variant: &rok_hir::Variant) -> Vec<String> {
    match variant.shape {
        rok_hir::VariantShape::Tuple => (0..variant.fields.len()).map(position).collect(),
        _ => variant.fields.iter().map(|field| field.name.to_string()).collect(),
    }
}
