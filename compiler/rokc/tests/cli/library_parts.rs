//! A program pays only for the parts of the library that it uses.

use crate::sandbox::{HELLO, Sandbox};

#[test]
fn only_the_users_of_a_runtime_part_link_it() {
    let user = "let n: int = 1; println(n << 80); println(hex_encode(HashAlgorithm::Sha256.digest(\"\")));";
    let sandbox = Sandbox::with(&[("hello.rok", HELLO), ("user.rok", user)]);
    for (name, is_linked) in [("hello", false), ("user", true)] {
        sandbox.run(&format!("rokc build {name}.rok -o {name}")).exits(0);
        let program = std::fs::read(sandbox.path(name)).unwrap();
        for prefix in ["rok_bigint_", "rok_crypto_"] {
            assert_eq!(
                memchr::memmem::find(&program, prefix.as_bytes()).is_some(),
                is_linked,
                "{name} {prefix}"
            );
        }
    }
}
