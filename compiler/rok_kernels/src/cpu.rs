//! What the CPU that runs the program can do.

use std::arch::x86_64::__cpuid_count;
use std::sync::OnceLock;

/// Its registers, and its products of `bf16` and of bytes. Rust cannot yet detect them by name.
const AMX_BITS: u32 = 1 << 22 | 1 << 24 | 1 << 25;

/// Numbered as the levels of `rok_target` are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Sse2,
    Avx2,
    Avx512,
    Vnni,
    Amx,
}

macro_rules! has {
    ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
}

impl Level {
    pub fn of_host() -> Level {
        static HOST: OnceLock<Level> = OnceLock::new();
        *HOST.get_or_init(|| {
            if !has!("avx2", "fma", "f16c", "bmi1", "bmi2", "lzcnt", "movbe", "popcnt", "sse4.2") {
                Level::Sse2
            } else if !has!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl") {
                Level::Avx2
            } else if !has!("avx512vnni") {
                Level::Avx512
            } else if __cpuid_count(7, 0).edx & AMX_BITS != AMX_BITS {
                Level::Vnni
            } else {
                Level::Amx
            }
        })
    }

    pub fn at_most(self, number: usize) -> Level {
        [Level::Sse2, Level::Avx2, Level::Avx512, Level::Vnni]
            .get(number)
            .map_or(self, |limit| self.min(*limit))
    }
}

/// Linux lets a process use AMX only if it asks, as the registers make the frame of every signal larger.
pub fn may_use_amx() -> bool {
    const REQUEST_PERMISSION: libc::c_long = 0x1023;
    const TILE_DATA: libc::c_long = 18;
    static IS_GRANTED: OnceLock<bool> = OnceLock::new();
    // SAFETY: the call takes no pointer.
    *IS_GRANTED
        .get_or_init(|| unsafe { libc::syscall(libc::SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA) } == 0)
}

pub const CACHE_LINE: usize = 64;

/// The bytes of a core's second-level cache. They decide the sizes of blocks, but never a result.
pub fn l2_size() -> usize {
    static SIZE: OnceLock<usize> = OnceLock::new();
    *SIZE.get_or_init(|| {
        // SAFETY: it only answers a question. The answer is 0 or -1 where the size is unknown.
        let size = unsafe { libc::sysconf(libc::_SC_LEVEL2_CACHE_SIZE) };
        size.clamp(256 << 10, 4 << 20) as usize
    })
}
