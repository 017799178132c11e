//! Builds the op for each `__mlir_op` call that [`rok_ops`] has checked, and has MLIR verify it.
//!
//! Verification waits until the module is whole, because an op's verifier looks at the ops around it.

mod attributes;
mod build;
mod extents;
mod linalg;
mod properties;
mod types;
mod verify;

use std::cell::RefCell;

use melior::ir::{BlockLike, BlockRef, Module};
use rok_diagnostics::{Diagnostic, Span};
use rok_ir::{Function, HatchOp, HatchRegion, Instruction, Program};
use rok_ops::{Catalogue, Plan, Site, TypeText};
use rustc_hash::FxHashMap;

pub use self::types::resolve_type;
use crate::Locations;
use crate::ir::{Block, Context, GenericOp, Location, Op, Type};

type Checked<T = ()> = Result<T, Box<Diagnostic>>;

/// The emitter of the function that holds a call.
pub trait Host<'c, 'p> {
    fn function(&self) -> &'p Function;

    fn value(&self, value: rok_ir::Value) -> Option<melior::ir::Value<'c, 'c>>;

    /// Binds the region's parameters to the arguments of `block`, and emits its instructions there.
    fn emit_region(&mut self, region: &'p HatchRegion, block: BlockRef<'c, 'c>);
}

/// The escape-hatch calls of one module.
pub struct Hatch<'c, 'p> {
    context: &'c melior::Context,
    program: &'p Program,
    locations: &'p Locations<'c, 'p>,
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

impl<'c, 'p> Hatch<'c, 'p> {
    pub fn new(
        context: &'c melior::Context,
        program: &'p Program,
        locations: &'p Locations<'c, 'p>,
        catalogue: &'p Catalogue,
    ) -> Self {
        Self {
            context,
            program,
            locations,
            catalogue,
            parents: RefCell::default(),
            types: RefCell::default(),
            built: RefCell::default(),
            diagnostics: RefCell::default(),
        }
    }

    /// Appends the call's op to `block`, and gives its results. After an error they are placeholders, so that
    /// the rest of the function is checked too.
    pub fn emit(
        &self,
        host: &mut impl Host<'c, 'p>,
        block: BlockRef<'c, 'c>,
        instruction: &'p Instruction,
        op: &'p HatchOp,
    ) -> Vec<melior::ir::Value<'c, 'c>> {
        let Some(body) = &host.function().body else { return Vec::new() };
        let parent = self.parents.borrow().last().copied();
        let site = Site { program: self.program, body, instruction, op, parent };
        let block = Block(block.to_raw());
        let built = self.plan_and_build(host, block, site).unwrap_or_else(|| self.placeholder(block, site));
        // SAFETY: the op is in the module, which outlives the emitter that gets these values.
        built.results().map(|result| unsafe { melior::ir::Value::from_raw(result.0) }).collect()
    }

    /// Verifies the calls, once `module` holds every function, and adds the checks that they need at run time.
    /// Gives all errors and warnings. A module with an error is fit for nothing more.
    pub fn finish(&self, module: &Module<'c>) -> Vec<Diagnostic> {
        let module = Op(module.as_operation().to_raw());
        if !self.built.borrow().is_empty() {
            self.verify(module);
            if !self.has_errors_since(0) {
                self.add_extent_checks(module);
            }
        }
        self.diagnostics.take()
    }

    fn plan_and_build(&self, host: &mut impl Host<'c, 'p>, block: Block, site: Site<'p>) -> Option<Op> {
        let (function, earlier) = (host.function(), self.diagnostics.borrow().len());
        let mut found = Vec::new();
        let plan = rok_ops::plan(self.catalogue, site, &mut found);
        found.into_iter().for_each(|diagnostic| self.report(function, diagnostic));
        let plan = plan?;
        let op = self.build(host, block, site, &plan).map_err(|error| self.report(function, *error)).ok()?;
        if !self.has_errors_since(earlier) {
            self.built.borrow_mut().insert(op, Built { plan, function, is_outermost: site.parent.is_none() });
        }
        Some(op)
    }

    fn placeholder(&self, block: Block, site: Site<'p>) -> Op {
        let span = site.instruction.span;
        let stand_in =
            |result| self.type_of(site.type_of(result), span).unwrap_or(Type::index(self.handle()));
        let results: Vec<_> = site.instruction.results.iter().copied().map(stand_in).collect();
        let (name, location) = ("builtin.unrealized_conversion_cast", self.location(span));
        GenericOp { name, location, operands: &[], results: &results, attributes: &[], region_count: 0 }
            .append_to(block)
    }

    fn report(&self, function: &Function, mut diagnostic: Diagnostic) {
        diagnostic.secondary.extend(function.instantiated_by.iter().cloned());
        self.diagnostics.borrow_mut().push(diagnostic);
    }

    fn has_errors_since(&self, earlier: usize) -> bool {
        self.diagnostics.borrow()[earlier..].iter().any(Diagnostic::is_error)
    }

    fn handle(&self) -> Context {
        Context(self.context.to_raw())
    }

    fn location(&self, span: Span) -> Location {
        Location(self.locations.location(span).to_raw())
    }

    fn type_of(&self, text: TypeText<'p>, span: Span) -> Checked<Type> {
        if let Some(known) = self.types.borrow().get(text.0) {
            return Ok(*known);
        }
        let parsed = Type::parse(self.handle(), text.0)
            .map_err(|_| Diagnostic::bug(format!("MLIR cannot read back the type `{}`", text.0)).at(span))?;
        self.types.borrow_mut().insert(text.0, parsed);
        Ok(parsed)
    }
}
