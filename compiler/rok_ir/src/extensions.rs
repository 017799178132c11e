//! What the user adds to MLIR for one build: dialects, passes, rewrite patterns and schedules.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Each list is in the order given on the command line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Extensions {
    /// Shared libraries, and IRDL files.
    pub dialects: Vec<PathBuf>,
    pub pass_libraries: Vec<PathBuf>,
    /// Each as it is written in a pipeline, with its options.
    pub passes: Vec<String>,
    /// PDL and PDLL files.
    pub patterns: Vec<PathBuf>,
    /// Files of the transform dialect.
    pub schedules: Vec<PathBuf>,
}

impl Extensions {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.dialects, &self.pass_libraries, &self.patterns, &self.schedules].into_iter().flatten()
    }
}
