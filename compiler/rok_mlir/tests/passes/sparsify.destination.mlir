// The sparsifier would leave the destination as it is where the operand has no entry, and not make it 0.
// RUN: rok-sparsify

!vector = tensor<8xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>

func.func @scaled(%a: !vector, %b: tensor<8xf32>) -> tensor<8xf32> {
  %product = linalg.map ins(%a : !vector) outs(%b : tensor<8xf32>) (%x: f32, %old: f32) {
    %new = arith.mulf %old, %x : f32
    linalg.yield %new : f32
  }
  return %product : tensor<8xf32>
}

// ----- output -----
// invalid: linalg.map: with a sparse operand, its body can only add to the destination, or use `sparse_tensor.reduce`
