//! A user's transform schedule.

use std::path::{Path, PathBuf};

use melior::Context;
use melior::ir::Module;
use rok_plugin::Outcome;

use super::library::cannot_load;
use super::{Rewrite, files};
use crate::ir::{self, Failed, Op};

/// The sequence that MLIR's own interpreter starts from.
const ENTRY: &str = "__transform_main";

pub struct Schedule<'c> {
    path: PathBuf,
    /// Owns `entry`.
    _module: Module<'c>,
    entry: Op,
}

impl<'c> Schedule<'c> {
    pub fn load(context: &'c Context, path: &Path) -> Outcome<Self> {
        let module = files::parse(context, path, &files::read(path)?)?;
        let sequences = Op(module.as_operation().to_raw()).descendants_named("transform.named_sequence");
        let takes_module = |sequence: &Op| sequence.body().is_some_and(|body| body.arguments().count() == 1);
        match sequences.into_iter().find(|sequence| sequence.symbol() == Some(ENTRY)).filter(takes_module) {
            Some(entry) => Ok(Self { path: path.to_owned(), _module: module, entry }),
            None => Err(cannot_load(
                path,
                format!("it has no `transform.named_sequence @{ENTRY}` of one argument"),
            )
            .into()),
        }
    }
}

impl Rewrite for Schedule<'_> {
    fn name(&self) -> &str {
        "schedule"
    }

    fn describe(&self) -> String {
        format!("the schedule `{}`", self.path.display())
    }

    /// The default options check each use of a handle, so a stale one is an error and not a crash.
    fn apply(&self, _: &Context, module: Op) -> ir::Result {
        let holder = self.entry.parent().ok_or(Failed)?;
        // SAFETY: the three ops are alive, and the options are used only before they are destroyed.
        let outcome = unsafe {
            let options = mlir_sys::mlirTransformOptionsCreate();
            let outcome =
                mlir_sys::mlirTransformApplyNamedSequence(module.0, self.entry.0, holder.0, options);
            mlir_sys::mlirTransformOptionsDestroy(options);
            outcome
        };
        (outcome.value != 0).then_some(()).ok_or(Failed)
    }
}
