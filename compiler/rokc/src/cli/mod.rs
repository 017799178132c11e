//! The commands and their options.

mod extensions;
mod front_end;
mod values;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgAction, ArgMatches, Args, ColorChoice, Parser, Subcommand, ValueEnum};
use rok_hir::{Level, Name};
use rok_ir::{CodegenOptions, Cpu, Gpu, Library, OptLevel};

use self::extensions::ExtensionArgs;
pub use self::extensions::PluginCommand;
pub use self::front_end::{AddArgs, PackageCommand, ResolveArgs, RootArgs, read_command_line};
pub use self::values::parse_name;
use self::values::{
    parse_cfg, parse_extern, parse_extern_feature, parse_level, parse_library, parse_setting,
};

/// The rok compiler
#[derive(Parser)]
#[command(name = "rokc", disable_version_flag = true, args_override_self = true)]
pub struct Cli {
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub command: Command,
}

impl Cli {
    /// A check needs it only for a program with MLIR types or ops.
    pub fn needs_backend(&self) -> bool {
        use Command::{Bench, Build, Emit, Lsp, Run, Test};
        matches!(self.command, Run { .. } | Build { .. } | Emit(_) | Test(_) | Bench(_) | Lsp(_))
    }

    pub fn sees_dev_dependencies(&self) -> bool {
        matches!(self.command, Command::Test(_) | Command::Bench(_) | Command::Lsp(_))
    }
}

/// In the order given, because the last one wins.
pub fn lint_levels(matches: &ArgMatches) -> Vec<(Name, Level)> {
    let mut levels = Vec::new();
    for (option, level) in [("allow", Level::Allow), ("warn", Level::Warn), ("deny", Level::Deny)] {
        let (positions, lints) = (matches.indices_of(option), matches.get_many::<String>(option));
        let given = positions.into_iter().flatten().zip(lints.into_iter().flatten());
        levels.extend(given.map(|(position, lint)| (position, (Name::new(&lint.replace('-', "_")), level))));
    }
    levels.sort_by_key(|(position, _)| *position);
    levels.into_iter().map(|(_, level)| level).collect()
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// Print no progress
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// Print the time of each stage
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,
    /// When to colour messages
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// The same as --color=never
    #[arg(long, global = true)]
    pub no_color: bool,
    /// How to print diagnostics
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
    /// Turn a lint off
    #[arg(short = 'A', long, global = true, value_name = "LINT")]
    allow: Vec<String>,
    /// Make a lint a warning
    #[arg(short = 'W', long, global = true, value_name = "LINT")]
    warn: Vec<String>,
    /// Make a lint an error
    #[arg(short = 'D', long, global = true, value_name = "LINT")]
    deny: Vec<String>,
    /// Change to this folder first
    #[arg(long, global = true, value_name = "DIR")]
    pub cwd: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, ValueEnum)]
pub enum MessageFormat {
    Human,
    /// One object a line, on standard output
    Json,
}

#[derive(Subcommand)]
pub enum Command {
    /// Build a program for this CPU and run it
    Run {
        #[command(flatten)]
        build: BuildArgs,
        /// Arguments for the program
        #[arg(last = true)]
        arguments: Vec<OsString>,
    },
    /// Build a program that runs on any x86-64 CPU
    Build {
        #[command(flatten)]
        build: BuildArgs,
        /// Make a shared library of the exported C functions, and its header
        #[arg(long, conflicts_with = "emit")]
        shared: bool,
        /// Make a Python module of the root file's `pub` functions, and its type stub
        #[arg(long, conflicts_with_all = ["emit", "shared"])]
        python: bool,
        /// Pack that module for `pip install`
        #[arg(long, requires = "python")]
        wheel: bool,
    },
    /// Report errors and warnings, and build nothing
    #[command(alias = "lint")]
    Check(BuildArgs),
    /// Write and print an intermediate form, MLIR by default
    Emit(BuildArgs),
    /// Run the `#[test]` functions and the examples in doc comments, each in its own process
    Test(TestArgs),
    /// Time the `#[bench]` functions
    Bench(BenchArgs),
    /// Write the documentation of a package and its dependencies, as HTML
    Doc(DocArgs),
    /// Indent source files in the standard way
    Fmt(FmtArgs),
    /// List the MLIR ops that `__mlir_op` can call, or describe one
    Ops {
        /// An op's name, or a part of one
        pattern: Option<String>,
        /// Include the ops of a plugin that `rokc plugin build` built
        #[arg(long, value_name = "PLUGIN")]
        load_mlir_plugin: Vec<PathBuf>,
    },
    /// Create or build an MLIR dialect plugin
    #[command(subcommand)]
    Plugin(PluginCommand),
    /// Serve an editor through the Language Server Protocol, on the standard streams
    Lsp(LspArgs),
    /// Say what a diagnostic's code means, with an example
    Explain {
        /// Such as E0300
        code: String,
    },
    /// Create a package
    New {
        /// The folder to create, which names the package
        path: PathBuf,
        #[command(flatten)]
        roots: RootArgs,
    },
    #[command(flatten)]
    Package(PackageCommand),
    /// Remove what was built
    Clean(Location),
    /// Print the version
    #[command(short_flag = 'V', long_flag = "version")]
    Version,
}

