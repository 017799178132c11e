//! `run`, `build` and `check` on one file.

use crate::sandbox::{HELLO, Sandbox};

const OVERFLOWS: &str = "#[inline(never)]\nfn next(n: u8) -> u8 { n + 1 }\nprintln(next(255));\n";

#[test]
fn run_leaves_nothing_behind() {
    let sandbox = Sandbox::with(&[("hello.rok", HELLO)]);
    sandbox.run("rokc run hello.rok").prints("hello\n").says("Compiling hello").says("Running");
    assert_eq!(sandbox.run("rokc run -q --release hello.rok").prints("hello\n").stderr, "");
    sandbox.run("rokc check hello.rok").prints("");
    assert_eq!(sandbox.files(), ["hello.rok"]);
}

#[test]
fn run_passes_arguments_input_and_the_exit_code() {
    let source = r#"
        extern "C" { fn getchar() -> i32; fn exit(code: i32); }
        for argument in rok::std::env::args().iter().skip(1) { println(argument); }
        unsafe { exit(getchar()); }
    "#;
    let sandbox = Sandbox::with(&[("echo.rok", source)]);
    assert_eq!(sandbox.run_with_input("rokc run echo.rok -- -q b", "A").exits(65).stdout, "-q\nb\n");
}

#[test]
fn a_program_that_a_signal_kills_exits_as_in_a_shell() {
    let sandbox = Sandbox::with(&[("abort.rok", "extern \"C\" { fn abort(); }\nunsafe { abort(); }\n")]);
    sandbox.run("rokc run abort.rok").exits(128 + 6);
}

#[test]
fn build_puts_each_profile_in_its_folder() {
    let sandbox = Sandbox::with(&[("hello.rok", HELLO)]);
    for (options, executable) in [
        ("-O1", "target/debug/hello"),
        ("--release", "target/release/hello"),
        ("-O3 --target-dir=elsewhere", "elsewhere/release/hello"),
        ("-Os -o made/up", "made/up"),
    ] {
        sandbox.run(&format!("rokc build hello.rok {options}")).exits(0).says(executable);
        sandbox.run(executable).prints("hello\n");
    }
}

#[test]
fn a_program_needs_only_libc_and_libm() {
    let sandbox = Sandbox::with(&[("hello.rok", HELLO)]);
    sandbox.run("rokc build hello.rok -o hello").exits(0);
    let dynamic = sandbox.run("readelf --dynamic hello").shows("libc.so").stdout;
    let is_allowed =
        |line: &str| ["[libc.so", "[libm.so", "[ld-linux"].iter().any(|name| line.contains(name));
    assert!(dynamic.lines().filter(|line| line.contains("NEEDED")).all(is_allowed), "{dynamic}");
}

#[test]
fn overflow_checks_follow_the_level_unless_chosen() {
    let sandbox = Sandbox::with(&[("a.rok", OVERFLOWS)]);
    sandbox.run("rokc run a.rok").exits(101).says("a.rok:2:");
    sandbox.run("rokc run a.rok -O1").prints("0\n");
    sandbox.run("rokc run a.rok -C overflow-checks=no").prints("0\n");
    sandbox.run("rokc run a.rok --release -Coverflow-checks").exits(101);
}

#[test]
fn cfg_sees_flags_values_and_the_target() {
    let source = r#"
        #[cfg(all(fast, mode = "a b", target_feature = "sse4.2", not(debug_assertions)))]
        fn main() { println("chosen"); }
    "#;
    let sandbox = Sandbox::with(&[("a.rok", source)]);
    let mut build = sandbox.command("rokc");
    build.args(["run", "a.rok", "-Ctarget-cpu=x86-64", "-O1", "--cfg=fast", "--cfg", "mode=\"a b\""]);
    sandbox.finish(&mut build, "").prints("");
    sandbox.finish(build.args(["-C", "target-cpu=x86-64-v2"]), "").prints("chosen\n");
}

#[test]
fn a_dash_reads_the_source_from_standard_input() {
    let sandbox = Sandbox::with(&[]);
    sandbox.run_with_input("rokc run -", HELLO).prints("hello\n");
    sandbox.run_with_input("rokc check -", "let x: i32 = y;").exits(1).says("<stdin>:1:14");
    assert!(sandbox.files().is_empty());
}

#[test]
fn a_path_may_hold_any_character() {
    let path = "-안녕 \"$(x)\" 'a',b/@c d.rok";
    let sandbox = Sandbox::with(&[(path, OVERFLOWS)]);
    let run = sandbox.finish(sandbox.command("rokc").args(["run", &format!("./{path}")]), "");
    run.exits(101).says(&format!("{path}:2:"));
}

#[test]
fn verbose_times_each_stage() {
    let sandbox = Sandbox::with(&[("hello.rok", HELLO)]);
    sandbox.run("rokc -v build hello.rok").exits(0).says("Stage: parse and check types").says("Stage: link");
    sandbox.run("rokc version -v").shows("rokc 0.").shows("llvm: 22.");
}

#[test]
fn lsp_serves_on_the_standard_streams() {
    let messages = [
        r#""id":1,"method":"initialize","params":{"capabilities":{}}"#,
        r#""method":"initialized","params":{}"#,
        r#""id":2,"method":"shutdown""#,
        r#""method":"exit""#,
    ];
    let bodies = messages.map(|fields| format!(r#"{{"jsonrpc":"2.0",{fields}}}"#));
    let input = bodies.map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len())).concat();
    Sandbox::with(&[]).run_with_input("rokc lsp --stdio", &input).exits(0).shows("hoverProvider");
}
