//! A folder to run `rokc` in, and what came of a run.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub const HELLO: &str = "fn main() {\n    println(\"hello\");\n}\n";

pub struct Sandbox {
    folder: TempDir,
    /// Stands in for the system's, and must be empty after every run.
    temporary: TempDir,
}

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self { folder: TempDir::new().unwrap(), temporary: TempDir::new().unwrap() };
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let entries =
            walkdir::WalkDir::new(self.path("")).sort_by_file_name().into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file());
        files.map(|file| file.path().strip_prefix(self.path("")).unwrap().display().to_string()).collect()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(match program {
            "rokc" => env!("CARGO_BIN_EXE_rokc").into(),
            "rok" => env!("CARGO_BIN_EXE_rok").into(),
            "mlir-opt" => Path::new(rok_llvm_config::PREFIX).join("bin/mlir-opt"),
            _ if program.contains('/') => self.path(program),
            _ => program.into(),
        });
        command.current_dir(self.path("")).env("TMPDIR", self.temporary.path()).env_remove("ROKC_TARGET_DIR");
        command.env("ROK_HOME", self.path("home")).env("GIT_CONFIG_GLOBAL", "/dev/null");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// `line` is a program and its arguments, separated by spaces.
    pub fn run(&self, line: &str) -> Run {
        self.run_with_input(line, "")
    }

    pub fn run_with_input(&self, line: &str, input: &str) -> Run {
        let mut words = line.split(' ');
        self.finish(self.command(words.next().unwrap()).args(words), input)
    }

    /// Runs a line of the shell, in which `$0` is the compiler.
    pub fn shell(&self, line: &str) -> Run {
        self.finish(self.command("sh").args(["-c", line, env!("CARGO_BIN_EXE_rokc")]), "")
    }

    pub fn finish(&self, command: &mut Command, input: &str) -> Run {
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        self.assert_no_temporary_files();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Run { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    pub fn has_temporary_files(&self) -> bool {
        fs::read_dir(self.temporary.path()).unwrap().next().is_some()
    }

    pub fn assert_no_temporary_files(&self) {
        assert!(!self.has_temporary_files(), "a temporary file was left behind");
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, stdout: &str) -> Self {
        assert_eq!((self.code, self.stdout.as_str()), (Some(0), stdout), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn shows(self, words: &str) -> Self {
        assert!(self.stdout.contains(words), "no {words:?} in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "no {words:?} in:\n{}", self.stderr);
        self
    }
}
