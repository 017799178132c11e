//! Rewrite patterns in PDL or PDLL, applied greedily by benefit.

use std::path::{Path, PathBuf};

use melior::Context;
use melior::ir::{Location, Module};
use mlir_sys::MlirFrozenRewritePatternSet;
use rok_plugin::{Outcome, compile_pdll};

use super::library::cannot_load;
use super::{Rewrite, files};
use crate::ir::{self, Attribute, Failed, Op};

/// Patterns that settle need a few rewrites for each op, and a second round to find nothing more.
const REWRITES_PER_OP: usize = 20;
const SPARE_REWRITES: usize = 1000;
const ROUNDS: i64 = 10;

/// The patterns of all the files together, so that benefits compare across files. They last as long as the process.
pub struct Patterns {
    files: Vec<PathBuf>,
    frozen: MlirFrozenRewritePatternSet,
}

impl Patterns {
    pub fn load(context: &Context, files: &[PathBuf]) -> Outcome<Option<Self>> {
        if files.is_empty() {
            return Ok(None);
        }
        for dialect in ["pdl", "pdl_interp"] {
            context.get_or_load_dialect(dialect);
        }
        let all = Module::new(Location::unknown(context));
        for path in files {
            let module = read(context, path)?;
            let patterns = Op(module.as_operation().to_raw()).descendants_named("pdl.pattern");
            if patterns.is_empty() {
                return Err(cannot_load(path, "it holds no pattern").into());
            }
            for pattern in patterns {
                pattern.descendants().into_iter().try_for_each(|op| prepare(path, op))?;
                // Two files may use one name.
                pattern.remove_attribute("sym_name");
                Op(all.as_operation().to_raw()).body().into_iter().for_each(|body| pattern.move_to_end(body));
            }
        }
        // SAFETY: each call takes over what the one before it made, starting from the module, which is given up.
        let frozen = unsafe {
            let patterns =
                mlir_sys::mlirPDLPatternModuleFromModule(std::mem::ManuallyDrop::new(all).to_raw());
            mlir_sys::mlirFreezeRewritePattern(mlir_sys::mlirRewritePatternSetFromPDLPatternModule(patterns))
        };
        Ok(Some(Self { files: files.to_vec(), frozen }))
    }
}

fn read<'c>(context: &'c Context, path: &Path) -> Outcome<Module<'c>> {
    let text = files::read(path)?;
    let is_pdll = path.extension().is_some_and(|extension| extension == "pdll");
    files::parse(context, path, &if is_pdll { compile_pdll(path)? } else { text })
}

/// MLIR crashes on a call of native code that nobody registered, and does not load the dialects of new ops.
fn prepare(path: &Path, op: Op) -> Outcome {
    let text = |name| op.attribute(name).and_then(Attribute::as_string);
    if let ("pdl.apply_native_constraint" | "pdl.apply_native_rewrite" | "pdl.rewrite", Some(name)) =
        (op.name(), text("name"))
    {
        return Err(cannot_load(
            path,
            format!("a pattern calls the native function `{name}`, and there is no such code here"),
        )
        .into());
    }
    let Some(name) = text("opName") else { return Ok(()) };
    op.context().load_dialect(name.split('.').next().unwrap_or(name));
    let is_created = op.parent().is_some_and(|parent| parent.name() == "pdl.rewrite");
    if is_created && !op.context().knows_op(name) {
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

    fn apply(&self, _: &Context, module: Op) -> ir::Result {
        let limit = REWRITES_PER_OP * module.descendants().len() + SPARE_REWRITES;
        // SAFETY: the module and the patterns are alive, and the configuration is used only before it is destroyed.
        let outcome = unsafe {
            let config = mlir_sys::mlirGreedyRewriteDriverConfigCreate();
            mlir_sys::mlirGreedyRewriteDriverConfigSetMaxIterations(config, ROUNDS);
            mlir_sys::mlirGreedyRewriteDriverConfigSetMaxNumRewrites(config, limit as i64);
            let outcome = mlir_sys::mlirApplyPatternsAndFoldGreedilyWithOp(module.0, self.frozen, config);
            mlir_sys::mlirGreedyRewriteDriverConfigDestroy(config);
            outcome
        };
        (outcome.value != 0).then_some(()).ok_or(Failed)
    }
}
