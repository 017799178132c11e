; The iterations in which `i + k` is in bounds become a loop with no check.
declare void @out_of_bounds() cold noreturn

define void @f(ptr %a, ptr %header, i32 %n, i32 %k) {
entry:
  %length = load i32, ptr %header, !range !0
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %done
loop:
  %i = phi i32 [0, %entry], [%next, %body]
  %index = add i32 %i, %k
  %fits = icmp ult i32 %index, %length
  br i1 %fits, label %body, label %fail, !prof !1
body:
  %p = getelementptr i32, ptr %a, i32 %index
  store i32 0, ptr %p
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
fail:
  call void @out_of_bounds()
  unreachable
done:
  ret void
}

!0 = !{i32 0, i32 2147483647}
!1 = !{!"branch_weights", i32 2000, i32 1}
