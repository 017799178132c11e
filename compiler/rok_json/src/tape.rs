//! A document as a flat list of nodes, each container before its contents, from which rok builds its own values.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde_core::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

/// The `json` package has the same numbers.
#[derive(Clone, Copy)]
#[repr(u64)]
enum Kind {
    Null = 0,
    Bool = 1,
    Signed = 2,
    Unsigned = 3,
    Float = 4,
    String = 5,
    Array = 6,
    /// Followed by a string and a value for each member.
    Object = 7,
}

#[repr(C)]
pub struct Node {
    kind: Kind,
    /// The bits of a scalar, or the length of a string or a container.
    payload: u64,
}

#[derive(Default)]
pub struct Tape {
    pub(crate) nodes: Vec<Node>,
    pub(crate) text: String,
}

impl Tape {
    fn push<E>(&mut self, kind: Kind, payload: u64) -> Result<(), E> {
        self.nodes.push(Node { kind, payload });
        Ok(())
    }

    /// `next` appends one more element or member, if there is one.
    fn container<E>(
        &mut self,
        kind: Kind,
        mut next: impl FnMut(&mut Self) -> Result<bool, E>,
    ) -> Result<(), E> {
        let start = self.nodes.len();
        self.push(kind, 0)?;
        while next(self)? {
            self.nodes[start].payload += 1;
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Tape {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Tape {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.push(Kind::Null, 0)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.push(Kind::Bool, value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.push(Kind::Signed, value.cast_unsigned())
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.push(Kind::Unsigned, value)
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.push(Kind::Float, value.to_bits())
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.text.push_str(value);
        self.push(Kind::String, value.len() as u64)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        self.container(Kind::Array, |tape| Ok(elements.next_element_seed(tape)?.is_some()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        self.container(Kind::Object, |tape| match members.next_key_seed(&mut *tape)? {
            Some(()) => members.next_value_seed(tape).map(|()| true),
            None => Ok(false),
        })
    }
}
