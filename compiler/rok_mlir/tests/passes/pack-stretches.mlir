// The op reads the buffer itself, or a copy of a view that is not the whole of it.
// RUN: rok-pack-stretches -O2

func.func @f(%a: memref<?x3xf32>, %b: memref<?x3xf32>, %n: index, %step: index) {
  %view = memref.subview %a[0, 0] [%n, 3] [%step, 1] : memref<?x3xf32> to memref<?x3xf32, strided<[?, 1]>>
  linalg.exp ins(%view : memref<?x3xf32, strided<[?, 1]>>) outs(%b : memref<?x3xf32>)
  return
}
