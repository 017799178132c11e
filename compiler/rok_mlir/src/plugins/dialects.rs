//! Adds the dialects of plugin libraries and of IRDL files to a context.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use melior::Context;
use melior::dialect::DialectRegistry;
use melior::utility::load_irdl_dialects;
use mlir_sys::MlirStringRef;
use rok_diagnostics::Diagnostic;
use rok_ops::ods::OpDefinition;
use rok_ops::{Catalogue, DIALECTS};
use rok_plugin::{Outcome, definitions_beside};

use super::files;
use super::library::{DIALECT_ENTRY, Library, cannot_load};
use crate::collect_errors;
use crate::ir::{self, Op};

pub struct Dialects<'c> {
    context: &'c Context,
    /// Those that MLIR has itself. A plugin may register one too, which admits its ops.
    upstream: Vec<String>,
    /// The file that brought each of the others.
    owners: BTreeMap<String, PathBuf>,
    catalogue: Catalogue,
}

impl<'c> Dialects<'c> {
    pub fn new(context: &'c Context) -> Self {
        Self {
            context,
            upstream: available_in(context),
            owners: BTreeMap::new(),
            catalogue: Catalogue::default(),
        }
    }

    pub fn into_catalogue(self) -> Catalogue {
        self.catalogue
    }

    pub fn load(&mut self, path: &Path) -> Outcome {
        let is_same_file = |owner: &PathBuf| {
            owner.canonicalize().is_ok_and(|owner| path.canonicalize().is_ok_and(|path| path == owner))
        };
        if self.owners.values().any(is_same_file) {
            return Ok(());
        }
        let is_text = path.extension().is_some_and(|extension| extension == "mlir" || extension == "irdl");
        if is_text { self.load_irdl(path) } else { self.load_library(path) }
    }

    fn load_library(&mut self, path: &Path) -> Outcome {
        let register = Library::open(path)?.registration(DIALECT_ENTRY, "dialect")?;
        let registry = DialectRegistry::new();
        // SAFETY: the plugin takes a pointer to the C++ registry, which is what the handle holds.
        unsafe { register(registry.to_raw().ptr) };
        let definitions = definitions_beside(path)?;
        for name in available_in(&Context::new_with_registry(&registry, false)) {
            if !self.upstream.contains(&name) {
                self.claim(&name, path)?;
            }
            if name != "builtin" && !DIALECTS.contains(&name.as_str()) {
                self.catalogue.add_dialect(&name, definitions.iter().cloned());
            }
        }
        self.context.append_dialect_registry(&registry);
        self.check_not_hidden(path, &definitions)
    }

    /// MLIR keeps its own dialect where a plugin has another of that name, and says nothing.
    fn check_not_hidden(&self, path: &Path, definitions: &[OpDefinition]) -> Outcome {
        let context = ir::Context(self.context.to_raw());
        for op in definitions {
            let dialect = op.name.split('.').next().unwrap_or_default();
            if self.upstream.iter().any(|upstream| upstream == dialect) {
                context.load_dialect(dialect);
                if !context.knows_op(&op.name) {
                    return Err(taken_by_mlir(path, dialect).into());
                }
            }
        }
        Ok(())
    }

    fn load_irdl(&mut self, path: &Path) -> Outcome {
        let module = files::parse(self.context, path, &files::read(path)?)?;
        let defined = Op(module.as_operation().to_raw()).descendants_named("irdl.dialect");
        if defined.is_empty() {
            return Err(cannot_load(path, "it is not a plugin, as it holds no `irdl.dialect`").into());
        }
        for name in defined.into_iter().filter_map(Op::symbol) {
            if self.upstream.iter().any(|upstream| upstream == name) {
                return Err(taken_by_mlir(path, name).into());
            }
            self.claim(name, path)?;
            self.catalogue.add_dialect(name, []);
        }
        match collect_errors(self.context, || load_irdl_dialects(&module)) {
            (true, _) => Ok(()),
            (false, messages) => Err(files::rejection(path, messages.first()).into()),
        }
    }

    /// MLIR would abort on a second dialect of one name.
    fn claim(&mut self, name: &str, path: &Path) -> Outcome {
        match self.owners.insert(name.to_owned(), path.to_owned()) {
            Some(owner) => {
                let reason =
                    format!("`{}` already has a dialect with the namespace `{name}`", owner.display());
                Err(cannot_load(path, reason).into())
            }
            None => Ok(()),
        }
    }
}

fn taken_by_mlir(path: &Path, name: &str) -> Diagnostic {
    cannot_load(path, format!("MLIR itself has a dialect with the namespace `{name}`"))
}

/// A C++ `std::vector<llvm::StringRef>`.
#[repr(C)]
struct Names {
    start: *mut MlirStringRef,
    end: *mut MlirStringRef,
    capacity_end: *mut MlirStringRef,
}

unsafe extern "C" {
    /// `MLIRContext::getAvailableDialects`. The C API can count a context's dialects, but not name them.
    #[link_name = "_ZN4mlir11MLIRContext20getAvailableDialectsEv"]
    fn available_dialects(context: mlir_sys::MlirContext) -> Names;
    /// C++'s `operator delete`.
    #[link_name = "_ZdlPv"]
    fn delete(memory: *mut MlirStringRef);
}

fn available_in(context: &Context) -> Vec<String> {
    // SAFETY: the context is alive, and owns the names. The vector is ours to delete.
    unsafe {
        let names = available_dialects(context.to_raw());
        let count = if names.start.is_null() { 0 } else { names.end.offset_from_unsigned(names.start) };
        let text = |name: MlirStringRef| {
            String::from_utf8_lossy(std::slice::from_raw_parts(name.data.cast(), name.length))
        };
        let copies = (0..count).map(|index| text(*names.start.add(index)).into_owned()).collect();
        delete(names.start);
        copies
    }
}
