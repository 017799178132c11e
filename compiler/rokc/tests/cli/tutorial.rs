//! Follows docs/tutorial.md.

use std::path::Path;

use crate::sandbox::Sandbox;

const TUTORIAL: &str = include_str!("../../../../docs/tutorial.md");

#[test]
fn the_tutorial_leads_from_a_new_package_to_the_python_example() {
    let sandbox = Sandbox::with(&[]);
    // Debian's own Python is the one that has Debian's numpy.
    let path = format!("{}:/usr/bin:/bin", Path::new(env!("CARGO_BIN_EXE_rokc")).parent().unwrap().display());
    let mut printed = String::new();
    let parts: Vec<&str> = TUTORIAL.split("\n```").collect();
    for pair in parts.chunks_exact(2) {
        let (prose, (language, block)) = (pair[0], pair[1].split_once('\n').unwrap());
        if language != "sh" {
            let file = prose.rsplit_once("Put this in `").unwrap().1.split_once('`').unwrap().0;
            sandbox.write(file, &format!("{block}\n"));
            continue;
        }
        for line in block.lines() {
            printed += &sandbox
                .finish(sandbox.command("sh").env("PATH", &path).args(["-c", line]), "")
                .exits(0)
                .stdout;
        }
    }
    assert!(printed.contains("1 passed; 0 failed"), "{printed}");
    assert!(printed.ends_with("[1. 3. 5. 7.]\n"), "{printed}");
}
