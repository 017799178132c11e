//! Tests the runner against a scripted compiler, so that each way to fail a case is known to fail it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::Mutex;

use tempfile::TempDir;

/// Runs each line of the case that starts with `//$` as a shell command.
const SCRIPTED_COMPILER: &str = r#"#!/bin/sh
error() { printf 'error[E0300]: %s\n  ┌─ %s:%s:1\n%s │ quoted source\n' "$3" "$1" "$2" "$2" >&2; }
for argument; do case $argument in *.rok) source=$argument;; esac; done
eval "$(sed -n 's|^//\$ ||p' "$source")"
"#;

/// A script cannot be started while a process forked by another test still holds it open for writing.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

struct Run {
    root: TempDir,
    passed: bool,
    report: String,
}

fn run_suite(files: &[(&str, &str)], arguments: &[&str]) -> Run {
    let _turn = ONE_AT_A_TIME.lock();
    let root = TempDir::new().unwrap();
    let defaults = [("rokc", SCRIPTED_COMPILER), ("spec/one.md", "## 1.1 First\n- **1.1.1** A rule.\n")];
    for (path, text) in defaults.iter().chain(files) {
        let path = root.path().join(path.replace('@', "rok-tests/cases"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let rokc = root.path().join("rokc");
    fs::set_permissions(&rokc, fs::Permissions::from_mode(0o755)).unwrap();
    let mut runner = Command::new(env!("CARGO_BIN_EXE_rok-tests"));
    let output = runner.arg(rokc).arg("--root").arg(root.path()).args(arguments).output().unwrap();
    Run { root, passed: output.status.success(), report: String::from_utf8(output.stdout).unwrap() }
}

fn run_case(source: &str, stdout: Option<&str>) -> Run {
    let source = format!("//@ spec: 1.1.1\n{source}");
    let mut files = vec![("@/a.rok", source.as_str())];
    files.extend(stdout.map(|stdout| ("@/a.stdout", stdout)));
    run_suite(&files, &[])
}

impl Run {
    #[track_caller]
    fn passes(&self) {
        assert!(self.passed, "{}", self.report);
    }

    #[track_caller]
    fn fails_with(&self, phrase: &str) {
        assert!(!self.passed && self.report.contains(phrase), "{}", self.report);
    }
}

#[test]
fn output_is_compared_at_every_level() {
    run_case("//$ echo hi", Some("hi\n")).passes();
    run_case("//$ echo $2", Some("-O0\n")).fails_with("-O2: output differs on line 1");
}

#[test]
fn exit_code_and_stderr_are_compared() {
    run_case("//@ exit: 101\n//@ stderr: boom\n//$ echo boom >&2; exit 101", Some("")).passes();
    run_case("//$ exit 3", Some("")).fails_with("where 0 was expected");
    run_case("//@ stderr: boom", Some("")).fails_with("stderr lacks \"boom\"");
}

#[test]
fn input_and_arguments_reach_the_program() {
    let source = "//@ stdin: a\n//@ stdin: b\n//@ args: 'x y'\n//$ cat; echo $6";
    run_case(source, Some("a\nb\nx y\n")).passes();
}

#[test]
fn a_stress_case_also_runs_under_stress() {
    let builds = |script: &str| format!("//@ gc-stress\n//$ printf '#!/bin/sh\\n{script}' > $6; chmod +x $6");
    run_case(&builds("echo"), Some("\n")).passes();
    run_case(&builds("echo $ROK_GC_STRESS"), Some("\n")).fails_with("with ROK_GC_STRESS");
}

#[test]
fn errors_and_markers_must_agree() {
    let markers = "x //~ ERROR one\ny //~ ERROR two\n//$ error a.rok 2 one;";
    let with = |script: &str| run_case(&format!("{markers} {script}"), None);
    with("error a.rok 3 two; exit 1").passes();
    with("exit 1").fails_with("missing: a.rok:3");
    with("error a.rok 3 other; exit 1").fails_with("does not say \"two\"");
    with("error a.rok 3 two; error a.rok 1 more; exit 1").fails_with("unmarked: a.rok:1");
    with("error a.rok 3 two; exit 101").fails_with("where 1 was expected");
}

#[test]
fn a_word_in_the_quoted_source_does_not_count() {
    run_case("x //~ ERROR quoted\n//$ error a.rok 2 other; exit 1", None).fails_with("does not say");
}

#[test]
fn a_folder_is_one_case() {
    let main = "//@ spec: 1.1.1\n//$ test -f sub/part.rok && error sub/part.rok 1 bad; exit 1";
    let run = run_suite(&[("@/many/main.rok", main), ("@/many/sub/part.rok", "//~ ERROR bad")], &[]);
    run.passes();
    assert!(run.report.contains("1 passed"));
}

#[test]
fn a_malformed_case_fails() {
    run_case("", None).fails_with("neither a .stdout file nor a marker");
    run_case("//@ exti: 1", Some("")).fails_with("no such directive");
}

#[test]
fn a_hung_program_is_ended() {
    let files = [("@/a.rok", "//@ spec: 1.1.1\n//$ sleep 600"), ("@/a.stdout", "")];
    run_suite(&files, &["--timeout=1"]).fails_with("no answer in 1 s");
}

#[test]
fn the_spec_and_the_cases_must_cover_each_other() {
    let files = [("@/a.rok", "//@ spec: 1.1.7"), ("@/a.stdout", "")];
    let run = run_suite(&files, &[]);
    run.fails_with("names 1.1.7");
    run.fails_with("section 1.1.1 has no case");
    run_suite(&files, &["1.1"]).passes();
}

#[test]
fn examples_in_pages_are_compiled_and_run() {
    let page = "```rok\n//$ exit 1\n```\n\n```rok\n//$ echo a\n```\n```output\nb\n```\n";
    let run = run_suite(&[("docs/page.md", page)], &["docs"]);
    run.fails_with("FAIL docs/page.md:1");
    run.fails_with("FAIL docs/page.md:5");
}

#[test]
fn blessing_rewrites_expected_output() {
    let run = run_suite(
        &[("examples/a.rok", "//$ echo new"), ("@/examples/a.stdout", "old")],
        &["--bless", "a.rok"],
    );
    run.passes();
    assert_eq!(
        fs::read_to_string(run.root.path().join("rok-tests/cases/examples/a.stdout")).unwrap(),
        "new\n"
    );
}
