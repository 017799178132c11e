// Transform sequences that the pipeline runs on one function at a time.

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @generate_by_linalg(%function: !op {transform.readonly}) {
    %ops = transform.structured.match ops{["tensor.generate"]} in %function : (!op) -> !op
    %generic = transform.structured.rewrite_in_destination_passing_style %ops : (!op) -> !op
    transform.yield
  }

  transform.named_sequence @generalize_marked(%function: !op {transform.readonly}) {
    %ops = transform.structured.match attributes {rok.generalize} in %function : (!op) -> !op
    %generic = transform.structured.generalize %ops : (!op) -> !op
    transform.yield
  }

  transform.named_sequence @decompose_packing(%function: !op {transform.readonly}) {
    %packs = transform.structured.match ops{["linalg.pack"]} in %function : (!op) -> !transform.op<"linalg.pack">
    %pad, %expand, %permute = transform.structured.lower_pack %packs : (!transform.op<"linalg.pack">)
      -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %unpacks = transform.structured.match ops{["linalg.unpack"]} in %function
      : (!op) -> !transform.op<"linalg.unpack">
    %empty, %restore, %collapse, %slice = transform.structured.lower_unpack %unpacks
      : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">,
        !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    transform.yield
  }
}
