//! Runs MLIR and LLVM in a worker process, and reports its crashes.
//!
//! Both libraries can abort or fault on bad input, which Rust cannot catch. So nothing calls them in the
//! driver's own process: requests and answers cross a socket as plain data.

#![allow(unsafe_code, reason = "forking and shared memory have no safe interface")]

mod allocator;
mod blame;
mod lone_ops;
mod process;
mod protocol;
mod server;
mod status;

use std::borrow::Cow;
use std::io;
use std::sync::{Mutex, OnceLock, PoisonError};

pub use allocator::Allocator;
pub use process::{end_with_parent, kill_group, on_large_stack};
use rok_diagnostics::Diagnostic;
use rok_ir::{Artifact, CodegenOptions, Compiled, Cpu, Extensions, MlirType, Program, TypeOracle};
pub use rok_llvm::{LinkRequest, Product, link};
pub use rok_loader::{LLVM_LIBRARIES, load as llvm_version};
use rok_target::Target;
use serde::de::DeserializeOwned;

use crate::process::Worker;
use crate::protocol::Request;
use crate::status::Crash;

#[derive(Default)]
pub struct Backend {
    /// Absent until a request needs it, and after a crash. It ends with the thread that started it.
    worker: Mutex<Option<Worker>>,
    /// What each new worker must load first.
    extensions: OnceLock<Extensions>,
    missing_libraries: OnceLock<Diagnostic>,
}

impl Backend {
    /// Starts the worker at once, so that it prepares MLIR while the caller goes on.
    pub fn start() -> Self {
        Self { worker: Mutex::new(Worker::spawn().ok()), ..Self::default() }
    }

    /// The error, once a request has failed for want of MLIR or LLVM. It explains every other failure.
    pub fn missing_libraries(&self) -> Option<&Diagnostic> {
        self.missing_libraries.get()
    }

    /// The inner error names an unknown CPU or feature.
    pub fn target(&self, options: &CodegenOptions) -> Result<Result<Target, String>, Box<Diagnostic>> {
        if options.cpu == Cpu::Baseline && options.features.is_empty() {
            return Ok(Ok(Target::default()));
        }
        self.ask(&Request::Target(options.clone()))
            .map_err(|crash| self.unless_missing(|| blame::bug(&crash, "")).into())
    }

    /// Loads the user's plugins, passes, patterns and schedules. Only the first call has any effect.
    pub fn extend(&self, extensions: &Extensions) -> Result<(), Box<Diagnostic>> {
        if self.extensions.get().is_some() || *extensions == Extensions::default() {
            return Ok(());
        }
        let loaded = self.ask(&Request::Load(Cow::Borrowed(extensions)));
        self.extensions.get_or_init(|| extensions.clone());
        loaded.unwrap_or_else(|crash| {
            Err(self.unless_missing(|| blame::while_loading(&crash, extensions)).into())
        })
    }

    /// Checks the program's escape-hatch ops.
    pub fn verify(&self, program: &Program) -> Vec<Diagnostic> {
        let verify = |program: &Program| self.ask(&Request::Verify(Cow::Borrowed(program)));
        verify(program).unwrap_or_else(|crash| {
            vec![self.unless_missing(|| blame::explain(&crash, program, |part| verify(part).is_err()))]
        })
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
            (None, Err(crash)) => {
                self.unless_missing(|| blame::explain(&crash, program, |part| compile(part).is_err()))
            }
        };
        Compiled { diagnostics: vec![diagnostic], ..Compiled::default() }
    }

    /// Ends the worker, which frees its memory. Another request starts a new one.
    pub fn stop(&self) {
        self.worker.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    fn unless_missing(&self, explain: impl FnOnce() -> Diagnostic) -> Diagnostic {
        self.missing_libraries().cloned().unwrap_or_else(explain)
    }

    /// Waits until a new worker is ready for requests.
    fn greet(&self, worker: &mut Worker) -> io::Result<()> {
        let loaded: Result<(), Diagnostic> = protocol::receive(&mut worker.socket)?;
        loaded.map_err(|error| io::Error::other(&*self.missing_libraries.get_or_init(|| error).message))?;
        if let Some(extensions) = self.extensions.get() {
            let loaded: Result<(), Diagnostic> = exchange(worker, &Request::Load(Cow::Borrowed(extensions)))?;
            loaded.map_err(|error| io::Error::other(error.message))?;
        }
        worker.has_greeted = true;
        Ok(())
    }

    fn ask<T: DeserializeOwned>(&self, request: &Request) -> Result<T, Crash> {
        if self.missing_libraries().is_some() {
            return Err(Crash::plain("is not installed".into()));
        }
        let not_started = |error| Crash::plain(format!("could not start: {error}"));
        let mut slot = self.worker.lock().unwrap_or_else(PoisonError::into_inner);
        let mut worker = slot.take().map_or_else(Worker::spawn, Ok).map_err(not_started)?;
        if !worker.has_greeted {
            self.greet(&mut worker).map_err(not_started)?;
        }
        let Ok(answer) = exchange(&mut worker, request) else { return Err(worker.crash_report()) };
        *slot = Some(worker);
        Ok(answer)
    }
}

fn exchange<T: DeserializeOwned>(worker: &mut Worker, request: &Request) -> io::Result<T> {
    protocol::send(&mut worker.socket, request)?;
    protocol::receive(&mut worker.socket)
}

/// The reason for a failure that has no source location. A panic is a compiler bug, and gives none.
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
