//! Creating and building a plugin, as `docs/plugins.md` tells it.

use crate::sandbox::Sandbox;

const PAGE: &str = include_str!("../../../../../docs/plugins.md");

#[test]
fn its_commands_work() {
    let commands = PAGE.split("```sh\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let sandbox = Sandbox::with(&[]);
    let printed: Vec<_> = commands.lines().map(|line| sandbox.run(line).exits(0).stdout).collect();
    assert_eq!(printed[2], "49\n");
    assert!(printed[3].contains("multiplies an integer by itself"), "{}", printed[3]);
    assert!(printed[4].contains("arith.muli") && !printed[4].contains("toy.square"), "{}", printed[4]);
    sandbox.run("rokc plugin build toy").exits(0).says("Fresh");
    sandbox.write("toy/Toy.td", "def Broken :");
    sandbox.run("rokc plugin build toy").exits(1).says("Toy.td:1:");
}

#[test]
fn a_missing_compiler_names_its_package() {
    let sandbox = Sandbox::with(&[("only/Only.cpp", "")]);
    let mut command = sandbox.command("rokc");
    command.args(["plugin", "build", "only"]).env("CXX", sandbox.path("no-such-compiler"));
    sandbox.finish(&mut command, "").exits(1).says("install the package `g++`");
}

#[test]
fn a_new_plugin_needs_a_usable_name_and_an_empty_folder() {
    let sandbox = Sandbox::with(&[("taken/notes.txt", "mine")]);
    for (name, words) in
        [("My-Ops", "lowercase"), ("arith", "built-in"), ("shape", "MLIR itself"), ("taken", "not empty")]
    {
        sandbox.run(&format!("rokc plugin new {name}")).exits(1).says(words);
    }
    assert_eq!(sandbox.files(), ["taken/notes.txt"]);
}
