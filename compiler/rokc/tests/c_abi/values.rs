//! Random values: how each language writes one, and how it checks that it was given one.

use fastrand::Rng;

use crate::scalars::{Kind, Scalar};
use crate::types::{RecordKind, Type};

/// One text in each language.
#[derive(Clone, Default)]
pub struct Code {
    pub rok: String,
    pub c: String,
}

impl Code {
    pub fn same(text: &str) -> Code {
        Code { rok: text.into(), c: text.into() }
    }

    pub fn append(&mut self, more: &Code) {
        self.rok += &more.rok;
        self.c += &more.c;
    }
}

pub struct Value {
    pub ty: Type,
    /// The variable that the checks read.
    pub name: String,
    pub expression: Code,
    /// Statements that report each scalar which differs.
    pub checks: Code,
    pub check_count: usize,
}

impl Value {
    /// Its checks are numbered from `first_check`.
    pub fn random(rng: &mut Rng, ty: Type, name: &str, first_check: usize) -> Value {
        let mut maker = Maker { rng, checks: Code::default(), next_check: first_check };
        let mut expression = maker.value(&ty, &Code::same(name));
        if expression.c.starts_with('{') {
            expression.c = format!("({}){}", ty.c(""), expression.c);
        }
        let check_count = maker.next_check - first_check;
        Value { ty, name: name.into(), expression, checks: maker.checks, check_count }
    }
}

struct Maker<'a> {
    rng: &'a mut Rng,
    checks: Code,
    next_check: usize,
}

impl Maker<'_> {
    fn value(&mut self, ty: &Type, place: &Code) -> Code {
        let within =
            |step: &str| Code { rok: format!("{}{step}", place.rok), c: format!("{}{step}", place.c) };
        match ty {
            Type::Scalar(scalar) => self.scalar(*scalar, place),
            Type::Enum(it) => {
                let index = self.rng.usize(..it.values.len());
                self.check_integer(place, it.values[index]);
                Code { rok: format!("{}::V{index}", it.name), c: it.values[index].to_string() }
            }
            Type::Array(element, length) => {
                let mut elements = Code::default();
                for index in 0..*length {
                    let Code { rok, c } = self.value(element, &within(&format!("[{index}]")));
                    elements.append(&Code { rok: rok + ", ", c: c + ", " });
                }
                Code { rok: format!("[{}]", elements.rok), c: format!("{{{}}}", elements.c) }
            }
            Type::Record(it) if it.is_only_in_rok() => {
                let inner = self.value(&it.fields[0], &Code { c: place.c.clone(), ..within(".f0") });
                Code { rok: format!("{} {{ f0: {} }}", it.name, inner.rok), c: inner.c }
            }
            Type::Record(it) => {
                let chosen = (it.kind == RecordKind::Union).then(|| self.rng.usize(..it.fields.len()));
                let mut fields = Code::default();
                for index in chosen.map_or(0..it.fields.len(), |only| only..only + 1) {
                    let Code { rok, c } = self.value(&it.fields[index], &within(&format!(".f{index}")));
                    fields
                        .append(&Code { rok: format!("f{index}: {rok}, "), c: format!(".f{index} = {c}, ") });
                }
                Code { rok: format!("{} {{ {}}}", it.name, fields.rok), c: format!("{{{}}}", fields.c) }
            }
        }
    }

    fn scalar(&mut self, scalar: Scalar, place: &Code) -> Code {
        let bits = scalar.random_bits(self.rng);
        let (low, high) = (bits as u64, (bits >> 64) as u64);
        let rok = match scalar.kind {
            Kind::Signed => format!("({}{})", low as i64, scalar.rok),
            Kind::Unsigned => format!("{low}{}", scalar.rok),
            Kind::Bool => (low == 1).to_string(),
            Kind::Bits | Kind::NonNull | Kind::LongDouble => {
                let (number, bytes) = (self.number(), scalar.bytes);
                self.checks.append(&Code {
                    rok: format!("    same_bits({number}, {}, {bytes}, {low}, {high});\n", place.rok),
                    c: format!("    SAME_BITS({number}, {}, {bytes}, {low}u, {high}u);\n", place.c),
                });
                return Code {
                    rok: format!("from_bits::<{}>({low}, {high})", scalar.rok),
                    c: format!("FROM_BITS({}, {low}u, {high}u)", scalar.c),
                };
            }
        };
        self.check_integer(place, low as i64);
        Code { rok, c: format!("({}){low}u", scalar.c) }
    }

    /// Widening it shows whether the other side extended it as the ABI has it.
    fn check_integer(&mut self, place: &Code, wanted: i64) {
        let (number, wanted) = (self.number(), wanted as u64);
        self.checks.append(&Code {
            rok: format!("    same({number}, {} as i64 as u64, {wanted});\n", place.rok),
            c: format!("    same({number}, {}, {wanted}u);\n", place.c),
        });
    }

    fn number(&mut self) -> usize {
        self.next_check += 1;
        self.next_check - 1
    }
}
