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
use rok_ir::{Extensions, MlirType};
use rok_ops::{Catalogue, DIALECTS};
use rok_plugin::{Outcome, codes, error};

use self::dialects::Dialects;
use self::passes::UserPass;
use self::patterns::Patterns;
use self::schedules::Schedule;
use self::steps::{Rewrite, Steps};
use crate::ir::{Builder, Context, Dialect, Location, Module, Type, func};
use crate::locations::Locations;
use crate::{Snapshots, accessors, hatch};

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

    /// The error is one sentence that says why `text` is not a type. A plugin's own is stored as what it is lowered to.
    pub fn resolve_type(&self, context: Context, text: &str) -> Result<MlirType, String> {
        let mut resolved = hatch::resolve_type(context, text)?;
        if let Some(ty) = Type::parse(context, &resolved.text).ok().filter(|ty| self.brings(ty.dialect())) {
            resolved.storage = self.lowered(ty).and_then(|parts| Some(accessors::layout(&parts)?.0));
        }
        Ok(resolved)
    }

    /// What the passes make of a parameter of this type.
    fn lowered(&self, ty: Type) -> Option<Vec<Type>> {
        const PROBE: &str = "rok.probe";
        let (context, mut module) = (ty.context(), Module::new(ty.context()));
        let signature = Type::function(context, &[ty], &[ty]);
        let body =
            func::func(module.builder(Location::unknown(context)), PROBE, signature).add_block(0, &[ty]);
        func::return_(Builder::at_end(body), &body.arguments().collect::<Vec<_>>());
        self.passes.iter().try_for_each(|pass| pass.apply(&mut module)).ok()?;
        let (parts, _) = module.op().lookup(PROBE)?.view::<func::Func>()?.function_type().signature()?;
        Some(parts)
    }

    fn brings(&self, dialect: Dialect) -> bool {
        self.catalogue.has_dialect(dialect.as_str()) && !DIALECTS.contains(&dialect.as_str())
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
        let leftover = module.op().descendants().into_iter().find(|op| self.brings(op.dialect()))?;
        let message = format!("`{}` cannot be compiled: nothing lowered it", leftover.name());
        let error = error(codes::NOT_LOWERED, message).help(
            "run the plugin's lowering with `--load-mlir-pass-plugin` and `--mlir-pass`, or give `--mlir-patterns`",
        );
        Some(locations.place(error, Some(leftover.location())))
    }
}
