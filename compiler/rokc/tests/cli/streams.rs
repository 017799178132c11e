//! What compiled programs do with bytes and names when the system is awkward.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use crate::sandbox::Sandbox;

fn built(source: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("a.rok", source)]);
    sandbox.run("rokc build a.rok -o a").exits(0);
    sandbox
}

#[test]
fn buffered_bytes_reach_their_file_however_the_program_ends() {
    let sandbox = built(
        r#"
        use rok::std::{env, fs, io::{BufWriter, IoError, LineWriter, stdout}};
        let nested = BufWriter::new(LineWriter::new(try fs::create(env::args()[2])));
        try nested.write_str("kept");
        let output = BufWriter::new(stdout());
        try output.write_str("shown");
        match env::args()[1] {
            "exit" => env::exit(3),
            "panic" => panic("stop"),
            "throw" => { throw IoError::new("stop"); },
            _ => {},
        }"#,
    );
    for (way, code) in [("return", 0), ("exit", 3), ("panic", 101), ("throw", 1)] {
        sandbox.run(&format!("./a {way} {way}.txt")).exits(code).shows("shown");
        assert_eq!(sandbox.read(&format!("{way}.txt")), "kept");
    }
    sandbox.run("./a return /dev/full").exits(101).shows("shown").says("/dev/full: No space left");
}

#[test]
fn a_write_that_would_raise_a_signal_throws() {
    let sandbox = built(
        r#"
        use rok::std::{env, fs};
        let file = try fs::create(env::args()[1]);
        try { loop { file.write_all("0123456789"); } } catch error { println(error); };"#,
    );
    sandbox.write("run", "mkfifo fifo; head -c 1 fifo >/dev/null & ./a fifo; ulimit -f 1; ./a large");
    sandbox.run("sh run").prints("fifo: Broken pipe\nlarge: File too large\n");
}

#[test]
fn printing_loses_nothing_to_signals_or_to_a_pipe_that_does_not_block() {
    let program = r#"
        extern "C" { fn interfere(blocks: bool); }
        unsafe { interfere(rok::std::env::args()[1] == "blocking"); }
        for i in 0..50_000 { println(i); }"#;
    let interference = "
        #include <fcntl.h>
        #include <signal.h>
        #include <unistd.h>
        static void ignore(int number) {}
        void interfere(_Bool blocks) {
            if (!blocks) fcntl(1, F_SETFL, O_NONBLOCK);
            sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, 0);
            ualarm(5000, 5000);
        }";
    let sandbox = Sandbox::with(&[("a.rok", program), ("c.c", interference)]);
    for line in ["cc -c -fPIC c.c", "ar rcs libc2.a c.o", "rokc build a.rok -L. -lstatic=c2 -o a"] {
        sandbox.run(line).exits(0);
    }
    sandbox.write("run", "./a $1 | { sleep 0.3; cat; }");
    let lines: String = (0..50_000).map(|line| format!("{line}\n")).collect();
    for mode in ["blocking", "other"] {
        assert!(sandbox.run(&format!("sh run {mode}")).exits(0).stdout == lines, "{mode}");
    }
}

#[test]
fn a_name_that_is_not_utf8_still_leads_to_its_file() {
    let sandbox = built(
        r#"
        use rok::std::fs;
        for entry in fs::walk("odd") {
            let path = (try entry.get()).path();
            if !path.is_file() { continue; }
            try fs::rename(path, path.with_extension("md"));
            let moved = try path.with_extension("md").normalize().canonicalize();
            println(f"{path} {try fs::read_to_str(moved)}");
        }
        try fs::remove_dir_all("odd");"#,
    );
    let folder = sandbox.path("odd").join(OsStr::from_bytes(b"\xff"));
    fs::create_dir_all(&folder).unwrap();
    for (name, text) in
        [(&b"caf\xe8.txt"[..], "1"), (b"caf\xe9.txt", "2"), ("caf\u{fffd}.txt".as_bytes(), "3")]
    {
        fs::write(folder.join(OsStr::from_bytes(name)), text).unwrap();
    }
    let expected: String = (1..=3).map(|text| format!("odd/\u{fffd}/caf\u{fffd}.txt {text}\n")).collect();
    sandbox.run("./a").prints(&expected);
    assert!(!sandbox.path("odd").exists());
}
