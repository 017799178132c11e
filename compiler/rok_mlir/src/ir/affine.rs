//! The affine maps that index the operands of structured ops.

use mlir_sys::{MlirAffineExpr, MlirAffineMap};

use super::Attribute;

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

    fn expression(self, axis: usize) -> Option<MlirAffineExpr> {
        (axis < self.rank()).then(|| mlir!(mlirAffineMapGetResult(self.0, axis as isize)))
    }

    /// The loop whose index is the axis's, as it is.
    pub(crate) fn plain_loop(self, axis: usize) -> Option<usize> {
        let expression =
            self.expression(axis).filter(|expression| mlir!(mlirAffineExprIsADim(*expression)))?;
        Some(mlir!(mlirAffineDimExprGetPosition(expression)) as usize)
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

fn add_terms(expression: MlirAffineExpr, scale: i64, coefficients: &mut [i64]) -> Option<()> {
    if mlir!(mlirAffineExprIsADim(expression)) {
        let total = coefficients.get_mut(mlir!(mlirAffineDimExprGetPosition(expression)) as usize)?;
        *total = total.checked_add(scale)?;
        return Some(());
    }
    if let Some(value) = constant(expression) {
        return (value == 0).then_some(());
    }
    let is_sum = mlir!(mlirAffineExprIsAAdd(expression));
    if !is_sum && !mlir!(mlirAffineExprIsAMul(expression)) {
        return None;
    }
    let left = mlir!(mlirAffineBinaryOpExprGetLHS(expression));
    let right = mlir!(mlirAffineBinaryOpExprGetRHS(expression));
    if is_sum {
        add_terms(left, scale, coefficients).and(add_terms(right, scale, coefficients))
    } else {
        add_terms(left, scale.checked_mul(constant(right)?)?, coefficients)
    }
}

fn constant(expression: MlirAffineExpr) -> Option<i64> {
    mlir!(mlirAffineExprIsAConstant(expression)).then(|| mlir!(mlirAffineConstantExprGetValue(expression)))
}
