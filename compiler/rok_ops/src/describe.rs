//! The text of `rokc ops`: a list of ops, or all that the catalogue knows of one.

use rok_diagnostics::nearest_name;
use rok_ods::{Arity, AttributeDefinition, OpDefinition, Trait, ValueDefinition};

use crate::catalogue::matches;
use crate::check::{must_be_written, terminator_of, words};
use crate::facts::{Fact, facts_of};
use crate::{Catalogue, refusal};

/// Lists the ops whose names hold `pattern`, where `*` stands for any text. A whole name, or a pattern that
/// fits only one op, describes that op. The error says that none fits.
pub fn describe(catalogue: &Catalogue, pattern: Option<&str>) -> Result<String, String> {
    let pattern = pattern.unwrap_or_default();
    if let Some(op) = catalogue.get(pattern) {
        return Ok(details(op));
    }
    let glob = if pattern.contains('*') { pattern.to_owned() } else { format!("*{pattern}*") };
    let found: Vec<_> = catalogue.ops().filter(|op| matches(&glob, &op.name)).collect();
    match found[..] {
        [] => {
            let nearest =
                nearest_name(pattern, catalogue.names()).map(|name| format!("; did you mean `{name}`?"));
            Err(format!("no op matches `{pattern}`{}", nearest.unwrap_or_default()))
        }
        [op] => Ok(details(op)),
        _ => Ok(table("", found.iter().map(|op| (op.name.clone(), op.summary.clone())).collect())),
    }
}

fn table(indent: &str, rows: Vec<(String, String)>) -> String {
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    rows.iter()
        .map(|(name, text)| format!("{indent}{name:width$}  {text}").trim_end().to_owned() + "\n")
        .collect()
}

fn details(op: &OpDefinition) -> String {
    let facts: Vec<_> = facts_of(&op.name).collect();
    let values = |values: &[ValueDefinition]| {
        values.iter().map(|value| (words::marked_name(value), value.summary.clone())).collect()
    };
    let sections = [
        ("Operands", values(&op.operands)),
        ("Attributes", op.attributes.iter().map(|attribute| attribute_row(op, &facts, attribute)).collect()),
        ("Results", values(&op.results)),
        ("Regions", region_rows(op, &facts)),
    ];
    let mut text = format!("{}\n", op.name);
    if !op.summary.is_empty() {
        text += &format!("  {}\n", op.summary);
    }
    for (title, rows) in sections.into_iter().filter(|(_, rows)| !rows.is_empty()) {
        text += &format!("\n{title}:\n{}", table("  ", rows));
    }
    match refusal(op) {
        Some(reason) => text + &format!("\nIt cannot be called from rok: {reason}.\n"),
        None => text + &format!("\nIn rok, within `unsafe`:\n  {}\n", call(op, &facts).replace('\n', "\n  ")),
    }
}

fn attribute_row(op: &OpDefinition, facts: &[Fact], attribute: &AttributeDefinition) -> (String, String) {
    let mark = if must_be_written(op, facts, attribute) { "" } else { "?" };
    (format!("{}{mark}", attribute.name), words::attribute(attribute))
}

fn has_named_body(op: &OpDefinition, facts: &[Fact]) -> bool {
    op.has(Trait::Structured) && !facts.contains(&Fact::NeedsBody)
}

fn region_rows(op: &OpDefinition, facts: &[Fact]) -> Vec<(String, String)> {
    let row = |(number, region): (usize, &rok_ods::RegionDefinition)| {
        let text = match terminator_of(facts, op, number) {
            _ if has_named_body(op, facts) => "supplied by the compiler".into(),
            Some(terminator) => format!("ends with `{terminator}`"),
            None => String::new(),
        };
        (format!("{}{}", region.name, if region.is_variadic { ".." } else { "" }), text)
    };
    op.regions.iter().enumerate().map(row).collect()
}

/// A call to start from, with the names of the operands in their places.
fn call(op: &OpDefinition, facts: &[Fact]) -> String {
    let result = match &op.results[..] {
        [] => "()".into(),
        [_] => "R".into(),
        several => format!(
            "({})",
            (1..=several.len()).map(|number| format!("R{number}")).collect::<Vec<_>>().join(", ")
        ),
    };
    let mut arguments = operands(op);
    let required = op.attributes.iter().filter(|attribute| must_be_written(op, facts, attribute));
    let attributes: Vec<_> = required
        .map(|attribute| {
            format!("    {:?}: __mlir_attr::<{:?}>,\n", attribute.name, words::example(&attribute.kind))
        })
        .collect();
    if !attributes.is_empty() {
        arguments.push(format!("attributes = {{\n{}}}", attributes.concat()));
    }
    if !op.regions.is_empty() && !has_named_body(op, facts) {
        let closures: String = (0..op.regions.len()).map(|number| closure(op, facts, number)).collect();
        arguments.push(format!("regions = [\n{closures}]"));
    }
    format!("__mlir_op::<{:?}, {result}>({})", op.name, arguments.join(", "))
}

fn operands(op: &OpDefinition) -> Vec<String> {
    let lists = op.operands.iter().filter(|operand| operand.arity != Arity::Single).count();
    let operand = |operand: &ValueDefinition| {
        let name = if operand.name.is_empty() { "values" } else { &operand.name };
        match operand.arity {
            Arity::Single => Some(name.to_owned()),
            Arity::Optional => (lists > 1).then(|| "()".into()),
            Arity::Variadic if lists > 1 => Some(format!("(..{name},)")),
            Arity::Variadic => Some(format!("..{name}")),
        }
    };
    op.operands.iter().filter_map(operand).collect()
}

fn closure(op: &OpDefinition, facts: &[Fact], number: usize) -> String {
    let takes_nothing = op.has(Trait::NoRegionArguments)
        || facts.iter().any(|fact| matches!(fact, Fact::Arguments(which, []) if which.includes(number)));
    let parameters = if takes_nothing { "" } else { "/* block arguments */" };
    let ending = terminator_of(facts, op, number)
        .or(op.name.starts_with("linalg.").then_some("linalg.yield"))
        .map(|name| format!("__mlir_op::<{name:?}, ()>(/* results */); "));
    format!("    |{parameters}| {{ {}}},\n", ending.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(pattern: &str) -> Result<String, String> {
        describe(&Catalogue::default(), Some(pattern))
    }

    #[test]
    fn one_op_shows_its_cases_and_a_call() {
        let text = described("arith.cmpi").unwrap();
        assert!(text.contains("one of `eq`, `ne`, `slt`"), "{text}");
        assert!(text.contains("__mlir_op::<\"arith.cmpi\", R>(lhs, rhs, attributes = {"), "{text}");
    }

    #[test]
    fn a_pattern_lists_one_op_per_line() {
        let text = described("arith.add*").unwrap();
        let names: Vec<_> = text.lines().filter_map(|line| line.split(' ').next()).collect();
        assert_eq!(names, ["arith.addf", "arith.addi", "arith.addui_extended"]);
    }

    #[test]
    fn a_slip_gets_the_nearest_name() {
        assert_eq!(
            described("math.sqrrt").unwrap_err(),
            "no op matches `math.sqrrt`; did you mean `math.sqrt`?"
        );
    }
}
