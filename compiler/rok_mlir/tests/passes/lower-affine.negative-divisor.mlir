// MLIR's verifier lets this through.
// RUN: lower-affine

func.func @f(%i: index) -> index {
  %r = affine.apply affine_map<(i) -> (i floordiv -3)>(%i)
  return %r : index
}

// ----- output -----
// invalid: affine.apply: an affine expression can divide only by a positive number
