// The transpose kernel shuffles tiles of two by two.
// RUN: rok-select-kernels rok-vectorize-kernel rok-schedule-kernel canonicalize -O2 --support

func.func @f(%a: memref<16x32xf64>, %b: memref<32x16xf64>) {
  linalg.transpose ins(%a : memref<16x32xf64>) outs(%b : memref<32x16xf64>) permutation = [1, 0]
  return
}

// ----- output -----
func.func @f(%arg0: memref<16x32xf64>, %arg1: memref<32x16xf64>) {
  %cast = memref.cast %arg0 : memref<16x32xf64> to memref<?x?xf64, strided<[?, 1], offset: ?>>
  %cast_0 = memref.cast %arg1 : memref<32x16xf64> to memref<?x?xf64, strided<[?, 1], offset: ?>>
  call @rok.transpose.f64(%cast, %cast_0) {rok.borrows} : (memref<?x?xf64, strided<[?, 1], offset: ?>>, memref<?x?xf64, strided<[?, 1], offset: ?>>) -> ()
  return
}
func.func private @rok.transpose.f64(%arg0: memref<?x?xf64, strided<[?, 1], offset: ?>>, %arg1: memref<?x?xf64, strided<[?, 1], offset: ?>>) attributes {llvm.linkage = #llvm.linkage<internal>, passthrough = ["noinline"]} {
  %0 = ub.poison : f64
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %dim = memref.dim %arg0, %c0 : memref<?x?xf64, strided<[?, 1], offset: ?>>
  %dim_0 = memref.dim %arg0, %c1 : memref<?x?xf64, strided<[?, 1], offset: ?>>
  scf.for %arg2 = %c0 to %dim_0 step %c64 {
    scf.for %arg3 = %c0 to %dim step %c64 {
      %1 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 64)>(%arg2)[%dim_0]
      %2 = affine.min affine_map<(d0)[s0] -> (-d0 + s0, 64)>(%arg3)[%dim]
      %subview = memref.subview %arg0[%arg3, %arg2] [%2, %1] [1, 1] : memref<?x?xf64, strided<[?, 1], offset: ?>> to memref<?x?xf64, strided<[?, 1], offset: ?>>
      %subview_1 = memref.subview %arg1[%arg2, %arg3] [%1, %2] [1, 1] : memref<?x?xf64, strided<[?, 1], offset: ?>> to memref<?x?xf64, strided<[?, 1], offset: ?>>
      %3 = affine.apply affine_map<()[s0] -> ((s0 floordiv 2) * 2)>()[%1]
      scf.for %arg4 = %c0 to %3 step %c2 {
        %subview_2 = memref.subview %subview[0, %arg4] [%2, 2] [1, 1] : memref<?x?xf64, strided<[?, 1], offset: ?>> to memref<?x2xf64, strided<[?, 1], offset: ?>>
        %subview_3 = memref.subview %subview_1[%arg4, 0] [2, %2] [1, 1] : memref<?x?xf64, strided<[?, 1], offset: ?>> to memref<2x?xf64, strided<[?, 1], offset: ?>>
        %4 = affine.apply affine_map<()[s0] -> ((s0 floordiv 2) * 2)>()[%2]
        scf.for %arg5 = %c0 to %4 step %c2 {
          %subview_4 = memref.subview %subview_2[%arg5, 0] [2, 2] [1, 1] : memref<?x2xf64, strided<[?, 1], offset: ?>> to memref<2x2xf64, strided<[?, 1], offset: ?>>
          %subview_5 = memref.subview %subview_3[0, %arg5] [2, 2] [1, 1] : memref<2x?xf64, strided<[?, 1], offset: ?>> to memref<2x2xf64, strided<[?, 1], offset: ?>>
          %5 = vector.transfer_read %subview_4[%c0, %c0], %0 {in_bounds = [true, true]} : memref<2x2xf64, strided<[?, 1], offset: ?>>, vector<2x2xf64>
          %6 = vector.shape_cast %5 : vector<2x2xf64> to vector<4xf64>
          %7 = vector.shuffle %6, %6 [0, 2, 1, 3] : vector<4xf64>, vector<4xf64>
          %8 = vector.shape_cast %7 : vector<4xf64> to vector<2x2xf64>
          vector.transfer_write %8, %subview_5[%c0, %c0] {in_bounds = [true, true]} : vector<2x2xf64>, memref<2x2xf64, strided<[?, 1], offset: ?>>
        }
        scf.for %arg5 = %4 to %2 step %c2 {
          %5 = affine.apply affine_map<(d0)[s0] -> (-d0 + s0)>(%arg5)[%2]
          %subview_4 = memref.subview %subview_2[%arg5, 0] [%5, 2] [1, 1] : memref<?x2xf64, strided<[?, 1], offset: ?>> to memref<?x2xf64, strided<[?, 1], offset: ?>>
          %subview_5 = memref.subview %subview_3[0, %arg5] [2, %5] [1, 1] : memref<2x?xf64, strided<[?, 1], offset: ?>> to memref<2x?xf64, strided<[?, 1], offset: ?>>
          linalg.transpose ins(%subview_4 : memref<?x2xf64, strided<[?, 1], offset: ?>>) outs(%subview_5 : memref<2x?xf64, strided<[?, 1], offset: ?>>) permutation = [1, 0] 
        }
      }
      scf.for %arg4 = %3 to %1 step %c2 {
        %4 = affine.apply affine_map<(d0)[s0] -> (-d0 + s0)>(%arg4)[%1]
        %subview_2 = memref.subview %subview[0, %arg4] [%2, %4] [1, 1] : memref<?x?xf64, strided<[?, 1], offset: ?>> to memref<?x?xf64, strided<[?, 1], offset: ?>>
        %subview_3 = memref.subview %subview_1[%arg4, 0] [%4, %2] [1, 1] : memref<?x?xf64, strided<[?, 1], offset: ?>> to memref<?x?xf64, strided<[?, 1], offset: ?>>
        linalg.transpose ins(%subview_2 : memref<?x?xf64, strided<[?, 1], offset: ?>>) outs(%subview_3 : memref<?x?xf64, strided<[?, 1], offset: ?>>) permutation = [1, 0] 
      }
    }
  }
  return
}
