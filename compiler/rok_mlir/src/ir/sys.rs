//! MLIR's C API, the additions in `rok_loader`'s `shim.cpp`, and the strings that cross them.

use std::ffi::c_void;

pub use mlir_sys::*;
use rok_loader::EachName;

unsafe extern "C" {
    pub fn rokListContextDialects(context: MlirContext, each: EachName, data: *mut c_void);
    pub fn rokListRegistryDialects(registry: MlirDialectRegistry, each: EachName, data: *mut c_void);
    pub fn rokOperationSetProperties(op: MlirOperation, dictionary: MlirAttribute) -> MlirLogicalResult;
    pub fn rokNumberAttrFromBits(ty: MlirType, count: usize, words: *const u64) -> MlirAttribute;
    pub fn rokShapedTypeWithElement(shaped: MlirType, element: MlirType) -> MlirType;
    pub fn rokLLVMArrayTypeGet(element: MlirType, length: u64) -> MlirType;
    pub fn rokLLVMDereferenceableAttrGet(context: MlirContext, bytes: u64) -> MlirAttribute;
    pub fn rokLLVMTBAATagAttrGet(
        context: MlirContext,
        root: MlirStringRef,
        ty: MlirStringRef,
    ) -> MlirAttribute;
}

pub const NO_ATTRIBUTE: MlirAttribute = MlirAttribute { ptr: std::ptr::null() };

pub fn string_ref(text: &(impl AsRef<[u8]> + ?Sized)) -> MlirStringRef {
    MlirStringRef { data: text.as_ref().as_ptr().cast(), length: text.as_ref().len() }
}

/// MLIR's lexer reads up to a NUL, whatever length it is given.
pub fn with_terminated<T>(text: &str, parse: impl FnOnce(MlirStringRef) -> T) -> T {
    let terminated = format!("{text}\0");
    parse(string_ref(&terminated[..text.len()]))
}

fn bytes(text: MlirStringRef) -> &'static [u8] {
    if text.length == 0 {
        return &[];
    }
    // SAFETY: MLIR gave this many bytes. They belong to a context, or else `printed` copies them at once.
    unsafe { std::slice::from_raw_parts(text.data.cast(), text.length) }
}

/// A string that a context owns.
pub fn interned(text: MlirStringRef) -> &'static str {
    std::str::from_utf8(bytes(text)).unwrap_or_default()
}

/// Gathers what a printing function of the C API writes.
pub fn printed(print: impl FnOnce(MlirStringCallback, *mut c_void)) -> String {
    unsafe extern "C" fn append(text: MlirStringRef, buffer: *mut c_void) {
        // SAFETY: `printed` passes its own vector, which outlives the call.
        unsafe { &mut *buffer.cast::<Vec<u8>>() }.extend_from_slice(bytes(text));
    }
    let mut buffer = Vec::<u8>::new();
    print(Some(append), (&raw mut buffer).cast());
    String::from_utf8_lossy(&buffer).into_owned()
}

/// Calls a function that takes an array as a length and a pointer.
pub fn with_array<Raw, T>(
    items: impl IntoIterator<Item = Raw>,
    call: impl FnOnce(isize, *mut Raw) -> T,
) -> T {
    let mut items: smallvec::SmallVec<[Raw; 8]> = items.into_iter().collect();
    call(items.len() as isize, items.as_mut_ptr())
}
