//! What every target sets up.

const HANDLER_STACK_BYTES: usize = 1 << 20;

/// libFuzzer's handler saves the input at fault, but after an overflow it can run only on a stack of its own.
pub fn report_stack_overflows() {
    let room = vec![0u8; HANDLER_STACK_BYTES].leak();
    let stack = libc::stack_t { ss_sp: room.as_mut_ptr().cast(), ss_flags: 0, ss_size: room.len() };
    // SAFETY: the room is never freed.
    unsafe { libc::sigaltstack(&raw const stack, std::ptr::null_mut()) };
}
