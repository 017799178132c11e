//! What each function may leave behind when it returns, which decides whether its tensors cross with no copy.
//!
//! Safe code can keep a value past a call in two ways only: in a static, or on a thread that it starts. A call waits
//! for its `async.execute` tasks.

use std::collections::HashSet;

use rok_hir::{DefKind, browse};
use rok_ir::{Address, FunctionId, Linkage, Program};
use rok_python_interface::Effects;
use rok_types::{Db, Instance, Ty, TyKind, Tys};

/// The functions that hand work to a thread which may outlast the call.
const THREAD_PREFIXES: [&str; 3] = ["rok_thread_start", "rok_parallel_start_", "pthread_create"];
const PRINT_PREFIX: &str = "rok_stdout_write";
/// The library's types that hold nothing but values of their type arguments, though through a raw pointer.
const CONTAINERS: [&str; 9] =
    ["Atomic", "BinaryHeap", "Deque", "Dict", "GcPtr", "List", "Mutex", "RwLock", "Set"];
/// A generic struct can hold ever larger instances of itself.
const MAX_TYPES: usize = 1000;

/// A GPU may have its own copy of a tensor, which it knows by the address.
pub fn of_each(db: &dyn Db, program: &Program, functions: &[FunctionId], has_gpu: bool) -> Vec<Effects> {
    let harmless = statics_without_tensors(db);
    let effects_of = |function: &FunctionId| {
        let mut effects = Effects { shares_results: has_gpu, ..Effects::default() };
        for item in rok_mir::reached_from(program, &[*function]) {
            match item {
                Address::Global(id) => {
                    let global = &program.globals[id.index()];
                    if global.is_mutable && global.data.is_some() {
                        effects.shares_results = true;
                        effects.keeps_tensors |=
                            !rok_mir::static_path(global).is_some_and(|it| harmless.contains(it));
                    }
                }
                Address::Function(id) => {
                    let function = &program.functions[id.index()];
                    let is_import = |prefix| {
                        matches!(function.linkage, Linkage::Imported(_))
                            && function.symbol.starts_with(prefix)
                    };
                    let has_threads = THREAD_PREFIXES.into_iter().any(is_import);
                    effects.keeps_tensors |= has_threads;
                    effects.shares_results |= has_threads;
                    effects.prints |= is_import(PRINT_PREFIX);
                }
            }
        }
        effects
    };
    functions.iter().map(effects_of).collect()
}

/// By their paths.
fn statics_without_tensors(db: &dyn Db) -> HashSet<String> {
    let files = rok_hir::source_files(db);
    let modules = files.iter().filter_map(|(file, _)| browse::module_of_file(db, file));
    let defs = modules.flat_map(|module| browse::defs_in_file(db, module));
    let type_of = |def| rok_types::instance_signature(db, Instance { def, args: Tys::EMPTY }).result;
    let statics = defs.copied().filter(|def| def.kind(db) == DefKind::Static);
    statics.filter(|def| !may_hold_tensor(db, type_of(*def))).map(|def| def.path(db)).collect()
}

/// Or a view of one. A closure, an `any` and a raw pointer may hold anything.
fn may_hold_tensor(db: &dyn Db, ty: Ty) -> bool {
    let (mut waiting, mut seen) = (vec![ty], HashSet::new());
    while let Some(ty) = waiting.pop() {
        match ty.kind() {
            _ if !seen.insert(ty) => {}
            _ if seen.len() > MAX_TYPES || rok_types::is_raw_pointer(db, ty) => return true,
            TyKind::Primitive(_) | TyKind::Never | TyKind::None => {}
            TyKind::Array { element: part, .. } | TyKind::Layer(part) => waiting.push(part),
            TyKind::Tuple(parts) | TyKind::Sum(parts) => waiting.extend(parts.iter()),
            TyKind::Adt(def, arguments)
                if def.is_in_stdlib(db) && CONTAINERS.contains(&def.name(db).as_str()) =>
            {
                waiting.extend(arguments.iter());
            }
            TyKind::Adt(def, _) if rok_hir::adt_data(db, def).mlir_type.is_none() => {
                let variants = 0..rok_hir::adt_data(db, def).variants.len() as u32;
                waiting.extend(variants.flat_map(|variant| rok_types::field_types(db, ty, variant).iter()));
            }
            _ => {
                let storage = rok_types::mlir_type_of(db, ty).and_then(|mlir| mlir.ok()?.storage);
                if storage.is_none_or(|storage| storage.has_pointers) {
                    return true;
                }
            }
        }
    }
    false
}
