//! Packs a module for `pip install`.

use std::io::{Cursor, Write};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use rok_python_interface::{Kind, Scalar};
use sha2::{Digest, Sha256};
use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

use super::{Extension, SUFFIX};

/// For a package that states none.
pub const DEFAULT_VERSION: &str = "0.1.0";
/// The oldest CPython that a module serves, and its stable ABI.
const PYTHON_TAG: &str = "cp310-abi3";
/// pip knows no `manylinux` tag for a glibc before 2.17.
const OLDEST_GLIBC: u32 = 17;

/// Gives the file's name and its contents.
pub fn pack(extension: &Extension, version: &str) -> ZipResult<(String, Vec<u8>)> {
    let module = &extension.module.name;
    // A project's name starts and ends with a letter or a digit, and its files have it in lower case.
    let words: Vec<_> = module.split('_').filter(|word| !word.is_empty()).collect();
    let (project, tag) = (words.join("_").to_lowercase(), format!("{PYTHON_TAG}-{}", platform(extension)));
    let information = format!("{project}-{version}.dist-info");
    let metadata = metadata(extension, &project, version);
    let wheel = format!("Wheel-Version: 1.0\nGenerator: rokc\nRoot-Is-Purelib: false\nTag: {tag}\n");
    let files = [
        (format!("{module}{SUFFIX}"), &extension.library[..]),
        // Type checkers look for the stub of a module that is one file in a folder of this name.
        (format!("{module}-stubs/__init__.pyi"), extension.stub.as_bytes()),
        (format!("{information}/METADATA"), metadata.as_bytes()),
        (format!("{information}/WHEEL"), wheel.as_bytes()),
    ];
    let row = |(path, contents): &(String, &[u8])| {
        format!("{path},sha256={},{}\n", URL_SAFE_NO_PAD.encode(Sha256::digest(contents)), contents.len())
    };
    let record = files.iter().map(row).collect::<String>() + &format!("{information}/RECORD,,\n");
    let mut archive = ZipWriter::new(Cursor::new(vec![]));
    for (path, contents) in files.into_iter().chain([(format!("{information}/RECORD"), record.as_bytes())]) {
        archive.start_file(path, SimpleFileOptions::default().unix_permissions(0o644))?;
        archive.write_all(contents)?;
    }
    Ok((format!("{project}-{version}-{tag}.whl"), archive.finish()?.into_inner()))
}

fn metadata(extension: &Extension, project: &str, version: &str) -> String {
    let gives =
        |test: fn(Scalar) -> bool| extension.module.functions.iter().any(|it| it.result.has_tensor(&test));
    let needed =
        [("numpy", gives(|_| true)), ("ml-dtypes", gives(|element| element.kind == Kind::BrainFloat))];
    let requirements = needed.iter().filter(|(_, is_needed)| *is_needed);
    let requirements: String = requirements.map(|(name, _)| format!("Requires-Dist: {name}\n")).collect();
    format!(
        "Metadata-Version: 2.1\nName: {project}\nVersion: {version}\nRequires-Python: >=3.10\n{requirements}"
    )
}

/// `manylinux` promises that the module needs nothing but that glibc, whose versions its symbols name.
fn platform(Extension { library, has_native_libraries, .. }: &Extension) -> String {
    const PREFIX: &[u8] = b"\0GLIBC_2.";
    let minor = |start: usize| {
        let digits = library[start + PREFIX.len()..].split(|byte| !byte.is_ascii_digit()).next()?;
        str::from_utf8(digits).ok()?.parse::<u32>().ok()
    };
    let newest = memchr::memmem::find_iter(library, PREFIX).filter_map(minor).fold(OLDEST_GLIBC, u32::max);
    if *has_native_libraries { "linux_x86_64".into() } else { format!("manylinux_2_{newest}_x86_64") }
}
