// A body with effects runs only in the padding.
// RUN: rok-decompose-tensors

func.func private @next() -> f32
func.func @f(%t: tensor<4xf32>) -> tensor<7xf32> {
  %r = tensor.pad %t low[2] high[1] {
  ^body(%i: index):
    %x = func.call @next() : () -> f32
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<7xf32>
  return %r : tensor<7xf32>
}

// ----- output -----
func.func private @next() -> f32
func.func @f(%arg0: tensor<4xf32>) -> tensor<7xf32> {
  %c2 = arith.constant 2 : index
  %c0 = arith.constant 0 : index
  %dim = tensor.dim %arg0, %c0 : tensor<4xf32>
  %padded = tensor.pad %arg0 low[2] high[1] {
  ^bb0(%arg1: index):
    %true = arith.constant true
    %0 = arith.subi %arg1, %c2 : index
    %1 = arith.cmpi ult, %0, %dim : index
    %2 = arith.andi %true, %1 : i1
    %3 = ub.poison : f32
    %4 = scf.if %2 -> (f32) {
      scf.yield %3 : f32
    } else {
      %5 = func.call @next() : () -> f32
      scf.yield %5 : f32
    }
    tensor.yield %4 : f32
  } : tensor<4xf32> to tensor<7xf32>
  return %padded : tensor<7xf32>
}
