// An insertion becomes shuffles of the rows that it touches.
// RUN: rok-avoid-faulty-folds

func.func @f(%part: vector<2xi32>, %whole: vector<3x4xi32>) -> vector<3x4xi32> {
  %r = vector.insert_strided_slice %part, %whole {offsets = [2, 1], strides = [1]} : vector<2xi32> into vector<3x4xi32>
  return %r : vector<3x4xi32>
}

// ----- output -----
func.func @f(%arg0: vector<2xi32>, %arg1: vector<3x4xi32>) -> vector<3x4xi32> {
  %0 = vector.extract %arg1[2] : vector<4xi32> from vector<3x4xi32>
  %1 = vector.shuffle %arg0, %arg0 [0, 1, 1, 1] : vector<2xi32>, vector<2xi32>
  %2 = vector.shuffle %1, %0 [4, 0, 1, 7] : vector<4xi32>, vector<4xi32>
  %3 = vector.insert %2, %arg1 [2] : vector<4xi32> into vector<3x4xi32>
  return %3 : vector<3x4xi32>
}
