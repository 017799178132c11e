//! Loads the user's dialects, passes, patterns and schedules, and runs them before the pipeline.

mod dialects;
mod files;
mod library;
mod passes;
mod patterns;
mod schedules;

use melior::Context;
use melior::ir::Module;
use rok_diagnostics::Diagnostic;
use rok_ir::Extensions;
use rok_ops::{Catalogue, DIALECTS};
use rok_plugin::{Outcome, codes, error};

use self::dialects::Dialects;
use self::passes::UserPass;
use self::patterns::Patterns;
use self::schedules::Schedule;
use crate::ir::{self, Op};
use crate::{Locations, collect_errors};

/// All that the user has added to one context.
#[derive(Default)]
pub struct Plugins<'c> {
    pub(crate) catalogue: Catalogue,
    passes: Vec<UserPass>,
    patterns: Option<Patterns>,
    schedules: Vec<Schedule<'c>>,
}

impl<'c> Plugins<'c> {
    /// Libraries stay loaded, and passes registered, for as long as the process lasts.
    pub fn load(context: &'c Context, extensions: &Extensions) -> Outcome<Self> {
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
        context: &Context,
        module: &Module,
        locations: &Locations,
        print_after: &[String],
    ) -> Outcome {
        let steps = Steps { context, module: Op(module.as_operation().to_raw()), locations, print_after };
        let apply_patterns = || self.patterns.iter().try_for_each(|patterns| steps.run(patterns));
        apply_patterns()?;
        if !self.passes.is_empty() {
            self.passes.iter().try_for_each(|pass| steps.run(pass))?;
            apply_patterns()?;
        }
        self.schedules.iter().try_for_each(|schedule| steps.run(schedule))
    }

    /// Once lowering has failed, an op of a plugin that is still there is the reason.
    pub(crate) fn blame_leftover(&self, module: &Module, locations: &Locations) -> Option<Diagnostic> {
        let is_foreign =
            |op: &Op| self.catalogue.has_dialect(op.dialect()) && !DIALECTS.contains(&op.dialect());
        let leftover = Op(module.as_operation().to_raw()).descendants().into_iter().find(is_foreign)?;
        let message = format!("`{}` cannot be compiled: nothing lowered it", leftover.name());
        let error = error(codes::NOT_LOWERED, message).help(
            "run the plugin's lowering with `--load-mlir-pass-plugin` and `--mlir-pass`, or give `--mlir-patterns`",
        );
        // SAFETY: the context owns its locations.
        let span = locations.span(unsafe { melior::ir::Location::from_raw(leftover.location().0) });
        Some(span.into_iter().fold(error, Diagnostic::at))
    }
}

/// A pass, a set of patterns or a schedule.
trait Rewrite {
    /// What `--mlir-print-after` calls it.
    fn name(&self) -> &str;

    /// A noun phrase for diagnostics.
    fn describe(&self) -> String;

    fn apply(&self, context: &Context, module: Op) -> ir::Result;

    /// What a failure means where MLIR gives no message.
    fn silent_failure(&self) -> &'static str {
        "failed"
    }
}

struct Steps<'a, 'c, 'p> {
    context: &'a Context,
    module: Op,
    locations: &'a Locations<'c, 'p>,
    print_after: &'a [String],
}

impl Steps<'_, '_, '_> {
    /// The pipeline trusts its input, so the module is verified after each step.
    fn run(&self, rewrite: &impl Rewrite) -> Outcome {
        let (outcome, messages) = collect_errors(self.context, || {
            rewrite.apply(self.context, self.module).map(|()| self.module.verify())
        });
        let what = rewrite.describe();
        let message = match (outcome, messages.first()) {
            (Ok(true), _) => {
                if self.print_after.iter().any(|wanted| wanted == "all" || wanted == rewrite.name()) {
                    eprintln!("// ----- IR after {} -----\n{}\n", rewrite.name(), self.module);
                }
                return Ok(());
            }
            (_, None) => format!("{what} {}", rewrite.silent_failure()),
            (Ok(false), Some(fault)) => format!("{what} left the module invalid: {}", fault.text),
            (Err(_), Some(fault)) => format!("{what} failed: {}", fault.text),
        };
        let error = error(codes::REWRITE_FAILED, message);
        Err(match messages.first().map(|fault| (self.locations.span(fault.location), files::place(fault))) {
            Some((Some(span), _)) => error.at(span),
            Some((None, Some(place))) => error.note(format!("at {place}")),
            _ => error,
        }
        .into())
    }
}
