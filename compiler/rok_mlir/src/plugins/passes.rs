//! The passes that `--mlir-pass` names: a plugin's, or MLIR's own.

use std::path::Path;

use rok_diagnostics::Diagnostic;
use rok_ir::Extensions;
use rok_plugin::{Outcome, codes, error};

use super::Rewrite;
use super::library::{Library, PASS_ENTRY};
use crate::ir::{Context, Module, Pipeline, Rejection, builtin, func};
use crate::standard_error;

pub fn register(path: &Path) -> Outcome {
    Library::open(path)?.registration(PASS_ENTRY, "pass")?.run(std::ptr::null_mut());
    Ok(())
}

pub struct UserPass {
    name: String,
    /// Pipeline text for a module.
    pipeline: String,
}

impl UserPass {
    /// A pass that cannot run on a module is nested, so that it runs on each op that it can.
    pub fn new(context: Context, written: &str, extensions: &Extensions) -> Outcome<Self> {
        let written = written.trim();
        let text = written
            .strip_prefix("builtin.module(")
            .and_then(|rest| rest.strip_suffix(')'))
            .unwrap_or(written);
        let name = text.split(['{', '=']).next().unwrap_or(text);
        // `mlir-opt` takes `pass=option=value` too.
        let mut pipeline = text[name.len()..]
            .strip_prefix('=')
            .map_or(text.into(), |options| format!("{name}{{{options}}}"));
        if let Some(complaint) = complaint_about(context, &pipeline) {
            let anchor =
                complaint.split_once("restricted to '").and_then(|(_, rest)| Some(rest.split_once('\'')?.0));
            pipeline =
                format!("{}({pipeline})", anchor.ok_or_else(|| unknown(written, &complaint, extensions))?);
        }
        match complaint_about(context, &pipeline) {
            Some(complaint) => Err(unknown(written, &complaint, extensions).into()),
            None => Ok(Self { name: name.into(), pipeline }),
        }
    }
}

/// MLIR writes some of its complaints about options straight to standard error.
fn complaint_about(context: Context, pipeline: &str) -> Option<String> {
    if pipeline.is_empty() {
        return Some("it is empty".into());
    }
    let (parsed, printed) = standard_error::capture(|| Pipeline::parse(context, builtin::MODULE, pipeline));
    parsed.err().map(|fault| printed + fault.reason().unwrap_or_default())
}

fn unknown(written: &str, complaint: &str, extensions: &Extensions) -> Diagnostic {
    let unregistered = complaint
        .split_once("' does not refer to a registered pass")
        .and_then(|(before, _)| before.rsplit('\'').next());
    let option = complaint.split_once("no such option ").and_then(|(_, rest)| rest.split_whitespace().next());
    let message = match (unregistered, option) {
        (Some(name), _) => format!("unknown pass `{name}`"),
        (None, Some(option)) => format!("unknown option `{option}` in the pass `{written}`"),
        (None, None) => format!(
            "cannot run the pass `{written}`: {}",
            complaint.lines().next().unwrap_or_default().trim()
        ),
    };
    let has_unloaded_passes = |path: &&std::path::PathBuf| {
        !extensions.pass_libraries.contains(path)
            && Library::open(path).is_ok_and(|library| library.has(PASS_ENTRY))
    };
    let help = unregistered.map(|_| match extensions.dialects.iter().find(has_unloaded_passes) {
        Some(path) => format!("`{0}` has passes too: add `--load-mlir-pass-plugin {0}`", path.display()),
        None => "a plugin's passes are loaded with `--load-mlir-pass-plugin FILE`".into(),
    });
    error(codes::UNKNOWN_PASS, message).maybe_help(help)
}

impl Rewrite for UserPass {
    fn name(&self) -> &str {
        &self.name
    }

    fn describe(&self) -> String {
        format!("the pass `{}`", self.name)
    }

    /// A pass on an interface, such as that of functions, says only when it is run that a module will not do.
    fn apply(&self, module: &mut Module) -> Result<(), Rejection> {
        match module.run_passes(&self.pipeline) {
            Err(fault) if fault.reason().is_some_and(|reason| reason.contains("to schedule")) => {
                module.run_passes(&format!("{}({})", func::FUNC, self.pipeline))
            }
            outcome => outcome,
        }
    }
}
