//! Generates the getter and the setter of an attribute, and the enums that they use.

use std::collections::BTreeMap;

use rok_ods::{AttributeDefinition, AttributeKind, Enumeration, Spelling};

use crate::identifiers::{camel_case, snake_case, words};

/// The enums that the ops of one dialect use.
pub struct Enums {
    by_name: BTreeMap<String, Enumeration>,
    /// The names of the dialect's views.
    taken: Vec<String>,
}

impl Enums {
    pub fn new(taken: Vec<String>) -> Self {
        Self { by_name: BTreeMap::new(), taken }
    }

    /// Fails if a view or another enum has the name.
    fn add(&mut self, enumeration: &Enumeration) -> bool {
        !self.taken.contains(&enumeration.class)
            && self.by_name.entry(enumeration.class.clone()).or_insert_with(|| enumeration.clone())
                == enumeration
    }

    pub fn definitions(&self) -> String {
        self.by_name.values().map(definition).collect()
    }
}

fn definition(Enumeration { class, cases, spelling, .. }: &Enumeration) -> String {
    let case = |(name, value): &(String, i64)| {
        let text = match spelling {
            Spelling::Integer(bits) => format!("{value} : i{bits}"),
            Spelling::Dialect { dialect, mnemonic, is_bracketed: true } => {
                format!("#{dialect}.{mnemonic}<{name}>")
            }
            Spelling::Dialect { dialect, mnemonic, .. } => format!("#{dialect}<{mnemonic} {name}>"),
        };
        (camel_case(name), format!("{} = ({name:?}, {text:?}),", camel_case(name)))
    };
    let cases: BTreeMap<_, _> = cases.iter().map(case).collect();
    format!("cases!({class}: {});\n", cases.into_values().collect::<String>())
}

/// How Rust holds an attribute of one kind.
pub struct Conversion {
    /// The type that the setter takes.
    pub parameter: String,
    /// Makes the attribute of `value`.
    encode: String,
    /// The type that the getter gives, and the function that finds it in an attribute.
    decode: (String, String),
}

pub fn conversion(kind: &AttributeKind, enums: &mut Enums) -> Conversion {
    let (parameter, encode, result, decode) = match kind {
        AttributeKind::Enum(cases) if enums.add(cases) => {
            (cases.class.as_str(), "value.attribute(self.0.context())", cases.class.as_str(), "Case::of")
        }
        AttributeKind::Number(ty) if ty == "i64" => (
            "i64",
            "Attribute::integer(Type::integer(self.0.context(), 64), value)",
            "i64",
            "Attribute::as_integer",
        ),
        AttributeKind::Number(ty) if ty == "i32" => (
            "i64",
            "Attribute::integer(Type::integer(self.0.context(), 32), value)",
            "i64",
            "Attribute::as_integer",
        ),
        AttributeKind::DenseArray(ty) if ty == "i64" => {
            ("&[i64]", "Attribute::integers(self.0.context(), value)", "Vec<i64>", "Attribute::as_integers")
        }
        AttributeKind::DenseArray(ty) if ty == "i32" => {
            ("&[i32]", "Attribute::i32s(self.0.context(), value)", "Vec<i32>", "Attribute::as_i32s")
        }
        AttributeKind::Bool => {
            ("bool", "Attribute::bool(self.0.context(), value)", "bool", "Attribute::as_bool")
        }
        AttributeKind::String => {
            ("&str", "Attribute::string(self.0.context(), value)", "&'static str", "Attribute::as_string")
        }
        AttributeKind::Symbol => {
            ("&str", "Attribute::symbol(self.0.context(), value)", "&'static str", "Attribute::as_symbol")
        }
        AttributeKind::Type => ("Type", "Attribute::of_type(value)", "Type", "Attribute::as_type"),
        AttributeKind::AffineMap => {
            ("AffineMap", "Attribute::of_map(value)", "AffineMap", "Attribute::as_map")
        }
        _ => ("Attribute", "value", "Attribute", "Some"),
    };
    Conversion { parameter: parameter.into(), encode: encode.into(), decode: (result.into(), decode.into()) }
}

pub fn setter_name(attribute: &AttributeDefinition) -> String {
    format!("with_{}", words(&attribute.name).join("_"))
}

pub fn accessors(attribute: &AttributeDefinition, enums: &mut Enums) -> String {
    let (name, getter, setter) = (&attribute.name, snake_case(&attribute.name), setter_name(attribute));
    if attribute.kind == AttributeKind::Unit && !attribute.is_property {
        return format!(
            "pub fn {getter}(self) -> bool {{ self.0.attribute({name:?}).is_some() }}\n\
             pub fn {setter}(self, value: bool) -> Self {{ self.0.set_flag({name:?}, value); self }}\n"
        );
    }
    let Conversion { parameter, encode, decode: (result, decode) } = conversion(&attribute.kind, enums);
    let set = if attribute.is_property { "set_property" } else { "set_attribute" };
    let setter = format!(
        "pub fn {setter}(self, value: {parameter}) -> Self {{ self.0.{set}({name:?}, {encode}); self }}\n"
    );
    let read = format!("self.0.attribute({name:?}).and_then({decode})");
    match (attribute.is_property, attribute.is_required) {
        (true, _) => setter,
        (_, true) => format!("{setter}pub fn {getter}(self) -> {result} {{ {read}.expect({name:?}) }}\n"),
        _ => format!("{setter}pub fn {getter}(self) -> Option<{result}> {{ {read} }}\n"),
    }
}
