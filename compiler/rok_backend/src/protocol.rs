//! The messages between the driver and its worker: a length, then postcard bytes.
//!
//! The worker speaks first, with a `Result<(), Diagnostic>` that says whether it could load MLIR and LLVM.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use rok_ir::{Artifact, CodegenOptions, Extensions, Program};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Request<'a> {
    /// Answered by a `Result<Target, String>`.
    Target(CodegenOptions),
    /// Answered by a `Result<(), Diagnostic>`.
    Load(Cow<'a, Extensions>),
    /// Answered by a `Result<MlirType, String>`.
    ResolveType(String),
    /// Answered by a `Vec<Diagnostic>`.
    Verify(Cow<'a, Program>),
    /// Answered by a `Compiled`.
    Compile(Cow<'a, Program>, CodegenOptions, Vec<Artifact>),
}

pub fn send(socket: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    socket.write_all(&bytes.len().to_ne_bytes())?;
    socket.write_all(&bytes)
}

pub fn receive<T: DeserializeOwned>(socket: &mut impl Read) -> io::Result<T> {
    let mut length = [0; size_of::<usize>()];
    socket.read_exact(&mut length)?;
    let mut bytes = vec![0; usize::from_ne_bytes(length)];
    socket.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
