// A length that is made and read at once is a product.
pdl.pattern : benefit(1) {
  %double = type : f64
  %meters = type
  %number = operand
  %factor = attribute
  %made = operation "units.from_number"(%number : !pdl.value) -> (%meters : !pdl.type)
  %length = result 0 of %made
  %read = operation "units.to_number"(%length : !pdl.value) {"per_meter" = %factor} -> (%double : !pdl.type)
  rewrite %read {
    %constant = operation "arith.constant" {"value" = %factor} -> (%double : !pdl.type)
    %scale = result 0 of %constant
    %product = operation "arith.mulf"(%number, %scale : !pdl.value, !pdl.value) -> (%double : !pdl.type)
    replace %read with %product
    erase %made
  }
}
