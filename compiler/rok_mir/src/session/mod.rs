//! The state of one lowering: the program so far, and the functions that it still needs.

mod blame;
mod data;
mod debug_types;
mod encoding;
mod errors;
mod functions;

use std::rc::Rc;

use indexmap::IndexSet;
use rok_diagnostics::{Code, Diagnostic, FileId};
use rok_hir::DefId;
use rok_ir::{FunctionId, Library, Program};
use rok_target::Target;
use rok_types::sum::{Route, routes};
use rok_types::{Db, Instance, Ty, Tys};
use rustc_hash::{FxHashMap, FxHashSet};

pub use blame::{blame_callers, local_files};
pub use data::{Constant, static_path};
pub use debug_types::user_files;
pub use encoding::scalar_bits;
pub use errors::Failure;
pub use functions::{Job, Request, c_symbol};

use crate::abi::Convention;
use crate::alias::MemoryKind;
use crate::layout::Layouts;
use crate::limits::MAX_INSTANTIATION_DEPTH;

/// The program is empty if any of the diagnostics is an error.
#[derive(Debug, Default)]
pub struct Lowered {
    pub program: Program,
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Session<'db> {
    pub db: &'db dyn Db,
    pub overflow_checks: bool,
    /// Whether the closures of a library's `#[track_caller]` function blame its caller too. It costs a capture,
    /// so code that is built for speed relies on inlining instead.
    pub closures_track_caller: bool,
    pub shows_variables: bool,
    /// For each body whose variables are shown: its patterns, and the code that can name what they bind.
    pub variable_scopes: FxHashMap<DefId, Vec<(rok_hir::Site, rok_hir::Site)>>,
    debug_types: debug_types::DebugTypes,
    pub program: Program,
    pub layouts: Layouts<'db>,
    conventions: FxHashMap<Instance, Rc<Convention>>,
    /// The types that some `any` may hold.
    pub stored_types: IndexSet<Ty>,
    /// The size of each stored type that was larger than all before it. Its length bounds their growth.
    record_sizes: Vec<u32>,
    type_ids: IndexSet<Ty>,
    routes: FxHashMap<(Ty, Ty, Tys), Rc<[Route]>>,
    alias_classes: IndexSet<(MemoryKind, u64)>,
    data: data::Data,
    declared: FxHashMap<Job, FunctionId>,
    /// How many functions have asked for each symbol.
    symbols: FxHashMap<String, u32>,
    c_symbols: FxHashMap<String, FunctionId>,
    origins: FxHashMap<FunctionId, functions::Origin>,
    instance_counts: FxHashMap<DefId, usize>,
    waiting: Vec<(FunctionId, Job)>,
    /// Instances that are declared but given no body. Such a program can be verified, but not built.
    pub left_undefined: FxHashSet<Instance>,
    /// Each virtual call, with how many stored types its function covers so far.
    dispatchers: Vec<(FunctionId, Instance, Option<usize>)>,
    diagnostics: IndexSet<Diagnostic>,
    has_hit_limit: bool,
    /// The files that hold the package's own code.
    pub local_files: FxHashSet<FileId>,
    /// The C functions that code outside the standard library calls.
    pub foreign_imports: FxHashSet<FunctionId>,
    /// Present once the program asks for a derivative.
    pub tape: Option<rok_autodiff::TapeFunctions>,
}

