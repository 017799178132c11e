//! The options and commands that add to MLIR.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use rok_ir::Extensions;

use crate::reporter::Outcome;

#[derive(Args, Clone)]
pub struct ExtensionArgs {
    /// Load a dialect: a library, a built plugin's folder, an IRDL file, or a name in ROK_MLIR_PLUGIN_PATH
    #[arg(long, value_name = "PLUGIN")]
    load_mlir_plugin: Vec<PathBuf>,
    /// Load a plugin's passes
    #[arg(long, value_name = "PLUGIN")]
    load_mlir_pass_plugin: Vec<PathBuf>,
    /// Run an MLIR pass before lowering, with any options as in `name{option=value}`
    #[arg(long, value_name = "PASS")]
    mlir_pass: Vec<String>,
    /// Apply the rewrite patterns of a PDL (.mlir) or PDLL (.pdll) file before lowering
    #[arg(long, value_name = "FILE")]
    mlir_patterns: Vec<PathBuf>,
    /// Run a transform schedule before tensors are bufferized
    #[arg(long, value_name = "FILE")]
    mlir_schedule: Vec<PathBuf>,
}

impl ExtensionArgs {
    /// Finds each plugin's file.
    pub fn locate(&self) -> Outcome<Extensions> {
        let locate = |written: &[PathBuf]| {
            written
                .iter()
                .map(|plugin| rok_plugin::locate(plugin))
                .collect::<Result<_, _>>()
                .map_err(|error| *error)
        };
        Ok(Extensions {
            dialects: locate(&self.load_mlir_plugin)?,
            pass_libraries: locate(&self.load_mlir_pass_plugin)?,
            passes: self.mlir_pass.clone(),
            patterns: self.mlir_patterns.clone(),
            schedules: self.mlir_schedule.clone(),
        })
    }
}

#[derive(Subcommand)]
pub enum PluginCommand {
    /// Create a dialect with one op, a pass that lowers it, and a program that calls it
    New {
        /// The folder to create, which names the dialect
        path: PathBuf,
    },
    /// Build a plugin from the TableGen and C++ files in a folder, unless it is up to date
    Build {
        #[arg(default_value = ".")]
        path: PathBuf,
    },
}
