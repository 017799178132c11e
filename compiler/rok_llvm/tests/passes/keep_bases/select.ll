; A `select` of addresses gets a `select` of their bases, and that is what is kept.
declare void @rok_enter(ptr)
declare void @collect()

define void @f(ptr %a, ptr %b, i1 %which, i64 %minus_k) {
entry:
  %in_a = getelementptr i64, ptr %a, i64 %minus_k
  %in_b = getelementptr i64, ptr %b, i64 %minus_k
  %hidden = select i1 %which, ptr %in_a, ptr %in_b
  br label %loop
loop:
  %p = phi ptr [%hidden, %entry], [%next, %loop]
  %x = load volatile i1, ptr %p
  %next = getelementptr i8, ptr %p, i64 8
  br i1 %x, label %loop, label %done
done:
  call void @collect()
  ret void
}
