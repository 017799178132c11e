//! Stands in for each function of MLIR and LLVM, as a linker's lazy binding would.
//!
//! A stub jumps through a slot. Until the first call the slot leads to [`bind`], which stores the real function.

use std::arch::{global_asm, naked_asm};
use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicPtr, Ordering};

#[repr(C)]
struct Slot {
    function: AtomicPtr<c_void>,
    name: *const c_char,
}

// Each has sections of its own, so that the linker drops those that nothing calls.
global_asm!(
    r#"
    .macro stub name
        .pushsection .text.\name, "ax", @progbits
        .globl \name
        .hidden \name
        .type \name, @function
    \name:
        jmp qword ptr [rip + 3f]
    2:  lea r11, [rip + 3f]
        jmp {bind}
        .popsection
        .pushsection .data.\name, "aw", @progbits
        .balign 8
    3:  .quad 2b, 4f
    4:  .asciz "\name"
        .popsection
    .endm
    "#,
    include_str!(concat!(env!("OUT_DIR"), "/stubs.s")),
    bind = sym bind,
);

/// Resolves the slot in `r11` and goes on to its function, with every argument register as it was.
#[unsafe(naked)]
extern "C" fn bind() {
    naked_asm!(
        ".irp register, rax, rdi, rsi, rdx, rcx, r8, r9",
        "push \\register",
        ".endr",
        // With the return address and seven registers, this leaves the stack aligned.
        "sub rsp, 128",
        ".irp number, 0, 1, 2, 3, 4, 5, 6, 7",
        "movaps [rsp + 16 * \\number], xmm\\number",
        ".endr",
        "mov rdi, r11",
        "call {resolve}",
        "mov r11, rax",
        ".irp number, 0, 1, 2, 3, 4, 5, 6, 7",
        "movaps xmm\\number, [rsp + 16 * \\number]",
        ".endr",
        "add rsp, 128",
        ".irp register, r9, r8, rcx, rdx, rsi, rdi, rax",
        "pop \\register",
        ".endr",
        "jmp r11",
        resolve = sym resolve,
    )
}

/// A caller that must survive missing libraries asks [`crate::load`] first.
extern "C" fn resolve(slot: &Slot) -> *mut c_void {
    // SAFETY: the stub put a C string there.
    let name = unsafe { CStr::from_ptr(slot.name) };
    let Some(function) = crate::find(name) else {
        panic!("the installed LLVM and MLIR do not define {name:?}")
    };
    slot.function.store(function, Ordering::Relaxed);
    function
}
