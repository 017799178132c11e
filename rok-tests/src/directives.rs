//! Reads the `//@` directives and `//~` markers in a case's source.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::diagnostic::Severity;
use crate::section::SectionId;

#[derive(Default)]
pub struct Directives {
    pub cites: Vec<SectionId>,
    pub exit: i32,
    /// Arguments for the compiler.
    pub flags: Vec<String>,
    /// Arguments for the program.
    pub args: Vec<String>,
    pub stdin: String,
    /// Phrases that standard error must hold.
    pub stderr: Vec<String>,
    pub gc_stress: bool,
}

/// A diagnostic that the compiler must report.
pub struct Marker {
    pub severity: Severity,
    pub file: PathBuf,
    pub line: usize,
    pub word: String,
}

pub fn parse(source: &str) -> Result<Directives> {
    let mut directives = Directives::default();
    for directive in source.lines().filter_map(|line| line.strip_prefix("//@")) {
        directives.apply(directive).with_context(|| format!("in `//@{directive}`"))?;
    }
    Ok(directives)
}

impl Directives {
    fn apply(&mut self, directive: &str) -> Result<()> {
        let (name, value) = directive.split_once(':').unwrap_or((directive, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        let words = || shlex::split(value).context("a quote is not closed");
        match name.trim() {
            "spec" => {
                for cited in value.split(',') {
                    self.cites.push(SectionId::parse(cited.trim()).context("that is not a section number")?);
                }
            }
            "exit" => self.exit = value.trim().parse()?,
            "flags" => self.flags.extend(words()?),
            "args" => self.args.extend(words()?),
            "stdin" => self.stdin.extend([value, "\n"]),
            "stderr" => self.stderr.push(value.trim().to_owned()),
            "gc-stress" => self.gc_stress = true,
            _ => bail!("there is no such directive"),
        }
        Ok(())
    }
}

pub fn markers(file: &Path, source: &str) -> Result<Vec<Marker>> {
    let mut markers = Vec::new();
    for (line, text) in (1..).zip(source.lines()) {
        for marker in text.split("//~").skip(1).map(str::trim) {
            let (kind, word) = marker.split_once(' ').unwrap_or((marker, ""));
            let severity = match kind {
                "ERROR" => Severity::Error,
                "WARNING" => Severity::Warning,
                _ => bail!("line {line}: a marker is `//~ ERROR` or `//~ WARNING`"),
            };
            markers.push(Marker { severity, file: file.to_owned(), line, word: word.trim().to_owned() });
        }
    }
    Ok(markers)
}
