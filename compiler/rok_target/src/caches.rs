//! The sizes of a core's data caches.

use std::path::Path;

use serde::{Deserialize, Serialize};

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Caches {
    pub l1: u64,
    pub l2: u64,
}

impl Caches {
    /// For a CPU that is not at hand: the sizes that nearly all have at least.
    pub const ASSUMED: Caches = Caches { l1: 32 << 10, l2: 256 << 10 };

    /// Always of the first core. Cores may differ, and a build must not depend on which one it ran on.
    pub(crate) fn of_host() -> Caches {
        Caches::read(Path::new("/sys/devices/system/cpu/cpu0/cache"))
    }

    /// Linux describes each cache in a folder of its own. A container or a virtual machine may hide them.
    fn read(folder: &Path) -> Caches {
        let size_at = |level: &str| {
            folder.read_dir().ok()?.flatten().find_map(|cache| {
                let field = |name| std::fs::read_to_string(cache.path().join(name)).ok();
                let is_wanted = field("level")?.trim() == level && field("type")?.trim() != "Instruction";
                let kibibytes: u32 = field("size")?.trim().strip_suffix('K')?.parse().ok()?;
                (is_wanted && kibibytes > 0).then_some(u64::from(kibibytes) << 10)
            })
        };
        Caches { l1: size_at("1").unwrap_or(Self::ASSUMED.l1), l2: size_at("2").unwrap_or(Self::ASSUMED.l2) }
    }
}

#[test]
fn data_caches_are_read_and_missing_ones_assumed() {
    let folder = tempfile::tempdir().unwrap();
    let add = |index: u32, values: [&str; 3]| {
        let cache = folder.path().join(format!("index{index}"));
        std::fs::create_dir(&cache).unwrap();
        for (name, value) in ["level", "type", "size"].into_iter().zip(values) {
            std::fs::write(cache.join(name), format!("{value}\n")).unwrap();
        }
        Caches::read(folder.path())
    };
    assert_eq!(add(0, ["1", "Instruction", "64K"]), Caches::ASSUMED);
    assert_eq!(add(1, ["1", "Data", "48K"]), Caches { l1: 49_152, ..Caches::ASSUMED });
    assert_eq!(add(2, ["2", "Unified", "1280K"]), Caches { l1: 49_152, l2: 1_310_720 });
}
