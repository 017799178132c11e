; The mask of one lane is rebuilt from an opaque byte. The wider one is passed as it is.
declare void @callee(<1 x i1>, <2 x i1>)

define void @f(<1 x i1> %one, <2 x i1> %two) {
  call void @callee(<1 x i1> %one, <2 x i1> %two)
  ret void
}
