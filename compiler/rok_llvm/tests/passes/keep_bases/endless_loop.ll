; A loop with no exit holds the use itself.
declare void @rok_enter(ptr)
declare void @collect()

define void @f(ptr %a, i64 %minus_k) {
entry:
  %hidden = getelementptr i64, ptr %a, i64 %minus_k
  br label %loop
loop:
  %p = phi ptr [%hidden, %entry], [%next, %loop]
  %x = load volatile i1, ptr %p
  %next = getelementptr i8, ptr %p, i64 8
  br label %loop
done:
  call void @collect()
  ret void
}
