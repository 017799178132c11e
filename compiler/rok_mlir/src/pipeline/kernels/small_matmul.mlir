// C += A * B for one small shape. Everything is in the first-level cache, so nothing is packed, and a tile
// spans whole rows of C.

!matrix = memref<?x?x$ELEMENT, strided<[?, 1], offset: ?>>
!strided = memref<?x?x$ELEMENT, strided<[?, ?], offset: ?>>
!a = memref<$ROWSx$STEPSx$ELEMENT, strided<[?, ?], offset: ?>>
!b = memref<$STEPSx$COLUMNSx$ELEMENT, strided<[?, 1], offset: ?>>
!c = memref<$ROWSx$COLUMNSx$ELEMENT, strided<[?, 1], offset: ?>>

func.func private @$SYMBOL(%any_a: !strided, %any_b: !matrix, %any_c: !matrix)
    attributes {llvm.linkage = #llvm.linkage<internal>} {
  %a = memref.cast %any_a : !strided to !a
  %b = memref.cast %any_b : !matrix to !b
  %c = memref.cast %any_c : !matrix to !c
  linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c)
  return
}

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @tile_and_vectorize(%kernel: !op {transform.readonly}) {
    %product = transform.structured.match ops{["linalg.matmul"]} in %kernel : (!op) -> !op
    %tile, %tiles = transform.structured.tile_using_for %product tile_sizes [$TILE_ROWS, 0, 0] : (!op) -> (!op, !op)
    %promoted = transform.structured.promote %tile {operands_to_promote = [2], use_alloca, alignment = 64}
      : (!op) -> !op
    %copies = transform.structured.match ops{["linalg.copy"]} in %kernel : (!op) -> !op
    transform.structured.vectorize %copies vector_sizes [$TILE_ROWS, $COLUMNS] : !op
    %step, %steps = transform.structured.tile_using_for %promoted tile_sizes [0, 0, 1] : (!op) -> (!op, !op)
    transform.structured.vectorize %step vector_sizes [$TILE_ROWS, $COLUMNS, 1] {create_named_contraction} : !op
    transform.apply_patterns to %kernel {
      transform.apply_patterns.canonicalization
    } : !op
    transform.yield
  }
}
