//! Memory during evaluation, so that the library's own code for strings and collections can run.
//!
//! A block holds whole values of one type. An access as any other type is left to the running program.

use std::cell::RefCell;
use std::rc::Rc;

use rok_hir::{Primitive, Site};

use super::datum::{Datum, MAX_PARTS};
use super::{Machine, NEEDS_RUNTIME, Outcome};
use crate::Ty;

#[derive(Clone)]
pub(super) struct Pointer {
    block: Rc<Block>,
    index: usize,
}

enum Block {
    /// The bytes of a `str`.
    Text(Rc<str>),
    Values(Ty, RefCell<Vec<Datum>>),
}

fn byte() -> Ty {
    Ty::primitive(Primitive::U8)
}

impl Pointer {
    fn new(block: Block) -> Datum {
        Datum::Pointer(Pointer { block: Rc::new(block), index: 0 })
    }

    fn element(&self) -> Ty {
        if let Block::Values(element, _) = *self.block { element } else { byte() }
    }

    /// The pointer `count` values of type `ty` further on.
    fn offset(&self, ty: Ty, count: i128) -> Outcome<Pointer> {
        let index = usize::try_from(self.index as i128 + count).ok().filter(|_| ty == self.element());
        Ok(Pointer { block: self.block.clone(), index: index.ok_or(NEEDS_RUNTIME)? })
    }

    fn read(&self) -> Outcome {
        let value = match &*self.block {
            Block::Text(text) => text.as_bytes().get(self.index).map(|&byte| Datum::Integer(byte.into())),
            Block::Values(_, values) => values.borrow().get(self.index).cloned(),
        };
        value.filter(|value| !matches!(value, Datum::Undefined)).ok_or(NEEDS_RUNTIME)
    }

    fn write(&self, value: Datum) -> Outcome {
        let Block::Values(_, values) = &*self.block else { return Err(NEEDS_RUNTIME) };
        *values.borrow_mut().get_mut(self.index).ok_or(NEEDS_RUNTIME)? = value;
        Ok(Datum::Unit)
    }

    fn read_many(&self, ty: Ty, count: usize) -> Outcome<Vec<Datum>> {
        (0..count).map(|index| self.offset(ty, index as i128)?.read()).collect()
    }

    fn bytes(&self, count: usize) -> Outcome<Vec<u8>> {
        self.read_many(byte(), count)?.iter().map(|byte| Ok(byte.integer()? as u8)).collect()
    }

    fn write_many(&self, ty: Ty, values: impl IntoIterator<Item = Datum>) -> Outcome {
        (0..).zip(values).try_fold(Datum::Unit, |_, (index, value)| self.offset(ty, index)?.write(value))
    }

    /// A word of a collection's header, which is allocated as words.
    fn header_word(&self, word: &Datum) -> Outcome<Pointer> {
        self.offset(Ty::usize(), word.integer()?)
    }
}

impl Machine<'_> {
    fn bulk(&mut self, count: &Datum, site: Site) -> Outcome<usize> {
        let count = Some(count.count()?).filter(|&count| count <= MAX_PARTS).ok_or(NEEDS_RUNTIME)?;
        self.spend_on_elements(count, site).map(|()| count)
    }

    pub(super) fn memory_intrinsic(&mut self, name: &str, generics: &[Ty], args: &[Datum], site: Site) -> Outcome {
        let ty = generics.last().copied().unwrap_or_else(byte);
        match (name, args) {
            ("str_len", [Datum::Str(text)]) => Ok(Datum::Integer(text.len() as i128)),
            ("str_data", [Datum::Str(text)]) => Ok(Pointer::new(Block::Text(text.clone()))),
            ("str_from_parts", [Datum::Pointer(data), length]) => {
                let bytes = data.bytes(self.bulk(length, site)?)?;
                String::from_utf8(bytes).map(|text| Datum::Str(text.into())).map_err(|_| NEEDS_RUNTIME)
            }
            ("allocate", [count]) => {
                Ok(Pointer::new(Block::Values(ty, RefCell::new(vec![Datum::Undefined; self.bulk(count, site)?]))))
            }
            ("offset", [Datum::Pointer(base), count]) => base.offset(ty, count.integer()?).map(Datum::Pointer),
            ("read", [Datum::Pointer(place)]) => place.offset(ty, 0)?.read(),
            ("write", [Datum::Pointer(place), value]) => place.offset(ty, 0)?.write(value.clone()),
            ("read_element", [Datum::Pointer(base), index]) => base.offset(ty, index.integer()?)?.read(),
            ("write_element", [Datum::Pointer(base), index, value]) => base.offset(ty, index.integer()?)?.write(value.clone()),
            ("read_header", [Datum::Pointer(header), word]) => header.header_word(word)?.read(),
            ("write_header", [Datum::Pointer(header), word, value]) => header.header_word(word)?.write(value.clone()),
            ("copy", [_, _, Datum::Integer(0)]) => Ok(Datum::Unit),
            ("copy", [Datum::Pointer(from), Datum::Pointer(to), count]) => to.write_many(ty, from.read_many(ty, self.bulk(count, site)?)?),
            ("fill", [Datum::Pointer(to), value, count]) if ty == byte() => {
                to.write_many(ty, std::iter::repeat_n(value.clone(), self.bulk(count, site)?))
            }
            _ => Err(NEEDS_RUNTIME),
        }
    }

    /// The one function of the C library that comparing strings takes.
    pub(super) fn imported(&mut self, name: &str, args: &[Datum], site: Site) -> Outcome {
        let ("memcmp", [Datum::Pointer(left), Datum::Pointer(right), count]) = (name, args) else { return Err(NEEDS_RUNTIME) };
        let count = self.bulk(count, site)?;
        Ok(Datum::Integer(left.bytes(count)?.cmp(&right.bytes(count)?) as i128))
    }
}
