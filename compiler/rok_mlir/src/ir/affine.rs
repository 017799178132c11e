//! The affine maps that index the operands of structured ops.

use mlir_sys::MlirAffineMap;

use super::{AffineExpr, AffineForm, AffineOperator, Attribute};

/// From loop indices to one index per axis.
#[derive(Clone, Copy)]
pub(crate) struct AffineMap(pub(super) MlirAffineMap);

impl AffineMap {
    pub(crate) fn loop_count(self) -> usize {
        mlir!(mlirAffineMapGetNumDims(self.0)) as usize
    }

    pub(crate) fn rank(self) -> usize {
        mlir!(mlirAffineMapGetNumResults(self.0)) as usize
    }

    /// Its dimensions and its symbols.
    pub(crate) fn input_count(self) -> usize {
        mlir!(mlirAffineMapGetNumInputs(self.0)) as usize
    }

    pub(crate) fn results(self) -> impl Iterator<Item = AffineExpr> {
        (0..self.rank()).filter_map(move |axis| self.expression(axis))
    }

    fn expression(self, axis: usize) -> Option<AffineExpr> {
        (axis < self.rank()).then(|| AffineExpr(mlir!(mlirAffineMapGetResult(self.0, axis as isize))))
    }

    /// The loop whose index is the axis's, as it is.
    pub(crate) fn plain_loop(self, axis: usize) -> Option<usize> {
        if let AffineForm::Dimension(number) = self.expression(axis)?.form() { Some(number) } else { None }
    }

    /// Whether it gives its last dimensions, in order.
    pub(crate) fn is_minor_identity(self) -> bool {
        mlir!(mlirAffineMapIsMinorIdentity(self.0))
    }

    pub(crate) fn is_identity(self) -> bool {
        mlir!(mlirAffineMapIsIdentity(self.0))
    }

    /// Whether each axis follows a loop of its own, so that the loops reach every element.
    pub(crate) fn is_projection(self) -> bool {
        mlir!(mlirAffineMapIsProjectedPermutation(self.0))
    }

    /// How far each loop moves along the axis in one trip. Absent unless its index is a sum of such terms.
    pub(crate) fn coefficients(self, axis: usize) -> Option<Vec<i64>> {
        let mut coefficients = vec![0; self.loop_count()];
        add_terms(self.expression(axis)?, 1, &mut coefficients)?;
        Some(coefficients)
    }

    /// The map to this one axis.
    pub(crate) fn for_axis(self, axis: usize) -> Option<Attribute> {
        let mut position = self.expression(axis).map(|_| axis as isize)?;
        let map = mlir!(mlirAffineMapGetSubMap(self.0, 1, &raw mut position));
        Some(Attribute(mlir!(mlirAffineMapAttrGet(map))))
    }
}

fn add_terms(expression: AffineExpr, scale: i64, coefficients: &mut [i64]) -> Option<()> {
    match expression.form() {
        AffineForm::Dimension(number) => {
            let total = coefficients.get_mut(number)?;
            *total = total.checked_add(scale)?;
            Some(())
        }
        AffineForm::Constant(0) => Some(()),
        AffineForm::Binary(AffineOperator::Add, left, right) => {
            add_terms(left, scale, coefficients).and(add_terms(right, scale, coefficients))
        }
        AffineForm::Binary(AffineOperator::Mul, left, right) => {
            add_terms(left, scale.checked_mul(right.constant()?)?, coefficients)
        }
        _ => None,
    }
}
