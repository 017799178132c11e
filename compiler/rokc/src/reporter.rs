//! Everything that the driver prints, and its exit codes.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use clap::ColorChoice;
use rok_diagnostics::{Code, Colour, Diagnostic, Severity, SourceFiles, render, render_json};

use crate::cli::{Global, MessageFormat};
use crate::codes;

pub const ERROR_IN_PROGRAM: u8 = 1;
const WRONG_USAGE: u8 = 2;
const COMPILER_BUG: u8 = 101;
/// As a shell reports death by `SIGPIPE`.
const CLOSED_PIPE: u8 = 141;
/// Nobody reads further than this, and rendering takes time.
const MAX_ERRORS_SHOWN: usize = 100;

pub type Outcome<T = ()> = Result<T, Stop>;

/// Why a command ends early.
pub enum Stop {
    /// Whatever there was to say has been said.
    Exit(u8),
    Usage(String),
    /// A diagnostic that has no place in source.
    Failed(Box<Diagnostic>),
}

impl Stop {
    pub fn error(code: Code, message: String) -> Self {
        Diagnostic::new(Severity::Error, code, message).into()
    }

    /// For `map_err`. `verb` completes "cannot .. this path".
    pub fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| match error.kind() {
            io::ErrorKind::BrokenPipe => Stop::Exit(CLOSED_PIPE),
            _ => Stop::error(codes::FILE, format!("cannot {verb} `{}`: {error}", path.display())),
        }
    }
}

impl From<Diagnostic> for Stop {
    fn from(diagnostic: Diagnostic) -> Self {
        Stop::Failed(Box::new(diagnostic))
    }
}

#[derive(Hash)]
pub struct Style {
    format: MessageFormat,
    has_colour: bool,
}

pub struct Reporter {
    pub style: Style,
    is_quiet: bool,
    pub is_verbose: bool,
}

impl Reporter {
    pub fn new(options: &Global) -> Self {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let has_colour = match options.color {
            _ if options.no_color => false,
            ColorChoice::Auto => io::stderr().is_terminal() && !is_set("NO_COLOR"),
            choice => choice == ColorChoice::Always,
        };
        let is_on = |value: std::ffi::OsString| !value.is_empty() && value != "0";
        let is_verbose = options.verbose > 0 || std::env::var_os("ROKC_VERBOSE").is_some_and(is_on);
        let style = Style { format: options.message_format, has_colour };
        Self { style, is_quiet: options.quiet, is_verbose }
    }

    pub fn progress(&self, verb: &str, subject: impl Display) -> Outcome {
        match (self.is_quiet, self.style.has_colour) {
            (true, _) => Ok(()),
            (_, true) => to_stderr(&format!("\x1b[1;32m{verb:>12}\x1b[0m {subject}\n")),
            (_, false) => to_stderr(&format!("{verb:>12} {subject}\n")),
        }
    }

    pub fn stage(&self, name: &str, time: Duration) -> Outcome {
        if !self.is_verbose {
            return Ok(());
        }
        to_stderr(&format!("   Stage: {name} ({:.1}ms)\n", time.as_secs_f64() * 1e3))
    }

    /// The command's result.
    pub fn print(&self, output: impl AsRef<[u8]>) -> Outcome {
        let mut stdout = io::stdout().lock();
        let written = stdout.write_all(output.as_ref()).and_then(|()| stdout.flush());
        written.map_err(Stop::cannot("write to", Path::new("standard output")))
    }

    pub fn render(&self, diagnostic: &Diagnostic, files: &SourceFiles) -> String {
        match self.style.format {
            MessageFormat::Json => render_json(diagnostic, files) + "\n",
            MessageFormat::Human if self.style.has_colour => render(diagnostic, files, Colour::Always),
            MessageFormat::Human => render(diagnostic, files, Colour::Never),
        }
    }

    pub fn show(&self, rendered: &str) -> Outcome {
        match self.style.format {
            MessageFormat::Json => self.print(rendered),
            MessageFormat::Human => to_stderr(rendered),
        }
    }

    /// Shows the diagnostics that `is_new` accepts once rendered, and stops if any of all is an error.
    pub fn report(
        &self,
        diagnostics: &[Diagnostic],
        files: &SourceFiles,
        mut is_new: impl FnMut(&str) -> bool,
    ) -> Outcome {
        let limit = if self.style.format == MessageFormat::Human { MAX_ERRORS_SHOWN } else { usize::MAX };
        let mut errors = 0;
        for diagnostic in diagnostics {
            errors += usize::from(diagnostic.is_error());
            let rendered = (errors <= limit).then(|| self.render(diagnostic, files));
            rendered.filter(|rendered| is_new(rendered)).map_or(Ok(()), |rendered| self.show(&rendered))?;
        }
        if errors > limit {
            to_stderr(&format!("note: {} more errors are not shown\n", errors - limit))?;
        }
        match diagnostics.iter().map(|diagnostic| diagnostic.severity).max() {
            Some(Severity::Bug) => Err(Stop::Exit(COMPILER_BUG)),
            Some(Severity::Error) => Err(Stop::Exit(ERROR_IN_PROGRAM)),
            Some(Severity::Warning) | None => Ok(()),
        }
    }

    /// Says what is left to say.
    pub fn exit_code(&self, stop: Stop) -> u8 {
        let said = match stop {
            Stop::Exit(code) => return code,
            Stop::Usage(message) => {
                to_stderr(&format!("error: {message}\n")).and(Err(Stop::Exit(WRONG_USAGE)))
            }
            Stop::Failed(diagnostic) => self.report(&[*diagnostic], &SourceFiles::default(), |_| true),
        };
        match said {
            Err(Stop::Exit(code)) => code,
            _ => ERROR_IN_PROGRAM,
        }
    }
}

fn to_stderr(text: &str) -> Outcome {
    io::stderr().write_all(text.as_bytes()).map_err(Stop::cannot("write to", Path::new("standard error")))
}
