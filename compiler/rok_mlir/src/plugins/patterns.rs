//! Rewrite patterns in PDL or PDLL, applied greedily by benefit.

use std::path::{Path, PathBuf};

use rok_plugin::{Outcome, compile_pdll};

use super::library::cannot_load;
use super::{Rewrite, files};
use crate::ir::{Attribute, Context, Dialect, Location, Module, Op, PatternSet, Rejection, pdl};

/// Patterns that settle need a few rewrites for each op, and a second round to find nothing more.
const REWRITES_PER_OP: usize = 20;
const SPARE_REWRITES: usize = 1000;
const ROUNDS: i64 = 10;

/// The patterns of all the files together, so that benefits compare across files.
pub struct Patterns {
    files: Vec<PathBuf>,
    set: PatternSet,
}

impl Patterns {
    pub fn load(context: Context, files: &[PathBuf]) -> Outcome<Option<Self>> {
        if files.is_empty() {
            return Ok(None);
        }
        context.load(Dialect::PDL);
        context.load(Dialect::PDL_INTERP);
        let all = Module::new(context);
        for path in files {
            let module = read(context, path)?;
            let patterns = module.op().descendants_named(pdl::PATTERN);
            if patterns.is_empty() {
                return Err(cannot_load(path, "it holds no pattern").into());
            }
            for pattern in patterns {
                pattern.descendants().into_iter().try_for_each(|op| prepare(path, op))?;
                // Two files may use one name.
                pattern.remove_attribute("sym_name");
                all.builder(Location::unknown(context)).take(pattern);
            }
        }
        Ok(Some(Self { files: files.to_vec(), set: PatternSet::new(all) }))
    }
}

fn read(context: Context, path: &Path) -> Outcome<Module> {
    let text = files::read(path)?;
    let is_pdll = path.extension().is_some_and(|extension| extension == "pdll");
    files::parse(context, path, &if is_pdll { compile_pdll(path)? } else { text })
}

/// MLIR crashes on a call of native code that nobody registered, and does not load the dialects of new ops.
fn prepare(path: &Path, op: Op) -> Outcome {
    let text = |name| op.attribute(name).and_then(Attribute::as_string);
    if let (pdl::APPLY_NATIVE_CONSTRAINT | pdl::APPLY_NATIVE_REWRITE | pdl::REWRITE, Some(name)) =
        (op.name(), text("name"))
    {
        return Err(cannot_load(
            path,
            format!("a pattern calls the native function `{name}`, and there is no such code here"),
        )
        .into());
    }
    let Some(name) = text("opName") else { return Ok(()) };
    let is_known = op.context().find_op(name).is_some();
    let is_created = op.parent().is_some_and(|parent| parent.is(pdl::REWRITE));
    if is_created && !is_known {
        return Err(cannot_load(path, format!("a pattern makes the unknown op `{name}`")).into());
    }
    Ok(())
}

impl Rewrite for Patterns {
    fn name(&self) -> &str {
        "patterns"
    }

    fn describe(&self) -> String {
        let names: Vec<_> = self.files.iter().map(|path| format!("`{}`", path.display())).collect();
        format!("the patterns of {}", names.join(" and "))
    }

    fn silent_failure(&self) -> &'static str {
        "never settle: one of them matches what it makes, or two undo each other"
    }

    fn apply(&self, module: &mut Module) -> Result<(), Rejection> {
        let limit = REWRITES_PER_OP * module.op().descendants().len() + SPARE_REWRITES;
        module.apply_patterns(&self.set, ROUNDS, limit as i64)
    }
}
