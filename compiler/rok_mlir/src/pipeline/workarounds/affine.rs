//! Computes the affine expressions that divide, and leaves MLIR only their values.
//!
//! Its lowering of `ceildiv` negates the least index, and its folds compose maps, which can build the sum that
//! llvm#181613 mistakes for a remainder.

use crate::ir::{
    AffineExpr, AffineForm, AffineOperator, Attribute, Builder, Failed, Op, Result, Type, Value,
};

/// `lower-affine` must run next: what is computed here may not count as a dimension or a symbol.
pub fn expand_divisions(function: Op) -> Result {
    function.context().load_dialect("arith");
    for op in function.descendants().into_iter().filter(|op| op.dialect() == "affine") {
        match op.name() {
            "affine.if" => expand_condition(op)?,
            "affine.for" => expand_bounds(op, ["lowerBoundMap", "upperBoundMap"])?,
            "affine.parallel" => expand_bounds(op, ["lowerBoundsMap", "upperBoundsMap"])?,
            _ => expand_map(op)?,
        }
    }
    Ok(())
}

fn divides(op: Op, attribute: &str) -> bool {
    let text = op.attribute(attribute).map(|attribute| attribute.to_string()).unwrap_or_default();
    [" floordiv ", " ceildiv ", " mod "].iter().any(|operator| text.contains(operator))
}

/// The map takes the op's last operands.
fn expand_map(op: Op) -> Result {
    if divides(op, "map") {
        let mut operands = op.operands();
        let inputs = operands.split_off(operands.len() - input_count(op, "map")?);
        operands.extend(apply_map(op, "map", &inputs)?);
        op.set_operands(&operands);
    }
    Ok(())
}

/// The maps take the op's first operands, and a loop's initial values follow.
fn expand_bounds(op: Op, [lower, upper]: [&str; 2]) -> Result {
    if !divides(op, lower) && !divides(op, upper) {
        return Ok(());
    }
    let operands = op.operands();
    let (for_lower, rest) = operands.split_at(input_count(op, lower)?);
    let (for_upper, initial) = rest.split_at(input_count(op, upper)?);
    let groups = [apply_map(op, lower, for_lower)?, apply_map(op, upper, for_upper)?, initial.to_vec()];
    op.set_operands(&groups.concat());
    if op.name() == "affine.for" {
        let sizes = groups.map(|group| group.len() as i32);
        op.set_attribute("operandSegmentSizes", Attribute::segments(op.context(), &sizes));
    }
    Ok(())
}

fn expand_condition(op: Op) -> Result {
    if !divides(op, "condition") {
        return Ok(());
    }
    let set = op.attribute("condition").and_then(Attribute::as_set).ok_or(Failed)?;
    let operands = op.operands();
    let inputs = Inputs::new(op, &operands, set.dimension_count());
    let (mut values, mut constraints) = (Vec::new(), Vec::new());
    for (expression, is_equality) in set.constraints() {
        constraints.push(format!("d{} {} 0", values.len(), if is_equality { "==" } else { ">=" }));
        values.push(inputs.evaluate(expression)?);
    }
    let text = format!("affine_set<({}) : ({})>", dimensions(values.len()), constraints.join(", "));
    op.set_attribute("condition", Attribute::parse(op.context(), &text)?);
    op.set_operands(&values);
    Ok(())
}

fn input_count(op: Op, attribute: &str) -> Result<usize> {
    op.attribute(attribute).and_then(Attribute::as_map).map(|map| map.input_count()).ok_or(Failed)
}

/// Gives the map's results, and leaves the identity in its place.
fn apply_map(op: Op, attribute: &str, operands: &[Value]) -> Result<Vec<Value>> {
    let map = op.attribute(attribute).and_then(Attribute::as_map).ok_or(Failed)?;
    let inputs = Inputs::new(op, operands, map.loop_count());
    let identity = format!("affine_map<({0}) -> ({0})>", dimensions(map.rank()));
    op.set_attribute(attribute, Attribute::parse(op.context(), &identity)?);
    map.results().map(|expression| inputs.evaluate(expression)).collect()
}

fn dimensions(count: usize) -> String {
    (0..count).map(|number| format!("d{number}")).collect::<Vec<_>>().join(", ")
}

struct Inputs<'a> {
    op: Op,
    dimensions: &'a [Value],
    symbols: &'a [Value],
}

impl<'a> Inputs<'a> {
    fn new(op: Op, operands: &'a [Value], dimension_count: usize) -> Self {
        let (dimensions, symbols) = operands.split_at(dimension_count);
        Inputs { op, dimensions, symbols }
    }

    fn evaluate(&self, expression: AffineExpr) -> Result<Value> {
        let (builder, index) = (Builder::before(self.op), Type::index(self.op.context()));
        let (operator, operands) = match expression.form() {
            AffineForm::Constant(value) => return Ok(builder.index(value)),
            AffineForm::Dimension(number) => return Ok(self.dimensions[number]),
            AffineForm::Symbol(number) => return Ok(self.symbols[number]),
            AffineForm::Binary(operator, _, right)
                if operator.divides() && right.constant().is_some_and(|by| by <= 0) =>
            {
                return Err(self.op.refuse("an affine expression can divide only by a positive number"));
            }
            AffineForm::Binary(operator, left, right) => {
                (operator, [self.evaluate(left)?, self.evaluate(right)?])
            }
        };
        let name = match operator {
            AffineOperator::Add => "arith.addi",
            AffineOperator::Mul => "arith.muli",
            AffineOperator::FloorDiv => "arith.floordivsi",
            AffineOperator::CeilDiv => "arith.ceildivsi",
            AffineOperator::Mod => return builder.splice_one(&operands, index, MODULO),
        };
        Ok(builder.value(name, &operands, index))
    }
}

const MODULO: &str = "%zero = arith.constant 0 : index\n%remainder = arith.remsi %0, %1 : index\n\
                      %is_negative = arith.cmpi slt, %remainder, %zero : index\n\
                      %raised = arith.addi %remainder, %1 : index\n\
                      %r = arith.select %is_negative, %raised, %remainder : index\nreturn %r : index";