#[derive(Args, Clone)]
pub struct Location {
    /// A source file, a package's folder, or `-` for standard input [default: .]
    pub path: Option<PathBuf>,
    /// Where built files go [default: `target` in the package]
    #[arg(long, value_name = "DIR", env = "ROKC_TARGET_DIR")]
    pub target_dir: Option<OsString>,
}

#[derive(Args, Clone)]
pub struct Context {
    /// Make `#[cfg(FLAG)]` or `#[cfg(KEY = "VALUE")]` true
    #[arg(long, value_name = "FLAG|KEY=VALUE", value_parser = parse_cfg)]
    pub cfg: Vec<(String, Option<String>)>,
    /// Compile the library package in DIR along with this one, as NAME
    #[arg(long = "extern", value_name = "NAME=DIR", value_parser = parse_extern)]
    pub externs: Vec<(String, PathBuf)>,
    /// Turn a feature on in the library NAME
    #[arg(long = "extern-feature", value_name = "NAME=FEATURE", value_parser = parse_extern_feature)]
    pub extern_features: Vec<(String, String)>,
}

#[derive(Args, Clone)]
pub struct BuildArgs {
    #[command(flatten)]
    pub location: Location,
    /// Where to write the result
    #[arg(short, long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Optimize, as -O2 does
    #[arg(long)]
    pub release: bool,
    /// The optimization level: 0, 1, 2, 3 or s [default: 0]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = parse_level)]
    pub level: Option<OptLevel>,
    /// Add line tables to an optimized build too
    #[arg(short = 'g', long)]
    pub debug: bool,
    /// target-cpu=NAME|native, target-feature=+A,-B, overflow-checks[=yes|no] or verify-each
    #[arg(short = 'C', value_name = "SETTING", value_parser = parse_setting)]
    pub settings: Vec<Setting>,
    /// Run large tensor ops and `gpu.launch` on this NVIDIA chip or a later one, or on a simulated GPU
    #[arg(long, value_name = "CHIP", value_parser = GPU_CHIPS)]
    pub gpu: Option<String>,
    /// Write these intermediate forms instead of an executable
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    pub emit: Vec<Form>,
    #[command(flatten)]
    pub context: Context,
    /// The package's name [default: that of its folder or file]
    #[arg(long, value_parser = parse_name)]
    pub name: Option<String>,
    /// Look for native libraries here too
    #[arg(short = 'L', value_name = "DIR")]
    pub search_paths: Vec<PathBuf>,
    /// Link a native library
    #[arg(short = 'l', value_name = "[static=|dylib=]NAME", value_parser = parse_library)]
    pub libraries: Vec<Library>,
    /// Print the IR to standard error after this MLIR pass, or after `all`
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    pub mlir_print_after: Vec<String>,
    #[command(flatten)]
    pub extensions: ExtensionArgs,
}

