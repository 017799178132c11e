// B = A transposed, for one element type and any extents.
// Square tiles are transposed in registers; the edges are loops.

!matrix = memref<?x?x$ELEMENT, strided<[?, 1], offset: ?>>

func.func private @$SYMBOL(%a: !matrix, %b: !matrix)
    attributes {llvm.linkage = #llvm.linkage<internal>, passthrough = ["noinline"]} {
  linalg.transpose ins(%a : !matrix) outs(%b : !matrix) permutation = [1, 0]
  return
}

!op = !transform.any_op
!for = !transform.op<"scf.for">

module attributes {transform.with_named_sequence} {
  transform.named_sequence @whole_trips(%loop: !for {transform.consumed}) -> !op {
    %whole, %rest = transform.loop.peel %loop : (!for) -> (!op, !op)
    %inside = transform.structured.match ops{["linalg.transpose"]} in %whole : (!op) -> !op
    transform.yield %inside : !op
  }

  transform.named_sequence @tile_and_vectorize(%kernel: !op {transform.readonly}) {
    %all = transform.structured.match ops{["linalg.transpose"]} in %kernel : (!op) -> !op
    %block, %block_rows, %block_columns = transform.structured.tile_using_for %all tile_sizes [64, 64]
      : (!op) -> (!op, !op, !op)
    %strip, %rows = transform.structured.tile_using_for %block tile_sizes [$LANES, 0] : (!op) -> (!op, !for)
    %whole_strip = transform.include @whole_trips failures(propagate) (%rows) : (!for) -> !op
    %tile, %columns = transform.structured.tile_using_for %whole_strip tile_sizes [0, $LANES] : (!op) -> (!op, !for)
    %whole_tile = transform.include @whole_trips failures(propagate) (%columns) : (!for) -> !op
    transform.structured.vectorize %whole_tile vector_sizes [$LANES, $LANES] : !op
    transform.yield
  }
}
