//! An NVIDIA GPU. All work goes to the default stream, so it runs in the order in which it was asked for.

mod blas;
mod driver;
mod log;

use std::collections::HashMap;
use std::ffi::{c_char, c_int, c_uint};
use std::ops::Deref;
use std::ptr::null_mut;

use self::blas::Blas;
use self::driver::{Driver, Handle, Status};
use self::log::Log;
use crate::Environment;
use crate::device::{Address, Device, Gemm, Kernel, Memory};
use crate::gpu::Launch;
use crate::runtime::fail;

const CU_MEM_ATTACH_GLOBAL: c_uint = 1;
const CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: c_int = 8;
const DEFAULT_STREAM: Handle = 0;

/// A kernel must ask before it uses more.
const DEFAULT_WORKGROUP_LIMIT: usize = 48 << 10;

pub struct Cuda {
    driver: &'static Driver,
    context: Handle,
    /// A program has one PTX text, with all its kernels.
    ptx: *const c_char,
    module: Option<Handle>,
    functions: HashMap<Kernel, Handle>,
    /// Null unless a kernel may print or panic.
    log: *mut Log,
    /// Absent until the first product.
    blas: Option<Option<Blas>>,
}

/// The driver, while our context is on top of this thread's stack of contexts. Any thread may get here, and C
/// code around us may have a context of its own, which is current again when this is dropped.
struct InContext(&'static Driver);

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

impl Cuda {
    /// Opens the first device.
    ///
    /// # Safety
    /// `ptx` is a C string that lasts as long as the program.
    pub unsafe fn open(ptx: *const c_char) -> Cuda {
        let driver = Box::leak(Box::new(Driver::load()));
        let (mut count, mut device, mut context) = (0, 0, 0);
        // SAFETY: each pointer is to a local of the documented type.
        unsafe {
            let status = (driver.initialize)(0);
            if status != Status::NO_DEVICE {
                driver.check(status, "start NVIDIA's driver");
                driver.check((driver.count_devices)(&raw mut count), "count the GPUs");
            }
            if count == 0 {
                fail(
                    "fatal error: there is no NVIDIA GPU\n  build without `--gpu` to run kernels on the CPU",
                );
            }
            driver.check((driver.get_device)(&raw mut device, 0), "open the GPU");
            driver.check((driver.retain_context)(&raw mut context, device), "open the GPU");
        }
        Cuda { driver, context, ptx, module: None, functions: HashMap::new(), log: null_mut(), blas: None }
    }

    fn enter(&self) -> InContext {
        // SAFETY: the context is never released.
        self.driver
            .check(unsafe { (self.driver.push_context)(self.context) }, "use the GPU from this thread");
        InContext(self.driver)
    }

    fn load_module(&mut self, driver: &InContext) -> Handle {
        let (mut module, mut variable, mut log) = (0, null_mut(), null_mut());
        // SAFETY: the text is a C string, each result is writable, and `rok_log` holds an address.
        unsafe {
            let attempt = "load the kernels, which need the chip named by `--gpu` or a later one";
            driver.check((driver.load_module)(&raw mut module, self.ptx), attempt);
            let status = (driver.get_global)(&raw mut variable, null_mut(), module, c"rok_log".as_ptr());
            if status != Status::NOT_FOUND {
                let attempt = "make room for what kernels print";
                driver.check(status, attempt);
                driver.check((driver.allocate_pinned)(&raw mut log, size_of::<Log>()), attempt);
                log.write_bytes(0, size_of::<Log>());
                driver.check((driver.copy)(variable, (&raw mut log).cast(), size_of::<Address>()), attempt);
                self.log = log.cast();
            }
        }
        *self.module.insert(module)
    }

    /// # Safety
    /// `name` is a C string.
    unsafe fn find_kernel(&mut self, driver: &InContext, name: Kernel) -> Handle {
        let module = self.module.unwrap_or_else(|| self.load_module(driver));
        *self.functions.entry(name).or_insert_with(|| {
            let mut function = 0;
            // SAFETY: the caller's promise, and the handle is writable.
            driver.check(
                unsafe { (driver.get_function)(&raw mut function, module, name.cast()) },
                "find a kernel",
            );
            function
        })
    }
}

impl Device for Cuda {
    fn allocate(&mut self, size: usize, memory: Memory) -> Option<Address> {
        let (driver, mut address) = (self.enter(), null_mut());
        // SAFETY: `address` is writable.
        let status = unsafe {
            match memory {
                Memory::Shared => (driver.allocate_managed)(&raw mut address, size, CU_MEM_ATTACH_GLOBAL),
                Memory::Buffer | Memory::Pooled => (driver.allocate)(&raw mut address, size),
            }
        };
        (status != Status::OUT_OF_MEMORY).then(|| {
            driver.check(status, format_args!("allocate {size} bytes on the GPU"));
            address
        })
    }

    /// At most an eighth more, so that tensors of similar sizes share blocks.
    fn pooled_size(&self, size: usize) -> usize {
        size.next_multiple_of((size.next_power_of_two() / 16).max(512))
    }

    unsafe fn free(&mut self, address: Address) {
        let driver = self.enter();
        // SAFETY: the caller's promise. The driver first waits for the kernels that may use the memory.
        driver.check(unsafe { (driver.free)(address) }, "free memory on the GPU");
    }

    unsafe fn copy(&mut self, to: Address, from: Address, size: usize) {
        let (driver, attempt) = (self.enter(), format_args!("copy {size} bytes to or from the GPU"));
        // SAFETY: the caller's promise.
        unsafe {
            driver.check((driver.copy)(to, from, size), attempt);
            driver.check((driver.synchronize)(), attempt);
        }
    }

    unsafe fn upload(&mut self, to: Address, from: Address, size: usize) {
        let driver = self.enter();
        // SAFETY: the caller's promise. The driver has read the host's memory by the time that it returns.
        let status = unsafe { (driver.copy)(to, from, size) };
        driver.check(status, format_args!("copy {size} bytes to the GPU"));
    }

    unsafe fn launch(&mut self, name: Kernel, mut environment: Environment, launch: &Launch) {
        let driver = self.enter();
        let [[gx, gy, gz], [bx, by, bz]] =
            [launch.grid(), launch.block()].map(|sizes| sizes.map(|size| size as c_uint));
        let bytes = launch.workgroup_bytes();
        // SAFETY: the caller's promise. The driver copies the environment before it returns.
        unsafe {
            let kernel = self.find_kernel(&driver, name);
            if bytes > DEFAULT_WORKGROUP_LIMIT {
                let limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
                let status = (driver.set_function_attribute)(kernel, limit, bytes as c_int);
                driver.check(status, format_args!("give a kernel {bytes} bytes of workgroup memory"));
            }
            let (bytes, parameters) = (bytes as c_uint, &raw mut environment);
            let status = (driver.launch)(
                kernel,
                gx,
                gy,
                gz,
                bx,
                by,
                bz,
                bytes,
                DEFAULT_STREAM,
                parameters,
                null_mut(),
            );
            driver.check(status, "launch a kernel");
        }
    }

    unsafe fn multiply(&mut self, products: &[Gemm]) -> bool {
        let _driver = self.enter();
        let Some(blas) = self.blas.get_or_insert_with(Blas::load) else { return false };
        // SAFETY: the caller's promise.
        products.iter().for_each(|gemm| unsafe { blas.multiply(gemm) });
        true
    }

    fn wait(&mut self) {
        let driver = self.enter();
        // SAFETY: afterwards no kernel runs, so nothing else uses the log.
        unsafe {
            let status = (driver.synchronize)();
            if let Some(log) = self.log.as_mut() {
                log.drain();
            }
            driver.check(status, "finish a kernel, which may have used memory that is not from `gpu.alloc`");
        }
    }
}
