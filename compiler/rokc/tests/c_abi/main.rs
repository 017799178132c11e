//! Seeded C signatures, called in both directions between rok and each of gcc and clang.
//!
//! `ROK_SEED` sets the first seed, `ROK_SECONDS` goes on with further seeds for that long, and `ROKC` names
//! another compiler. A failure keeps its folder.

mod fixed;
mod program;
mod scalars;
mod types;
mod values;

use std::env;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use program::Program;

const QUICK_SEEDS: u64 = 2;
const SIGNATURES: usize = 24;
const COMPILERS: [&str; 2] = ["gcc", "clang-22"];
const LEVELS: [&str; 2] = ["-O0", "-O2"];

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} is a whole number")))
}

/// Gives what the command printed. It finds shared libraries in `peer`, a folder within `folder`.
fn run(folder: &Path, peer: &str, line: &str) -> Result<String, String> {
    let rokc = env::var("ROKC").unwrap_or(env!("CARGO_BIN_EXE_rokc").into());
    let words = line.split(' ').map(|word| if word == "rokc" { &rokc } else { word });
    let mut command = Command::new("timeout");
    command.arg("600").args(words).current_dir(folder).env("LD_LIBRARY_PATH", format!("{peer}:."));
    let output = command.output().unwrap();
    let [printed, errors] =
        [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    let is_right = output.status.success() && !errors.starts_with("check ");
    is_right.then_some(printed).ok_or(format!("`{line}` with {peer}, {}:\n{errors}", output.status))
}

fn passes(folder: &Path, peer: &str, executable: &str, checks: usize) -> Result<usize, String> {
    let passed = run(folder, peer, executable)?;
    match passed.trim() == checks.to_string() {
        true => Ok(checks),
        false => Err(format!("{executable} with {peer} made {passed} checks, not {checks}")),
    }
}

fn write_sources(folder: &Path, program: &Program) {
    let Program { header, callees, callers, .. } = program;
    let peer = format!("#include \"checks.c\"\n#include \"own.h\"\n{callees}{callers}");
    let main = "int main(void) { call_exports(); report(); }";
    let host = format!("#include \"prelude.h\"\n#include \"case.h\"\n{callers}{main}\n");
    let twin = format!("#include \"checks.c\"\n#include \"own.h\"\n{}", callees.replace("in_c_", "in_rok_"));
    for (name, text) in [
        ("case.rok", &program.rok[..]),
        ("prelude.h", include_str!("prelude.h")),
        ("checks.c", include_str!("checks.c")),
        ("own.h", header),
        ("peer.c", &peer),
        ("host.c", &host),
        ("twin.c", &twin),
        ("twin_host.c", &host.replace("case.h", "own.h")),
    ] {
        fs::write(folder.join(name), text).unwrap();
    }
}

/// Whether gcc can call what clang compiled, with no rok involved. Clang 22 goes by one member of a union to
/// fill its registers, and so loses what another member has in that one's padding.
fn compilers_agree(folder: &Path, program: &Program) -> Result<bool, String> {
    run(folder, ".", "clang-22 -w -c twin.c")?;
    run(folder, ".", "gcc -w twin_host.c twin.o -o twin")?;
    Ok(passes(folder, ".", "./twin", program.export_checks).is_ok())
}

/// Runs the program at each level against each build of its peer, and then as a library whose host knows only
/// the header that rokc wrote. Gives the number of checks.
fn try_program(folder: &Path, program: &Program, seed: u64, compilers: &[&str]) -> Result<usize, String> {
    let (mut peers, mut checks) = (vec![], 0);
    for (compiler, level) in compilers.iter().flat_map(|it| LEVELS.map(|level| (it, level))) {
        let peer = format!("{compiler}{level}");
        fs::create_dir(folder.join(&peer)).unwrap();
        run(folder, ".", &format!("{compiler} {level} -w -shared -fPIC peer.c -o {peer}/libpeer.so"))?;
        peers.push(peer);
    }
    let build = format!("rokc build -q -A warnings -C verify-each case.rok -L {} -l peer", peers[0]);
    for level in LEVELS {
        run(folder, ".", &format!("{build} {level} -o case{level}"))?;
        for peer in &peers {
            checks += passes(folder, peer, &format!("./case{level}"), program.all_checks)?;
        }
    }
    let (level, peer) = (LEVELS[seed as usize % 2], &peers[0]);
    run(folder, ".", &format!("{build} {level} --shared -o libcase.so"))?;
    for compiler in compilers {
        run(folder, peer, &format!("{compiler} -O1 -w host.c -L. -lcase -L{peer} -lpeer -o host"))?;
        checks += passes(folder, peer, "./host", program.export_checks)?;
    }
    Ok(checks)
}

#[test]
fn every_value_crosses_unchanged() {
    let (first, start) = (setting("ROK_SEED").unwrap_or(0), Instant::now());
    let time = setting("ROK_SECONDS").map(Duration::from_secs);
    let goes_on = |seed: &u64| time.map_or(*seed < first + QUICK_SEEDS, |time| start.elapsed() < time);
    let (mut programs, mut signatures, mut variadic, mut checks, mut failures) = (0, 0, 0, 0, vec![]);
    let mut without_clang = 0;
    for seed in (first..).take_while(goes_on) {
        let (program, folder) = (program::generate(seed, SIGNATURES), tempfile::tempdir().unwrap());
        write_sources(folder.path(), &program);
        let outcome = compilers_agree(folder.path(), &program).and_then(|agree| {
            without_clang += usize::from(!agree);
            try_program(folder.path(), &program, seed, if agree { &COMPILERS } else { &COMPILERS[..1] })
        });
        match outcome {
            Ok(count) => checks += count,
            Err(reason) => {
                eprintln!("seed {seed}, whose sources are in {}: {reason}", folder.keep().display());
                failures.push(seed);
            }
        }
        programs += 1;
        signatures += program.signatures;
        variadic += program.variadic_signatures;
    }
    println!("{programs} programs, {signatures} signatures ({variadic} variadic), {checks} values checked");
    println!("{without_clang} programs ran against gcc only, as clang disagrees with it");
    assert!(failures.is_empty(), "these seeds failed: {failures:?}");
}