#[derive(Args)]
pub struct TestArgs {
    #[command(flatten)]
    pub build: BuildArgs,
    /// Run only the tests whose names match this regular expression
    pub filter: Option<String>,
    /// How many tests to run at once [default: ROKC_NUM_JOBS, or one per CPU]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Show what passing tests print, too
    #[arg(long)]
    pub show_output: bool,
    /// Run only the tests marked `#[ignore]`
    #[arg(long)]
    pub ignored: bool,
    /// Run those and all the others
    #[arg(long, conflicts_with = "ignored")]
    pub include_ignored: bool,
}

#[derive(Args)]
pub struct BenchArgs {
    #[command(flatten)]
    pub build: BuildArgs,
    /// Run only the benchmarks whose names match this regular expression
    pub filter: Option<String>,
    /// Calls per sample [default: as many as take about 10 ms]
    #[arg(long, value_name = "N")]
    pub iters: Option<NonZeroUsize>,
    /// Samples to measure
    #[arg(long, value_name = "N", default_value = "10")]
    pub samples: NonZeroUsize,
}

#[derive(Args)]
pub struct DocArgs {
    #[command(flatten)]
    pub build: BuildArgs,
    /// Document the standard library and the bundled packages too, or with no path only those
    #[arg(long)]
    pub std: bool,
}

#[derive(Args)]
pub struct LspArgs {
    /// Changes nothing, but some editors pass it
    #[arg(long)]
    stdio: bool,
    #[command(flatten)]
    pub context: Context,
    #[command(flatten)]
    pub extensions: ExtensionArgs,
}

#[derive(Args)]
pub struct FmtArgs {
    /// Files and folders, or `-` for standard input [default: .]
    pub paths: Vec<PathBuf>,
    /// Change nothing, print the differences, and fail if there are any
    #[arg(long)]
    pub check: bool,
    /// Change nothing, and print the differences
    #[arg(long)]
    pub diff: bool,
    /// The columns that a line of code may take
    #[arg(long, value_name = "COLUMNS", default_value_t = rok_syntax::STANDARD_WIDTH)]
    pub width: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Form {
    Ast,
    Expanded,
    Hir,
    Mir,
    Mlir,
    MlirOpt,
    Ptx,
    Llvmir,
    Asm,
    Obj,
}

pub const SIMULATED_GPU: &str = "simulated";
const GPU_CHIPS: [&str; 13] = [
    "sm_52",
    "sm_60",
    "sm_61",
    "sm_70",
    "sm_72",
    "sm_75",
    "sm_80",
    "sm_86",
    "sm_89",
    "sm_90",
    "sm_100",
    "sm_120",
    SIMULATED_GPU,
];

#[derive(Clone)]
pub enum Setting {
    Cpu(Cpu),
    Features(Vec<String>),
    OverflowChecks(bool),
    GpuThreshold(u32),
    VerifyEach,
}

impl BuildArgs {
    pub fn level(&self) -> OptLevel {
        self.level.unwrap_or(if self.release { OptLevel::O2 } else { OptLevel::O0 })
    }

    pub fn overflow_checks(&self) -> bool {
        let chosen = self.settings.iter().rev().find_map(|setting| match setting {
            Setting::OverflowChecks(is_on) => Some(*is_on),
            _ => None,
        });
        chosen.unwrap_or(self.level() == OptLevel::O0)
    }

    pub fn codegen_options(&self, default_cpu: Cpu) -> CodegenOptions {
        let mut options = CodegenOptions {
            level: self.level(),
            cpu: default_cpu,
            gpu: self
                .gpu
                .clone()
                .map(|name| if name == SIMULATED_GPU { Gpu::Simulated } else { Gpu::Chip(name) }),
            debug_info: self.debug || !self.level().is_release(),
            print_after: self.mlir_print_after.clone(),
            ..CodegenOptions::default()
        };
        for setting in &self.settings {
            match setting {
                Setting::Cpu(cpu) => options.cpu = cpu.clone(),
                Setting::Features(features) => options.features.extend(features.iter().cloned()),
                Setting::GpuThreshold(work) => options.gpu_threshold = Some(*work),
                Setting::VerifyEach => options.verify_each = true,
                Setting::OverflowChecks(_) => {}
            }
        }
        options
    }
}
