//! Finding and loading plugins and passes, and each way in which that fails.

use std::fs;

use super::{WithPlugin, example, shipped};
use crate::sandbox::{HELLO, Sandbox};

fn scope() -> WithPlugin {
    WithPlugin::new("scope", &example("scope"))
}

/// A sandbox with `libc_only.so`, built from this C.
fn with_library(source: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("main.rok", HELLO), ("library.c", source)]);
    sandbox.run("cc -shared -fPIC library.c -o libc_only.so").exits(0);
    sandbox
}

#[test]
fn a_bare_name_is_looked_up() {
    let WithPlugin { sandbox, .. } = scope();
    fs::remove_file(sandbox.path("scope")).unwrap();
    let mut command = sandbox.command("rokc");
    command.args(["check", "main.rok", "--load-mlir-plugin", "scope"]);
    sandbox.finish(command.env_remove("ROK_MLIR_PLUGIN_PATH"), "").exits(1).says("ROK_MLIR_PLUGIN_PATH");
    let folders = std::env::join_paths([sandbox.path("nowhere"), shipped("scope").join("target")]).unwrap();
    sandbox.finish(command.env("ROK_MLIR_PLUGIN_PATH", folders), "").exits(0);
}

#[test]
fn a_plugin_needs_no_catalogue() {
    let WithPlugin { sandbox, .. } = scope();
    fs::copy(sandbox.path("scope/target/libscope.so"), sandbox.path("bare.so")).unwrap();
    let run = "rokc run -q main.rok --load-mlir-plugin bare.so --load-mlir-pass-plugin bare.so --mlir-pass outline-scope";
    sandbox.run(run).prints("inside\n13 42\n");
    sandbox.write("main.rok", &example("scope").replace("scope.return", "scope.leave"));
    sandbox.run(run).exits(1).says("unknown op `scope.leave`");
}

#[test]
fn a_missing_file_is_named() {
    let sandbox = Sandbox::with(&[("main.rok", HELLO)]);
    for option in ["--load-mlir-plugin", "--load-mlir-pass-plugin", "--mlir-patterns", "--mlir-schedule"] {
        sandbox.run(&format!("rokc check main.rok {option} not/there.so")).exits(1).says("`not/there.so`");
    }
}

#[test]
fn a_file_that_is_no_plugin_is_refused() {
    let sandbox = with_library("int answer(void) { return 42; }");
    sandbox.run("rokc check main.rok --load-mlir-plugin libc_only.so").exits(1).says("not a dialect plugin");
    sandbox
        .run("rokc check main.rok --load-mlir-pass-plugin libc_only.so")
        .exits(1)
        .says("not a pass plugin");
    sandbox.run("rokc check main.rok --load-mlir-plugin library.c").exits(1).says("not a plugin");
}

#[test]
fn another_api_version_is_refused() {
    let source = "struct Info { unsigned api; const char *name, *version; void *function; };
                  struct Info mlirGetDialectPluginInfo(void) { return (struct Info){7, \"\", \"\", 0}; }";
    with_library(source)
        .run("rokc check main.rok --load-mlir-plugin libc_only.so")
        .exits(1)
        .says("API version is 7");
}

#[test]
fn two_plugins_cannot_share_a_namespace() {
    let WithPlugin { sandbox, .. } = scope();
    fs::copy(sandbox.path("scope/target/libscope.so"), sandbox.path("twin.so")).unwrap();
    let run = sandbox.run("rokc check main.rok --load-mlir-plugin scope --load-mlir-plugin twin.so");
    run.exits(1).says("twin.so").says("namespace `scope`");
}

#[test]
fn an_unknown_pass_or_option_is_named() {
    let program = scope();
    program.rokc("check", &["outlive-scope"]).exits(1).says("unknown pass `outlive-scope`");
    program.rokc("check", &["inline-scope{farce=true}"]).exits(1).says("unknown option `farce`");
    program.rokc("check", &["inline-scope{force-inline=maybe}"]).exits(1).says("maybe");
    let unloaded =
        program.sandbox.run("rokc check main.rok --load-mlir-plugin scope --mlir-pass outline-scope");
    unloaded.exits(1).says("add `--load-mlir-pass-plugin scope/target/libscope.so`");
}

#[test]
fn an_op_is_unknown_without_its_plugin() {
    let sandbox = Sandbox::with(&[("main.rok", &example("scope"))]);
    sandbox.run("rokc check main.rok").exits(1).says("unknown op `scope.scope`").says("--load-mlir-plugin");
}

#[test]
fn upstream_passes_run_on_the_ops_that_they_are_for() {
    let passes =
        ["outline-scope", "affine-loop-tile{tile-size=4}", "affine-loop-unroll", "builtin.module(cse)"];
    scope().rokc("run", &passes).prints("inside\n13 42\n");
}
