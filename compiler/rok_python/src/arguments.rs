//! Matches a call's arguments to the parameters, checks them, and flattens them for rok code to take.

use alloc::format;

use rok_python_interface::{Function, Kind, Scalar, Sequence, Type};

use crate::arrays;
use crate::call::Call;
use crate::cpython::*;
use crate::object::{Fault, Object, Outcome, unless_raised};

/// As Python passes them: the values of the keywords follow the positional ones.
pub struct Arguments<'a> {
    pub values: &'a [Object],
    pub keywords: &'a [Object],
}

pub fn flatten_all(
    function: &Function,
    Arguments { values, keywords }: Arguments,
    call: &mut Call,
) -> Outcome {
    let Function { name, parameters, .. } = function;
    let refuse = |problem| Err(Fault::of_type(format!("{name}() {problem}")));
    let (positional, named) = values.split_at(values.len() - keywords.len());
    if positional.len() > parameters.len() {
        let (most, plural) = (parameters.len(), if parameters.len() == 1 { "" } else { "s" });
        return refuse(format!("takes at most {most} argument{plural} ({} given)", positional.len()));
    }
    for keyword in keywords {
        let keyword = keyword.as_str()?;
        match parameters.iter().position(|parameter| parameter.name == keyword) {
            None => return refuse(format!("got an unexpected keyword argument '{keyword}'")),
            Some(index) if index < positional.len() => {
                return refuse(format!("got multiple values for argument '{keyword}'"));
            }
            Some(_) => {}
        }
    }
    for (index, parameter) in parameters.iter().enumerate() {
        let is_its_name = |keyword: &Object| keyword.as_str().is_ok_and(|name| name == parameter.name);
        let value = positional.get(index).or_else(|| named.get(keywords.iter().position(is_its_name)?));
        if parameter.has_default {
            call.put(value.is_some().into());
        }
        match value {
            Some(value) => flatten(&parameter.ty, value, call)
                .map_err(|fault| fault.within(|| format!("{name}() argument '{}'", parameter.name)))?,
            None if parameter.has_default => {}
            None => return refuse(format!("missing required argument '{}'", parameter.name)),
        }
    }
    Ok(())
}

fn flatten(ty: &Type, value: &Object, call: &mut Call) -> Outcome {
    match ty {
        Type::Scalar(scalar) => call.put(match scalar.kind {
            Kind::Signed | Kind::Unsigned => integer(*scalar, value)?,
            Kind::Float | Kind::BrainFloat => float(value)?.to_bits(),
            Kind::Bool => boolean(value)?.into(),
        }),
        Type::Char | Type::Str if !value.is_text() => return Err(Fault::expected("str", value)),
        Type::Char => {
            let mut letters = value.as_str()?.chars();
            let only = letters.next().filter(|_| letters.next().is_none());
            call.put(only.ok_or_else(|| Fault::of_value("expected a str of one character".into()))?.into());
        }
        Type::Str => call.put_text(value.clone())?,
        Type::Unit if value.is_none() => {}
        Type::Unit => return Err(Fault::expected("None", value)),
        Type::Optional(inner) => {
            call.put((!value.is_none()).into());
            if !value.is_none() {
                flatten(inner, value, call)?;
            }
        }
        Type::Tuple(parts) => {
            let items = snapshot("a tuple", value, Some(parts.len() as u64))?;
            flatten_items(parts.iter(), &items, call)?;
        }
        Type::Sequence(kind, item) => {
            let length = if let Sequence::Array(length) = kind { Some(*length) } else { None };
            let items = snapshot("a list", value, length)?;
            // SAFETY: a snapshot is a tuple.
            call.put(unsafe { items.items() }.len() as u64);
            flatten_items(core::iter::repeat(&**item), &items, call)?;
        }
        Type::Tensor(element, shape) => call.put_array(arrays::borrow(value, *element, shape)?),
    }
    Ok(())
}

/// A tuple of a sequence's items, which converting one of them cannot change.
fn snapshot(wanted: &str, value: &Object, length: Option<u64>) -> Outcome<Object> {
    // SAFETY: the object is alive, and the result is a tuple.
    unsafe {
        if value.is_text() || PySequence_Check(value.raw()) == 0 {
            return Err(Fault::expected(wanted, value));
        }
        let tuple = Object::new(PySequence_Tuple(value.raw()))?;
        let found = tuple.items().len() as u64;
        match length.filter(|length| *length != found) {
            Some(length) => Err(Fault::of_value(format!("expected {length} items, found {found}"))),
            None => Ok(tuple),
        }
    }
}

fn flatten_items<'a>(types: impl Iterator<Item = &'a Type>, snapshot: &Object, call: &mut Call) -> Outcome {
    // SAFETY: a snapshot is a tuple.
    types.zip(unsafe { snapshot.items() }).enumerate().try_for_each(|(index, (ty, item))| {
        flatten(ty, &item, call).map_err(|fault| fault.within(|| format!("item {index}")))
    })
}

fn reworded(fault: Fault, wanted: &str, value: &Object) -> Fault {
    fault.ignore(PyExc_TypeError).err().unwrap_or_else(|| Fault::expected(wanted, value))
}

fn integer(scalar: Scalar, value: &Object) -> Outcome<u64> {
    // SAFETY: each object is alive, and the second is an `int`.
    let number = unsafe {
        let whole =
            Object::new(PyNumber_Index(value.raw())).map_err(|fault| reworded(fault, "int", value))?;
        let mut overflow = 0;
        let small = PyLong_AsLongLongAndOverflow(whole.raw(), &raw mut overflow);
        let large =
            || unless_raised(PyLong_AsUnsignedLongLong(whole.raw()), u64::MAX).map_err(Fault::discard);
        if overflow == 0 { Some(i128::from(small)) } else { large().ok().map(i128::from) }
    };
    let count = 1i128 << scalar.bits();
    let least = if scalar.kind == Kind::Signed { -count / 2 } else { 0 };
    let fitting = number.filter(|number| (least..least + count).contains(number));
    fitting.map(|number| number as u64).ok_or_else(|| {
        let (least, greatest) = (least as i64, (least + count - 1) as u64);
        Fault::Pending(PyExc_OverflowError, format!("expected an int from {least} to {greatest}"))
    })
}

fn float(value: &Object) -> Outcome<f64> {
    // SAFETY: the object is alive.
    unless_raised(unsafe { PyFloat_AsDouble(value.raw()) }, -1.0)
        .map_err(|fault| reworded(fault, "float", value))
}

/// Python's own, or numpy's, which is an array with no axes.
fn boolean(value: &Object) -> Outcome<bool> {
    if [&raw mut _Py_TrueStruct, &raw mut _Py_FalseStruct].contains(&value.raw()) {
        return Ok(value.raw() == &raw mut _Py_TrueStruct);
    }
    let array = arrays::borrow(value, Scalar::new(Kind::Bool, 1), &[]).map_err(Fault::discard);
    let (array, mut byte) = (array.map_err(|()| Fault::expected("bool", value))?, 0);
    // SAFETY: the array has one byte.
    unsafe { array.elements.copy_to(&raw mut byte) };
    Ok(byte != 0)
}
