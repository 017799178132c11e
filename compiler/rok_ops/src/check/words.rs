//! Puts ODS definitions into the words of a diagnostic.

use rok_ods::{Arity, AttributeDefinition, AttributeKind, Constraint, Enumeration, ValueDefinition};

use crate::TypeText;

pub fn counted(count: usize, noun: &str) -> String {
    match count {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}

/// `a, b or c`.
pub fn one_of(choices: impl IntoIterator<Item = String>) -> String {
    let mut choices: Vec<_> = choices.into_iter().collect();
    let last = choices.pop().unwrap_or_default();
    if choices.is_empty() { last } else { format!("{} or {last}", choices.join(", ")) }
}

/// `(memref, indices.., mask?)`.
pub fn signature(values: &[ValueDefinition]) -> String {
    format!("({})", values.iter().map(marked_name).collect::<Vec<_>>().join(", "))
}

pub fn marked_name(value: &ValueDefinition) -> String {
    let mark = match value.arity {
        Arity::Single => "",
        Arity::Optional => "?",
        Arity::Variadic => "..",
    };
    format!("{}{mark}", if value.name.is_empty() { "value" } else { &value.name })
}

pub fn case_names(enumeration: &Enumeration) -> impl Iterator<Item = &str> {
    enumeration.cases.iter().map(|(name, _)| name.as_str())
}

/// What an attribute must be, with an example where one helps.
pub fn attribute(definition: &AttributeDefinition) -> String {
    match &definition.kind {
        AttributeKind::Enum(cases) if cases.separator.is_some() => format!("any of {}", quoted_cases(cases)),
        AttributeKind::Enum(cases) => format!("one of {}", quoted_cases(cases)),
        AttributeKind::List(entry) => match &**entry {
            AttributeKind::Enum(cases) => format!("a list of {}", quoted_cases(cases)),
            AttributeKind::Other => definition.summary.clone(),
            _ => format!("a list such as `{}`", example(&definition.kind)),
        },
        AttributeKind::DenseArray(element) | AttributeKind::DenseElements(element) => {
            format!("a list of `{element}` such as `{}`", example(&definition.kind))
        }
        AttributeKind::Number(number) => {
            format!("a number of type `{number}` such as `{}`", example(&definition.kind))
        }
        AttributeKind::Typed => {
            "a constant with its MLIR type, such as `1 : i32` or `dense<0.5> : vector<4xf32>`".into()
        }
        AttributeKind::Bool => "`true` or `false`".into(),
        AttributeKind::Unit => "`unit`".into(),
        AttributeKind::String => "a string in quotes of its own, such as `\\\"text\\\"`".into(),
        AttributeKind::Type => "an MLIR type such as `f32`".into(),
        AttributeKind::Symbol => "a symbol, such as a hole that names a function".into(),
        AttributeKind::AffineMap | AttributeKind::IntegerSet => {
            format!("of the form `{}`", example(&definition.kind))
        }
        AttributeKind::Other => definition.summary.clone(),
    }
}

fn quoted_cases(enumeration: &Enumeration) -> String {
    one_of(case_names(enumeration).map(|case| format!("`{case}`")))
}

/// Text that is an attribute of this kind.
pub fn example(kind: &AttributeKind) -> String {
    match kind {
        AttributeKind::Enum(cases) => case_names(cases).next().unwrap_or_default().into(),
        AttributeKind::List(entry) => format!("[{}]", example(entry)),
        AttributeKind::DenseArray(element) if element == "i1" => "[true, false]".into(),
        AttributeKind::DenseArray(_) | AttributeKind::DenseElements(_) => "[0, 1]".into(),
        AttributeKind::Number(number) if TypeText(number).is_float() => format!("1.0 : {number}"),
        AttributeKind::Number(number) => format!("1 : {number}"),
        AttributeKind::Typed => "1 : i32".into(),
        AttributeKind::Bool => "false".into(),
        AttributeKind::Unit => "unit".into(),
        AttributeKind::String => "\"text\"".into(),
        AttributeKind::Type => "f32".into(),
        AttributeKind::Symbol => "@name".into(),
        AttributeKind::AffineMap => "affine_map<(i) -> (i)>".into(),
        AttributeKind::IntegerSet => "affine_set<(i) : (i >= 0)>".into(),
        AttributeKind::Other => "..".into(),
    }
}

/// Families of types: their name, their plural, and samples to try a constraint on.
const FAMILIES: &[(&str, &str, &[&str])] = &[
    ("an integer", "integers", &["i8", "i16", "i32", "i64"]),
    ("a float", "floats", &["f32", "f64"]),
    ("a `bool`", "`bool`", &["i1"]),
    ("an `index`", "`index`", &["index"]),
    ("a pointer", "pointers", &["!llvm.ptr"]),
];

/// The scalars that a constraint allows, in rok's words. Empty if it allows none.
pub fn scalars(constraint: &Constraint) -> Vec<String> {
    allowed(constraint, str::to_owned, |(name, ..)| name)
}

/// The vectors, tensors and memrefs that a constraint allows, in rok's words.
pub fn containers(constraint: &Constraint) -> Vec<String> {
    let container = |keyword: &str| {
        let of_rank = |extents| {
            allowed(constraint, |element| format!("{keyword}<{extents}{element}>"), |family| family.1)
        };
        let elements = ["4x", "4x4x", ""].into_iter().map(of_rank).find(|elements| !elements.is_empty())?;
        let is_any = elements.len() >= 3;
        Some(if is_any { format!("a {keyword}") } else { format!("a {keyword} of {}", one_of(elements)) })
    };
    ["vector", "tensor", "memref"].into_iter().filter_map(container).collect()
}

fn allowed(
    constraint: &Constraint,
    wrap: impl Fn(&str) -> String,
    name_of: impl Fn(&(&'static str, &'static str, &[&str])) -> &'static str,
) -> Vec<String> {
    let allows = |sample: &str| TypeText(&wrap(sample)).satisfies(constraint) == Some(true);
    let mut names = Vec::new();
    for family @ (.., samples) in FAMILIES {
        let is_among_integers = *samples == ["i1"] && FAMILIES[0].2.iter().all(|sample| allows(sample));
        if samples.iter().all(|sample| allows(sample)) {
            names.extend((!is_among_integers).then(|| name_of(family).to_owned()));
        } else {
            names.extend(samples.iter().filter(|sample| allows(sample)).map(|sample| format!("`{sample}`")));
        }
    }
    names
}
