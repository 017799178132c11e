//! Generates the constructor of an op. It takes the result types that ODS cannot infer, the operands, the required
//! attributes and the successors, in that order.

use rok_ods::{
    Arity, Aspect, Constraint, Derivation, Members, OpDefinition, Relation, Trait, TypeTest, ValueDefinition,
};

use crate::attributes::{Enums, conversion, setter_name};
use crate::identifiers::{camel_case, snake_case, upper_case};

/// Gives the `create` of the view, and the free function that calls it.
pub fn generate(op: &OpDefinition, short_name: &str, enums: &mut Enums) -> (String, String) {
    if op.has(Trait::ResultSegments) || op.regions.iter().any(|region| region.is_variadic) {
        return Default::default();
    }
    let (view, function, constant) =
        (&camel_case(short_name), snake_case(short_name), upper_case(short_name));
    let mut parameters = Parameters(vec![("builder".into(), "Builder".into())]);
    let (mut results, mut operands, mut setters) = (String::new(), String::new(), String::new());
    for (index, result) in op.results.iter().enumerate() {
        results += &match inferred_type(op, result) {
            Some(ty) => format!("&[{ty}], "),
            None => parameters.add_group(&format!("result{index}"), result, "Type"),
        };
    }
    for (index, operand) in op.operands.iter().enumerate() {
        let name = operand_name(op, index);
        operands += &parameters.add_group(&name, operand, "Value");
        if let Some(lengths) = operand.lengths_attribute.as_ref().and_then(|name| op.attribute(name)) {
            setters += &format!(".{}(&lengths({name}))", setter_name(lengths));
        }
    }
    let is_lengths =
        |name| op.operands.iter().any(|operand| operand.lengths_attribute.as_ref() == Some(name));
    for attribute in op.attributes.iter().filter(|each| each.is_required && !is_lengths(&each.name)) {
        let name = snake_case(&attribute.name);
        setters += &format!(".{}({name})", setter_name(attribute));
        parameters.0.push((name, conversion(&attribute.kind, enums).parameter));
    }
    let successors = if op.has_successors { "successors" } else { "&[]" };
    parameters.0.extend(op.has_successors.then(|| (successors.into(), "&[Block]".into())));

    let signature: String = parameters.0.iter().map(|(name, ty)| format!("{name}: {ty}, ")).collect();
    let arguments: String = parameters.0.iter().map(|(name, _)| format!("{name}, ")).collect();
    let create = format!(
        "pub fn create({signature}) -> Self {{ Self(builder.create({constant}, Parts {{ operands: &[{operands}], \
         has_segments: {}, results: &[{results}], successors: {successors}, regions: {} }})){setters} }}\n",
        op.has(Trait::OperandSegments),
        op.regions.len()
    );
    let (result, pick) = match &op.results[..] {
        [only] if only.arity == Arity::Single => ("Value", ".0.result()"),
        _ => (&view[..], ""),
    };
    (create, format!("pub fn {function}({signature}) -> {result} {{ {view}::create({arguments}){pick} }}\n"))
}

/// Names and their types.
struct Parameters(Vec<(String, String)>);

impl Parameters {
    /// Gives the parameter as a slice of `item`, with a comma after it.
    fn add_group(&mut self, name: &str, group: &ValueDefinition, item: &str) -> String {
        let (ty, slice) = match group.arity {
            _ if group.lengths_attribute.is_some() => {
                (format!("&[Vec<{item}>]"), format!("&{name}.concat(), "))
            }
            Arity::Single => (item.into(), format!("&[{name}], ")),
            Arity::Optional => (format!("Option<{item}>"), format!("{name}.as_slice(), ")),
            Arity::Variadic => (format!("&[{item}]"), format!("{name}, ")),
        };
        self.0.push((name.into(), ty));
        slice
    }
}

fn operand_name(op: &OpDefinition, index: usize) -> String {
    let name = &op.operands[index].name;
    if name.is_empty() { format!("operand{index}") } else { snake_case(name) }
}

/// An expression for the result's type, if its constraint or an operand fixes it.
fn inferred_type(op: &OpDefinition, result: &ValueDefinition) -> Option<String> {
    if result.arity != Arity::Single {
        return None;
    }
    if is_index(&result.constraint) {
        return Some("Type::index(builder.context())".into());
    }
    let type_of = |is_tied: &dyn Fn(&String) -> bool| {
        let index = op.operands.iter().position(|each| each.arity == Arity::Single && is_tied(&each.name))?;
        Some(format!("{}.ty()", operand_name(op, index)))
    };
    op.relations.iter().find_map(|relation| match relation {
        Relation::Same(Aspect::Type, Members::OperandsAndResults) => type_of(&|_| true),
        Relation::Same(Aspect::Type, Members::Named(names)) if names.contains(&result.name) => {
            type_of(&|name| names.contains(name))
        }
        Relation::Derived { from, to, derivation } if *to == result.name => {
            let method = match derivation {
                Derivation::Same => "",
                Derivation::Element => ".element()",
                Derivation::Truths => ".with_integers(1)",
            };
            Some(type_of(&|name| name == from)? + method)
        }
        _ => None,
    })
}

fn is_index(constraint: &Constraint) -> bool {
    match constraint {
        Constraint::All(parts) | Constraint::Any(parts) => matches!(&parts[..], [only] if is_index(only)),
        Constraint::Is(TypeTest::Exactly(ty)) => ty == "index",
        _ => false,
    }
}
