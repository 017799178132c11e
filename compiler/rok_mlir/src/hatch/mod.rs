//! Builds the op for each `__mlir_op` call that [`rok_ops`] has checked, and has MLIR verify it.
//!
//! Verification waits until the module is whole, because an op's verifier looks at the ops around it.

mod attributes;
mod build;
mod extents;
mod linalg;
mod types;
mod verify;

use std::cell::RefCell;

use rok_diagnostics::{Diagnostic, Span};
use rok_ir::{Body, Function, HatchOp, HatchRegion, Instruction, Program};
use rok_ops::{Catalogue, Plan, Site, TypeText};
use rustc_hash::FxHashMap;

pub use self::types::resolve_type;
use crate::ir::{Block, Builder, Context, Module, Op, Type, Value, builtin};
use crate::locations::Locations;

type Checked<T = ()> = Result<T, Box<Diagnostic>>;

/// The emitter of the function that holds a call.
pub trait Host<'p> {
    fn function(&self) -> (&'p Function, &'p Body);

    fn value(&self, value: rok_ir::Value) -> Option<Value>;

    /// Binds the region's parameters to the arguments of `block`, and emits its instructions there.
    fn emit_region(&mut self, region: &'p HatchRegion, block: Block);
}

/// The escape-hatch calls of one module.
pub struct Hatch<'p> {
    context: Context,
    program: &'p Program,
    locations: &'p Locations<'p>,
    catalogue: &'p Catalogue,
    /// The ops whose regions are being emitted, outermost first.
    parents: RefCell<Vec<&'p str>>,
    types: RefCell<FxHashMap<&'p str, Type>>,
    built: RefCell<FxHashMap<Op, Built<'p>>>,
    diagnostics: RefCell<Vec<Diagnostic>>,
}

/// A call whose op is whole: no error was found in it or in its regions.
struct Built<'p> {
    plan: Plan<'p>,
    function: &'p Function,
    is_outermost: bool,
}

impl<'p> Hatch<'p> {
    pub fn new(program: &'p Program, locations: &'p Locations<'p>, catalogue: &'p Catalogue) -> Self {
        Self {
            context: locations.context,
            program,
            locations,
            catalogue,
            parents: RefCell::default(),
            types: RefCell::default(),
            built: RefCell::default(),
            diagnostics: RefCell::default(),
        }
    }

    /// Builds the call's op. After an error its results are placeholders, so that the rest of the function is
    /// checked too.
    pub fn emit(
        &self,
        host: &mut impl Host<'p>,
        at: Builder,
        instruction: &'p Instruction,
        op: &'p HatchOp,
    ) -> Op {
        let parent = self.parents.borrow().last().copied();
        let site = Site { program: self.program, body: host.function().1, instruction, op, parent };
        self.plan_and_build(host, at, site).unwrap_or_else(|| self.placeholder(at, site))
    }

    /// Verifies the calls, once `module` holds every function, and adds the checks that they need at run time.
    /// Gives all errors and warnings. A module with an error is fit for nothing more.
    pub fn finish(&self, module: &Module) -> Vec<Diagnostic> {
        if !self.built.borrow().is_empty() {
            self.verify(module.op());
            if !self.has_errors_since(0) {
                self.add_extent_checks(module);
            }
        }
        self.diagnostics.take()
    }

    fn plan_and_build(&self, host: &mut impl Host<'p>, at: Builder, site: Site<'p>) -> Option<Op> {
        let (function, earlier) = (host.function().0, self.diagnostics.borrow().len());
        let mut found = Vec::new();
        let plan = rok_ops::plan(self.catalogue, site, &mut found);
        found.into_iter().for_each(|diagnostic| self.report(function, diagnostic));
        let plan = plan?;
        let op = self.build(host, at, site, &plan).map_err(|error| self.report(function, *error)).ok()?;
        if !self.has_errors_since(earlier) {
            self.built.borrow_mut().insert(op, Built { plan, function, is_outermost: site.parent.is_none() });
        }
        Some(op)
    }

    fn placeholder(&self, at: Builder, site: Site<'p>) -> Op {
        let span = site.instruction.span;
        let stand_in = |result| self.type_of(site.type_of(result), span).unwrap_or(Type::index(self.context));
        let results: Vec<_> = site.instruction.results.iter().copied().map(stand_in).collect();
        at.op(builtin::UNREALIZED_CONVERSION_CAST, &[], &results)
    }

    fn report(&self, function: &Function, mut diagnostic: Diagnostic) {
        diagnostic.secondary.extend(function.instantiated_by.iter().cloned());
        self.diagnostics.borrow_mut().push(diagnostic);
    }

    fn has_errors_since(&self, earlier: usize) -> bool {
        self.diagnostics.borrow()[earlier..].iter().any(Diagnostic::is_error)
    }

    fn type_of(&self, text: TypeText<'p>, span: Span) -> Checked<Type> {
        if let Some(known) = self.types.borrow().get(text.0) {
            return Ok(*known);
        }
        let parsed = Type::parse(self.context, text.0)
            .map_err(|_| Diagnostic::bug(format!("MLIR cannot read back the type `{}`", text.0)).at(span))?;
        self.types.borrow_mut().insert(text.0, parsed);
        Ok(parsed)
    }
}
