//! What a program built with `--gpu` calls, whether its device is real or simulated.
//!
//! Each function that may be the first to need the device takes the program's PTX, or null to simulate one.

mod gemm;
mod memory;
pub mod mirrors;
pub mod offload;
mod simulated;

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

pub(crate) use self::gemm::Gemm;
use self::memory::Pool;
use self::mirrors::Mirrors;
use self::simulated::Simulated;
use crate::Environment;
use crate::cuda::Cuda;
use crate::gpu::{self, Launch};
use crate::runtime::fail;

/// With unified addressing, which every 64-bit Linux system has, host and device addresses are of one kind.
pub type Address = *mut c_void;

/// A kernel's name in the PTX, or its function where the device is simulated.
pub type Kernel = *const c_void;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Memory {
    /// From `gpu.alloc`.
    Buffer,
    /// The same, where the host may use it too.
    Shared,
    /// For tensors. The program never sees its address.
    Pooled,
}

/// Its work runs in the order in which it is asked for. A failure ends the program.
pub(crate) trait Device {
    /// Absent if there is too little memory. The size is not zero.
    fn allocate(&mut self, size: usize, memory: Memory) -> Option<Address>;

    /// The size of the block that is to hold this many bytes of a tensor.
    fn pooled_size(&self, size: usize) -> usize;

    /// # Safety
    /// The address is from [`Self::allocate`], and is not used again.
    unsafe fn free(&mut self, address: Address);

    /// Returns when the copy has ended.
    ///
    /// # Safety
    /// Each address is of `size` bytes, on the host or on the device.
    unsafe fn copy(&mut self, to: Address, from: Address, size: usize);

    /// A copy from the host, which may return once that has been read.
    ///
    /// # Safety
    /// As for [`Self::copy`].
    unsafe fn upload(&mut self, to: Address, from: Address, size: usize) {
        // SAFETY: the caller's promise.
        unsafe { self.copy(to, from, size) }
    }

    /// May return before the kernel starts.
    ///
    /// # Safety
    /// The kernel is one of the program's, and `environment` is what it expects.
    unsafe fn launch(&mut self, kernel: Kernel, environment: Environment, launch: &Launch);

    /// Gives whether it has a library to start these products with.
    ///
    /// # Safety
    /// The matrices are on the device.
    unsafe fn multiply(&mut self, products: &[Gemm]) -> bool;

    fn wait(&mut self);
}

struct State {
    device: Box<dyn Device>,
    is_simulated: bool,
    pool: Pool,
    mirrors: Mirrors,
    counts: Counts,
}

// SAFETY: its addresses mean the same on every thread.
unsafe impl Send for State {}

#[derive(Default)]
struct Counts {
    launches: usize,
    library_calls: usize,
    uploaded: usize,
    downloaded: usize,
    /// By `gpu.memcpy` and `gpu.memset`.
    copied: usize,
}

/// Absent until the device is first needed. Its lock is taken before the collector's, never after.
static STATE: Mutex<Option<State>> = Mutex::new(None);

/// # Safety
/// `ptx` is null, or a C string that lasts as long as the program.
unsafe fn with_device<T>(ptx: *const c_char, action: impl FnOnce(&mut State) -> T) -> T {
    if gpu::is_in_kernel() {
        fail("panic: a kernel cannot launch another, or allocate memory");
    }
    let mut state = STATE.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the caller's promise.
    action(state.get_or_insert_with(|| unsafe { State::open(ptx) }))
}

/// Does nothing until the device is open.
fn if_open<T>(action: impl FnOnce(&mut State) -> T) -> Option<T> {
    // A simulated kernel runs under the lock.
    if gpu::is_in_kernel() {
        return None;
    }
    STATE.lock().unwrap_or_else(PoisonError::into_inner).as_mut().map(action)
}

impl State {
    /// # Safety
    /// As for [`with_device`].
    unsafe fn open(ptx: *const c_char) -> State {
        let is_simulated = ptx.is_null();
        let device: Box<dyn Device> = if is_simulated {
            Box::new(Simulated::default())
        } else {
            // SAFETY: the caller's promise.
            Box::new(unsafe { Cuda::open(ptx) })
        };
        if std::env::var_os("ROK_GPU_STATS").is_some_and(|value| value != "0") {
            // SAFETY: `atexit` has no preconditions.
            unsafe { libc::atexit(print_counts) };
        }
        State { device, is_simulated, pool: Pool::new(), mirrors: Mirrors::new(), counts: Counts::default() }
    }

    /// # Safety
    /// As for [`Device::launch`].
    unsafe fn launch(&mut self, kernel: Kernel, environment: Environment, launch: &Launch) {
        launch.check();
        if launch.block_count() != 0 && launch.thread_count() != 0 {
            self.counts.launches += 1;
            // SAFETY: the caller's promise.
            unsafe { self.device.launch(kernel, environment, launch) };
        }
    }
}

extern "C" fn print_counts() {
    if_open(|state| {
        let Counts { launches, library_calls, uploaded, downloaded, copied } = state.counts;
        eprintln!(
            "gpu: {launches} launches, {library_calls} calls of cuBLAS, {uploaded} bytes uploaded, {downloaded} \
             downloaded, {copied} copied by the program, {} held at most",
            state.pool.peak()
        );
    });
}

/// Null for no bytes, which the driver would refuse.
///
/// # Safety
/// As for [`with_device`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_parallel_device_allocate(
    ptx: *const c_char,
    size: usize,
    is_shared: usize,
) -> Address {
    let memory = if is_shared == 0 { Memory::Buffer } else { Memory::Shared };
    // SAFETY: the caller's promise.
    unsafe { with_device(ptx, |state| if size == 0 { null_mut() } else { state.allocate(size, memory) }) }
}

/// # Safety
/// The address is from [`rok_parallel_device_allocate`], and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_parallel_device_free(address: Address) {
    if !address.is_null() {
        // SAFETY: the caller's promise.
        if_open(|state| unsafe { state.free(address) });
    }
}

/// # Safety
/// As for [`with_device`] and [`Device::copy`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_parallel_device_copy(
    ptx: *const c_char,
    to: Address,
    from: Address,
    size: usize,
) {
    if size != 0 {
        // SAFETY: the caller's promise.
        unsafe {
            with_device(ptx, |state| {
                state.counts.copied += size;
                state.device.copy(to, from, size);
            });
        }
    }
}

/// Runs a `gpu.launch` to its end.
///
/// # Safety
/// As for [`with_device`] and [`Device::launch`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_parallel_device_launch(
    ptx: *const c_char,
    kernel: Kernel,
    environment: Environment,
    launch: &Launch,
) {
    // SAFETY: the caller's promise.
    unsafe {
        with_device(ptx, |state| {
            state.launch(kernel, environment, launch);
            state.device.wait();
        });
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_device_wait() {
    if_open(|state| state.device.wait());
}
