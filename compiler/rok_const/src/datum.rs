//! Values during evaluation. Compound ones are shared until they are written.

use std::cmp::Ordering;
use std::rc::Rc;

use rok_hir::{Name, Primitive};

use crate::memory::Pointer;
use crate::{NEEDS_RUNTIME, Outcome, Value};
use rok_types::typed::{ExprId, Literal};
use rok_types::{Instance, Ty};

/// A value with more parts than this, or deeper ones, is left for the program to build.
pub(crate) const MAX_PARTS: usize = 1 << 20;
const MAX_DEPTH: usize = 256;

#[derive(Clone, Default)]
pub(crate) enum Datum {
    /// A variable before it is bound, or memory before it is written.
    #[default]
    Undefined,
    Unit,
    Integer(i128),
    Float(f64),
    Bool(bool),
    Char(char),
    Str(Rc<str>),
    Aggregate(u32, Rc<Vec<Datum>>),
    Array(Rc<Vec<Datum>>),
    Alternative(usize, Rc<Datum>),
    Function(Instance),
    Closure(Rc<ClosureDatum>),
    Pointer(Pointer),
    /// A `Shape` or an `Extent`, as it stands in a type.
    Extents(Ty),
}

pub(crate) struct ClosureDatum {
    /// An index into the machine's `closure_bodies`, and the closure's node in that body.
    pub body: usize,
    pub node: ExprId,
    pub captures: Vec<Datum>,
}

impl Datum {
    pub fn aggregate(variant: u32, fields: Vec<Datum>) -> Datum {
        if variant == 0 && fields.is_empty() {
            Datum::Unit
        } else {
            Datum::Aggregate(variant, Rc::new(fields))
        }
    }

    pub fn literal(literal: Literal, ty: Ty) -> Datum {
        match (literal, ty.as_primitive()) {
            (Literal::Integer(value), Some(Primitive::F32)) => Datum::Float((value as f32).into()),
            (Literal::Integer(value), Some(Primitive::F64)) => Datum::Float(value as f64),
            (Literal::Integer(value), _) => Datum::Integer(value),
            (Literal::Float(text), Some(Primitive::F32)) => {
                Datum::Float(text.as_str().parse().unwrap_or(f32::NAN).into())
            }
            (Literal::Float(text), _) => Datum::Float(text.as_str().parse().unwrap_or(f64::NAN)),
            (Literal::Bool(value), _) => Datum::Bool(value),
            (Literal::Char(value), _) => Datum::Char(value),
            (Literal::Str(text), _) => Datum::Str(text.as_str().into()),
        }
    }

    pub fn integer(&self) -> Outcome<i128> {
        if let Datum::Integer(value) = self { Ok(*value) } else { Err(NEEDS_RUNTIME) }
    }

    pub fn count(&self) -> Outcome<usize> {
        usize::try_from(self.integer()?).map_err(|_| NEEDS_RUNTIME)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Datum::Bool(true))
    }

    pub fn variant(&self) -> u32 {
        if let Datum::Aggregate(variant, _) = self { *variant } else { 0 }
    }

    /// The fields or the elements.
    pub fn parts(&self) -> &[Datum] {
        if let Datum::Aggregate(_, parts) | Datum::Array(parts) = self { parts } else { &[] }
    }

    pub fn part(&self, index: usize) -> Outcome<&Datum> {
        self.parts().get(index).ok_or(NEEDS_RUNTIME)
    }

    /// The order of two scalars or strings. It is absent for NaN.
    pub fn compare(&self, other: &Datum) -> Outcome<Option<Ordering>> {
        Ok(match (self, other) {
            (Datum::Integer(left), Datum::Integer(right)) => left.partial_cmp(right),
            (Datum::Float(left), Datum::Float(right)) => left.partial_cmp(right),
            (Datum::Bool(left), Datum::Bool(right)) => left.partial_cmp(right),
            (Datum::Char(left), Datum::Char(right)) => left.partial_cmp(right),
            (Datum::Str(left), Datum::Str(right)) => left.partial_cmp(right),
            _ => return Err(NEEDS_RUNTIME),
        })
    }

    pub fn import(value: &Value) -> Datum {
        let all = |values: &[Value]| values.iter().map(Datum::import).collect();
        match value {
            Value::Integer(value) => Datum::Integer(*value),
            Value::Float(bits) => Datum::Float(f64::from_bits(*bits)),
            Value::Bool(value) => Datum::Bool(*value),
            Value::Char(value) => Datum::Char(*value),
            Value::Str(text) => Datum::Str(text.as_str().into()),
            Value::Aggregate { variant, fields } => Datum::aggregate(*variant, all(fields)),
            Value::Array(elements) => Datum::Array(Rc::new(all(elements))),
            Value::Alternative { index, value } => Datum::Alternative(*index, Rc::new(Datum::import(value))),
            Value::Function(instance) => Datum::Function(*instance),
        }
    }

    /// Gives nothing for what cannot be embedded in a program.
    pub fn export(&self) -> Option<Value> {
        self.export_within(MAX_DEPTH, &mut { MAX_PARTS })
    }

    fn export_within(&self, depth: usize, parts_left: &mut usize) -> Option<Value> {
        let depth = depth.checked_sub(1)?;
        *parts_left = parts_left.checked_sub(self.parts().len())?;
        let mut parts =
            || self.parts().iter().map(|part| part.export_within(depth, parts_left)).collect::<Option<_>>();
        Some(match self {
            Datum::Integer(value) => Value::Integer(*value),
            Datum::Float(value) => Value::Float(value.to_bits()),
            Datum::Bool(value) => Value::Bool(*value),
            Datum::Char(value) => Value::Char(*value),
            Datum::Str(text) => Value::Str(Name::new(text)),
            Datum::Unit | Datum::Aggregate(..) => {
                Value::Aggregate { variant: self.variant(), fields: parts()? }
            }
            Datum::Array(_) => Value::Array(parts()?),
            Datum::Alternative(index, value) => {
                Value::Alternative { index: *index, value: Box::new(value.export_within(depth, parts_left)?) }
            }
            Datum::Function(instance) => Value::Function(*instance),
            Datum::Undefined | Datum::Closure(_) | Datum::Pointer(_) | Datum::Extents(_) => return None,
        })
    }
}
