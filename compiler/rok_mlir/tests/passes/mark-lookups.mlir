// An op that only reads a tensor is marked. One that reads a buffer of the user's is not.
// RUN: rok-mark-lookups -O2

func.func @f(%places: tensor<100xindex>, %table: tensor<9xf32>, %buffer: memref<9xf32>, %old: tensor<100xf32>) {
  %0 = linalg.map ins(%places : tensor<100xindex>) outs(%old : tensor<100xf32>) (%at: index, %unused: f32) {
    %x = tensor.extract %table[%at] : tensor<9xf32>
    linalg.yield %x : f32
  }
  %1 = linalg.map ins(%places : tensor<100xindex>) outs(%old : tensor<100xf32>) (%at: index, %unused: f32) {
    %x = tensor.extract %table[%at] : tensor<9xf32>
    %y = memref.load %buffer[%at] : memref<9xf32>
    %sum = arith.addf %x, %y : f32
    linalg.yield %sum : f32
  }
  return
}

// ----- output -----
func.func @f(%arg0: tensor<100xindex>, %arg1: tensor<9xf32>, %arg2: memref<9xf32>, %arg3: tensor<100xf32>) {
  %mapped = linalg.map ins(%arg0 : tensor<100xindex>) outs(%arg3 : tensor<100xf32>) {rok.pure}
    (%in: index, %init: f32) {
      %extracted = tensor.extract %arg1[%in] : tensor<9xf32>
      linalg.yield %extracted : f32
    }
  %mapped_0 = linalg.map ins(%arg0 : tensor<100xindex>) outs(%arg3 : tensor<100xf32>)
    (%in: index, %init: f32) {
      %extracted = tensor.extract %arg1[%in] : tensor<9xf32>
      %0 = memref.load %arg2[%in] : memref<9xf32>
      %1 = arith.addf %extracted, %0 : f32
      linalg.yield %1 : f32
    }
  return
}
