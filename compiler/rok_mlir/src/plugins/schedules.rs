//! A user's transform schedule.

use std::path::{Path, PathBuf};

use rok_plugin::Outcome;

use super::library::cannot_load;
use super::{Rewrite, files};
use crate::ir::{Context, Module, Op, Rejection, transform};

/// The sequence that MLIR's own interpreter starts from.
const ENTRY: &str = "__transform_main";

pub struct Schedule {
    path: PathBuf,
    module: Module,
}

impl Schedule {
    pub fn load(context: Context, path: &Path) -> Outcome<Self> {
        let module = files::parse(context, path, &files::read(path)?)?;
        if entry(&module).is_none() {
            let reason = format!("it has no `transform.named_sequence @{ENTRY}` of one argument");
            return Err(cannot_load(path, reason).into());
        }
        Ok(Self { path: path.to_owned(), module })
    }
}

fn entry(schedule: &Module) -> Option<Op> {
    let sequences = schedule.op().descendants_named(transform::NAMED_SEQUENCE);
    let takes_module = |sequence: &Op| sequence.body().is_some_and(|body| body.arguments().count() == 1);
    sequences.into_iter().find(|sequence| sequence.symbol() == Some(ENTRY)).filter(takes_module)
}

impl Rewrite for Schedule {
    fn name(&self) -> &str {
        "schedule"
    }

    fn describe(&self) -> String {
        format!("the schedule `{}`", self.path.display())
    }

    fn apply(&self, module: &mut Module) -> Result<(), Rejection> {
        entry(&self.module).map_or(Err(Rejection(Vec::new())), |entry| module.transform(entry))
    }
}
