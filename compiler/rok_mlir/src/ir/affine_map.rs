//! The affine maps that index the operands of structured ops.

use super::sys::with_array;
use super::{AffineExpr, AffineForm, AffineOperator, Context};

uniqued!(
    /// From loop indices to one index per axis.
    AffineMap,
    MlirAffineMap
);

impl AffineMap {
    /// The map that picks these of its dimensions.
    pub fn projection(
        context: Context,
        dimensions: usize,
        picked: impl IntoIterator<Item = usize>,
    ) -> AffineMap {
        let results = picked.into_iter().map(|number| AffineExpr::dimension(context, number).0);
        AffineMap(with_array(results, |count, results| {
            mlir!(mlirAffineMapGet(context.0, dimensions as isize, 0, count, results))
        }))
    }

    pub fn loop_count(self) -> usize {
        mlir!(mlirAffineMapGetNumDims(self.0)) as usize
    }

    pub fn rank(self) -> usize {
        mlir!(mlirAffineMapGetNumResults(self.0)) as usize
    }

    /// Its dimensions and its symbols.
    pub fn input_count(self) -> usize {
        mlir!(mlirAffineMapGetNumInputs(self.0)) as usize
    }

    pub fn results(self) -> impl Iterator<Item = AffineExpr> {
        (0..self.rank()).filter_map(move |axis| self.expression(axis))
    }

    fn expression(self, axis: usize) -> Option<AffineExpr> {
        (axis < self.rank()).then(|| AffineExpr(mlir!(mlirAffineMapGetResult(self.0, axis as isize))))
    }

    /// The loop whose index is the axis's, as it is.
    pub fn plain_loop(self, axis: usize) -> Option<usize> {
        if let AffineForm::Dimension(number) = self.expression(axis)?.form() { Some(number) } else { None }
    }

    /// Whether it gives its last dimensions, in order.
    pub fn is_minor_identity(self) -> bool {
        mlir!(mlirAffineMapIsMinorIdentity(self.0))
    }

    pub fn is_identity(self) -> bool {
        mlir!(mlirAffineMapIsIdentity(self.0))
    }

    /// Whether each axis follows a loop of its own, so that the loops reach every element.
    pub fn is_projection(self) -> bool {
        mlir!(mlirAffineMapIsProjectedPermutation(self.0))
    }

    /// How far each loop moves along the axis in one trip, and the index at which they all start. Absent unless the
    /// index is a sum of such terms.
    pub fn linear_form(self, axis: usize) -> Option<(Vec<i64>, i64)> {
        let mut terms = vec![0; self.loop_count() + 1];
        add_terms(self.expression(axis)?, 1, &mut terms)?;
        terms.pop().map(|start| (terms, start))
    }

    /// The same for an index that starts at zero.
    pub fn coefficients(self, axis: usize) -> Option<Vec<i64>> {
        self.linear_form(axis).filter(|(_, start)| *start == 0).map(|(coefficients, _)| coefficients)
    }

    /// The map to this one axis.
    pub fn for_axis(self, axis: usize) -> AffineMap {
        assert!(axis < self.rank());
        AffineMap(mlir!(mlirAffineMapGetSubMap(self.0, 1, &mut (axis as isize))))
    }
}

/// The last of the coefficients is the constant term.
fn add_terms(expression: AffineExpr, scale: i64, coefficients: &mut [i64]) -> Option<()> {
    let add = |total: &mut i64, term: i64| total.checked_add(term).map(|sum| *total = sum);
    match expression.form() {
        AffineForm::Dimension(number) => add(coefficients.get_mut(number)?, scale),
        AffineForm::Constant(value) => add(coefficients.last_mut()?, value.checked_mul(scale)?),
        AffineForm::Binary(AffineOperator::Add, left, right) => {
            add_terms(left, scale, coefficients).and(add_terms(right, scale, coefficients))
        }
        AffineForm::Binary(AffineOperator::Mul, left, right) => {
            add_terms(left, scale.checked_mul(right.constant()?)?, coefficients)
        }
        _ => None,
    }
}
