// An op of the `gpu` dialect that has no lowering here.
// RUN: rok-outline-tasks-and-kernels

func.func @f() -> index {
  %r = gpu.lane_id
  return %r : index
}

// ----- output -----
// unsupported: gpu.lane_id: it is not supported yet
