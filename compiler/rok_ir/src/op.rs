//! Instructions. Result types are those of the instruction's result values.

use serde::{Deserialize, Serialize};

use crate::{Address, Arm, CSignature, FunctionId, HatchOp, SlotId, Value, Values};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Op {
    /// The bits of an integer, a `Bool`, a float or a pointer.
    Constant(u128),
    /// Any value of the result type, as a field of an inactive variant is. It is LLVM's `undef`, not
    /// `poison`: its bits may share an integer with bits that matter.
    Undefined,
    AddressOf(Address),
    SlotAddress(SlotId),
    Unary(UnaryOp, Value),
    /// Both operands have the result's type, shift amounts too.
    Binary(BinaryOp, Value, Value),
    /// Gives the wrapped result, then whether it overflowed.
    Overflowing(OverflowingOp, Value, Value),
    /// The integer comparisons take pointers too.
    Compare(Comparison, Value, Value),
    Cast(CastOp, Value),
    Select {
        condition: Value,
        then: Value,
        otherwise: Value,
    },
    /// A call of an overloaded LLVM intrinsic that has no effects, named without its type suffix: `llvm.ctpop`.
    LlvmIntrinsic {
        name: String,
        arguments: Values,
    },

    /// `base + index * stride` bytes, where `index` is a signed `I64`.
    ElementAddress {
        base: Value,
        index: Value,
        stride: u64,
        is_in_bounds: bool,
    },
    Load {
        address: Value,
        access: Access,
    },
    Store {
        address: Value,
        value: Value,
        access: Access,
    },
    /// On the integer at the address in the first operand, which has its natural alignment.
    Atomic {
        op: AtomicOp,
        operands: Values,
    },
    /// `size` is an `I64` count of bytes.
    Copy {
        to: Value,
        from: Value,
        size: Value,
        may_overlap: bool,
        /// The class of both sides, as in [`Access`].
        alias_class: Option<u32>,
    },
    Fill {
        to: Value,
        byte: Value,
        size: Value,
    },
    /// Memory from the collector, aligned to 16. Memory that is scanned for pointers is zeroed.
    Allocate {
        size: Value,
        is_scanned: bool,
    },
    /// The collector must be able to find this very pointer up to here.
    KeepAlive(Value),
    /// Gives its operand, of which the optimizer then knows nothing.
    Opaque(Value),

    Call {
        callee: FunctionId,
        arguments: Values,
    },
    CallIndirect {
        callee: Value,
        arguments: Values,
        /// Present for a call of a C function.
        c_signature: Option<Box<CSignature>>,
    },
    /// Panics with the message, at this instruction's place, unless the condition holds.
    Assert {
        condition: Value,
        message: String,
    },
    /// Tells a debugger a variable's new scalars, or its address. It changes nothing that the program can see.
    Variable {
        variable: crate::VariableId,
        values: Values,
    },
    If {
        condition: Value,
        then: Box<Arm>,
        otherwise: Box<Arm>,
    },

    Hatch(Box<HatchOp>),
    /// Views memory as the row-major memref of the result type, given its dynamic extents as `I64`.
    MemRefFromRaw {
        pointer: Value,
        extents: Values,
    },
    /// Marks what is to be differentiated. None is left when MIR goes to the back end.
    Autodiff {
        op: AutodiffOp,
        arguments: Values,
    },
}

/// A *channel* is a pointer that only ties ops together. A *cell* is memory for one value. A *leaf* is a float, or a
/// vector or a tensor of floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AutodiffOp {
    /// `(code, environment)`: calls a `fn()`, and gives another that runs its reverse sweep.
    Record,
    /// Gives a channel whose inputs are what is differentiated by.
    RootChannel,
    /// Gives a channel whose inputs vary if any of its outputs does.
    Channel,
    /// `(channel, cell, leaf)`: gives the leaf. The reverse sweep writes its adjoint to the cell.
    Input,
    /// `(channel, cell, leaf)`: gives the leaf as a constant. The reverse sweep reads its adjoint from the cell.
    Output,
    /// `(channel, code, arguments..)`: the reverse sweep makes this call, if the channel varies.
    OnReverse,
    /// `(code, environment)`: calls a `fn()` that only the derivatives around the innermost one look into.
    Undifferentiated,
    /// `(leaf)`: gives the leaf, as a constant of every derivative.
    Stop,
    /// `(leaf)`: it is an error if the leaf varies.
    RequireConstant,
    /// Gives whether this is the copy of a function that a derivative is made from.
    IsDifferentiated,
    /// `(address)`: what is there will be read as another type.
    Transmute,
    /// `(leaf, number)`: gives a leaf of that type and shape, with the `F64` in every element.
    Splat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    /// Bytes to add to the address, within the same object.
    pub offset: u64,
    /// The alignment of the address with the offset added.
    pub align: u32,
    /// Accesses of two different classes never overlap. One with no class may overlap any.
    pub alias_class: Option<u32>,
    pub is_volatile: bool,
    /// For a load of a pointer: how many bytes may always be read where it points.
    pub readable_bytes: u64,
}

/// Each but `Store` is sequentially consistent, and gives the value from before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AtomicOp {
    Load,
    /// With release ordering.
    Store,
    Swap,
    Add,
    And,
    Or,
    Xor,
    /// Stores the third operand if the second is there.
    CompareExchange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UnaryOp {
    FloatNegate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    /// Known not to wrap, as a loop counter is. The same goes for `AddUnsignedExact`.
    AddSignedExact,
    AddUnsignedExact,
    DivideSigned,
    DivideUnsigned,
    RemainderSigned,
    RemainderUnsigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRightSigned,
    ShiftRightUnsigned,
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
    FloatRemainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum OverflowingOp {
    AddSigned,
    AddUnsigned,
    SubtractSigned,
    SubtractUnsigned,
    MultiplySigned,
    MultiplyUnsigned,
}

/// `FloatNotEqual` holds for a NaN, and the other float comparisons do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Comparison {
    Equal,
    NotEqual,
    LessSigned,
    LessOrEqualSigned,
    LessUnsigned,
    LessOrEqualUnsigned,
    FloatEqual,
    FloatNotEqual,
    FloatLess,
    FloatLessOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CastOp {
    Truncate,
    ZeroExtend,
    SignExtend,
    FloatTruncate,
    FloatExtend,
    SignedToFloat,
    UnsignedToFloat,
    /// Saturates, and gives zero for a NaN. The same goes for `FloatToUnsigned`.
    FloatToSigned,
    FloatToUnsigned,
    PointerToInteger,
    IntegerToPointer,
    /// Between an integer and a float of one width.
    Bits,
}
