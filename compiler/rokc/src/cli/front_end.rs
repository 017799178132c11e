//! What `rok` adds to the command line of `rokc`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Args, CommandFactory, FromArgMatches, Subcommand};
use rok_packages::{FeatureChoice, check_name};

use super::Cli;

const NAME: &str = "rok";

#[derive(Args, Clone)]
#[command(next_help_heading = "Dependency options")]
pub struct ResolveArgs {
    /// Fetch nothing: git dependencies must be in the cache
    #[arg(long, global = true)]
    pub offline: bool,
    /// Fail if rok.lock would have to change
    #[arg(long, global = true)]
    pub locked: bool,
    /// Turn on these features, or DEPENDENCY/FEATURE
    #[arg(long, global = true, value_name = "FEATURES")]
    features: Vec<String>,
    /// Turn on every feature
    #[arg(long, global = true)]
    all_features: bool,
    /// Leave the feature `default` off
    #[arg(long, global = true)]
    no_default_features: bool,
    #[arg(long, global = true, hide = true)]
    pub env: Option<String>,
}

impl ResolveArgs {
    pub fn features(&self) -> FeatureChoice {
        let named =
            self.features.iter().flat_map(|list| list.split([',', ' '])).filter(|name| !name.is_empty());
        FeatureChoice {
            named: named.map(String::from).collect(),
            has_all: self.all_features,
            has_no_default: self.no_default_features,
        }
    }
}

/// The commands that only `rok` has.
#[derive(Subcommand)]
pub enum PackageCommand {
    /// Make a package of an existing folder, or of a script
    Init {
        #[arg(default_value = ".")]
        path: PathBuf,
        #[command(flatten)]
        roots: RootArgs,
        /// Move this script and its modules into `src`, and its dependencies into rok.rokon
        #[arg(long, value_name = "FILE", conflicts_with_all = ["path", "lib", "bin"])]
        script: Option<PathBuf>,
    },
    /// Add a dependency to rok.rokon, or to a script
    Add(AddArgs),
    /// Remove a dependency from rok.rokon, or from a script
    Remove {
        name: String,
        script: Option<PathBuf>,
        /// Remove it only from `dev_deps`
        #[arg(long)]
        dev: bool,
        #[arg(long, hide = true)]
        native: bool,
    },
    /// Move git dependencies to their newest commits, in rok.lock
    Update {
        /// The dependencies to move [default: all], and last a script if they are its own
        names: Vec<String>,
    },
    /// Fetch the dependencies and list them, each after its own
    Deps {
        /// A package's folder, or a script [default: .]
        path: Option<PathBuf>,
        /// Include those of `dev_deps`
        #[arg(long)]
        dev: bool,
    },
    #[command(hide = true, aliases = ["publish", "yank", "login", "logout"])]
    Search(Ignored),
    #[command(hide = true, alias = "uninstall")]
    Install(Ignored),
    #[command(hide = true)]
    Env(Ignored),
    #[command(hide = true)]
    Toolchain(Ignored),
    #[command(hide = true, alias = "jupyter")]
    Repl(Ignored),
}

#[derive(Args)]
pub struct Ignored {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, hide = true)]
    arguments: Vec<OsString>,
}

#[derive(Args, Clone, Copy)]
pub struct RootArgs {
    /// Make a library instead of a program
    #[arg(long)]
    pub lib: bool,
    /// With --lib, make a program too
    #[arg(long)]
    pub bin: bool,
}

#[derive(Args)]
pub struct AddArgs {
    /// What the package calls it
    #[arg(value_parser = parse_requirement)]
    pub name: String,
    /// A script to add it to, in place of the package
    pub script: Option<PathBuf>,
    /// The library's folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["git", "reference"])]
    pub path: Option<String>,
    /// The library's repository
    #[arg(long, value_name = "URL")]
    pub git: Option<String>,
    /// Use this commit
    #[arg(long, requires = "git", group = "reference")]
    pub rev: Option<String>,
    /// Use this tag
    #[arg(long, requires = "git", group = "reference")]
    pub tag: Option<String>,
    /// Use this branch
    #[arg(long, requires = "git", group = "reference")]
    pub branch: Option<String>,
    /// Add it only for tests and benchmarks
    #[arg(long, conflicts_with = "script")]
    pub dev: bool,
    /// Add it only for a feature of its name
    #[arg(long, conflicts_with_all = ["script", "dev"])]
    pub optional: bool,
    #[arg(long, hide = true)]
    pub registry: Option<String>,
    #[arg(long, hide = true)]
    pub native: bool,
}

/// A name, which may have `@` and a version after it.
fn parse_requirement(text: &str) -> Result<String, String> {
    check_name(text.split('@').next().unwrap_or_default()).map(|()| text.into())
}

/// The command line, and its dependency options if the compiler is being run as `rok`.
pub fn read_command_line() -> (ArgMatches, Option<ResolveArgs>) {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    if arguments.first().is_none_or(|program| Path::new(program).file_name() != Some(NAME.as_ref())) {
        let hide = |it: clap::Command| {
            if PackageCommand::has_subcommand(it.get_name()) { it.hide(true) } else { it }
        };
        return (Cli::command().mut_subcommands(hide).get_matches_from(arguments), None);
    }
    let command = ResolveArgs::augment_args(Cli::command())
        .name(NAME)
        .about("Builds rok packages and scripts, with their dependencies")
        .after_help("`rok FILE ARGUMENTS` runs a script.");
    insert_implied_command(&command, &mut arguments);
    let matches = command.get_matches_from(arguments);
    let options = ResolveArgs::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    (matches, Some(options))
}

/// `rok FILE` is `rok run`, `rok +VERSION` picks a toolchain, and `rok` alone is `rok repl`.
fn insert_implied_command(command: &clap::Command, arguments: &mut Vec<OsString>) {
    let of_run = command.find_subcommand("run").into_iter().flat_map(clap::Command::get_arguments);
    let with_value: Vec<&Arg> =
        command.get_arguments().chain(of_run).filter(|it| it.get_action().takes_values()).collect();
    let is_spelt = |option: &Arg, word: &str| match word.strip_prefix("--") {
        Some(long) => option.get_long() == Some(long),
        None => word.chars().skip(1).eq(option.get_short()),
    };
    let mut next = 1;
    while let Some(word) = arguments.get(next).map(|word| word.to_string_lossy().into_owned()) {
        if ["-h", "--help", "-V", "--version", "-", "--"].contains(&word.as_str()) {
            return;
        }
        if word.starts_with('-') {
            next += 1 + usize::from(with_value.iter().any(|option| is_spelt(option, &word)));
            continue;
        }
        if word.contains('/') || word.ends_with(".rok") {
            arguments.insert(next + 1, "--".into());
            arguments.splice(1..1, ["run".into(), "--quiet".into()]);
        } else if word.starts_with('+') {
            arguments.insert(next, "toolchain".into());
        }
        return;
    }
    if next == arguments.len() {
        arguments.push("repl".into());
    }
}
