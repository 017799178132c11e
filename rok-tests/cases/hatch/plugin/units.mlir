irdl.dialect @units {
  irdl.type @meters {}
  irdl.operation @from_number {
    %number = irdl.is f64
    %meters = irdl.base @units::@meters
    irdl.operands(number: %number)
    irdl.results(length: %meters)
  }
  irdl.operation @to_number {
    %number = irdl.is f64
    %meters = irdl.base @units::@meters
    %factor = irdl.base "#builtin.float"
    irdl.operands(length: %meters)
    irdl.attributes {"per_meter" = %factor}
    irdl.results(number: %number)
  }
}
