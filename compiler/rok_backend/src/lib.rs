//! Runs MLIR and LLVM in a worker process, and reports its crashes.
//!
//! Both libraries can abort or fault on bad input, which Rust cannot catch. So nothing calls them in the
//! driver's own process: requests and answers cross a socket as plain data.

#![allow(unsafe_code, reason = "forking and shared memory have no safe interface")]

mod blame;
mod lone_ops;
mod process;
mod protocol;
mod server;
mod status;

use std::borrow::Cow;
use std::sync::{Mutex, OnceLock, PoisonError};

pub use process::{end_with_parent, on_large_stack};
use rok_diagnostics::Diagnostic;
use rok_ir::{Artifact, CodegenOptions, Compiled, Extensions, MlirType, Program, TypeOracle};
pub use rok_llvm::{LinkRequest, Product, TRIPLE, Target, link, llvm_version};
use serde::de::DeserializeOwned;

use crate::process::Worker;
use crate::protocol::Request;
use crate::status::Crash;

pub struct Backend {
    /// Absent after a crash, until the next request.
    worker: Mutex<Option<Worker>>,
    /// What each new worker must load first.
    extensions: OnceLock<Extensions>,
}

impl Backend {
    /// The worker prepares MLIR while the caller goes on. It ends with the thread that started it.
    pub fn start() -> Self {
        Self { worker: Mutex::new(Worker::spawn().ok()), extensions: OnceLock::new() }
    }

    /// Loads the user's plugins, passes, patterns and schedules. Only the first call has any effect.
    pub fn extend(&self, extensions: &Extensions) -> Result<(), Box<Diagnostic>> {
        if self.extensions.get().is_some() || *extensions == Extensions::default() {
            return Ok(());
        }
        let loaded = self.ask(&Request::Load(Cow::Borrowed(extensions)));
        self.extensions.get_or_init(|| extensions.clone());
        loaded.unwrap_or_else(|crash| Err(blame::while_loading(&crash, extensions).into()))
    }

    /// Checks the program's escape-hatch ops.
    pub fn verify(&self, program: &Program) -> Vec<Diagnostic> {
        let verify = |program: &Program| self.ask(&Request::Verify(Cow::Borrowed(program)));
        verify(program)
            .unwrap_or_else(|crash| vec![blame::explain(&crash, program, |part| verify(part).is_err())])
    }

    pub fn compile(&self, program: &Program, options: &CodegenOptions, wanted: &[Artifact]) -> Compiled {
        let compile = |program: &Program| {
            self.ask(&Request::Compile(Cow::Borrowed(program), options.clone(), wanted.to_vec()))
        };
        let outcome = compile(program);
        let failure_of = |part: &Program| unplaced_failure(&compile(part));
        let refusal =
            unplaced_failure(&outcome).and_then(|reason| lone_ops::blame(program, &reason, failure_of));
        let diagnostic = match (refusal, outcome) {
            (Some(refusal), _) => refusal,
            (None, Ok(compiled)) => return compiled,
            (None, Err(crash)) => blame::explain(&crash, program, |part| compile(part).is_err()),
        };
        Compiled { diagnostics: vec![diagnostic], ..Compiled::default() }
    }

    /// Ends the worker, which frees its memory. Another request starts a new one.
    pub fn stop(&self) {
        self.worker.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    fn new_worker(&self) -> std::io::Result<Worker> {
        let mut worker = Worker::spawn()?;
        if let Some(extensions) = self.extensions.get() {
            protocol::send(&mut worker.socket, &Request::Load(Cow::Borrowed(extensions)))?;
            let loaded: Result<(), Diagnostic> = protocol::receive(&mut worker.socket)?;
            loaded.map_err(|error| std::io::Error::other(error.message))?;
        }
        Ok(worker)
    }

    fn ask<T: DeserializeOwned>(&self, request: &Request) -> Result<T, Crash> {
        let mut slot = self.worker.lock().unwrap_or_else(PoisonError::into_inner);
        let mut worker = match slot.take() {
            Some(worker) => worker,
            None => self.new_worker().map_err(|error| Crash::plain(format!("could not start: {error}")))?,
        };
        match protocol::send(&mut worker.socket, request).and_then(|()| protocol::receive(&mut worker.socket))
        {
            Ok(answer) => {
                *slot = Some(worker);
                Ok(answer)
            }
            Err(_) => Err(worker.last_words()),
        }
    }
}

/// Why a compilation failed, where it said why but not where. A panic is a fault of ours, not a refusal.
fn unplaced_failure(outcome: &Result<Compiled, Crash>) -> Option<String> {
    match outcome {
        Ok(compiled) => {
            let error = compiled.diagnostics.iter().find(|diagnostic| diagnostic.is_error())?;
            (error.primary.is_none() && error.code != rok_plugin::codes::REWRITE_FAILED)
                .then(|| error.message.clone())
        }
        Err(crash) => crash.reason.clone().filter(|reason| !reason.starts_with("panicked")),
    }
}

impl TypeOracle for Backend {
    fn resolve_type(&self, text: &str) -> Result<MlirType, String> {
        self.ask(&Request::ResolveType(text.into()))
            .unwrap_or_else(|crash| Err(format!("MLIR {}", crash.cause)))
    }
}
