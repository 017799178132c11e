; Nothing unwinds. Only a definition gets the target (here with `+avx2`), the stack probe and `optsize`.
declare void @declared()

define void @defined() {
  call void @declared()
  ret void
}
