//! Memory during evaluation, so that the library's own code for strings and lists can run.
//!
//! A block holds whole scalars at byte offsets. Reading one as another type is left to the running program.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rok_hir::{LangItem, Primitive, Site};

use crate::datum::{Datum, MAX_PARTS};
use crate::{Machine, NEEDS_RUNTIME, Outcome};
use rok_types::{Ty, as_lang_type, is_raw_pointer};

const WORD_BYTES: usize = 8;

#[derive(Clone)]
pub(crate) struct Pointer {
    block: Rc<Block>,
    offset: usize,
}

enum Block {
    /// The bytes of a `str`.
    Text(Rc<str>),
    Cells(RefCell<BTreeMap<usize, (Scalar, Datum)>>),
}

/// A type whose layout is known before code generation: a primitive, a pointer, or a list, which is one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Scalar(Ty);

impl Scalar {
    fn byte() -> Scalar {
        Scalar(Ty::primitive(Primitive::U8))
    }

    pub fn size(self) -> usize {
        self.0.as_primitive().map_or(WORD_BYTES, |primitive| {
            primitive.bits().map_or(2 * WORD_BYTES, |bits| bits.div_ceil(8) as usize)
        })
    }

    pub fn alignment(self) -> usize {
        self.size().min(WORD_BYTES)
    }

    pub fn has_pointers(self) -> bool {
        self.0.as_primitive().is_none_or(|primitive| primitive == Primitive::Str)
    }
}

impl Pointer {
    fn to(block: Block) -> Datum {
        Datum::Pointer(Pointer { block: Rc::new(block), offset: 0 })
    }

    pub fn is_same(&self, other: &Pointer) -> bool {
        Rc::ptr_eq(&self.block, &other.block) && self.offset == other.offset
    }

    fn advance(&self, count: i128, size: usize) -> Outcome<Pointer> {
        let offset = isize::try_from(self.offset as i128 + count * size as i128)
            .ok()
            .and_then(|at| usize::try_from(at).ok());
        Ok(Pointer { block: self.block.clone(), offset: offset.ok_or(NEEDS_RUNTIME)? })
    }

    fn read(&self, ty: Scalar) -> Outcome {
        let found = match &*self.block {
            Block::Text(text) => {
                text.as_bytes().get(self.offset).map(|&byte| (Scalar::byte(), Datum::Integer(byte.into())))
            }
            Block::Cells(cells) => cells.borrow().get(&self.offset).cloned(),
        };
        found.filter(|(stored, _)| *stored == ty).map(|(_, value)| value).ok_or(NEEDS_RUNTIME)
    }

    /// Forgets every scalar that the new one overlaps.
    fn write(&self, ty: Scalar, value: Datum) -> Outcome {
        let Block::Cells(cells) = &*self.block else { return Err(NEEDS_RUNTIME) };
        let mut cells = cells.borrow_mut();
        while let Some((&start, (stored, _))) = cells.range(..self.offset + ty.size()).next_back()
            && start + stored.size() > self.offset
        {
            cells.remove(&start);
        }
        cells.insert(self.offset, (ty, value));
        Ok(Datum::Unit)
    }

    fn read_many(&self, ty: Scalar, count: usize) -> Outcome<Vec<Datum>> {
        (0..count as i128).map(|index| self.advance(index, ty.size())?.read(ty)).collect()
    }

    fn write_many(&self, ty: Scalar, values: impl IntoIterator<Item = Datum>) -> Outcome {
        (0..)
            .zip(values)
            .try_fold(Datum::Unit, |_, (index, value)| self.advance(index, ty.size())?.write(ty, value))
    }

    fn bytes(&self, count: usize) -> Outcome<Vec<u8>> {
        self.read_many(Scalar::byte(), count)?.iter().map(|byte| Ok(byte.integer()? as u8)).collect()
    }
}

