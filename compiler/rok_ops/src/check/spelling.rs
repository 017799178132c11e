//! Rewrites the short spellings of attributes into MLIR's own. Text of any other form passes unchanged.

use rok_diagnostics::nearest_name;
use rok_ods::{AttributeKind, Enumeration, Spelling};

use super::words::case_names;
use crate::{TypeText, list_entries};

#[derive(Debug, PartialEq)]
pub struct UnknownCase {
    pub case: String,
    pub nearest: Option<String>,
}

pub fn complete(kind: &AttributeKind, text: &str) -> Result<String, UnknownCase> {
    let text = text.trim();
    let entries = list_entries(text).filter(|_| text.starts_with('['));
    Ok(match (kind, entries) {
        (AttributeKind::Enum(enumeration), _) => complete_enum(enumeration, text)?,
        (AttributeKind::List(entry), Some(entries)) => {
            let entries: Result<Vec<_>, _> = entries.into_iter().map(|text| complete(entry, text)).collect();
            format!("[{}]", entries?.join(", "))
        }
        (AttributeKind::DenseArray(element), Some(entries)) if entries.is_empty() => {
            format!("array<{element}>")
        }
        (AttributeKind::DenseArray(element), Some(entries)) => {
            format!("array<{element}: {}>", entries.join(", "))
        }
        (AttributeKind::DenseElements(element), Some(entries)) => {
            format!(
                "dense<{}> : tensor<{}x{element}>",
                if entries.is_empty() { "" } else { text },
                entries.len()
            )
        }
        (AttributeKind::Number(number), _) if is_bare_number(text, TypeText(number)) => {
            format!("{text} : {number}")
        }
        (AttributeKind::Unit, _) if text == "true" => "unit".into(),
        _ => text.into(),
    })
}

fn is_bare_number(text: &str, number: TypeText) -> bool {
    if number.is_float() { text.parse::<f64>().is_ok() } else { text.parse::<i128>().is_ok() }
}

fn complete_enum(enumeration: &Enumeration, text: &str) -> Result<String, UnknownCase> {
    if let (Spelling::Integer(width), Ok(value)) = (&enumeration.spelling, text.parse::<i64>()) {
        return Ok(format!("{value} : i{width}"));
    }
    let written = match long_form(text) {
        Some((mnemonic, cases)) if is_mnemonic_of(enumeration, mnemonic) => cases,
        _ => text,
    };
    let names: Vec<_> = written.trim_matches('"').split([',', '|']).map(str::trim).collect();
    let fits = names.len() == 1 || enumeration.separator.is_some();
    if !fits || !names.iter().all(|name| is_word(name)) {
        return Ok(text.into());
    }
    let value = names.iter().try_fold(0, |value, name| Ok(value | value_of(enumeration, name)?))?;
    let cases = names.join(enumeration.separator.as_deref().unwrap_or_default());
    Ok(match &enumeration.spelling {
        Spelling::Integer(width) => format!("{value} : i{width}"),
        Spelling::Dialect { dialect, mnemonic, is_bracketed: true } => {
            format!("#{dialect}.{mnemonic}<{cases}>")
        }
        Spelling::Dialect { dialect, mnemonic, .. } => format!("#{dialect}<{mnemonic} {cases}>"),
    })
}

/// The case in a completed enum attribute that is spelt by its dialect.
pub fn case_of(text: &str) -> Option<&str> {
    long_form(text).map(|(_, case)| case)
}

/// The mnemonic and cases of `#dialect.mnemonic<cases>`, `#dialect<mnemonic<cases>>` or `#dialect<mnemonic cases>`.
fn long_form(text: &str) -> Option<(&str, &str)> {
    let (head, inside) = text.strip_prefix('#')?.strip_suffix('>')?.split_once('<')?;
    let inside = inside.trim();
    let (mnemonic, cases) = match (head.split_once('.'), inside.strip_suffix('>')) {
        (Some((_, mnemonic)), _) => (mnemonic, inside),
        (None, Some(bracketed)) => bracketed.split_once('<')?,
        (None, None) => inside.split_once(char::is_whitespace)?,
    };
    Some((mnemonic.trim(), cases.trim()))
}

/// An enum that MLIR stores as an integer has no mnemonic, so its class stands in: `cmpi_predicate` names
/// `CmpIPredicate`.
fn is_mnemonic_of(enumeration: &Enumeration, written: &str) -> bool {
    matches!(&enumeration.spelling, Spelling::Dialect { mnemonic, .. } if mnemonic == written)
        || enumeration.class.to_lowercase().contains(&written.to_lowercase().replace('_', ""))
}

fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

fn value_of(enumeration: &Enumeration, name: &str) -> Result<i64, UnknownCase> {
    enumeration.cases.iter().find(|(case, _)| case == name).map(|(_, value)| *value).ok_or_else(|| {
        UnknownCase {
            case: name.into(),
            nearest: nearest_name(name, case_names(enumeration)).map(str::to_owned),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Catalogue;

    fn completed(op: &str, attribute: &str, text: &str) -> Result<String, UnknownCase> {
        complete(&Catalogue::default().get(op).unwrap().attribute(attribute).unwrap().kind, text)
    }

    #[test]
    fn completes_to_what_mlir_reads() {
        let rows = [
            ("arith.cmpi", "predicate", "#arith<cmpi_predicate ne>", "1 : i64"),
            ("arith.cmpi", "predicate", "slt", "2 : i64"),
            ("arith.cmpi", "predicate", "6 : i64", "6 : i64"),
            ("arith.addf", "fastmath", "nnan | ninf", "#arith.fastmath<nnan,ninf>"),
            ("gpu.thread_id", "dimension", "y", "#gpu<dim y>"),
            ("llvm.add", "overflowFlags", "#llvm.overflow<nsw, nuw>", "3 : i32"),
            ("llvm.call", "CConv", "fastcc", "#llvm.cconv<fastcc>"),
            ("linalg.generic", "iterator_types", "[\"parallel\"]", "[#linalg.iterator_type<parallel>]"),
            ("vector.shuffle", "mask", "[0, 2]", "array<i64: 0, 2>"),
            ("vector.extract", "static_position", "[]", "array<i64>"),
            ("linalg.conv_1d_nwc_wcf", "strides", "[2]", "dense<[2]> : tensor<1xi64>"),
            ("affine.for", "step", "4", "4 : index"),
        ];
        for (op, attribute, written, expected) in rows {
            assert_eq!(completed(op, attribute, written).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn suggests_the_nearest_case() {
        let unknown = completed("vector.reduction", "kind", "#vector.kind<maxsii>").unwrap_err();
        assert_eq!(unknown, UnknownCase { case: "maxsii".into(), nearest: Some("maxsi".into()) });
    }
}
