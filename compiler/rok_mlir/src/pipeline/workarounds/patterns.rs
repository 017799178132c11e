//! Canonicalization, without the patterns that change what a program computes.

/// MLIR knows a pattern by its C++ type, which clang and GCC each spell in their own way.
macro_rules! canonicalize_without {
    ($($pattern:literal,)*) => {
        concat!(
            "canonicalize{region-simplify=disabled disable-patterns=",
            // These two add into the accumulator of a contraction, whatever its kind.
            "CanonicalizeContractAdd<mlir::arith::AddFOp>,CanonicalizeContractAdd<mlir::arith::AddIOp>",
            $(",\"(anonymous namespace)::", $pattern, "\",\"{anonymous}::", $pattern, "\"",)*
            "}",
        )
    };
}

/// Region simplification is off too: merging blocks would make tensors into block arguments again.
pub const CANONICALIZE: &str = canonicalize_without![
    // Gives the `else` value to the second use of a value that `scf.condition` forwards twice: llvm#219456.
    "WhileMoveIfDown",
    // Counts no iterations where the distance between the bounds overflows.
    "SimplifyTrivialLoops",
    // Moves a strided slice by its padding as if the strides were 1.
    "FoldInsertPadIntoFill",
    // Round once where the program rounds twice.
    "TruncFSIToFPToSIToFP",
    "TruncFUIToFPToUIToFP",
    // Keep `nsw` and `nuw` where merging two constants overflows.
    "AddIAddConstant",
    "AddISubConstantLHS",
    "AddISubConstantRHS",
    "MulIMulIConstant",
    "SubILHSAddConstant",
    "SubILHSSubConstantLHS",
    "SubILHSSubConstantRHS",
    "SubIRHSAddConstant",
    "SubIRHSSubConstantLHS",
    "SubIRHSSubConstantRHS",
];