impl Machine<'_> {
    pub(crate) fn scalar(&self, ty: Ty) -> Outcome<Scalar> {
        let is_scalar = ty.as_primitive().is_some()
            || is_raw_pointer(self.db, ty)
            || as_lang_type(self.db, ty, LangItem::List).is_some();
        if is_scalar { Ok(Scalar(ty)) } else { Err(NEEDS_RUNTIME) }
    }

    fn bulk(&mut self, count: &Datum, site: Site) -> Outcome<usize> {
        let count = Some(count.count()?).filter(|&count| count <= MAX_PARTS).ok_or(NEEDS_RUNTIME)?;
        self.spend_on_elements(count, site).map(|()| count)
    }

    pub(crate) fn memory_intrinsic(
        &mut self,
        name: &str,
        generics: &[Ty],
        args: &[Datum],
        site: Site,
    ) -> Outcome {
        let ty = generics.last().map_or(Ok(Scalar::byte()), |&ty| self.scalar(ty))?;
        let stride = if name.ends_with("_header") { WORD_BYTES } else { ty.size() };
        match (name, args) {
            ("size_of", []) => Ok(Datum::Integer(ty.size() as i128)),
            ("align_of", []) => Ok(Datum::Integer(ty.alignment() as i128)),
            ("has_pointers", []) => Ok(Datum::Bool(ty.has_pointers())),
            ("str_len", [Datum::Str(text)]) => Ok(Datum::Integer(text.len() as i128)),
            ("str_data", [Datum::Str(text)]) => Ok(Pointer::to(Block::Text(text.clone()))),
            ("str_from_parts", [Datum::Pointer(data), length]) => {
                let bytes = data.bytes(self.bulk(length, site)?)?;
                String::from_utf8(bytes).map(|text| Datum::Str(text.into())).map_err(|_| NEEDS_RUNTIME)
            }
            ("allocate", _) => Ok(Pointer::to(Block::Cells(RefCell::default()))),
            // The library writes a null handle only to let go of an element, and never reads it.
            ("zeroed", []) if ty.has_pointers() => Ok(Datum::Undefined),
            ("zero_word", []) => {
                let word = (Scalar(Ty::primitive(Primitive::U64)), Datum::Integer(0));
                Ok(Pointer::to(Block::Cells(RefCell::new(BTreeMap::from([(0, word)])))))
            }
            ("offset", [Datum::Pointer(base), count]) => {
                base.advance(count.integer()?, stride).map(Datum::Pointer)
            }
            ("read", [Datum::Pointer(place)]) => place.read(ty),
            ("write", [Datum::Pointer(place), value]) => place.write(ty, value.clone()),
            ("read_element" | "read_header", [Datum::Pointer(base), index]) => {
                base.advance(index.integer()?, stride)?.read(ty)
            }
            ("write_element" | "write_header", [Datum::Pointer(base), index, value]) => {
                base.advance(index.integer()?, stride)?.write(ty, value.clone())
            }
            ("copy", [_, _, Datum::Integer(0)]) => Ok(Datum::Unit),
            ("copy", [Datum::Pointer(from), Datum::Pointer(to), count]) => {
                to.write_many(ty, from.read_many(ty, self.bulk(count, site)?)?)
            }
            ("fill", [Datum::Pointer(to), value, count]) if ty == Scalar::byte() => {
                to.write_many(ty, std::iter::repeat_n(value.clone(), self.bulk(count, site)?))
            }
            _ => Err(NEEDS_RUNTIME),
        }
    }

    /// The one function of the C library that comparing strings takes.
    pub(crate) fn imported(&mut self, name: &str, args: &[Datum], site: Site) -> Outcome {
        match (name, args) {
            ("memcmp", [Datum::Pointer(left), Datum::Pointer(right), count]) => {
                let count = self.bulk(count, site)?;
                Ok(Datum::Integer(left.bytes(count)?.cmp(&right.bytes(count)?) as i128))
            }
            ("rok_extend_text", [Datum::Pointer(text), length, _]) => {
                let copy = Pointer { block: Block::Cells(RefCell::default()).into(), offset: 0 };
                copy.write_many(Scalar::byte(), text.read_many(Scalar::byte(), self.bulk(length, site)?)?)?;
                Ok(Datum::Pointer(copy))
            }
            _ => Err(NEEDS_RUNTIME),
        }
    }
}
