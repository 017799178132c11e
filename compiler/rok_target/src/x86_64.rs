//! x86-64 on Linux: its CPU features, and section 3.2.3 of its System V ABI.

use target_lexicon::{BinaryFormat, Environment, OperatingSystem, Triple, Vendor};

use crate::c_abi::{CAbi, CType, FreeRegisters, Kind, PassMode, Register, Shape};
use crate::{Architecture, Features, Level, VectorRegisters};

pub static LINUX: Architecture = Architecture {
    triple: Triple {
        architecture: target_lexicon::Architecture::X86_64,
        vendor: Vendor::Unknown,
        operating_system: OperatingSystem::Linux,
        environment: Environment::Gnu,
        binary_format: BinaryFormat::Elf,
    },
    name: "x86-64",
    llvm_back_end: "X86",
    intrinsic_prefix: "x86",
    capabilities: &[],
    c_abi: CAbi {
        argument_registers: FreeRegisters { integer: 6, vector: 8 },
        max_size_in_registers: 2 * EIGHTBYTE,
        pass_result,
        pass_argument,
    },
    baseline_cpu: "x86-64",
    baseline_features: &["64bit", "cmov", "cx8", "fxsr", "mmx", "sse", "sse2", "x87"],
    abi_features: &["sse", "sse2"],
    implied_features,
    vector_registers,
    levels: &[
        Level { cpu: "x86-64-v3", vector_bits: 256, features: &["avx2", "fma"] },
        Level { cpu: "x86-64-v4", vector_bits: 512, features: &["avx512bw", "avx512dq", "avx512vl"] },
        Level { cpu: "cascadelake", vector_bits: 512, features: &["avx512vnni"] },
        Level { cpu: "sapphirerapids", vector_bits: 512, features: &["amx-bf16", "amx-int8"] },
    ],
};

/// Each needs the ones before it.
const VECTOR_LEVELS: [&str; 9] =
    ["sse", "sse2", "sse3", "ssse3", "sse4.1", "sse4.2", "avx", "avx2", "avx512f"];

fn implied_features(feature: &str) -> Vec<&str> {
    let level = match feature {
        _ if feature.starts_with("avx512") || feature.starts_with("avx10") => "avx512f",
        "fma" | "f16c" => "avx",
        _ => feature,
    };
    let count = VECTOR_LEVELS.iter().position(|each| *each == level).map_or(0, |index| index + 1);
    let levels = VECTOR_LEVELS.into_iter().take(count);
    levels.chain((level == "avx512f").then_some("fma")).chain([feature]).collect()
}

fn vector_registers(features: &Features) -> VectorRegisters {
    match (features.contains("avx512f"), features.contains("avx")) {
        (true, _) => VectorRegisters { bits: 512, count: 32 },
        (_, true) => VectorRegisters { bits: 256, count: 16 },
        _ => VectorRegisters { bits: 128, count: 16 },
    }
}

const EIGHTBYTE: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    /// Padding, or past the end.
    None,
    Integer,
    Sse,
    /// The upper half of a vector register.
    SseUp,
    X87,
    X87Up,
    Memory,
}

/// Of the two eightbytes of a value that is small enough for registers.
type Classes = [Class; 2];

const IN_MEMORY: Classes = [Class::Memory; 2];

fn pass_result(ty: &CType, free: &mut FreeRegisters) -> PassMode {
    let mode = pass_mode(classify(ty, 0), ty.size);
    free.integer -= usize::from(mode == PassMode::Memory);
    mode
}

fn pass_argument(ty: &CType, free: &mut FreeRegisters) -> PassMode {
    let classes = classify(ty, 0);
    let count = |class| classes.iter().filter(|each| **each == class).count();
    let (integer, vector) = (count(Class::Integer), count(Class::Sse));
    if integer <= free.integer && vector <= free.vector && count(Class::X87) == 0 {
        *free = FreeRegisters { integer: free.integer - integer, vector: free.vector - vector };
    } else if ty.size > EIGHTBYTE {
        // A value is never split between registers and the stack. LLVM itself moves a single eightbyte there.
        return PassMode::Memory;
    }
    pass_mode(classes, ty.size)
}

fn pass_mode(classes: Classes, size: u64) -> PassMode {
    let whole = |kind| vec![Register { offset: 0, size: 2 * EIGHTBYTE, kind }];
    let eightbyte = |(offset, class)| match class {
        Class::Integer => Some(Register { offset, size: size.min(EIGHTBYTE), kind: Kind::Integer }),
        Class::Sse => Some(Register { offset, size: size.min(EIGHTBYTE), kind: Kind::Float }),
        _ => None,
    };
    PassMode::Registers(match classes {
        [Class::Memory, _] => return PassMode::Memory,
        [Class::X87, _] => whole(Kind::LongDouble),
        [_, Class::SseUp] => whole(Kind::Vector),
        _ => [0, EIGHTBYTE].into_iter().zip(classes).filter_map(eightbyte).collect(),
    })
}

/// `offset` is where this part lies within the whole value.
fn classify(ty: &CType, offset: u64) -> Classes {
    let fields = match &ty.shape {
        Shape::Opaque => return IN_MEMORY,
        Shape::Scalar(kind) => return classify_scalar(*kind, ty.size, offset),
        Shape::Aggregate(fields) => fields.iter().map(|(start, field)| classify(field, offset + start)),
    };
    match fields.fold([Class::None; 2], |all, more| [merge(all[0], more[0]), merge(all[1], more[1])]) {
        [Class::Memory, _] | [_, Class::Memory] => IN_MEMORY,
        [low, Class::X87Up] if low != Class::X87 => IN_MEMORY,
        [low, Class::SseUp] if low != Class::Sse => [low, Class::Sse],
        classes => classes,
    }
}

fn classify_scalar(kind: Kind, size: u64, offset: u64) -> Classes {
    let [low, high] = match kind {
        Kind::Integer => [Class::Integer; 2],
        Kind::Float | Kind::Vector => [Class::Sse, Class::SseUp],
        Kind::LongDouble => [Class::X87, Class::X87Up],
    };
    match () {
        // As in a packed struct.
        _ if !offset.is_multiple_of(size) => IN_MEMORY,
        _ if size > EIGHTBYTE => [low, high],
        _ if offset < EIGHTBYTE => [low, Class::None],
        _ => [Class::None, low],
    }
}

/// The class of an eightbyte that two fields share.
fn merge(left: Class, right: Class) -> Class {
    match (left, right) {
        _ if left == right => left,
        (Class::None, other) | (other, Class::None) => other,
        (Class::Memory, _) | (_, Class::Memory) => Class::Memory,
        (Class::Integer, _) | (_, Class::Integer) => Class::Integer,
        (Class::X87 | Class::X87Up, _) | (_, Class::X87 | Class::X87Up) => Class::Memory,
        _ => Class::Sse,
    }
}
