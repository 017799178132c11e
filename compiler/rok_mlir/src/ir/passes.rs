//! Pass pipelines and transform schedules.

use std::sync::Once;

use mlir_sys::MlirPassManager;

use super::{Failed, Op, Result, printed, string_ref};

/// Passes for ops of one name.
pub(crate) struct Pipeline(MlirPassManager);

impl Pipeline {
    /// `passes` is pipeline text for ops such as `anchor`.
    pub(crate) fn parse(anchor: Op, passes: &str) -> Result<Pipeline> {
        static REGISTER: Once = Once::new();
        REGISTER.call_once(melior::utility::register_all_passes);
        let pipeline =
            Pipeline(mlir!(mlirPassManagerCreateOnOperation(anchor.context().0, string_ref(anchor.name()))));
        // The input was verified, and verifying after each pass would cost more than most passes do.
        mlir!(mlirPassManagerEnableVerifier(pipeline.0, false));
        let list = mlir!(mlirPassManagerGetAsOpPassManager(pipeline.0));
        let complaint = printed(|callback, data| {
            mlir!(mlirOpPassManagerAddPipeline(list, string_ref(passes), callback, data));
        });
        if complaint.is_empty() { Ok(pipeline) } else { Err(anchor.refuse(&complaint)) }
    }

    pub(crate) fn run(&self, op: Op) -> Result {
        (mlir!(mlirPassManagerRunOnOp(self.0, op.0)).value != 0).then_some(()).ok_or(Failed)
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        mlir!(mlirPassManagerDestroy(self.0));
    }
}

impl Op {
    /// Runs the `transform.named_sequence` called `name` in the module `schedules` on this op.
    pub(crate) fn transform(self, schedules: Op, name: &str) -> Result {
        let sequence = schedules.children().find(|op| op.symbol() == Some(name)).ok_or(Failed)?;
        let options = mlir!(mlirTransformOptionsCreate());
        mlir!(mlirTransformOptionsEnableExpensiveChecks(options, false));
        let outcome = mlir!(mlirTransformApplyNamedSequence(self.0, sequence.0, schedules.0, options));
        mlir!(mlirTransformOptionsDestroy(options));
        (outcome.value != 0).then_some(()).ok_or(Failed)
    }
}
