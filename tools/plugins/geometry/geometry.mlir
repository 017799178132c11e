// A dialect with no C++: one op, whose operands and result have one float type.
irdl.dialect @geometry {
  irdl.operation @squared_length {
    %single = irdl.is f32
    %double = irdl.is f64
    %float = irdl.any_of(%single, %double)
    irdl.operands(x: %float, y: %float)
    irdl.results(result: %float)
  }
}
