//! Conditional compilation: `#[cfg]` and `#[cfg_attr]`.

use rok_diagnostics::Diagnostic;
use rok_syntax::ast::{self, AttributeInput};

use super::collector::Collector;
use super::packages::data_of;
use crate::attributes::{arguments, nested, string};
use crate::{Db, DefId, codes};

impl Collector<'_> {
    /// Applies and removes `cfg` and `cfg_attr`, and says whether what they are attached to stays.
    pub(super) fn configure(&mut self, attributes: &mut Vec<ast::Attribute>) -> bool {
        let is_conditional =
            |it: &ast::Attribute| matches!(it.name.text.as_str(), "cfg" | "cfg_attr" | "test" | "bench");
        if !attributes.iter().any(is_conditional) {
            return true;
        }
        let mut is_enabled = true;
        let mut pending = std::mem::take(attributes);
        pending.reverse();
        while let Some(attribute) = pending.pop() {
            match attribute.name.text.as_str() {
                "cfg" => is_enabled &= self.condition(&attribute).is_some(),
                "cfg_attr" => pending.extend(self.condition(&attribute).into_iter().flatten().rev().cloned()),
                name => {
                    is_enabled &=
                        !matches!(name, "test" | "bench") || is_set(self.db, self.package, "test", None);
                    attributes.push(attribute);
                }
            }
        }
        is_enabled
    }

    /// If the condition holds, the attributes that follow it.
    fn condition<'a>(&mut self, attribute: &'a ast::Attribute) -> Option<Vec<&'a ast::Attribute>> {
        let holds = condition_holds(self.db, self.package, attribute);
        if holds.is_none() {
            self.items.diagnostics.push(malformed_condition(attribute.span));
        }
        Some(operands(&attribute.input).filter(|_| holds == Some(true))?.split_off(1))
    }
}

/// Evaluates the condition of a `cfg` or a `cfg_attr`. Gives `None` if it is malformed.
pub(crate) fn condition_holds(db: &dyn Db, within: DefId, attribute: &ast::Attribute) -> Option<bool> {
    let parts = operands(&attribute.input)?;
    let has_right_length = (parts.len() == 1) == (attribute.name.text == "cfg");
    evaluate(db, within, parts.first().filter(|_| has_right_length)?)
}

/// The same, for `test` and `bench` too. A malformed condition is false.
pub(super) fn attribute_holds(db: &dyn Db, within: DefId, attribute: &ast::Attribute) -> bool {
    match attribute.name.text.as_str() {
        "test" | "bench" => is_set(db, within, "test", None),
        _ => condition_holds(db, within, attribute) == Some(true),
    }
}

pub(crate) fn malformed_condition<Place>(place: Place) -> Diagnostic<Place> {
    Diagnostic::error(codes::INVALID_ATTRIBUTE, place, "malformed `cfg` condition")
        .help("a condition is a flag, `key = \"value\"`, `all(..)`, `any(..)` or `not(..)`")
}

fn evaluate(db: &dyn Db, within: DefId, predicate: &ast::Attribute) -> Option<bool> {
    let name = predicate.name.text.as_str();
    match &predicate.input {
        AttributeInput::Empty => Some(is_set(db, within, name, None)),
        AttributeInput::Value(_) => Some(is_set(db, within, name, Some(string(&predicate.input)?))),
        AttributeInput::Arguments(_) => {
            let values = operands(&predicate.input)?.into_iter().map(|operand| evaluate(db, within, operand));
            match (name, &values.collect::<Option<Vec<bool>>>()?[..]) {
                ("all", values) => Some(!values.contains(&false)),
                ("any", values) => Some(values.contains(&true)),
                ("not", [value]) => Some(!value),
                _ => None,
            }
        }
    }
}

fn is_set(db: &dyn Db, within: DefId, key: &str, value: Option<&str>) -> bool {
    let own = data_of(db, within.package_root(db)).into_iter().flat_map(|package| &package.cfg);
    own.chain(&crate::graph(db).shared_cfg).any(|it| it.0 == key && it.1.as_deref() == value)
}

fn operands(input: &AttributeInput) -> Option<Vec<&ast::Attribute>> {
    arguments(input)?.iter().map(nested).collect()
}
