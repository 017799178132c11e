// Without optimization, each run of 16 terms is carried into an `f64`.
// RUN: rok-order-loops

func.func @f(%a: memref<100xf32>, %total: memref<f32>) {
  linalg.reduce { arith.addf } ins(%a : memref<100xf32>) outs(%total : memref<f32>) dimensions = [0]
  return
}

// ----- output -----
func.func @f(%arg0: memref<100xf32>, %arg1: memref<f32>) {
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg0, %c0 : memref<100xf32>
  %c0_0 = arith.constant 0 : index
  %0 = memref.load %arg1[] : memref<f32>
  %alloca = memref.alloca() : memref<f32>
  memref.store %0, %alloca[] : memref<f32>
  %c0_1 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %alloca_2 = memref.alloca() : memref<f64>
  %c0_3 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c0_4 = arith.constant 0 : index
  %cst = arith.constant -0.000000e+00 : f64
  memref.store %cst, %alloca_2[] : memref<f64>
  scf.for %arg2 = %c0_3 to %dim step %c16 {
    %c16_6 = arith.constant 16 : index
    %7 = arith.addi %arg2, %c16_6 : index
    %8 = arith.minsi %7, %dim : index
    scf.for %arg3 = %arg2 to %8 step %c1 {
      %13 = memref.load %arg0[%arg3] : memref<100xf32>
      %14 = memref.load %alloca[] : memref<f32>
      %15 = arith.addf %14, %13 : f32
      memref.store %15, %alloca[] : memref<f32>
    }
    %c0_7 = arith.constant 0 : index
    %9 = memref.load %alloca_2[] : memref<f64>
    %10 = memref.load %alloca[] : memref<f32>
    %11 = arith.extf %10 : f32 to f64
    %12 = arith.addf %9, %11 : f64
    memref.store %12, %alloca_2[] : memref<f64>
    %cst_8 = arith.constant -0.000000e+00 : f32
    memref.store %cst_8, %alloca[] : memref<f32>
  }
  %c0_5 = arith.constant 0 : index
  %1 = memref.load %alloca_2[] : memref<f64>
  %2 = memref.load %alloca[] : memref<f32>
  %3 = arith.extf %2 : f32 to f64
  %4 = arith.addf %1, %3 : f64
  %5 = arith.truncf %4 : f64 to f32
  memref.store %5, %alloca[] : memref<f32>
  %6 = memref.load %alloca[] : memref<f32>
  memref.store %6, %arg1[] : memref<f32>
  return
}
// support: @rok_tensor_allocate
// support: @rok_tensor_free
// support: @rok.tensor.multiply
// support: @rok.tensor.allocate
// support: @rok.tensor.free
