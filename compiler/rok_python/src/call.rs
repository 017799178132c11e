//! The arguments and the result of one call, as words that rok code takes and gives without the GIL.
//!
//! A scalar is a word. An optional is a flag, then its value if it has one, and so is an argument with a default. A
//! sequence is its length, then its items. A tensor is its extents. `stdlib/python` is the other side of this.

use alloc::collections::{BTreeSet, VecDeque};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ffi::c_void;
use core::ptr::from_mut;
use core::slice;

use rok_python_interface::Effects;

use crate::arrays::Array;
use crate::object::{Object, Outcome};
use crate::runtime::*;

/// Copying a result of this many bytes is quicker than keeping it from the collector.
const MAX_COPIED_RESULT: usize = 8 << 10;
/// JAX takes a numpy array with no copy only if it has this alignment.
const ALIGNMENT: usize = 64;

#[derive(Default)]
pub struct Call {
    effects: Effects,
    /// The arguments, and once those are taken the result.
    words: VecDeque<u64>,
    /// What the words of the arguments point into.
    strings: Vec<Object>,
    arrays: Vec<Array>,
    arrays_taken: usize,
    texts: VecDeque<Vec<u8>>,
    tensors: VecDeque<Memory>,
    /// The collector's objects among the `tensors`. Python may write a result, so no two may share one.
    objects: BTreeSet<usize>,
    has_thrown: bool,
}

pub enum Failure {
    Thrown(Vec<u8>),
    Panic { message: Vec<u8>, place: Option<String> },
}

/// The elements of a result, which only Python uses from now on.
pub struct Memory {
    pub start: *mut c_void,
    /// Keeps it from the collector. Absent if it is from `malloc`.
    root: Option<*mut *mut c_void>,
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: nothing else refers to the memory. Freed now, it serves the next call while it is in the cache.
        unsafe {
            let Some(root) = self.root else { return libc::free(self.start) };
            inside_rok(|| [self.start, root.cast()].into_iter().for_each(|object| rok_free(object)));
        }
    }
}

impl Call {
    pub fn new(effects: Effects) -> Self {
        Self { effects, words: VecDeque::with_capacity(16), ..Self::default() }
    }

    pub fn put(&mut self, word: u64) {
        self.words.push_back(word);
    }

    pub fn put_text(&mut self, string: Object) -> Outcome {
        let text = string.as_str()?;
        self.words.extend([text.as_ptr().expose_provenance() as u64, text.len() as u64]);
        self.strings.push(string);
        Ok(())
    }

    pub fn put_array(&mut self, array: Array) {
        self.words.extend(array.elements.extents().map(|extent| extent as u64));
        self.arrays.push(array);
    }

    pub fn take(&mut self) -> u64 {
        self.words.pop_front().expect("both sides follow one type")
    }

    pub fn take_text(&mut self) -> Vec<u8> {
        self.texts.pop_front().expect("both sides follow one type")
    }

    pub fn take_tensor(&mut self) -> Memory {
        self.tensors.pop_front().expect("both sides follow one type")
    }

    /// # Safety
    /// `body` takes the arguments that were put, and gives a result or throws.
    pub unsafe fn run(&mut self, body: Body) -> Result<(), Failure> {
        // SAFETY: the caller's promise, and a panic holds the lengths of its texts.
        inside_rok(|| unsafe {
            let panic = rok_catch(body, from_mut(self).cast()).as_ref();
            if self.effects.prints {
                rok_stdout_flush();
            }
            match panic {
                Some(&Panic { message, message_length, file, file_length, line, column }) => {
                    let file = || String::from_utf8_lossy(slice::from_raw_parts(file, file_length));
                    let place = (line != 0).then(|| format!("{}:{line}:{column}", file()));
                    Err(Failure::Panic {
                        message: slice::from_raw_parts(message, message_length).into(),
                        place,
                    })
                }
                None if self.has_thrown => Err(Failure::Thrown(self.take_text())),
                None => Ok(()),
            }
        })
    }
}

#[unsafe(no_mangle)]
extern "C" fn rok_python_take(call: &mut Call) -> u64 {
    call.take()
}

/// The elements of the next tensor, in row-major order.
#[unsafe(no_mangle)]
extern "C" fn rok_python_take_elements(call: &mut Call) -> *const u8 {
    let elements = &call.arrays[call.arrays_taken].elements;
    call.arrays_taken += 1;
    // SAFETY: rok code is the caller, and the copy has room for the elements.
    elements.as_row_major().filter(|_| !call.effects.keeps_tensors).unwrap_or_else(|| unsafe {
        let copy = rok_tensor_allocate(elements.byte_count()).cast();
        elements.copy_to(copy);
        copy
    })
}

#[unsafe(no_mangle)]
extern "C" fn rok_python_give(call: &mut Call, word: u64) {
    call.put(word);
}

/// # Safety
/// `start` points to `length` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn rok_python_give_text(call: &mut Call, start: *const u8, length: usize) {
    // SAFETY: the caller's promise.
    let text = if length == 0 { &[] } else { unsafe { slice::from_raw_parts(start, length) } };
    call.texts.push_back(text.into());
}

/// The text that was given last is the message of an error.
#[unsafe(no_mangle)]
extern "C" fn rok_python_throw(call: &mut Call) {
    call.has_thrown = true;
}

/// Hands over the tensor's own memory if nothing else can use that, and otherwise a copy. An input, a constant and a
/// mapped file are not the collector's.
///
/// # Safety
/// `start` points to `length` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn rok_python_give_elements(call: &mut Call, start: *mut c_void, length: usize) {
    // SAFETY: the caller's promise, and rok code is the caller.
    let memory = unsafe {
        let mut is_own = || {
            let object = rok_object_around(start);
            !object.is_null() && call.objects.insert(object.addr())
        };
        if length > MAX_COPIED_RESULT && !call.effects.shares_results && is_own() {
            let root = rok_alloc_root(size_of_val(&start)).cast::<*mut c_void>();
            root.write(start);
            Memory { start, root: Some(root) }
        } else {
            let copy = libc::aligned_alloc(ALIGNMENT, length.max(1).next_multiple_of(ALIGNMENT));
            if copy.is_null() {
                rok_out_of_memory();
            }
            copy.cast::<u8>().copy_from_nonoverlapping(start.cast(), length);
            Memory { start: copy, root: None }
        }
    };
    call.tensors.push_back(memory);
}
