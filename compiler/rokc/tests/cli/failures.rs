//! Mistakes, hostile surroundings and interruptions.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;

use crate::sandbox::{HELLO, Sandbox};

const MISTAKE: &str = "fn main() {\n    println(cuont);\n}\n";

#[test]
fn an_error_shows_its_place_and_leaves_the_old_output() {
    let sandbox = Sandbox::with(&[("a.rok", MISTAKE), ("a", "old")]);
    let run = sandbox.run("rokc build a.rok -o a").exits(1).says("a.rok:2:13").says("println(cuont);");
    assert!(!run.stderr.contains('\x1b'));
    assert_eq!(sandbox.read("a"), "old");
    sandbox.run("rokc check a.rok --color=always").says("\x1b[");
}

#[test]
fn json_diagnostics_go_to_standard_output() {
    let sandbox = Sandbox::with(&[("a.rok", MISTAKE)]);
    let run = sandbox.run("rokc check -q a.rok --message-format=json").exits(1);
    let diagnostic: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!((&diagnostic["type"], &diagnostic["spans"][0]["line_start"]), (&"error".into(), &2.into()));
    assert_eq!(run.stderr, "");
}

#[test]
fn wrong_usage_exits_with_two() {
    let sandbox = Sandbox::with(&[("a.rok", HELLO)]);
    for arguments in ["frobnicate", "build a.rok -O7", "emit a.rok --emit=pdf", "build a.rok -C speed=11"] {
        sandbox.run(&format!("rokc {arguments}")).exits(2);
    }
    sandbox.run("rokc build a.rok -C target-cpu=skylak").exits(2).says("`skylake`");
    sandbox.run("rokc build a.rok --extern rok=.").exits(2).says("reserved");
    sandbox.run("rokc build a.rok -o a.rok").exits(2);
    sandbox.run("rokc build a.rok -o -").exits(2);
    assert_eq!(sandbox.read("a.rok"), HELLO);
}

#[test]
fn a_path_that_cannot_be_used_is_named() {
    let sandbox = Sandbox::with(&[("a.rok", HELLO), ("file", "")]);
    sandbox.run("rokc check missing.rok").exits(1).says("`missing.rok`");
    sandbox.run("rokc check").exits(1).says("src/main.rok");
    sandbox.run("rokc build a.rok -o file/a").exits(1).says("`file/a`");
    assert_eq!(sandbox.files(), ["a.rok", "file"]);
}

#[test]
fn a_full_disk_is_an_error() {
    let sandbox = Sandbox::with(&[("a.rok", HELLO)]);
    let full = File::options().write(true).open("/dev/full").unwrap();
    let run = sandbox.finish(sandbox.command("rokc").args(["emit", "a.rok", "-o", "-"]).stdout(full), "");
    run.exits(1).says("No space left");
}

#[test]
fn a_limit_on_file_size_is_an_error() {
    let sandbox = Sandbox::with(&[("a.rok", HELLO)]);
    sandbox.shell("ulimit -f 20; $0 build a.rok").exits(1).says("File too large");
    assert_eq!(sandbox.files(), ["a.rok"]);
}

#[test]
fn the_compiler_says_when_it_runs_out_of_memory() {
    let sandbox = Sandbox::with(&[("a.rok", &"println(1);\n".repeat(1_000_000))]);
    sandbox.shell("ulimit -v 200000; $0 check a.rok").exits(1).says("out of memory");
}

#[test]
fn a_program_that_fills_memory_with_small_objects_says_so() {
    let source = "let all: List<List<i64>> = [];\nloop { all.push(List::with_capacity(100)); }";
    let sandbox = Sandbox::with(&[("a.rok", source)]);
    sandbox.run("rokc build a.rok -o a").exits(0);
    sandbox.shell("ulimit -v 250000; ulimit -t 20; ./a").exits(101).says("out of memory");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let sandbox = Sandbox::with(&[("a.rok", HELLO)]);
    let (_, writer) = std::io::pipe().unwrap();
    let run = sandbox.finish(sandbox.command("rokc").args(["emit", "-q", "a.rok"]).stdout(writer), "");
    assert_eq!(run.exits(141).stderr, "");
}

#[test]
fn a_missing_linker_names_the_fix() {
    let sandbox = Sandbox::with(&[("a.rok", HELLO)]);
    let run =
        sandbox.finish(sandbox.command("rokc").args(["build", "a.rok"]).env("PATH", sandbox.path("")), "");
    run.exits(1).says("apt install gcc");
}

#[test]
fn an_interrupt_while_linking_leaves_nothing() {
    let sandbox =
        Sandbox::with(&[("a.rok", HELLO), ("linker", "#!/bin/sh\nkill -TERM $PPID\nexec sleep 5\n")]);
    std::fs::set_permissions(sandbox.path("linker"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut build = sandbox.command("rokc");
    build.args(["build", "a.rok", "-o", "a"]).env("ROK_CC", sandbox.path("linker"));
    assert_eq!(sandbox.finish(&mut build, "").code, None);
    assert_eq!(sandbox.files(), ["a.rok", "linker"]);
}

#[test]
fn a_program_does_not_outlive_rokc() {
    let source = "extern \"C\" { fn pause() -> i32; }\neprintln(\"started\");\nunsafe { pause(); }\n";
    let sandbox = Sandbox::with(&[("a.rok", source)]);
    let mut rokc = sandbox.command("rokc").args(["run", "-q", "a.rok"]).spawn().unwrap();
    let (mut stderr, mut said) = (BufReader::new(rokc.stderr.take().unwrap()), String::new());
    stderr.read_line(&mut said).unwrap();
    rokc.kill().unwrap();
    rokc.wait().unwrap();
    // This returns only once no process holds the pipe.
    stderr.read_to_string(&mut said).unwrap();
    assert_eq!(said, "started\n");
}

#[test]
fn the_last_level_given_to_a_lint_wins() {
    let sandbox = Sandbox::with(&[("a.rok", "fn main() { let spare = 1; }")]);
    sandbox.run("rokc check a.rok -A unused -D unused_variables").exits(1);
    assert_eq!(sandbox.run("rokc check -q a.rok -D warnings -A unused").exits(0).stderr, "");
}

#[test]
fn a_broken_or_wrong_llvm_names_the_fix() {
    let call =
        "use rok::bare::mlir::__mlir_op;\nprintln(unsafe { __mlir_op::<\"arith.addi\", i32>(1, 2) });\n";
    let older = "void LLVMGetVersion(unsigned *major, unsigned *minor, unsigned *patch) { *major = 19; }";
    let sandbox = Sandbox::with(&[
        ("a.rok", HELLO),
        ("call.rok", call),
        ("older.c", older),
        ("broken/libLLVM.so.22.1", "junk"),
        ("wrong/README", ""),
    ]);
    sandbox.run("cc -shared -fPIC older.c -o wrong/libLLVM.so.22.1").exits(0);
    for folder in ["broken", "wrong"] {
        let rokc = |arguments: &str| {
            let mut command = sandbox.command("rokc");
            sandbox
                .finish(command.args(arguments.split(' ')).env("LD_LIBRARY_PATH", sandbox.path(folder)), "")
        };
        for arguments in ["build a.rok", "run a.rok", "check call.rok", "version -v"] {
            let run = rokc(arguments).exits(1).says("E0765").says("apt install libllvm22 libmlir-22");
            assert_eq!(run.stderr.matches("error[").count(), 1, "{}", run.stderr);
        }
        rokc("check a.rok").exits(0);
    }
}
