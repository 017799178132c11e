//! Touches each page of a large frame in turn, so that an overflow meets the guard page.
//!
//! LLVM's own inline loop for this overwrites `r11`, which may be live where it has moved a prologue.

/// # Safety
/// Only a prologue calls it, with the frame's size in `rax`. It changes nothing but the flags.
#[unsafe(naked)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_probe_stack() {
    core::arch::naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_adjust_cfa_offset 8",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "push rax",
        "2:",
        "cmp rax, 4096",
        "jb 3f",
        "sub rsp, 4096",
        "test [rsp], rsp",
        "sub rax, 4096",
        "jmp 2b",
        "3:",
        "sub rsp, rax",
        "test [rsp + 24], rsp",
        "mov rax, [rbp - 8]",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
    )
}
