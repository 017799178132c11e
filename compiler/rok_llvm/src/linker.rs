//! The two ways to run a linker: through a C compiler, which knows what the system needs, or with no help.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use rok_loader::{Bundle, LLVM_TOOLS};
use rok_target::Target;

use crate::Product;

/// The x86-64 ABI fixes this path.
const DYNAMIC_LINKER: &str = "/lib64/ld-linux-x86-64.so.2";

pub struct Linker {
    /// Takes files, `-L` and `-l` as they are.
    pub command: Command,
    /// Absent where a C compiler runs the linker.
    bundle: Option<Bundle>,
}

impl Linker {
    pub fn start(product: Product) -> Linker {
        let named = env::var_os("ROK_CC").filter(|name| !name.is_empty());
        let bundle = Bundle::find().filter(|_| named.is_none());
        let program = bundle.as_ref().map(|bundle| bundle.linker().into()).or(named);
        let mut command = Command::new(program.unwrap_or_else(|| "cc".into()));
        command.arg(if product == Product::Executable { "-pie" } else { "-shared" });
        match &bundle {
            Some(bundle) => {
                command.env("LD_LIBRARY_PATH", bundle.shared_libraries());
                command.args(["--threads=1", "--eh-frame-hdr", "--hash-style=gnu", "--build-id"]);
                if product == Product::Executable {
                    command
                        .args(["--dynamic-linker", DYNAMIC_LINKER])
                        .arg(bundle.link_inputs().join("Scrt1.o"));
                }
                command.args(["crti.o", "crtbeginS.o"].map(|name| bundle.link_inputs().join(name)));
            }
            None => {
                command.arg("-static-libgcc");
                if Path::new(LLVM_TOOLS).join("ld.lld").exists() {
                    command.args(["-B", LLVM_TOOLS, "-fuse-ld=lld", "-Wl,--threads=1"]);
                }
            }
        }
        Linker { command, bundle }
    }

    /// Adds words that are for the linker itself.
    pub fn options(&mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> &mut Self {
        for word in words {
            self.command.args(self.bundle.is_none().then_some("-Xlinker")).arg(word);
        }
        self
    }

    pub fn finish(mut self, output: &Path, target: &Target) -> Command {
        if let Some(bundle) = &self.bundle {
            let mut folders = vec![bundle.link_inputs()];
            folders.extend(env::var_os("LIBRARY_PATH").iter().flat_map(env::split_paths));
            folders.extend(rok_loader::c_library_folder());
            folders.extend(target.library_folders().map(PathBuf::from));
            for folder in folders {
                self.command.arg("-L").arg(folder);
            }
            self.command.args(["-lgcc", "-lgcc_eh", "-lc"]);
            self.command.args(["crtendS.o", "crtn.o"].map(|name| bundle.link_inputs().join(name)));
        }
        self.command.arg("-o").arg(output);
        self.command
    }
}
