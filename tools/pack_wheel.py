"""Packs built compilers into a wheel, with all of LLVM and of the C toolchain that they use. `tools/package` runs it.

pip puts the programs in `bin`, and the rest in `lib/rokc` beside it, where `rok_loader/src/bundle.rs` looks.
"""

import argparse
import base64
import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = ["rokc", "rok"]
# Every system has these, and a second copy of one could not share a process with the first.
SYSTEM_LIBRARIES = re.compile(
    r"(ld-linux-x86-64|lib(c|m|dl|rt|pthread|util|gcc_s))\.so\.\d+"
)
LINK_INPUTS = [
    "Scrt1.o",
    "crti.o",
    "crtn.o",
    "crtbeginS.o",
    "crtendS.o",
    "libc_nonshared.a",
    "libgcc.a",
    "libgcc_eh.a",
]
# They stand for the files of these names, which only a system with a C compiler has.
LINKER_SCRIPTS = {
    "libc.so": "GROUP(-l:libc.so.6 -l:libc_nonshared.a AS_NEEDED(-l:ld-linux-x86-64.so.2))",
    "libm.so": "GROUP(-l:libm.so.6 AS_NEEDED(-l:libmvec.so.1))",
    **dict.fromkeys(
        ["libdl.so", "libpthread.so", "librt.so", "libutil.so"], "INPUT(-lc)"
    ),
}
# The minor version of the glibc that compiled programs need.
OLDEST_GLIBC = 35


def output_of(*command: str | Path) -> str:
    return subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True
    ).stdout.strip()


def dynamic_entries(file: Path, kind: str) -> list[str]:
    return re.findall(
        rf"^ +{kind} +(\S+)$", output_of("objdump", "-p", file), re.MULTILINE
    )


def add_needs(file: Path, libraries: dict[str, Path]) -> None:
    """Each library goes in after those that it needs."""
    paths = dict(re.findall(r"(\S+) => (/.*) \(0x", output_of("ldd", file)))
    for name in dynamic_entries(file, "NEEDED"):
        if name not in libraries and not SYSTEM_LIBRARIES.fullmatch(name):
            add_needs(Path(paths[name]), libraries)
            libraries[name] = Path(paths[name])


def glibc_needed(files: list[Path]) -> int:
    versions = re.findall(r"GLIBC_2\.(\d+)", output_of("objdump", "-p", *files))
    return max(OLDEST_GLIBC, *map(int, versions))


def copyright_files(files: list[Path]) -> dict[str, Path]:
    """By package, on a system whose packages are Debian's."""
    if not shutil.which("dpkg-query"):
        print(
            "tools/package: add the licences of the bundled libraries before you publish this",
            file=sys.stderr,
        )
        return {}
    # dpkg knows some files by their paths from before /usr was merged.
    paths = [re.sub("^/usr", "*", str(file.resolve())) for file in files]
    owners = subprocess.run(
        ["dpkg-query", "--search", *paths], capture_output=True, text=True, check=False
    ).stdout
    found = {
        name: Path("/usr/share/doc", name, "copyright")
        for name in re.findall("^[^:, ]+", owners, re.MULTILINE)
    }
    return {name: path for name, path in sorted(found.items()) if path.is_file()}


def write_wheel(
    path: Path, files: dict[str, Path | str], record: str, level: int
) -> None:
    rows = []
    with zipfile.ZipFile(path, "w") as wheel:

        def add(name: str, contents: bytes) -> None:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (
                0o100755 if re.search("/(scripts|bin)/", name) else 0o100644
            ) << 16
            wheel.writestr(entry, contents, zipfile.ZIP_DEFLATED, level)

        for name, source in files.items():
            contents = (
                source.read_bytes() if isinstance(source, Path) else source.encode()
            )
            digest = (
                base64.urlsafe_b64encode(hashlib.sha256(contents).digest())
                .decode()
                .rstrip("=")
            )
            rows.append(f"{name},sha256={digest},{len(contents)}\n")
            add(name, contents)
        add(record, "".join([*rows, f"{record},,\n"]).encode())


def pack(built: Path, llvm: Path, output: Path, level: int, scratch: Path) -> Path:
    programs = [scratch / name for name in PROGRAMS]
    for program in programs:
        output_of("strip", built / program.name, "-o", program)
    mlir = Path(output_of(llvm / "bin/llvm-config", "--libdir"), "libMLIR.so")
    linker = llvm / "bin/ld.lld"
    libraries: dict[str, Path] = {}
    add_needs(mlir, libraries)
    libraries[dynamic_entries(mlir, "SONAME")[0]] = mlir
    load_order = "".join(f"{name}\n" for name in libraries)
    add_needs(linker, libraries)
    link_inputs = {
        name: Path(output_of("cc", f"-print-file-name={name}")) for name in LINK_INPUTS
    }
    bundle: dict[str, Path | str] = {
        "load-order.txt": load_order,
        "bin/ld.lld": linker,
        **{f"lib/{name}": file for name, file in libraries.items()},
        **{f"link/{name}": file for name, file in link_inputs.items()},
        **{f"link/{name}": f"{script}\n" for name, script in LINKER_SCRIPTS.items()},
    }

    version = output_of(built / "rokc", "version").split()[1]
    tag = f"py3-none-manylinux_2_{glibc_needed([*programs, linker, *libraries.values()])}_x86_64"
    data, information = f"rokc-{version}.data", f"rokc-{version}.dist-info"
    licences = copyright_files([linker, *libraries.values(), *link_inputs.values()])
    metadata = (
        f"Metadata-Version: 2.1\nName: rokc\nVersion: {version}\nSummary: A compiler for the rok language\n"
        f"Description-Content-Type: text/markdown\n\n{(ROOT / 'README.md').read_text('utf-8')}"
    )
    files: dict[str, Path | str] = {
        **{f"{data}/scripts/{program.name}": program for program in programs},
        **{f"{data}/data/lib/rokc/{name}": source for name, source in bundle.items()},
        **{f"{information}/licenses/{name}": file for name, file in licences.items()},
        f"{information}/METADATA": metadata,
        f"{information}/WHEEL": f"Wheel-Version: 1.0\nGenerator: rokc\nRoot-Is-Purelib: false\nTag: {tag}\n",
    }
    output.mkdir(parents=True, exist_ok=True)
    unfinished = output / ".unfinished"
    write_wheel(unfinished, files, f"{information}/RECORD", level)
    return unfinished.replace(output / f"rokc-{version}-{tag}.whl")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("built", type=Path, help="the folder that has the programs")
    parser.add_argument(
        "llvm", type=Path, help="the folder of the LLVM that they were built against"
    )
    parser.add_argument("output", type=Path, help="the folder for the wheel")
    parser.add_argument(
        "level", type=int, choices=range(10), help="how hard to compress"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(
            pack(
                options.built,
                options.llvm,
                options.output,
                options.level,
                Path(scratch),
            )
        )


if __name__ == "__main__":
    main()
