// The sparsifier would drop the check.
// RUN: rok-sparsify

!vector = tensor<8xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>

func.func @checked(%a: !vector, %b: tensor<8xf32>, %holds: i1) -> tensor<8xf32> {
  %copy = linalg.map ins(%a : !vector) outs(%b : tensor<8xf32>) (%x: f32, %old: f32) {
    cf.assert %holds, "it does not"
    linalg.yield %x : f32
  }
  return %copy : tensor<8xf32>
}

// ----- output -----
// invalid: linalg.map: with a sparse operand, its body cannot call a function or check for a panic; use `arith` ops, or do that in a region of `sparse_tensor.unary` or `sparse_tensor.binary`
