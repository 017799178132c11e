//! Loads the user's dialects, passes, patterns and schedules, and runs them before the pipeline.

mod dialects;
mod files;
#[allow(unsafe_code, reason = "a plugin is native code")]
mod library;
mod passes;
mod patterns;
mod schedules;
mod steps;

use rok_diagnostics::Diagnostic;
use rok_ir::Extensions;
use rok_ops::{Catalogue, DIALECTS};
use rok_plugin::{Outcome, codes, error};

use self::dialects::Dialects;
use self::passes::UserPass;
use self::patterns::Patterns;
use self::schedules::Schedule;
use self::steps::{Rewrite, Steps};
use crate::Snapshots;
use crate::ir::{Context, Module, Op};
use crate::locations::Locations;

/// All that the user has added to one context.
#[derive(Default)]
pub struct Plugins {
    pub(crate) catalogue: Catalogue,
    passes: Vec<UserPass>,
    patterns: Option<Patterns>,
    schedules: Vec<Schedule>,
}

impl Plugins {
    /// Libraries stay loaded, and passes registered, for as long as the process lasts.
    pub fn load(context: Context, extensions: &Extensions) -> Outcome<Self> {
        let mut dialects = Dialects::new(context);
        extensions.dialects.iter().try_for_each(|path| dialects.load(path))?;
        extensions.pass_libraries.iter().try_for_each(|path| passes::register(path))?;
        let pass = |text: &String| UserPass::new(context, text, extensions);
        Ok(Self {
            catalogue: dialects.into_catalogue(),
            passes: extensions.passes.iter().map(pass).collect::<Outcome<_>>()?,
            patterns: Patterns::load(context, &extensions.patterns)?,
            schedules: extensions
                .schedules
                .iter()
                .map(|path| Schedule::load(context, path))
                .collect::<Outcome<_>>()?,
        })
    }

    pub(crate) fn rewrites(&self) -> bool {
        !self.passes.is_empty() || self.patterns.is_some() || !self.schedules.is_empty()
    }

    /// Patterns run on both sides of the passes, so that each can work on what the other makes.
    pub(crate) fn rewrite(
        &self,
        module: &mut Module,
        locations: &Locations,
        snapshots: &Snapshots,
        warnings: &mut Vec<Diagnostic>,
    ) -> Outcome {
        let mut steps = Steps { module, locations, snapshots, warnings };
        self.patterns.iter().try_for_each(|patterns| steps.run(patterns))?;
        if !self.passes.is_empty() {
            self.passes.iter().try_for_each(|pass| steps.run(pass))?;
            self.patterns.iter().try_for_each(|patterns| steps.run(patterns))?;
        }
        self.schedules.iter().try_for_each(|schedule| steps.run(schedule))
    }

    /// Once lowering has failed, an op of a plugin that is still there is the reason.
    pub(crate) fn blame_leftover(&self, module: &Module, locations: &Locations) -> Option<Diagnostic> {
        let is_foreign = |op: &Op| {
            self.catalogue.has_dialect(op.dialect().as_str()) && !DIALECTS.contains(&op.dialect().as_str())
        };
        let leftover = module.op().descendants().into_iter().find(is_foreign)?;
        let message = format!("`{}` cannot be compiled: nothing lowered it", leftover.name());
        let error = error(codes::NOT_LOWERED, message).help(
            "run the plugin's lowering with `--load-mlir-pass-plugin` and `--mlir-pass`, or give `--mlir-patterns`",
        );
        Some(locations.place(error, Some(leftover.location())))
    }
}
