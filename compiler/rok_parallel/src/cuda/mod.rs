//! Device memory and launches, for a program built with `--gpu`. Each call ends before it returns.

mod driver;

use std::ffi::{c_char, c_int, c_uint};
use std::ops::Deref;
use std::ptr::null_mut;
use std::sync::{LazyLock, OnceLock};

use self::driver::{Address, Driver, Handle, Status};
use crate::Environment;
use crate::gpu::Launch;
use crate::runtime::fail;

const CU_MEM_ATTACH_GLOBAL: c_uint = 1;
const CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: c_int = 8;
const DEFAULT_STREAM: Handle = 0;

/// A kernel must ask before it uses more.
const DEFAULT_WORKGROUP_LIMIT: usize = 48 << 10;

static DEVICE: LazyLock<(Driver, Handle)> = LazyLock::new(open_first_device);

/// A program has one PTX text, with all its kernels.
static MODULE: OnceLock<Handle> = OnceLock::new();

fn open_first_device() -> (Driver, Handle) {
    let driver = Driver::load();
    let (mut count, mut device, mut context) = (0, 0, 0);
    // SAFETY: each pointer is to a local of the documented type.
    unsafe {
        let status = (driver.initialize)(0);
        if status != Status::NO_DEVICE {
            driver.check(status, "start NVIDIA's driver");
            driver.check((driver.count_devices)(&raw mut count), "count the GPUs");
        }
        if count == 0 {
            fail("fatal error: there is no NVIDIA GPU\n  build without `--gpu` to run kernels on the CPU");
        }
        driver.check((driver.get_device)(&raw mut device, 0), "open the GPU");
        driver.check((driver.retain_context)(&raw mut context, device), "open the GPU");
    }
    (driver, context)
}

/// The driver, while our context is on top of this thread's stack of contexts. Any thread may get here, and C
/// code around us may have a context of its own, which is current again when this is dropped.
struct InContext(&'static Driver);

impl InContext {
    fn enter() -> InContext {
        let (driver, context) = &*DEVICE;
        // SAFETY: the context is never released.
        driver.check(unsafe { (driver.push_context)(*context) }, "use the GPU from this thread");
        InContext(driver)
    }
}

impl Deref for InContext {
    type Target = Driver;

    fn deref(&self) -> &Driver {
        self.0
    }
}

impl Drop for InContext {
    fn drop(&mut self) {
        let mut popped = 0;
        // SAFETY: `enter` pushed a context on this thread, and `popped` is writable.
        self.check(unsafe { (self.pop_context)(&raw mut popped) }, "restore this thread's GPU context");
    }
}

/// Null for no bytes, which the driver would refuse.
#[unsafe(no_mangle)]
pub extern "C" fn rok_parallel_device_allocate(size: usize, is_shared_with_host: usize) -> Address {
    let (driver, mut address) = (InContext::enter(), null_mut());
    let status = match (size, is_shared_with_host) {
        (0, _) => Status::SUCCESS,
        // SAFETY: `address` is writable.
        (_, 0) => unsafe { (driver.allocate)(&raw mut address, size) },
        // SAFETY: as above.
        _ => unsafe { (driver.allocate_managed)(&raw mut address, size, CU_MEM_ATTACH_GLOBAL) },
    };
    driver.check(status, format_args!("allocate {size} bytes on the GPU"));
    address
}

/// # Safety
/// The address is from [`rok_parallel_device_allocate`], and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_parallel_device_free(address: Address) {
    if !address.is_null() {
        let driver = InContext::enter();
        // SAFETY: the caller's promise.
        driver.check(unsafe { (driver.free)(address) }, "free memory on the GPU");
    }
}

/// # Safety
/// Each address is of `size` bytes, on the host or on the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_parallel_device_copy(to: Address, from: Address, size: usize) {
    if size != 0 {
        let (driver, attempt) = (InContext::enter(), format_args!("copy {size} bytes to or from the GPU"));
        // SAFETY: the caller's promise.
        unsafe {
            driver.check((driver.copy)(to, from, size), attempt);
            driver.check((driver.synchronize)(), attempt);
        }
    }
}

/// # Safety
/// `ptx` and `name` are C strings. The kernel of that name has one parameter, which `environment` points to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rok_parallel_device_launch(
    ptx: *const c_char,
    name: *const c_char,
    mut environment: Environment,
    launch: &Launch,
) {
    launch.check();
    if launch.block_count() == 0 || launch.thread_count() == 0 {
        return;
    }
    let driver = InContext::enter();
    let [[gx, gy, gz], [bx, by, bz]] =
        [launch.grid(), launch.block()].map(|sizes| sizes.map(|size| size as c_uint));
    let bytes = launch.workgroup_bytes();
    // SAFETY: the caller's promise.
    unsafe {
        let kernel = find_kernel(&driver, ptx, name);
        if bytes > DEFAULT_WORKGROUP_LIMIT {
            let limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            let status = (driver.set_function_attribute)(kernel, limit, bytes as c_int);
            driver.check(status, format_args!("give a kernel {bytes} bytes of workgroup memory"));
        }
        let (bytes, parameters) = (bytes as c_uint, &raw mut environment);
        let status =
            (driver.launch)(kernel, gx, gy, gz, bx, by, bz, bytes, DEFAULT_STREAM, parameters, null_mut());
        driver.check(status, "launch a kernel");
        let attempt = "finish a kernel, which may have panicked or used memory that is not from `gpu.alloc`";
        driver.check((driver.synchronize)(), attempt);
    }
}

/// # Safety
/// `ptx` and `name` are C strings.
unsafe fn find_kernel(driver: &Driver, ptx: *const c_char, name: *const c_char) -> Handle {
    let (mut module, mut kernel) = (0, 0);
    // SAFETY: the caller's promise, and both handles are writable.
    unsafe {
        let module = *MODULE.get_or_init(|| {
            let attempt = "load the kernels, which need the chip named by `--gpu` or a later one";
            driver.check((driver.load_module)(&raw mut module, ptx), attempt);
            module
        });
        driver.check((driver.get_function)(&raw mut kernel, module, name), "find a kernel");
    }
    kernel
}
