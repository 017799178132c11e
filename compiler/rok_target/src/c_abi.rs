//! What an architecture is asked about a call of a C function, and what it answers.

pub struct CAbi {
    pub argument_registers: FreeRegisters,
    /// A larger value is passed in memory, whatever its fields are.
    pub max_size_in_registers: u64,
    /// Asked first, since the address of a result in memory (`sret`) may take a register.
    pub pass_result: fn(&CType, &mut FreeRegisters) -> PassMode,
    /// Asked for each argument in order.
    pub pass_argument: fn(&CType, &mut FreeRegisters) -> PassMode,
}

#[derive(Clone, Copy)]
pub struct FreeRegisters {
    pub integer: usize,
    pub vector: usize,
}

pub struct CType {
    pub size: u64,
    pub shape: Shape,
}

pub enum Shape {
    Scalar(Kind),
    /// The fields of a struct or a union, or the elements of an array, each at its offset.
    Aggregate(Vec<(u64, CType)>),
    /// Too large for registers, or of a type that C lacks.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Or a pointer.
    Integer,
    Float,
    Vector,
    LongDouble,
}

#[derive(Debug, PartialEq, Eq)]
pub enum PassMode {
    Registers(Vec<Register>),
    /// An argument is copied to the stack (`byval`), and a result is written through a pointer (`sret`).
    Memory,
}

/// The bytes of a value that one register carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub offset: u64,
    pub size: u64,
    pub kind: Kind,
}
