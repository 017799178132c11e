//! MLIR's own ways to rewrite IR: pass pipelines, transform schedules and PDL patterns.
//!
//! After one has run on a function, the handles to what is inside it are stale. After one has run on a module, all are.

use std::sync::Once;

use super::sys::{self, MlirFrozenRewritePatternSet, MlirPassManager, printed, string_ref};
use super::{Context, Location, Message, Module, Op, OpName, Rejection, builtin, liveness};

type Outcome<T = ()> = Result<T, Rejection>;

/// Passes for ops of one name.
pub struct Pipeline(MlirPassManager);

impl Pipeline {
    fn new(context: Context, anchor: OpName) -> Pipeline {
        let manager = mlir!(mlirPassManagerCreateOnOperation(context.0, string_ref(anchor.as_str())));
        // The input was verified, and verifying after each pass would cost more than most passes do.
        mlir!(mlirPassManagerEnableVerifier(manager, false));
        Pipeline(manager)
    }

    pub fn parse(context: Context, anchor: OpName, passes: &str) -> Outcome<Pipeline> {
        static REGISTER: Once = Once::new();
        REGISTER.call_once(|| mlir!(mlirRegisterAllPasses()));
        let pipeline = Pipeline::new(context, anchor);
        let list = mlir!(mlirPassManagerGetAsOpPassManager(pipeline.0));
        let text = printed(|callback, data| {
            mlir!(mlirOpPassManagerAddPipeline(list, string_ref(passes), callback, data));
        });
        if text.is_empty() {
            return Ok(pipeline);
        }
        Err(Rejection(vec![Message { location: Location::unknown(context), text }]))
    }

    pub fn run(&self, function: Op) -> Outcome {
        liveness::invalidate_inside(function);
        self.run_unchecked(function)
    }

    fn run_unchecked(&self, op: Op) -> Outcome {
        op.context().succeed(|| mlir!(mlirPassManagerRunOnOp(self.0, op.raw())))
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        mlir!(mlirPassManagerDestroy(self.0));
    }
}

/// PDL patterns. They last as long as the process.
pub struct PatternSet(MlirFrozenRewritePatternSet);

impl PatternSet {
    pub fn new(patterns: Module) -> PatternSet {
        let patterns = mlir!(mlirPDLPatternModuleFromModule(patterns.into_raw()));
        let set = mlir!(mlirRewritePatternSetFromPDLPatternModule(patterns));
        PatternSet(mlir!(mlirFreezeRewritePattern(set)))
    }
}

impl Module {
    pub fn run_passes(&mut self, passes: &str) -> Outcome {
        let pipeline = Pipeline::parse(self.context(), builtin::MODULE, passes)?;
        self.rewrite(|root| pipeline.run_unchecked(root))
    }

    /// Gives each function a debug scope. The pass is made directly, since registering them all takes time.
    pub fn add_debug_scopes(&mut self) -> Outcome {
        let pipeline = Pipeline::new(self.context(), builtin::MODULE);
        mlir!(mlirPassManagerAddOwnedPass(pipeline.0, sys::mlirCreateLLVMDIScopeForLLVMFuncOpPass()));
        self.rewrite(|root| pipeline.run_unchecked(root))
    }

    /// Applies the patterns greedily. Fails with no message if they have not settled within the limits.
    pub fn apply_patterns(&mut self, patterns: &PatternSet, max_rounds: i64, max_rewrites: i64) -> Outcome {
        let config = mlir!(mlirGreedyRewriteDriverConfigCreate());
        mlir!(mlirGreedyRewriteDriverConfigSetMaxIterations(config, max_rounds));
        mlir!(mlirGreedyRewriteDriverConfigSetMaxNumRewrites(config, max_rewrites));
        let outcome = self.rewrite(|root| {
            root.context()
                .succeed(|| mlir!(mlirApplyPatternsAndFoldGreedilyWithOp(root.raw(), patterns.0, config)))
        });
        mlir!(mlirGreedyRewriteDriverConfigDestroy(config));
        outcome
    }

    /// Runs a user's `transform.named_sequence`, with the checks that make its misuse of a handle an error.
    pub fn transform(&mut self, sequence: Op) -> Outcome {
        self.rewrite(|root| apply_sequence(root, sequence, true))
    }
}

impl Op {
    /// Runs one of the compiler's `transform.named_sequence`s, which keep to the inside of the op.
    pub fn transform(self, sequence: Op) -> Outcome {
        liveness::invalidate_inside(self);
        apply_sequence(self, sequence, false)
    }
}

fn apply_sequence(payload: Op, sequence: Op, is_checked: bool) -> Outcome {
    let library = sequence.parent().expect("a sequence is in a module");
    let options = mlir!(mlirTransformOptionsCreate());
    mlir!(mlirTransformOptionsEnableExpensiveChecks(options, is_checked));
    let apply =
        || mlir!(mlirTransformApplyNamedSequence(payload.raw(), sequence.raw(), library.raw(), options));
    let outcome = payload.context().succeed(apply);
    mlir!(mlirTransformOptionsDestroy(options));
    outcome
}
