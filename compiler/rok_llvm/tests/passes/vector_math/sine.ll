; Only the kernel gets the vector form, of its own width.
declare float @llvm.sin.f32(float)

define float @kernel(float %x) "prefer-vector-width"="256" {
  %y = call float @llvm.sin.f32(float %x)
  ret float %y
}

define float @other(float %x) {
  %y = call float @llvm.sin.f32(float %x)
  ret float %y
}
