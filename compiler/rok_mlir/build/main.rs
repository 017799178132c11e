//! Generates a Rust module for each MLIR dialect, from the ODS definitions that `rok_ops` has read.
//! `src/ir/dialects.rs` includes them, and shows what an op becomes.

mod attributes;
mod constructor;
mod identifiers;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

use rok_ods::{Arity, OpDefinition, Trait};

use crate::attributes::Enums;
use crate::identifiers::{camel_case, snake_case, upper_case};

fn main() -> Result<(), Box<dyn Error>> {
    let definitions = env::var("DEP_ROK_OPS_DEFINITIONS")?;
    println!("cargo::rerun-if-changed={definitions}");
    let encoded = fs::read(definitions)?;
    let (mut rest, mut dialects) = (&encoded[..], BTreeMap::<String, Vec<OpDefinition>>::new());
    while !rest.is_empty() {
        let op: OpDefinition;
        (op, rest) = postcard::take_from_bytes(rest).map_err(|error| error.to_string())?;
        dialects.entry(op.name.split('.').next().unwrap_or_default().into()).or_default().push(op);
    }
    let modules: String = dialects.iter().map(|(name, ops)| dialect(name, ops)).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("dialects.rs"), modules)?)
}

fn dialect(name: &str, ops: &[OpDefinition]) -> String {
    let mut enums = Enums::new(ops.iter().map(|op| camel_case(&op.name[name.len()..])).collect());
    let ops: String = ops.iter().map(|op| view(&op.name[name.len() + 1..], op, &mut enums)).collect();
    format!(
        "impl Dialect {{ pub const {}: Dialect = Dialect({name:?}); }}\n\
         pub mod {} {{\nuse super::*;\n{ops}{}}}\n",
        name.to_uppercase(),
        snake_case(name),
        enums.definitions()
    )
}

/// `short_name` is the op's name without its dialect.
fn view(short_name: &str, op: &OpDefinition, enums: &mut Enums) -> String {
    let (view, constant) = (camel_case(short_name), upper_case(short_name));
    let operands: String = (0..op.operands.len()).map(|index| operand_accessor(op, index)).collect();
    let attributes: String = op.attributes.iter().map(|each| attributes::accessors(each, enums)).collect();
    let (create, function) = constructor::generate(op, short_name, enums);
    format!(
        "pub const {constant}: OpName = OpName({:?});\nview!({view}, {constant});\n\
         impl {view} {{\n{create}{operands}{attributes}}}\n{function}",
        op.name
    )
}

fn operand_accessor(op: &OpDefinition, index: usize) -> String {
    let (operand, count) = (&op.operands[index], op.operands.len());
    let variable: Vec<_> = (0..count).filter(|other| op.operands[*other].arity != Arity::Single).collect();
    let group = match variable[..] {
        _ if operand.name.is_empty() => return String::new(),
        _ if op.has(Trait::OperandSegments) => format!("self.0.operand_segment({index})"),
        [] => format!("self.0.operand_group({index}, {count}, {count})"),
        [only] => format!("self.0.operand_group({index}, {only}, {count})"),
        _ => return String::new(),
    };
    let (ty, pick) = match operand.arity {
        Arity::Single => ("Value", "[0]"),
        Arity::Optional => ("Option<Value>", ".pop()"),
        Arity::Variadic => ("Vec<Value>", ""),
    };
    format!("pub fn {}(self) -> {ty} {{ {group}{pick} }}\n", snake_case(&operand.name))
}
