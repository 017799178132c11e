// The loop owns its buffer from the second trip on. The copy after the call stays, as the callee may hold the buffer.
// RUN: rok-update-in-place

func.func private @keep(memref<4xf32>)

func.func @f(%start: memref<4xf32>, %again: i1, %x: f32, %i: index) -> memref<4xf32> {
  cf.br ^loop(%start : memref<4xf32>)
^loop(%old: memref<4xf32>):
  %new = memref.alloc() {alignment = 64} : memref<4xf32>
  memref.copy %old, %new : memref<4xf32> to memref<4xf32>
  memref.store %x, %new[%i] : memref<4xf32>
  cf.cond_br %again, ^loop(%new : memref<4xf32>), ^after
^after:
  call @keep(%new) : (memref<4xf32>) -> ()
  %last = memref.alloc() {alignment = 64} : memref<4xf32>
  memref.copy %new, %last : memref<4xf32> to memref<4xf32>
  memref.store %x, %last[%i] : memref<4xf32>
  return %last : memref<4xf32>
}