impl<'db> Session<'db> {
    pub fn new(db: &'db dyn Db, target: &Target, overflow_checks: bool) -> Self {
        Session {
            db,
            overflow_checks,
            closures_track_caller: false,
            shows_variables: false,
            variable_scopes: FxHashMap::default(),
            debug_types: Default::default(),
            program: Program { target: target.clone(), ..Program::default() },
            layouts: Layouts::new(db),
            conventions: FxHashMap::default(),
            stored_types: IndexSet::new(),
            record_sizes: vec![],
            type_ids: IndexSet::new(),
            routes: FxHashMap::default(),
            alias_classes: IndexSet::from([(MemoryKind::Immutable, 0), (MemoryKind::Values, 0)]),
            data: data::Data::default(),
            declared: FxHashMap::default(),
            symbols: FxHashMap::default(),
            c_symbols: FxHashMap::default(),
            origins: FxHashMap::default(),
            instance_counts: FxHashMap::default(),
            waiting: vec![],
            left_undefined: FxHashSet::default(),
            dispatchers: vec![],
            diagnostics: IndexSet::new(),
            has_hit_limit: false,
            local_files: local_files(db),
            foreign_imports: FxHashSet::default(),
            tape: None,
        }
    }

    /// Notes that a `ty` is put in an `any`. A virtual method that stores a larger type each time would never end.
    pub fn store_type(&mut self, ty: Ty, request: Request) -> Result<(), Failure> {
        if self.stored_types.insert(ty) && self.record_sizes.last() < Some(&ty.size()) {
            self.record_sizes.push(ty.size());
        }
        if self.record_sizes.len() <= MAX_INSTANTIATION_DEPTH {
            return Ok(());
        }
        self.has_hit_limit = true;
        let message = format!(
            "the types that are put in an `any` have grown more than {MAX_INSTANTIATION_DEPTH} times"
        );
        let error = Diagnostic::error(Code::LIMIT, request.span, message);
        Err(error
            .help("a method that is called through an `any` must not wrap its own type in another")
            .into())
    }

    /// What an `any` that holds a `ty` is tagged with. It is never zero.
    pub fn type_id(&mut self, ty: Ty) -> u64 {
        self.type_ids.insert_full(ty).0 as u64 + 1
    }

    pub fn routes(&mut self, from: Ty, to: Ty, layers: Tys) -> Rc<[Route]> {
        self.routes
            .entry((from, to, layers))
            .or_insert_with(|| routes(self.db, from, to, layers).into())
            .clone()
    }

    pub fn alias_class(&mut self, kind: MemoryKind, offset: u64) -> u32 {
        let part = if matches!(kind, MemoryKind::Elements(_)) { offset } else { 0 };
        self.alias_classes.insert_full((kind, part)).0 as u32
    }

    /// Call this after the last root is added, so that the roots are lowered in their order.
    pub fn close_roots(&mut self) {
        self.waiting.reverse();
    }

    pub fn instances(&self) -> impl Iterator<Item = Instance> {
        self.declared.keys().map(|job| job.instance()).chain(self.left_undefined.iter().copied())
    }

    /// Call this once [`Self::next_job`] has run out.
    pub fn finish(mut self) -> Lowered {
        self.complete_data();
        let diagnostics = blame_callers(self.db, self.diagnostics.into_iter().collect());
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Lowered { program: Program::default(), diagnostics };
        }
        let library = |(name, is_static): &(rok_hir::Name, bool)| Library {
            name: name.to_string(),
            is_static: *is_static,
        };
        let libraries = rok_hir::link_libraries(self.db).iter().map(library).collect();
        let mlir_types = self.layouts.mlir_types.into_iter().collect();
        Lowered { program: Program { libraries, mlir_types, ..self.program }, diagnostics }
    }

    /// The next function that needs a body. It is the newest, so that endless instantiation meets its limit
    /// before it has spread.
    pub fn next_job(&mut self) -> Option<(FunctionId, Job)> {
        if self.waiting.is_empty() {
            self.extend_dispatchers();
        }
        self.waiting.pop().filter(|_| !self.has_hit_limit)
    }

    /// Queues each dispatcher again that lacks a case for some stored type.
    fn extend_dispatchers(&mut self) {
        let count = Some(self.stored_types.len());
        for (function, instance, covered) in &mut self.dispatchers {
            if std::mem::replace(covered, count) != count {
                self.waiting.push((*function, Job::Instance(*instance)));
            }
        }
    }
}
