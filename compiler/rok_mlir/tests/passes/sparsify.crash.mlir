// MLIR 22 crashes on this op.
// RUN: rok-sparsify

!blocks = tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i floordiv 2 : compressed, i mod 2 : dense)}>>

func.func @difference(%a: !blocks, %b: tensor<4xf32>) -> tensor<4xf32> {
  %difference = linalg.sub ins(%a, %b : !blocks, tensor<4xf32>) outs(%b : tensor<4xf32>) -> tensor<4xf32>
  return %difference : tensor<4xf32>
}

// ----- output -----
// invalid: linalg.sub: MLIR's sparsifier has no code for it with these encodings and operands
