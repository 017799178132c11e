//! The records of the tape, and the code that pushes and pops them.
//!
//! The tape has two stacks: a packed one that the collector skips, and one for the records that hold pointers. The
//! offsets here are those of `Stack` in the `autodiff` package.

use indexmap::IndexMap;
use rok_ir::{Access, Comparison, Op, Type, Value};

use crate::emit::{Emitter, access};
use crate::types::Types;
use crate::{Host, TapeFunctions};

const STACK_SIZE: u64 = 48;
const TOP: u64 = 0;
const LIMIT: u64 = 8;
const CURSOR: u64 = 16;
const FLOOR: u64 = 24;

/// An alias class that no other memory has.
const HEADER_CLASS: u32 = u32::MAX;

/// What the forward sweep saves for the reverse one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Saved {
    Value(Value),
    Extent(Value, usize),
    /// What the instruction at this position of the block found out about memory.
    Cell(usize),
    /// The number of the recorded block that ran before this one.
    Predecessor,
}

/// What is saved for one run of a block, or of a whole function.
pub struct Record {
    alias_class: u32,
    fields: IndexMap<Saved, (Type, Access)>,
    size: u64,
    has_pointers: bool,
}

impl Record {
    /// A record is written once, like the captures of a closure.
    pub fn new(host: &Host) -> Record {
        Record { alias_class: host.immutable_class, fields: IndexMap::new(), size: 0, has_pointers: false }
    }

    /// Makes room for it, unless there is some.
    pub fn access(&mut self, types: &Types, saved: Saved, ty: Type) -> Access {
        let field = self.fields.entry(saved).or_insert_with(|| {
            let align = if types.has_pointers(ty) { 8 } else { 2 };
            let offset = self.size.next_multiple_of(align);
            (self.size, self.has_pointers) = (offset + types.size(ty), self.has_pointers || align == 8);
            (ty, Access { alias_class: Some(self.alias_class), ..access(offset, align) })
        });
        field.1
    }

    pub fn has(&self, saved: Saved) -> bool {
        self.fields.contains_key(&saved)
    }

    pub fn fields(&self) -> impl Iterator<Item = (Saved, Type)> {
        self.fields.iter().map(|(saved, (ty, _))| (*saved, *ty))
    }

    fn stride(&self) -> i64 {
        self.size.next_multiple_of(if self.has_pointers { 8 } else { 2 }) as i64
    }

    fn header(&self, field: u64) -> Access {
        Access {
            alias_class: Some(HEADER_CLASS),
            ..access(u64::from(self.has_pointers) * STACK_SIZE + field, 8)
        }
    }

    /// `values` has one for each field.
    pub fn push(&self, out: &mut Emitter, functions: TapeFunctions, tape: Value, values: &[Value]) {
        if values.is_empty() {
            return;
        }
        let [top, limit] = [TOP, LIMIT]
            .map(|field| out.value(Op::Load { address: tape, access: self.header(field) }, Type::Ptr));
        let stride = out.integer(self.stride());
        let end = out.advanced(top, stride, 1);
        let is_full = out.compare(Comparison::LessUnsigned, limit, end);
        let address = out.when(is_full, &[top], |out| {
            let has_pointers = out.boolean(self.has_pointers);
            out.call(functions.grow, &[tape, has_pointers, stride], &[Type::Ptr])
        })[0];
        let value = out.advanced(address, stride, 1);
        out.effect(Op::Store { address: tape, value, access: self.header(TOP) });
        for ((_, access), &value) in self.fields.values().zip(values) {
            out.effect(Op::Store { address, value, access: *access });
        }
    }

    /// Gives the address of the record.
    pub fn pop(&self, out: &mut Emitter, functions: TapeFunctions, tape: Value) -> Value {
        if self.fields.is_empty() {
            return out.null();
        }
        let [cursor, floor] = [CURSOR, FLOOR]
            .map(|field| out.value(Op::Load { address: tape, access: self.header(field) }, Type::Ptr));
        let is_empty = out.compare(Comparison::Equal, cursor, floor);
        let end = out.when(is_empty, &[cursor], |out| {
            let has_pointers = out.boolean(self.has_pointers);
            out.call(functions.descend, &[tape, has_pointers], &[Type::Ptr])
        })[0];
        let back = out.integer(-self.stride());
        let value = out.advanced(end, back, 1);
        out.effect(Op::Store { address: tape, value, access: self.header(CURSOR) });
        value
    }
}

/// The records of one function.
pub struct Records {
    pub blocks: Vec<Record>,
    /// It is pushed last. It has the values from outside any loop that a loop needs.
    pub exit: Record,
    /// The type of a block's number.
    pub number: Type,
}
