// The index of a row is read once for the row, unless the row is empty.
// RUN: rok-order-loops -O2

func.func @f(%table: memref<?x?xf32>, %picks: memref<?xindex>, %rows: memref<?x?xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%rows : memref<?x?xf32>) attrs = {rok.pure} {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %row = memref.load %picks[%i] : memref<?xindex>
    %x = memref.load %table[%row, %j] : memref<?x?xf32>
    linalg.yield %x : f32
  }
  return
}

// ----- output -----
func.func @f(%arg0: memref<?x?xf32>, %arg1: memref<?xindex>, %arg2: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg2, %c0 : memref<?x?xf32>
  %c1 = arith.constant 1 : index
  %dim_0 = memref.dim %arg2, %c1 : memref<?x?xf32>
  %c0_1 = arith.constant 0 : index
  %c0_2 = arith.constant 0 : index
  %c1_3 = arith.constant 1 : index
  scf.for %arg3 = %c0_2 to %dim step %c1_3 {
    %c0_4 = arith.constant 0 : index
    %c1_5 = arith.constant 1 : index
    %c0_6 = arith.constant 0 : index
    %0 = arith.cmpi sgt, %dim_0, %c0_6 : index
    scf.if %0 {
      %1 = memref.load %arg1[%arg3] : memref<?xindex>
      scf.for %arg4 = %c0_4 to %dim_0 step %c1_5 {
        %2 = memref.load %arg0[%1, %arg4] : memref<?x?xf32>
        memref.store %2, %arg2[%arg3, %arg4] : memref<?x?xf32>
      }
    } else {
    }
  }
  return
}
// support: @rok_tensor_allocate
// support: @rok_tensor_free
// support: @rok.tensor.multiply
// support: @rok.tensor.allocate
// support: @rok.tensor.free
