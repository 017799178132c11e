//! `int` and `float` against Python's integers and fractions.

use crate::sandbox::Sandbox;

#[test]
fn big_numbers_agree_with_python() {
    let sandbox = Sandbox::with(&[
        ("calculator.rok", include_str!("big_numbers/calculator.rok")),
        ("against_python.py", include_str!("big_numbers/against_python.py")),
    ]);
    sandbox.run("rokc build calculator.rok -o calculator").exits(0);
    sandbox.run("/usr/bin/python3 -B against_python.py ./calculator").exits(0);
}
