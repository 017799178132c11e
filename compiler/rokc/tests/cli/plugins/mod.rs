//! Dialect plugins, passes, patterns and schedules, each driven from a rok program.

mod accel;
mod loading;
mod scope;
mod tutorial;
mod without_cpp;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use crate::sandbox::{Run, Sandbox};

fn shipped(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../tools/plugins").join(name)
}

fn example(name: &str) -> String {
    fs::read_to_string(shipped(name).join("example.rok")).unwrap()
}

/// A program, beside a link to a shipped plugin's folder.
struct WithPlugin {
    sandbox: Sandbox,
    name: &'static str,
}

impl WithPlugin {
    /// The plugin is built where it lies, so that it is built again only when it changes.
    fn new(name: &'static str, source: &str) -> Self {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let turn = ONE_AT_A_TIME.lock();
        let built = Command::new(env!("CARGO_BIN_EXE_rokc"))
            .args(["plugin", "build"])
            .arg(shipped(name))
            .output()
            .unwrap();
        drop(turn);
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        let sandbox = Sandbox::with(&[("main.rok", source)]);
        symlink(shipped(name), sandbox.path(name)).unwrap();
        Self { sandbox, name }
    }

    /// Runs a command of `rokc` on the program, with the plugin loaded and these passes.
    fn rokc(&self, command: &str, passes: &[&str]) -> Run {
        let name = self.name;
        let passes: String = passes.iter().map(|pass| format!(" --mlir-pass {pass}")).collect();
        self.sandbox.run(&format!(
            "rokc {command} -q main.rok --load-mlir-plugin {name} --load-mlir-pass-plugin {name}{passes}"
        ))
    }

    #[track_caller]
    fn prints(&self, passes: &[&str], output: &str) {
        for level in ["-O0", "-O2"] {
            self.rokc(&format!("run {level}"), passes).prints(output);
        }
    }

    /// The module after these passes.
    fn module(&self, passes: &[&str]) -> String {
        self.rokc("emit --emit=mlir-opt", passes).exits(0).stdout
    }
}

/// The text of the function whose symbol ends with `name`.
#[track_caller]
fn function<'a>(module: &'a str, name: &str) -> &'a str {
    let is_named = |text: &&str| {
        text.split_once('(').is_some_and(|(symbol, _)| symbol.trim_end_matches('"').ends_with(name))
    };
    let found = module.split("func.func ").skip(1).find(is_named);
    let found = found.unwrap_or_else(|| panic!("no function `{name}` in:\n{module}"));
    found.split("\n  }").next().unwrap()
}
