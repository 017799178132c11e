// Declares the `accel` dialect. `rokc plugin build` generates the `.inc` files from Accel.td.

#pragma once

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinOps.h"

#include "AccelDialect.h.inc"
#define GET_TYPEDEF_CLASSES
#include "AccelTypes.h.inc"
#define GET_OP_CLASSES
#include "Accel.h.inc"

namespace accel {

/// A constant tensor of the type of `like`, with `value` for every element.
mlir::Value splat(mlir::OpBuilder &builder, mlir::Value like, float value);

} // namespace accel
