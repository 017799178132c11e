// The processor cannot compare and exchange this in one step.
// RUN: rok-expand-atomics

func.func @f(%x: i256, %b: memref<i256>) -> i256 {
  %r = memref.atomic_rmw muli %x, %b[] : (i256, memref<i256>) -> i256
  return %r : i256
}

// ----- output -----
// limit: memref.atomic_rmw: an atomic element has 8, 16, 32 or 64 bits
