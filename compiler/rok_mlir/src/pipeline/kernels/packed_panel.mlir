// The packing microkernel: C += A * B for one element type, where B and C are one panel of $WIDE columns.
//
//   for each block of $DEPTH steps of the sum:
//     pack it from B into a scratch buffer
//     for each tile of rows: the tallest that fits, down to one row
//       load the tile of C into registers, add one outer product per step, store it
//
// A is not packed: its elements are broadcast, which costs the same from any address.

!panel = memref<?x$WIDEx$ELEMENT, strided<[?, 1], offset: ?>>
!strided = memref<?x?x$ELEMENT, strided<[?, ?], offset: ?>>

func.func private @$SYMBOL(%a: !strided, %b: !panel, %c: !panel)
    attributes {llvm.linkage = #llvm.linkage<internal>, passthrough = ["noinline"]} {
  linalg.matmul ins(%a, %b : !strided, !panel) outs(%c : !panel)
  return
}

!op = !transform.any_op
!for = !transform.op<"scf.for">
!size = !transform.param<i64>

module attributes {transform.with_named_sequence} {
  // Splits a tiled loop into its whole trips and the rest, and gives the product in each.
  transform.named_sequence @peel(%loop: !for {transform.consumed}) -> (!op, !op) {
    %whole, %rest = transform.loop.peel %loop : (!for) -> (!op, !op)
    %in_whole = transform.structured.match ops{["linalg.matmul"]} in %whole : (!op) -> !op
    %in_rest = transform.structured.match ops{["linalg.matmul"]} in %rest : (!op) -> !op
    transform.yield %in_whole, %in_rest : !op, !op
  }

  // The copies that promotion left around `%product`.
  transform.named_sequence @copies_beside(%product: !op {transform.readonly}) -> !op {
    %loop = transform.get_parent_op %product : (!op) -> !op
    %copies = transform.structured.match ops{["linalg.copy"]} in %loop : (!op) -> !op
    transform.yield %copies : !op
  }

  transform.named_sequence @tile(%product: !op {transform.consumed}, %rows: !size {transform.readonly}) {
    %promoted = transform.structured.promote %product {operands_to_promote = [2], use_alloca, alignment = 64}
      : (!op) -> !op
    %copies = transform.include @copies_beside failures(propagate) (%promoted) : (!op) -> !op
    transform.structured.vectorize %copies vector_sizes [%rows, $WIDE] : !op, !size
    %step, %steps = transform.structured.tile_using_for %promoted tile_sizes [0, 0, 1] : (!op) -> (!op, !op)
    transform.structured.vectorize %step vector_sizes [%rows, $WIDE, 1] {create_named_contraction} : !op, !size
    transform.yield
  }

  // Covers as many rows as tiles of this height can, and gives the product over the rest.
  transform.named_sequence @tiles(%product: !op {transform.consumed}, %rows: !size {transform.readonly}) -> !op {
    %tiled, %loop = transform.structured.tile_using_for %product tile_sizes [%rows, 0, 0]
      : (!op, !size) -> (!op, !for)
    %whole, %rest = transform.include @peel failures(propagate) (%loop) : (!for) -> (!op, !op)
    transform.include @tile failures(propagate) (%whole, %rows) : (!op, !size) -> ()
    // Peeling again works only on an extent that is a minimum, which this loop of one trip makes it.
    %bounded, %once = transform.structured.tile_using_for %rest tile_sizes [%rows, 0, 0] : (!op, !size) -> (!op, !op)
    transform.yield %bounded : !op
  }

  transform.named_sequence @tile_and_vectorize(%kernel: !op {transform.readonly}) {
    %product = transform.structured.match ops{["linalg.matmul"]} in %kernel : (!op) -> !op
    %block, %depths = transform.structured.tile_using_for %product tile_sizes [0, 0, $DEPTH] : (!op) -> (!op, !op)
    %packed = transform.structured.promote %block {operands_to_promote = [1], use_alloca, alignment = 64}
      : (!op) -> !op
    %copy = transform.include @copies_beside failures(propagate) (%packed) : (!op) -> !op
    %copy_row, %copy_rows = transform.structured.tile_using_for %copy tile_sizes [1, 0] : (!op) -> (!op, !op)
    transform.structured.vectorize %copy_row vector_sizes [1, $WIDE] : !op

    %one = transform.param.constant 1 : i64 -> !size
    %two = transform.param.constant 2 : i64 -> !size
    %four = transform.param.constant 4 : i64 -> !size
    %six = transform.param.constant 6 : i64 -> !size
    %under_six = transform.include @tiles failures(propagate) (%packed, %six) : (!op, !size) -> !op
    %under_four = transform.include @tiles failures(propagate) (%under_six, %four) : (!op, !size) -> !op
    %under_two = transform.include @tiles failures(propagate) (%under_four, %two) : (!op, !size) -> !op
    %row, %last = transform.structured.tile_using_for %under_two tile_sizes [1, 0, 0] : (!op) -> (!op, !op)
    transform.include @tile failures(propagate) (%row, %one) : (!op, !size) -> ()
    transform.apply_patterns to %kernel {
      transform.apply_patterns.canonicalization
    } : !op
    transform.yield
  }
}
