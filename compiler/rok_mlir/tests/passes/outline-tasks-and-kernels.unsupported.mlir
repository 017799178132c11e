// An op of the `gpu` dialect that has no lowering here.
// RUN: rok-outline-tasks-and-kernels

func.func @f() -> index {
  %r = gpu.cluster_id x
  return %r : index
}

// ----- output -----
// unsupported: gpu.cluster_id: it is not supported yet
