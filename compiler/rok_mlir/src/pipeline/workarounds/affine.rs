//! Computes the affine expressions that divide, and leaves MLIR only their values.
//!
//! Its lowering of `ceildiv` negates the least index, and its folds compose maps, which can build the sum that
//! llvm#181613 mistakes for a remainder.

use crate::ir::arith::CmpIPredicate;
use crate::ir::{
    AffineExpr, AffineForm, AffineMap, AffineOperator, Attribute, Builder, Dialect, IntegerSet, Op, OrBug,
    Result, Type, Value, affine, arith,
};

/// `lower-affine` must run next: what is computed here may not count as a dimension or a symbol.
pub fn expand_divisions(function: Op) -> Result {
    for op in function.descendants().into_iter().filter(|op| op.dialect() == Dialect::AFFINE) {
        match op.name() {
            affine::IF => expand_condition(op)?,
            affine::FOR => expand_bounds(op, ["lowerBoundMap", "upperBoundMap"])?,
            affine::PARALLEL => expand_bounds(op, ["lowerBoundsMap", "upperBoundsMap"])?,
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
    if op.is(affine::FOR) {
        op.set_segments(groups.map(|group| group.len()));
    }
    Ok(())
}

fn expand_condition(op: Op) -> Result {
    if !divides(op, "condition") {
        return Ok(());
    }
    let set = op.attribute("condition").and_then(Attribute::as_set).or_bug()?;
    let operands = op.operands();
    let inputs = Inputs::new(op, &operands, set.dimension_count());
    let values =
        set.constraints().map(|(expression, _)| inputs.evaluate(expression)).collect::<Result<Vec<_>>>()?;
    let is_zero: Vec<bool> = set.constraints().map(|(_, is_equality)| is_equality).collect();
    op.set_attribute("condition", Attribute::of_set(IntegerSet::of_dimensions(op.context(), &is_zero)));
    op.set_operands(&values);
    Ok(())
}

fn input_count(op: Op, attribute: &str) -> Result<usize> {
    op.attribute(attribute).and_then(Attribute::as_map).map(|map| map.input_count()).or_bug()
}

/// Gives the map's results, and leaves the identity in its place.
fn apply_map(op: Op, attribute: &str, operands: &[Value]) -> Result<Vec<Value>> {
    let map = op.attribute(attribute).and_then(Attribute::as_map).or_bug()?;
    let inputs = Inputs::new(op, operands, map.loop_count());
    op.set_attribute(
        attribute,
        Attribute::of_map(AffineMap::projection(op.context(), map.rank(), 0..map.rank())),
    );
    map.results().map(|expression| inputs.evaluate(expression)).collect()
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
                return Err(self.op.invalid("an affine expression can divide only by a positive number"));
            }
            AffineForm::Binary(operator, left, right) => {
                (operator, [self.evaluate(left)?, self.evaluate(right)?])
            }
        };
        let name = match operator {
            AffineOperator::Add => arith::ADDI,
            AffineOperator::Mul => arith::MULI,
            AffineOperator::FloorDiv => arith::FLOORDIVSI,
            AffineOperator::CeilDiv => arith::CEILDIVSI,
            AffineOperator::Mod => {
                let remainder = builder.number(operands[0]).apply(arith::REMSI, operands[1]);
                return Ok(remainder
                    .unless(remainder.compare(CmpIPredicate::Slt, 0), remainder + operands[1])
                    .value);
            }
        };
        Ok(builder.value(name, &operands, index))
    }
}
