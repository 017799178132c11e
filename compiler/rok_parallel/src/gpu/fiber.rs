//! Calls of one function that take turns on the caller's stack.
//!
//! One that pauses has its frames copied to the collector's heap, and copied back to the same addresses when its
//! turn comes again. Unlike a stack for each, this costs nothing until a pause, sets no limit on the depth of
//! calls, and shows the collector and the overflow report nothing unusual.

use std::arch::naked_asm;
use std::cell::Cell;

use crate::runtime::{fail, rok_alloc};
use crate::{Environment, Region};

const SUBGROUP_SIZE: usize = 32;

pub struct Fibers {
    /// On the collector's heap, which then keeps what the paused frames refer to.
    paused: &'static [Frames],
    running: Cell<usize>,
    /// The stack pointer under which each call's frames lie.
    base: Cell<*mut u8>,
}

/// Valid when zeroed.
struct Frames {
    copy: Cell<*mut u8>,
    capacity: Cell<usize>,
    /// Zero unless the call is paused.
    length: Cell<usize>,
    exchange: Cell<Exchange>,
    is_ready: Cell<bool>,
}

/// What a call offers to its subgroup, and later what it gets.
#[derive(Clone, Copy, Default)]
struct Exchange {
    word: usize,
    source: usize,
    /// Zero unless the call waits for that many lanes.
    width: usize,
}

impl Fibers {
    pub fn new(count: usize) -> Self {
        // SAFETY: the memory is zeroed, and lives as long as this value on the stack refers to it.
        let paused =
            unsafe { std::slice::from_raw_parts(rok_alloc(count * size_of::<Frames>()).cast(), count) };
        Self { paused, running: Cell::new(0), base: Cell::default() }
    }

    pub fn running(&self) -> usize {
        self.running.get()
    }

    /// Gives each call a turn, round after round, until all have returned.
    ///
    /// # Safety
    /// `body` may be called with `environment`, and no call uses the stack of another.
    pub unsafe fn run(&self, body: Region, environment: Environment) {
        self.paused.iter().for_each(|frames| frames.is_ready.set(true));
        while self.paused.iter().any(|frames| frames.is_ready.get()) {
            for (subgroup, lanes) in self.paused.chunks(SUBGROUP_SIZE).enumerate() {
                loop {
                    for (lane, frames) in
                        lanes.iter().enumerate().filter(|(_, frames)| frames.is_ready.take())
                    {
                        self.running.set(subgroup * SUBGROUP_SIZE + lane);
                        let (copy, length) = (frames.copy.get(), frames.length.take());
                        // SAFETY: the caller's promise. Every turn starts from this frame, so the base is the same.
                        unsafe { enter(self.base.as_ptr(), copy, length, body, environment) };
                    }
                    if !complete_exchange(lanes) {
                        break;
                    }
                }
            }
            self.paused.iter().for_each(|frames| frames.is_ready.set(frames.length.get() != 0));
        }
    }

    /// Pauses only until the lanes below `width` have offered their words too.
    ///
    /// # Safety
    /// As for [`Self::pause`].
    pub unsafe fn exchange(&self, word: usize, source: usize, width: usize) -> usize {
        let own = &self.paused[self.running()].exchange;
        own.set(Exchange { word, source, width });
        // SAFETY: the caller's promise.
        unsafe { self.pause() };
        own.get().word
    }

    /// # Safety
    /// The caller is under the body that [`Self::run`] is running.
    pub unsafe fn pause(&self) {
        // SAFETY: the caller's promise.
        unsafe { leave(self, self.base.get()) }
    }

    /// # Safety
    /// The running call's frames reach from `top` to the base.
    unsafe extern "C" fn save(&self, top: *const u8) {
        let (frames, length) = (&self.paused[self.running()], self.base.get().addr() - top.addr());
        if frames.capacity.get() < length {
            frames.copy.set(rok_alloc(length).cast());
            frames.capacity.set(length);
        }
        // SAFETY: the caller's promise, and the copy has room.
        unsafe { frames.copy.get().copy_from_nonoverlapping(top, length) };
        frames.length.set(length);
    }
}

/// Gives whether any lane waited. The narrowest exchange goes first, since its lanes may go on to a wider one.
fn complete_exchange(lanes: &[Frames]) -> bool {
    let widths = lanes.iter().map(|frames| frames.exchange.get().width);
    let Some(width) = widths.filter(|width| *width != 0).min() else { return false };
    let offers: Vec<Exchange> = lanes.iter().take(width).map(|frames| frames.exchange.get()).collect();
    if offers.iter().any(|offer| offer.width != width) {
        fail("panic: a subgroup op was reached by only some of its lanes");
    }
    for (frames, offer) in lanes.iter().zip(&offers) {
        frames.exchange.set(Exchange { word: offers[offer.source].word, ..Exchange::default() });
        frames.is_ready.set(true);
    }
    true
}

/// The registers that a call preserves, and a word that keeps the stack aligned.
macro_rules! push_registers {
    () => {
        "push rbp; push rbx; push r12; push r13; push r14; push r15; push rax"
    };
}

macro_rules! pop_registers_and_return {
    () => {
        "pop rax; pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp; ret"
    };
}

/// Records the base. Then calls `body` if `length` is zero, and otherwise puts the frames back and returns from
/// the [`leave`] that saved them.
#[unsafe(naked)]
unsafe extern "C" fn enter(
    base: *mut *mut u8,
    copy: *const u8,
    length: usize,
    body: Region,
    argument: Environment,
) {
    naked_asm!(
        push_registers!(),
        "mov [rdi], rsp",
        "test rdx, rdx; jnz 2f",
        "mov rdi, r8; call rcx",
        pop_registers_and_return!(),
        "2: sub rsp, rdx",
        "mov rdi, rsp; mov rcx, rdx; rep movsb",
        pop_registers_and_return!(),
    )
}

/// Saves the frames down to `base`, and returns from the [`enter`] that recorded it.
#[unsafe(naked)]
unsafe extern "C" fn leave(fibers: *const Fibers, base: *mut u8) {
    naked_asm!(
        push_registers!(),
        "mov rbx, rsi",
        "mov rsi, rsp; call {save}",
        "mov rsp, rbx",
        pop_registers_and_return!(),
        save = sym Fibers::save,
    )
}
