//! The one table of facts about single ops.

use rok_target::Capability;

use super::Content::*;
use super::Count::{EntriesOf, Exactly, RankOf, ValuesOf};
use super::Elements::{Anything, Floats, Integers, Numbers, Ordered};
use super::Fact::{self, *};
use super::Form::*;
use super::Types::{ElementsOf, Indices, Of, OfResults, OwnOf, Plain, Rest};
use super::Which::{Every, Only};

/// Op names, separated by spaces and with `*` for any text, and what holds of each.
pub const TABLE: &[(&str, &[Fact])] = &[
    // Completion, and what the supplied bodies can compute.
    ("llvm.alloca", &[Default("elem_type", "i8")]),
    ("linalg.matmul linalg.batch_matmul linalg.batch_reduce_matmul linalg.contract", &[Inputs(2)]),
    ("linalg.transpose linalg.broadcast", &[Inputs(1), Computes(Anything), SameElementsFrom(0)]),
    ("linalg.copy linalg.fill", &[Computes(Anything)]),
    ("linalg.elementwise", &[LikeNamedOp("kind"), IdentityMaps("indexing_maps")]),
    (
        "linalg.abs linalg.ceil linalg.erf linalg.exp linalg.floor linalg.log linalg.negf linalg.powf \
         linalg.reciprocal linalg.round linalg.rsqrt linalg.sqrt linalg.square linalg.tanh",
        &[Computes(Floats), SameElementsFrom(0)],
    ),
    ("linalg.add linalg.mul linalg.max linalg.min", &[SameElementsFrom(0)]),
    ("linalg.sub linalg.div", &[Computes(Numbers), SameElementsFrom(0)]),
    ("linalg.div_unsigned", &[SameElementsFrom(0)]),
    ("linalg.*_unsigned", &[Computes(Integers)]),
    ("linalg.max linalg.min linalg.pooling_*_max linalg.pooling_*_min", &[Computes(Ordered)]),
    ("linalg.*_q linalg.quantized_* linalg.fill_rng_2d", &[Computes(Numbers)]),
    ("linalg.select", &[Computes(Anything), SameElementsFrom(1)]),
    ("linalg.generic linalg.map linalg.reduce", &[NeedsBody]),
    ("linalg.softmax", &[Destination("output"), SameShape]),
    ("linalg.pack linalg.unpack", &[Destination("dest")]),
    ("memref.copy gpu.memcpy bufferization.materialize_in_destination", &[SameShape]),
    // Regions.
    (
        "scf.if scf.index_switch scf.execute_region affine.if memref.alloca_scope vector.mask",
        &[Arguments(Every, &[]), Yields(Every, &[OfResults])],
    ),
    ("scf.execute_region", &[NeedsBody, Terminator(Every, "scf.yield")]),
    ("scf.index_switch", &[RegionPer(EntriesOf("cases"))]),
    (
        "scf.for",
        &[
            Results(&[Of("initArgs")]),
            Arguments(Every, &[Of("lowerBound"), Of("initArgs")]),
            Yields(Every, &[OfResults]),
        ],
    ),
    (
        "scf.while",
        &[
            Arguments(Only(0), &[Of("inits")]),
            Terminator(Only(0), "scf.condition"),
            Yields(Only(0), &[Plain("i1"), OfResults]),
            Arguments(Only(1), &[OfResults]),
            Terminator(Only(1), "scf.yield"),
            Yields(Only(1), &[Of("inits")]),
        ],
    ),
    (
        "scf.parallel",
        &[
            Results(&[Of("initVals")]),
            Arguments(Every, &[Indices(ValuesOf("lowerBound"))]),
            Yields(Every, &[OfResults]),
        ],
    ),
    (
        "scf.reduce",
        &[
            RegionPer(ValuesOf("operands")),
            Arguments(Every, &[OwnOf("operands"), OwnOf("operands")]),
            Terminator(Every, "scf.reduce.return"),
            Yields(Every, &[OwnOf("operands")]),
        ],
    ),
    (
        "scf.forall",
        &[
            Results(&[Of("outputs")]),
            Arguments(Every, &[Indices(EntriesOf("staticUpperBound")), Of("outputs")]),
        ],
    ),
    ("scf.forall.in_parallel", &[Arguments(Every, &[]), HoldsOnly("tensor.parallel_insert_slice")]),
    (
        "vector.mask",
        &[HoldsOnly(
            "vector.transfer_* vector.contract vector.*reduction vector.outerproduct vector.gather vector.scatter",
        )],
    ),
    (
        "affine.for",
        &[
            Results(&[Of("inits")]),
            Arguments(Every, &[Indices(Exactly(1)), Of("inits")]),
            Yields(Every, &[OfResults]),
        ],
    ),
    ("affine.parallel", &[Arguments(Every, &[Indices(EntriesOf("steps"))]), Yields(Every, &[OfResults])]),
    (
        "tensor.generate tensor.pad",
        &[Arguments(Every, &[Indices(RankOf("result"))]), Yields(Every, &[ElementsOf("result")])],
    ),
    (
        "memref.generic_atomic_rmw",
        &[NeedsBody, Arguments(Every, &[ElementsOf("memref")]), Yields(Every, &[OfResults])],
    ),
    (
        "gpu.all_reduce",
        &[
            Arguments(Every, &[Of("value"), Of("value")]),
            Terminator(Every, "gpu.yield"),
            Yields(Every, &[OfResults]),
        ],
    ),
    (
        "gpu.launch",
        &[
            NeedsBody,
            Reads("workgroup_attributions"),
            Arguments(Every, &[Indices(Exactly(12)), Rest]),
            Terminator(Every, "gpu.terminator"),
        ],
    ),
    ("sparse_tensor.unary", &[EmptyRegions, Arguments(Only(0), &[Of("x")]), Arguments(Only(1), &[])]),
    (
        "sparse_tensor.binary",
        &[
            EmptyRegions,
            Arguments(Only(0), &[Of("x"), Of("y")]),
            Arguments(Only(1), &[Of("x")]),
            Arguments(Only(2), &[Of("y")]),
        ],
    ),
    ("sparse_tensor.reduce", &[Arguments(Every, &[Of("x"), Of("y")])]),
    ("sparse_tensor.select", &[Arguments(Every, &[Of("x")]), Yields(Every, &[Plain("i1")])]),
    (
        "sparse_tensor.unary sparse_tensor.binary sparse_tensor.reduce sparse_tensor.select",
        &[Terminator(Every, "sparse_tensor.yield")],
    ),
    (
        "sparse_tensor.foreach",
        &[
            Results(&[Of("initArgs")]),
            Arguments(Every, &[Indices(RankOf("tensor")), ElementsOf("tensor"), Of("initArgs")]),
        ],
    ),
    (
        "sparse_tensor.unary sparse_tensor.binary sparse_tensor.reduce sparse_tensor.foreach",
        &[Yields(Every, &[OfResults])],
    ),
    // What the verifier takes for granted.
    ("complex.constant", &[Needs("complex", Complex)]),
    ("quant.qcast", &[Needs("result", Quantized)]),
    ("quant.dcast", &[Needs("input", Quantized)]),
    ("sparse_tensor.assemble", &[AtLeastOne("levels"), Needs("levels values", Dense)]),
    (
        "sparse_tensor.disassemble",
        &[
            AtLeastOne("out_levels"),
            AtLeastOne("ret_levels"),
            Needs("out_levels out_values ret_levels ret_values", Dense),
        ],
    ),
    (
        "affine.delinearize_index affine.linearize_index",
        &[Holds("static_basis", StaticPartOf("dynamic_basis"))],
    ),
    (
        "affine.for",
        &[
            Holds("lowerBoundMap", MapOver("lowerBoundOperands")),
            Holds("upperBoundMap", MapOver("upperBoundOperands")),
        ],
    ),
    ("affine.*load affine.*store affine.prefetch", &[Holds("map", MapOver("indices"))]),
    ("affine.parallel", &[Holds("steps", NotEmpty)]),
    ("linalg.transpose", &[Holds("permutation", NotEmpty)]),
    ("llvm.shufflevector vector.shuffle", &[Holds("mask", NotEmpty)]),
    ("arith.select", &[Needs("condition", ScalarOrShapeOf("result"))]),
    ("async.await", &[ResultFor("operand", "!async.value")]),
    ("linalg.matmul", &[Holds("indexing_maps", MapsOfLoops(3))]),
    ("linalg.batch_matmul linalg.batch_reduce_matmul", &[Holds("indexing_maps", MapsOfLoops(4))]),
    ("linalg.fill_rng_2d", &[Operands(&[Plain("f64"), Plain("f64"), Plain("i32"), Rest])]),
    (
        "linalg.softmax",
        &[
            Needs("input output", Buffer),
            Needs("input", ScalarOrShapeOf("output")),
            ResultFor("output", "tensor"),
            Holds("dimension", Axes),
        ],
    ),
    ("linalg.reduce linalg.broadcast", &[Holds("dimensions", Axes)]),
    ("linalg.transpose vector.transpose", &[Holds("permutation", Axes)]),
    (
        "linalg.pack linalg.unpack",
        &[
            Holds("inner_dims_pos outer_dims_perm", Axes),
            Holds("static_inner_tiles", OnePer("inner_dims_pos")),
            Holds("static_inner_tiles", StaticPartOf("inner_tiles")),
        ],
    ),
    ("llvm.alloca llvm.getelementptr", &[Holds("elem_type", LlvmType)]),
    (
        "llvm.inline_asm",
        &[
            Holds("constraints", AssemblyConstraints),
            Holds("operand_attrs", OnePerOperand),
            Holds("operand_attrs", Dictionaries),
        ],
    ),
    (
        "llvm.intr.*.with.overflow llvm.intr.frexp llvm.intr.sincos llvm.intr.vector.deinterleave2",
        &[Needs("res", Pair)],
    ),
    ("llvm.va_arg", &[Needs("res", NumberOrPointer)]),
    ("llvm.intr.ldexp", &[Needs("power", WithElements("i32"))]),
    ("llvm.intr.vector.extract llvm.intr.vector.insert", &[Needs("srcvec res", NumberVector)]),
    ("llvm.intr.vector.interleave2", &[Needs("vec1 res", NumberVector)]),
    ("*.collapse_shape *.expand_shape", &[Holds("reassociation", Axes)]),
    ("*.expand_shape", &[Holds("static_output_shape", StaticPartOf("output_shape"))]),
    ("tensor.pad", &[Holds("static_low", StaticPartOf("low")), Holds("static_high", StaticPartOf("high"))]),
    (
        "tensor.*_slice memref.subview memref.reinterpret_cast",
        &[
            Holds("static_offsets", StaticPartOf("offsets")),
            Holds("static_sizes", StaticPartOf("sizes")),
            Holds("static_strides", StaticPartOf("strides")),
        ],
    ),
    (
        "scf.forall",
        &[
            Holds("staticLowerBound", StaticPartOf("dynamicLowerBound")),
            Holds("staticUpperBound", StaticPartOf("dynamicUpperBound")),
            Holds("staticStep", StaticPartOf("dynamicStep")),
        ],
    ),
    ("tensor.concat", &[Holds("dim", Axes)]),
    ("tensor.gather", &[Holds("gather_dims", Axes)]),
    ("tensor.scatter", &[Holds("scatter_dims", Axes)]),
    ("vector.extract vector.insert", &[Holds("static_position", StaticPartOf("dynamic_position"))]),
    ("vector.mask", &[MasksAnOp, Needs("passthru", TypeOf("results"))]),
    ("vector.insert", &[Needs("valueToStore", Lanes)]),
    ("vector.outerproduct", &[Needs("rhs", Lanes)]),
    ("vector.multi_reduction", &[Holds("reduction_dims", Axes)]),
    ("vector.scan", &[Holds("reduction_dim", Axes)]),
    ("vector.scatter vector.transfer_write", &[ResultFor("base", "tensor")]),
    ("vector.transfer_*", &[Needs("base", Buffer), Holds("permutation_map", Projection("base"))]),
    // What cannot become native code.
    ("llvm.intr.experimental.vp.strided.*", &[Requires(Capability::StridedAccess)]),
    (
        "vector.*load vector.*store vector.transfer_* vector.gather vector.scatter",
        &[AccessesVectorsIn("base")],
    ),
    ("affine.vector_load affine.vector_store", &[AccessesVectorsIn("memref")]),
    (
        "arith.truncf arith.scaling_truncf",
        &[OnlyWith(
            "roundingmode",
            &["0 : i32"],
            "LLVM rounds only to the nearest even value on this target",
        )],
    ),
    ("sparse_tensor.foreach", &[OnlyWith("order", &[], "entries are visited in the order of their storage")]),
    (
        "sparse_tensor.new sparse_tensor.out",
        &[Refused("it needs MLIR's runtime library for files; use `assemble` and `disassemble`")],
    ),
    (
        "sparse_tensor.storage_specifier.* sparse_tensor.slice.* sparse_tensor.extract_* sparse_tensor.*iterate \
         sparse_tensor.push_back sparse_tensor.expand sparse_tensor.compress sparse_tensor.load \
         sparse_tensor.has_runtime_library",
        &[Refused("it is a step inside MLIR's sparsifier; use `linalg.generic` or `foreach`")],
    ),
    ("llvm.call_intrinsic", &[NamesIntrinsic("intrin")]),
    (
        "gpu.launch_func",
        &[Refused("the compiler makes kernels and their launches itself, from `gpu.launch`")],
    ),
    (
        "func.return llvm.return llvm.unreachable ub.unreachable async.return gpu.return",
        &[Refused("it ends a function, and only rok's own statements can")],
    ),
    ("vector.vscale llvm.intr.vscale", &[Requires(Capability::ScalableVectors)]),
    ("memref.dma_*", &[Requires(Capability::Dma)]),
    ("linalg.winograd_*", &[Refused("MLIR lowers it only as a step of its own convolution schedule")]),
    ("llvm.landingpad llvm.resume llvm.intr.eh.*", &[Refused("rok programs do not unwind")]),
    ("llvm.intr.coro.* async.coro.*", &[Refused("a rok function is not a coroutine")]),
    ("llvm.blockaddress llvm.blocktag", &[Refused("a call cannot name a block")]),
    ("llvm.intr.vastart", &[Refused("a rok function is not variadic")]),
    ("llvm.intr.dbg.*", &[Refused("the compiler writes debug information itself")]),
    ("llvm.intr.matrix.*", &[Refused("LLVM's matrix extension is off; use `vector.contract` or `linalg`")]),
    (
        "llvm.linker_options llvm.module_flags llvm.mlir.global_*tors",
        &[Refused("it belongs in a module, and a call is always in a function")],
    ),
];
