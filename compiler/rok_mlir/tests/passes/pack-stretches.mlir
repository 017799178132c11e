// The op reads the buffer itself, or a copy of a view that is not the whole of it.
// The pass runs only on a function that has had a tensor.
// RUN: rok-pack-stretches -O2

func.func @f(%a: memref<?x3xf32>, %b: memref<?x3xf32>, %n: index, %step: index, %tensor: tensor<f32>) {
  %view = memref.subview %a[0, 0] [%n, 3] [%step, 1] : memref<?x3xf32> to memref<?x3xf32, strided<[?, 1]>>
  linalg.exp ins(%view : memref<?x3xf32, strided<[?, 1]>>) outs(%b : memref<?x3xf32>)
  return
}

// ----- output -----
func.func @f(%arg0: memref<?x3xf32>, %arg1: memref<?x3xf32>, %arg2: index, %arg3: index, %arg4: tensor<f32>) {
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg0, %c0 : memref<?x3xf32>
  %true = arith.constant true
  %0 = arith.cmpi eq, %arg2, %dim : index
  %1 = arith.andi %true, %0 : i1
  %c1 = arith.constant 1 : index
  %2 = arith.cmpi eq, %arg3, %c1 : index
  %3 = arith.andi %1, %2 : i1
  %4 = scf.if %3 -> (memref<?x3xf32>) {
    scf.yield %arg0 : memref<?x3xf32>
  } else {
    %alloc = memref.alloc(%arg2) {alignment = 64 : i64} : memref<?x3xf32>
    %subview = memref.subview %arg0[0, 0] [%arg2, 3] [%arg3, 1] : memref<?x3xf32> to memref<?x3xf32, strided<[?, 1]>>
    memref.copy %subview, %alloc : memref<?x3xf32, strided<[?, 1]>> to memref<?x3xf32>
    scf.yield %alloc : memref<?x3xf32>
  }
  linalg.exp ins(%4 : memref<?x3xf32>) outs(%arg1 : memref<?x3xf32>)
  return
}
