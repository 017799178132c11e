//! Git dependencies, on repositories that the tests make.

use std::fs;
use std::path::PathBuf;

use crate::sandbox::Sandbox;

/// A package `app`, and a repository `util` whose library is the text `// 1`.
fn with_repository() -> Sandbox {
    let sandbox = Sandbox::with(&[("app/src/main.rok", "")]);
    sandbox.run("git init --quiet --initial-branch=trunk util").exits(0);
    commit(&sandbox, "// 1");
    sandbox
}

fn git(sandbox: &Sandbox, arguments: &str) -> String {
    let line = format!("git -C util -c user.name=Test -c user.email=test@example.com {arguments}");
    sandbox.run(&line).exits(0).stdout.trim().into()
}

fn commit(sandbox: &Sandbox, library: &str) -> String {
    sandbox.write("util/src/lib.rok", library);
    git(sandbox, "add --all");
    git(sandbox, "commit --quiet --message=change");
    git(sandbox, "rev-parse HEAD")
}

fn depend_on(sandbox: &Sandbox, reference: &str) {
    sandbox.write("app/rok.rokon", &format!(r#"{{ deps: {{ "util": Dep::git("../util"{reference}) }} }}"#));
}

fn root_in(printed: &str) -> PathBuf {
    printed.lines().find_map(|line| line.strip_prefix("util=")).unwrap().into()
}

/// The text of the library that a build would use.
fn library(sandbox: &Sandbox, options: &str) -> String {
    fs::read_to_string(root_in(&sandbox.run(&format!("rok deps app{options}")).exits(0).stdout)).unwrap()
}

#[test]
fn a_pin_holds_until_it_is_updated() {
    let sandbox = with_repository();
    let first = commit(&sandbox, "pub const N: i32 = 1;");
    sandbox.write("app/src/main.rok", "println(util::N);");
    sandbox.run("rok --cwd app add util --git ../util").exits(0);
    sandbox.run("rok run app --locked").prints("1\n");
    let lock = sandbox.read("app/rok.lock");
    assert!(lock.contains(&first) && lock.contains(&git(&sandbox, "rev-parse HEAD^{tree}")), "{lock}");
    commit(&sandbox, "// 2");
    // A machine with an empty cache gets the pinned commit too.
    fs::remove_dir_all(sandbox.path("home")).unwrap();
    sandbox.run("rok deps app --offline").exits(1).says("not in the cache");
    assert_eq!(library(&sandbox, " --locked"), "pub const N: i32 = 1;");
    sandbox.run("rok --cwd app update --locked").exits(1).says("--locked");
    assert_eq!(sandbox.read("app/rok.lock"), lock);
    sandbox.run("rok --cwd app update other").exits(1);
    sandbox.run("rok --cwd app update util").exits(0).says("Updating");
    fs::remove_dir_all(sandbox.path("util")).unwrap();
    assert_eq!(library(&sandbox, " --offline --locked"), "// 2");
    sandbox.run("rok --cwd app remove util --locked").exits(1);
    sandbox.run("rok --cwd app remove util").exits(0);
    assert!(!sandbox.read("app/rok.lock").contains("util"));
}

#[test]
fn a_tag_a_branch_and_a_revision_each_choose_a_commit() {
    let sandbox = with_repository();
    git(&sandbox, "tag --annotate --message=first v1");
    let second = commit(&sandbox, "// 2");
    commit(&sandbox, "// 3");
    git(&sandbox, "branch v1");
    commit(&sandbox, "// 4");
    let revision = format!(", rev: \"{second:.9}\"");
    for (reference, text) in
        [(", tag: \"v1\"", "// 1"), (&revision, "// 2"), (", branch: \"v1\"", "// 3"), ("", "// 4")]
    {
        depend_on(&sandbox, reference);
        sandbox.run("rok deps app --locked").exits(1);
        assert_eq!(library(&sandbox, ""), text);
    }
    depend_on(&sandbox, ", tag: \"v9\"");
    sandbox.run("rok deps app").exits(1).says("has no tag `v9`").says("app/rok.rokon:1:");
    let both = r#"{ deps: { "util": Dep::git("../util") }, dev_deps: { "util": Dep::git("../util", branch: "B") } }"#;
    for (branch, code) in [("trunk", 0), ("v1", 1)] {
        sandbox.write("app/rok.rokon", &both.replace('B', branch));
        sandbox.run("rok deps app").exits(code);
    }
}

#[test]
fn a_damaged_cache_is_mended_and_a_damaged_lock_is_refused() {
    let sandbox = with_repository();
    depend_on(&sandbox, "");
    let root = root_in(&sandbox.run("rok deps app").exits(0).stdout);
    fs::write(&root, "// edited").unwrap();
    assert_eq!(library(&sandbox, " --offline"), "// 1");
    // What a killed fetch and a killed checkout leave behind.
    let second = commit(&sandbox, "// 2");
    let repository = fs::read_dir(sandbox.path("home/cache/git/db")).unwrap().next().unwrap().unwrap().path();
    fs::write(repository.join("refs/rok/HEAD.lock"), "").unwrap();
    sandbox.write(&format!("home/cache/git/scratch/{second}/tree/src/lib.rok"), "// ha");
    sandbox.run("rok --cwd app update").exits(0);
    assert_eq!(library(&sandbox, ""), "// 2");
    let (lock, tree) = (sandbox.read("app/rok.lock"), git(&sandbox, "rev-parse HEAD^{tree}"));
    for (old, new) in [(&tree, "0".repeat(40)), (&second, "../elsewhere".into())] {
        sandbox.write("app/rok.lock", &lock.replace(old, &new));
        sandbox.run("rok deps app").exits(1).says("E0907").says("rok update");
    }
}

#[test]
fn simultaneous_builds_share_an_empty_cache() {
    let sandbox = with_repository();
    depend_on(&sandbox, "");
    for run in [(); 4].map(|()| sandbox.command("rok").args(["deps", "app"]).spawn().unwrap()) {
        let output = run.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(fs::read_to_string(root_in(&String::from_utf8_lossy(&output.stdout))).unwrap(), "// 1");
    }
    assert_eq!(library(&sandbox, " --locked --offline"), "// 1");
}

#[test]
fn a_fetched_package_stays_within_its_checkout() {
    let sandbox = with_repository();
    sandbox.write("outside/src/lib.rok", "");
    sandbox.write("util/inside/src/lib.rok", "");
    std::os::unix::fs::symlink(sandbox.path("outside"), sandbox.path("util/link")).unwrap();
    depend_on(&sandbox, "");
    let outside = sandbox.path("outside").display().to_string();
    for (path, code) in [("inside", 0), (&outside, 1), ("../../../../../outside", 1), ("link", 1)] {
        sandbox.write("util/rok.rokon", &format!(r#"{{ deps: {{ "part": Dep::path("{path}") }} }}"#));
        commit(&sandbox, "");
        sandbox.run("rok --cwd app update").exits(code);
    }
}

#[test]
fn a_url_is_never_a_command_or_an_option() {
    let sandbox = Sandbox::with(&[("src/main.rok", "")]);
    sandbox.run("rok add util --git=--version").exits(2).says("not the URL");
    sandbox.run("rok add util --git ext::true").exits(1).says("not allowed");
    assert!(!sandbox.path("rok.rokon").exists());
}
