//! Affine expressions, and the sets that they bound.

use super::Context;

uniqued!(
    /// Prints its dimensions as `d0`, `d1` and so on, and its symbols as `s0`, `s1` and so on.
    AffineExpr,
    MlirAffineExpr,
    mlirAffineExprPrint
);
uniqued!(IntegerSet, MlirIntegerSet);

#[derive(Clone, Copy)]
pub enum AffineForm {
    Constant(i64),
    Dimension(usize),
    Symbol(usize),
    Binary(AffineOperator, AffineExpr, AffineExpr),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AffineOperator {
    Add,
    Mul,
    FloorDiv,
    CeilDiv,
    Mod,
}

impl AffineOperator {
    pub fn divides(self) -> bool {
        !matches!(self, Self::Add | Self::Mul)
    }
}

impl AffineExpr {
    pub fn number(context: Context, value: i64) -> Self {
        Self(mlir!(mlirAffineConstantExprGet(context.0, value)))
    }

    pub fn dimension(context: Context, number: usize) -> Self {
        Self(mlir!(mlirAffineDimExprGet(context.0, number as isize)))
    }

    pub fn symbol(context: Context, number: usize) -> Self {
        Self(mlir!(mlirAffineSymbolExprGet(context.0, number as isize)))
    }

    /// MLIR simplifies it at once.
    pub fn binary(operator: AffineOperator, Self(left): Self, Self(right): Self) -> Self {
        Self(match operator {
            AffineOperator::Add => mlir!(mlirAffineAddExprGet(left, right)),
            AffineOperator::Mul => mlir!(mlirAffineMulExprGet(left, right)),
            AffineOperator::FloorDiv => mlir!(mlirAffineFloorDivExprGet(left, right)),
            AffineOperator::CeilDiv => mlir!(mlirAffineCeilDivExprGet(left, right)),
            AffineOperator::Mod => mlir!(mlirAffineModExprGet(left, right)),
        })
    }

    pub fn form(self) -> AffineForm {
        let raw = self.0;
        if mlir!(mlirAffineExprIsAConstant(raw)) {
            return AffineForm::Constant(mlir!(mlirAffineConstantExprGetValue(raw)));
        }
        if mlir!(mlirAffineExprIsADim(raw)) {
            return AffineForm::Dimension(mlir!(mlirAffineDimExprGetPosition(raw)) as usize);
        }
        if mlir!(mlirAffineExprIsASymbol(raw)) {
            return AffineForm::Symbol(mlir!(mlirAffineSymbolExprGetPosition(raw)) as usize);
        }
        let operator = if mlir!(mlirAffineExprIsAAdd(raw)) {
            AffineOperator::Add
        } else if mlir!(mlirAffineExprIsAMul(raw)) {
            AffineOperator::Mul
        } else if mlir!(mlirAffineExprIsAFloorDiv(raw)) {
            AffineOperator::FloorDiv
        } else if mlir!(mlirAffineExprIsACeilDiv(raw)) {
            AffineOperator::CeilDiv
        } else {
            AffineOperator::Mod
        };
        let (left, right) =
            (mlir!(mlirAffineBinaryOpExprGetLHS(raw)), mlir!(mlirAffineBinaryOpExprGetRHS(raw)));
        AffineForm::Binary(operator, Self(left), Self(right))
    }

    pub fn constant(self) -> Option<i64> {
        if let AffineForm::Constant(value) = self.form() { Some(value) } else { None }
    }
}

impl IntegerSet {
    /// The set in which each dimension is zero if its flag is set, and otherwise at least zero.
    pub fn of_dimensions(context: Context, is_zero: &[bool]) -> IntegerSet {
        let constraints: Vec<_> =
            (0..is_zero.len()).map(|number| AffineExpr::dimension(context, number).0).collect();
        let count = constraints.len() as isize;
        IntegerSet(mlir!(mlirIntegerSetGet(
            context.0,
            count,
            0,
            count,
            constraints.as_ptr(),
            is_zero.as_ptr()
        )))
    }

    pub fn dimension_count(self) -> usize {
        mlir!(mlirIntegerSetGetNumDims(self.0)) as usize
    }

    /// Each expression, and whether it must be zero rather than at least zero.
    pub fn constraints(self) -> impl Iterator<Item = (AffineExpr, bool)> {
        (0..mlir!(mlirIntegerSetGetNumConstraints(self.0))).map(move |number| {
            let expression = AffineExpr(mlir!(mlirIntegerSetGetConstraint(self.0, number)));
            (expression, mlir!(mlirIntegerSetIsConstraintEq(self.0, number)))
        })
    }
}
