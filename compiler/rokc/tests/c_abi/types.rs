//! Random types, each defined in both rok and C.

use std::fmt::Write;
use std::rc::Rc;

use fastrand::Rng;

use crate::scalars::Scalar;

/// More would only make the programs longer: beyond 16 bytes, every value goes in memory.
const MAX_SCALARS: usize = 10;

#[derive(Clone)]
pub enum Type {
    Scalar(Scalar),
    Enum(Rc<Enum>),
    Array(Rc<Type>, usize),
    Record(Rc<Record>),
}

pub struct Enum {
    pub name: String,
    /// The variants are `V0`, `V1` and so on.
    pub values: Vec<i64>,
    c: String,
}

pub struct Record {
    pub name: String,
    pub kind: RecordKind,
    /// They are `f0`, `f1` and so on.
    pub fields: Vec<Type>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RecordKind {
    Struct,
    Union,
    Transparent,
}

impl Type {
    pub fn rok(&self) -> String {
        match self {
            Type::Scalar(scalar) => scalar.rok.into(),
            Type::Enum(it) => it.name.clone(),
            Type::Array(element, length) => format!("[{}; {length}]", element.rok()),
            Type::Record(it) => it.name.clone(),
        }
    }

    /// With an empty name, this is the type alone.
    pub fn c(&self, name: &str) -> String {
        match self {
            Type::Scalar(scalar) => format!("{} {name}", scalar.c),
            Type::Enum(it) => format!("{} {name}", it.c),
            Type::Array(element, length) => element.c(&format!("{name}[{length}]")),
            Type::Record(it) if it.is_only_in_rok() => it.fields[0].c(name),
            Type::Record(it) if it.kind == RecordKind::Union => format!("union {} {name}", it.name),
            Type::Record(it) => format!("struct {} {name}", it.name),
        }
    }

    fn scalar_count(&self) -> usize {
        match self {
            Type::Scalar(_) | Type::Enum(_) => 1,
            Type::Array(element, length) => element.scalar_count() * length,
            Type::Record(it) => it.fields.iter().map(Type::scalar_count).sum(),
        }
    }
}

impl Record {
    /// C takes a transparent struct as its field, unless that is an array, which C cannot pass.
    pub fn is_only_in_rok(&self) -> bool {
        self.kind == RecordKind::Transparent && !matches!(self.fields[0], Type::Array(..))
    }
}

/// The definitions of all the types that have been made.
#[derive(Default)]
pub struct Definitions {
    pub rok: String,
    pub c: String,
    /// Of the scalars that are made next, how many are floats.
    pub float_share: f32,
    pub makes_unions: bool,
    count: usize,
}

impl Definitions {
    /// The type of a parameter or a result.
    pub fn argument(&mut self, rng: &mut Rng) -> Type {
        if rng.bool() { self.without_parts(rng) } else { self.record(rng, 2) }
    }

    /// What `...` takes. An enum needs no `repr` there, or as any other argument.
    pub fn without_parts(&mut self, rng: &mut Rng) -> Type {
        match rng.u8(..12) {
            0 => self.enumeration(rng, false),
            1 => self.enumeration(rng, true),
            _ => Type::Scalar(Scalar::random(rng, self.float_share)),
        }
    }

    fn field(&mut self, rng: &mut Rng, depth: u32) -> Type {
        match rng.u8(..12) {
            0 => self.enumeration(rng, true),
            1 | 2 if depth > 0 => Type::Array(Rc::new(self.field(rng, depth - 1)), rng.usize(1..=4)),
            3 | 4 if depth > 0 => self.record(rng, depth - 1),
            _ => Type::Scalar(Scalar::random(rng, self.float_share)),
        }
    }

    fn name(&mut self) -> String {
        self.count += 1;
        format!("T{}", self.count)
    }

    fn enumeration(&mut self, rng: &mut Rng, has_repr: bool) -> Type {
        let name = self.name();
        let (repr, integer, values) = match rng.u8(..5) {
            0 if has_repr => ("#[repr(i8)]", Some("int8_t"), vec![-128, -1, 5]),
            1 if has_repr => ("#[repr(u8)]", Some("uint8_t"), vec![0, 200, 255]),
            2 if has_repr => ("#[repr(i16)]", Some("int16_t"), vec![-300, 0, 32767]),
            which => {
                let sets = [[0, 1, 2], [-1, 0, 1], [0, 200, 40_000], [-70_000, 0, 3], [0, 130, 255]];
                (if has_repr { "#[repr(C)]" } else { "" }, None, sets[usize::from(which)].to_vec())
            }
        };
        let variants = |prefix: &str| -> String {
            values.iter().enumerate().map(|(index, value)| format!("{prefix}V{index} = {value}, ")).collect()
        };
        writeln!(self.rok, "{repr} #[derive(Clone, Copy)] enum {name} {{ {}}}", variants("")).unwrap();
        if integer.is_none() {
            writeln!(self.c, "enum {name} {{ {}}};", variants(&name)).unwrap();
        }
        let c = integer.map_or(format!("enum {name}"), String::from);
        Type::Enum(Rc::new(Enum { name, values, c }))
    }

    fn record(&mut self, rng: &mut Rng, depth: u32) -> Type {
        let (kind, count) = match rng.u8(..16) {
            0 => (RecordKind::Struct, 0),
            1 | 2 => (RecordKind::Transparent, 1),
            3..=5 if self.makes_unions => (RecordKind::Union, rng.usize(1..=3)),
            6 => (RecordKind::Struct, rng.usize(4..=8)),
            _ => (RecordKind::Struct, rng.usize(1..=3)),
        };
        let mut fields: Vec<Type> = (0..count).map(|_| self.field(rng, depth)).collect();
        while fields.len() > 1 && fields.iter().map(Type::scalar_count).sum::<usize>() > MAX_SCALARS {
            fields.pop();
        }
        let (repr, attribute) = match rng.u8(..8) {
            _ if kind == RecordKind::Transparent => ("transparent".into(), String::new()),
            0 => ("C, packed".into(), "__attribute__((packed))".into()),
            1 => {
                let align = [2, 4, 8, 16, 16, 16, 32, 64][rng.usize(..8)];
                (format!("C, align({align})"), format!("__attribute__((aligned({align})))"))
            }
            _ => ("C".into(), String::new()),
        };
        let record = Record { name: self.name(), kind, fields };
        self.define(&record, &repr, &attribute);
        Type::Record(Rc::new(record))
    }

    fn define(&mut self, record: &Record, repr: &str, attribute: &str) {
        let Record { name, kind, fields } = record;
        let keyword = if *kind == RecordKind::Union { "union" } else { "struct" };
        let fields = || fields.iter().enumerate();
        let in_rok: String = fields().map(|(index, ty)| format!("f{index}: {}; ", ty.rok())).collect();
        writeln!(self.rok, "#[repr({repr})] {keyword} {name} {{ {in_rok}}}").unwrap();
        if !record.is_only_in_rok() {
            let in_c: String = fields().map(|(index, ty)| ty.c(&format!("f{index}")) + "; ").collect();
            writeln!(self.c, "{keyword} {attribute} {name} {{ {in_c}}};").unwrap();
        }
    }
}
