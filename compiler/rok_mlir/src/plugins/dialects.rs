//! Adds the dialects of plugin libraries and of IRDL files to a context.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rok_diagnostics::Diagnostic;
use rok_ops::ods::OpDefinition;
use rok_ops::{Catalogue, DIALECTS};
use rok_plugin::{Outcome, definitions_beside};

use super::files;
use super::library::{DIALECT_ENTRY, Library, cannot_load};
use crate::ir::{Context, Op, irdl};

pub struct Dialects {
    context: Context,
    /// Those that MLIR has itself. A plugin may register one too, which admits its ops.
    upstream: Vec<String>,
    /// The file that brought each of the others.
    owners: BTreeMap<String, PathBuf>,
    catalogue: Catalogue,
}

impl Dialects {
    pub fn new(context: Context) -> Self {
        Self {
            context,
            upstream: context.registered_dialects(),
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
        let (registration, definitions) =
            (Library::open(path)?.registration(DIALECT_ENTRY, "dialect")?, definitions_beside(path)?);
        let context = self.context;
        let admit = |name: String| {
            if !self.upstream.contains(&name) {
                self.claim(&name, path)?;
            }
            if name != "builtin" && !DIALECTS.contains(&name.as_str()) {
                self.catalogue.add_dialect(&name, definitions.iter().cloned());
            }
            Outcome::Ok(())
        };
        context.register_dialects(
            |registry| registration.run(registry),
            |names| names.into_iter().try_for_each(admit),
        )?;
        self.check_not_hidden(path, &definitions)
    }

    /// MLIR keeps its own dialect where a plugin has another of that name, and says nothing.
    fn check_not_hidden(&self, path: &Path, definitions: &[OpDefinition]) -> Outcome {
        for op in definitions {
            let dialect = op.name.split('.').next().unwrap_or_default();
            if self.upstream.iter().any(|upstream| upstream == dialect)
                && self.context.find_op(&op.name).is_none()
            {
                return Err(taken_by_mlir(path, dialect).into());
            }
        }
        Ok(())
    }

    fn load_irdl(&mut self, path: &Path) -> Outcome {
        let module = files::parse(self.context, path, &files::read(path)?)?;
        let defined = module.op().descendants_named(irdl::DIALECT);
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
        module.load_irdl_dialects().map_err(|fault| files::rejection(path, &fault).into())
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
