; `%a` gets a use after the call in its loop, which may collect.
declare void @collect()

define void @f(ptr %a, i64 %minus_k) {
entry:
  %hidden = getelementptr i64, ptr %a, i64 %minus_k
  br label %loop
loop:
  %p = phi ptr [%hidden, %entry], [%next, %loop]
  %x = load volatile i1, ptr %p
  %next = getelementptr i8, ptr %p, i64 8
  call void @collect()
  br i1 %x, label %loop, label %done
done:
  call void @collect()
  ret void
}
