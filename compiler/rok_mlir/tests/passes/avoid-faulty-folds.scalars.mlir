// Ops on scalars that MLIR would fold or lower wrongly.
// RUN: rok-avoid-faulty-folds

func.func @narrowing_cast(%i: index) -> i8 {
  %r = arith.index_cast %i : index to i8
  return %r : i8
}
func.func @comparison(%a: index, %b: index) -> i1 {
  %r = index.cmp ule(%a, %b)
  return %r : i1
}
func.func @clamp(%x: f32, %low: f32, %high: f32) -> f32 {
  %r = math.clampf %x to [%low, %high] : f32
  return %r : f32
}

// ----- output -----
func.func @narrowing_cast(%arg0: index) -> i8 {
  %0 = arith.index_cast %arg0 : index to i64
  %1 = arith.trunci %0 : i64 to i8
  return %1 : i8
}
func.func @comparison(%arg0: index, %arg1: index) -> i1 {
  %0 = arith.cmpi ule, %arg0, %arg1 : index
  return %0 : i1
}
func.func @clamp(%arg0: f32, %arg1: f32, %arg2: f32) -> f32 {
  %0 = arith.minimumf %arg0, %arg2 : f32
  %1 = arith.maximumf %0, %arg1 : f32
  return %1 : f32
}
