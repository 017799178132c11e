//! Matrix products by cuBLAS, which is part of NVIDIA's toolkit and so may be missing.

use std::ffi::{CStr, c_int, c_longlong, c_void};

use super::driver::Handle;
use crate::device::{Address, Gemm};
use crate::runtime::fail;

const LIBRARIES: [&CStr; 3] = [c"libcublas.so.13", c"libcublas.so.12", c"libcublas.so.11"];

type Create = unsafe extern "C" fn(*mut Handle) -> c_int;

#[rustfmt::skip]
type GemmStridedBatched = unsafe extern "C" fn(
    Handle, c_int, c_int, c_int, c_int, c_int,
    *const c_void, Address, c_int, c_longlong, Address, c_int, c_longlong,
    *const c_void, Address, c_int, c_longlong, c_int,
) -> c_int;

/// A new handle works on the default stream, and computes an `f32` product in `f32`, not in TF32.
pub struct Blas {
    handle: Handle,
    single: GemmStridedBatched,
    double: GemmStridedBatched,
}

impl Blas {
    /// The caller has made the device's context current.
    pub fn load() -> Option<Blas> {
        if std::env::var_os("ROK_CUBLAS").is_some_and(|value| value == "0") {
            return None;
        }
        // SAFETY: the names are C strings, and cuBLAS documents the functions with these types.
        unsafe {
            let mut libraries = LIBRARIES.iter().map(|name| libc::dlopen(name.as_ptr(), libc::RTLD_LAZY));
            let library = libraries.find(|library| !library.is_null())?;
            let find = |symbol: &CStr| libc::dlsym(library, symbol.as_ptr());
            let create = std::mem::transmute::<*mut c_void, Option<Create>>(find(c"cublasCreate_v2"))?;
            let [single, double] = [c"cublasSgemmStridedBatched", c"cublasDgemmStridedBatched"]
                .map(|symbol| std::mem::transmute::<*mut c_void, Option<GemmStridedBatched>>(find(symbol)));
            let mut blas = Blas { handle: 0, single: single?, double: double? };
            (create(&raw mut blas.handle) == 0).then_some(blas)
        }
    }

    /// # Safety
    /// The matrices are on the device, whose context is current.
    pub unsafe fn multiply(&self, gemm: &Gemm) {
        let beta = f32::from(u8::from(!gemm.overwrites));
        let (singles, doubles) = ([1.0, beta], [1.0, f64::from(beta)]);
        let (function, [alpha, beta]) = if gemm.is_double {
            (self.double, doubles.each_ref().map(|scale| std::ptr::from_ref(scale).cast()))
        } else {
            (self.single, singles.each_ref().map(|scale| std::ptr::from_ref(scale).cast()))
        };
        let ([a, b, c], [m, n, k]) = (gemm.matrices, gemm.sides);
        // SAFETY: the caller's promise.
        #[rustfmt::skip]
        let status = unsafe {
            function(
                self.handle, a.is_transposed.into(), b.is_transposed.into(), m, n, k,
                alpha, a.start, a.leading, a.batch_stride, b.start, b.leading, b.batch_stride,
                beta, c.start, c.leading, c.batch_stride, gemm.batches,
            )
        };
        if status != 0 {
            fail(&format!(
                "fatal error: cuBLAS cannot multiply matrices (status {status})\n  set ROK_CUBLAS=0 to do without it"
            ));
        }
    }
}
