//! Creates the module on import, and carries out each call of its functions.

use alloc::boxed::Box;
use alloc::ffi::CString;
use alloc::format;
use alloc::vec::Vec;
use core::ffi::{c_char, c_void};
use core::ptr::{null, null_mut};
use core::slice;
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{Acquire, Release};

use rok_python_interface::{EXCEPTIONS, Function, Module};

use crate::arguments::{self, Arguments};
use crate::call::{Call, Failure};
use crate::cpython::*;
use crate::object::{Fault, Object, Outcome, for_python};
use crate::results;
use crate::runtime::Body;

/// The compiler writes one for each function.
#[repr(C)]
struct Entry {
    /// What Python calls. It passes its arguments to [`rok_python_call`], with its own number.
    method: *const c_void,
    body: Body,
}

/// Never freed, as Python never unloads a module.
struct Loaded {
    functions: Vec<Function>,
    entries: &'static [Entry],
    panic: Object,
    error: Object,
}

static LOADED: AtomicPtr<Loaded> = AtomicPtr::new(null_mut());

/// # Safety
/// `description` is a [`Module`] of `length` bytes, and there is an entry for each of its functions.
#[unsafe(no_mangle)]
unsafe extern "C" fn rok_python_create(description: *const u8, length: usize, entries: *const Entry) -> Raw {
    // SAFETY: the caller's promise.
    unsafe {
        let module: Module =
            postcard::from_bytes(slice::from_raw_parts(description, length)).expect("the compiler wrote it");
        let entries = slice::from_raw_parts(entries, module.functions.len());
        for_python(create(module, entries))
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{FFFD}")).unwrap_or_default()
}

fn lasting(text: &str) -> *const c_char {
    if text.is_empty() { null() } else { c_string(text).into_raw() }
}

fn create(Module { name, docs, functions }: Module, entries: &'static [Entry]) -> Outcome<Object> {
    let method = |(Function { name, signature, docs, .. }, entry): (&Function, &Entry)| PyMethodDef {
        name: lasting(name),
        function: entry.method,
        flags: METH_FASTCALL_WITH_KEYWORDS,
        // Python takes the signature from the lines before `--`.
        docs: lasting(&format!("{name}({signature})\n--\n\n{docs}")),
    };
    let end = PyMethodDef { name: null(), function: null(), flags: 0, docs: null() };
    let methods: Vec<_> = functions.iter().zip(entries).map(method).chain([end]).collect();
    let definition = Box::leak(Box::new(PyModuleDef {
        head: PyObject { references: 1, class: null_mut() },
        for_interpreter: [0; 3],
        name: lasting(&name),
        docs: lasting(&docs),
        state_size: -1,
        methods: methods.leak().as_ptr(),
        slots_and_hooks: [0; 4],
    }));
    // SAFETY: the definition is never freed.
    let module = unsafe { Object::new(PyModule_Create2(definition, PYTHON_ABI_VERSION)) }?;
    let [panic, error] = EXCEPTIONS;
    let (panic, error) = (add_exception(&module, panic)?, add_exception(&module, error)?);
    LOADED.store(Box::leak(Box::new(Loaded { functions, entries, panic, error })), Release);
    Ok(module)
}

/// With the module's full name, so that `pickle` finds the class in another process.
fn add_exception(module: &Object, (name, docs): (&str, &str)) -> Outcome<Object> {
    let (path, docs) =
        (c_string(&format!("{}.{name}", module.attribute(c"__name__")?.shown()?)), c_string(docs));
    // SAFETY: both texts are C strings.
    let class = unsafe {
        Object::new(PyErr_NewExceptionWithDoc(path.as_ptr(), docs.as_ptr(), PyExc_RuntimeError, null_mut()))
    }?;
    module.set_attribute(&c_string(name), &class).map(|()| class)
}

/// # Safety
/// The module has been created and has a function of that number. The rest is as Python's fast calls pass it.
#[unsafe(no_mangle)]
unsafe extern "C" fn rok_python_call(number: usize, values: *const Object, count: usize, names: Raw) -> Raw {
    // SAFETY: the caller's promise.
    unsafe {
        let keywords: Vec<_> =
            if names.is_null() { Vec::new() } else { Object::shared(names).items().collect() };
        let values =
            if values.is_null() { &[] } else { slice::from_raw_parts(values, count + keywords.len()) };
        for_python((*LOADED.load(Acquire)).call(number, Arguments { values, keywords: &keywords }))
    }
}

impl Loaded {
    fn call(&self, number: usize, arguments: Arguments) -> Outcome<Object> {
        let function = &self.functions[number];
        let mut call = Call::new(function.effects);
        arguments::flatten_all(function, arguments, &mut call)?;
        if function.effects.prints {
            // Python has a buffer of its own, and what is in it was printed first.
            let flush = || Object::import(c"sys")?.attribute(c"stdout")?.attribute(c"flush")?.call([]);
            _ = flush().map_err(Fault::discard);
        }
        // SAFETY: the body is the function's own, and touches no Python object.
        let outcome = unsafe {
            let state = PyEval_SaveThread();
            let outcome = call.run(self.entries[number].body);
            PyEval_RestoreThread(state);
            outcome
        };
        let (class, message, place) = match outcome {
            Ok(()) => return results::take(&function.result, &mut call),
            Err(Failure::Thrown(message)) => (&self.error, message, None),
            Err(Failure::Panic { message, place }) => (&self.panic, message, place),
        };
        // Ending the loans may run Python code, which must not find an exception under way.
        drop(call);
        let exception = class.call([Object::text(&message)?])?;
        if let Some(place) = place {
            let note = Object::text(format!("panicked at {place}").as_bytes());
            exception.set_attribute(c"__notes__", &Object::list([note].into_iter())?)?;
        }
        // SAFETY: both objects are alive.
        unsafe { PyErr_SetObject(class.raw(), exception.raw()) };
        Err(Fault::Raised)
    }
}
