//! Selects cases and judges them in parallel.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::thread;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::case::Case;
use crate::discover;
use crate::judge;
use crate::report::{Outcome, Report};

/// Runs the rok conformance suite against a compiler.
#[derive(Parser)]
#[command(name = "rok-tests")]
pub struct Options {
    /// The compiler to test
    pub rokc: PathBuf,
    /// Run only the cases whose path holds one of these, or that check one of these sections
    pub filters: Vec<String>,
    /// The optimization levels that programs run at
    #[arg(long, value_delimiter = ',', default_value = "-O0,-O2", allow_hyphen_values = true)]
    pub levels: Vec<String>,
    /// Arguments for every call of the compiler
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    pub flags: Vec<String>,
    /// Rewrite each expected output with what the program prints at the first level
    #[arg(long)]
    pub bless: bool,
    /// How many cases run at once [default: one per core]
    #[arg(short, long)]
    pub jobs: Option<NonZeroUsize>,
    /// The seconds that one call of the compiler may take, with the program that it runs
    #[arg(long, default_value_t = 60)]
    pub timeout: u64,
    /// The folder that holds rok-tests/, spec/, docs/ and examples/
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/.."), hide_default_value = true)]
    pub root: PathBuf,
}

impl Options {
    /// The whole suite, with the defaults of the command line.
    pub fn for_compiler(rokc: &Path) -> Self {
        Self::parse_from([Path::new("rok-tests"), rokc])
    }

    fn selects(&self, case: &Case) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| case.matches(filter))
    }
}

/// Runs the selected cases. An `Err` means that the suite itself could not be read or started.
pub fn run(options: &Options) -> Result<Report> {
    let rokc = options.rokc.canonicalize();
    let rokc = rokc.with_context(|| format!("there is no compiler at {}", options.rokc.display()))?;
    let sections = discover::sections(&options.root)?;
    let mut cases = discover::cases(&options.root)?;
    cases.retain(|case| options.selects(case));
    ensure!(!cases.is_empty(), "no case matches");
    let outcomes = judge_all(&cases, &rokc, options);
    let is_whole_suite = options.filters.is_empty();
    Ok(Report::new(outcomes, sections, is_whole_suite))
}

fn judge_all(cases: &[Case], rokc: &Path, options: &Options) -> Vec<Outcome> {
    let jobs = options.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let queue = Mutex::new(cases.iter());
    let next_case = || queue.lock().ok()?.next();
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..jobs {
            scope.spawn(|| {
                while let Some(case) = next_case() {
                    let fault = judge::judge(case, rokc, options).err().map(|fault| format!("{fault:#}"));
                    let _ = sender.send(Outcome { name: case.name.clone(), cites: case.cites(), fault });
                }
            });
        }
    });
    let mut outcomes: Vec<Outcome> = receiver.try_iter().collect();
    outcomes.sort_by(|left, right| left.name.cmp(&right.name));
    outcomes
}
