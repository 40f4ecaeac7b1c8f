//! Storage levels: where a cached RDD's partitions are kept.

use serde::{Deserialize, Serialize};

use rdd_core::data::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Level {
    pub disk: bool,
    pub memory: bool,
    pub off_heap: bool,
    /// Kept as columns, ready to use, and not as the smaller blocks.
    pub deserialized: bool,
    /// One machine keeps one copy, whatever this says.
    pub replicas: u8,
}

impl Default for Level {
    fn default() -> Level {
        Level::NONE
    }
}

impl Level {
    pub const NONE: Level = Level { disk: false, memory: false, off_heap: false, deserialized: false, replicas: 1 };
    pub const MEMORY_ONLY: Level = Level { memory: true, deserialized: true, ..Level::NONE };
    pub const MEMORY_ONLY_SER: Level = Level { memory: true, ..Level::NONE };
    pub const MEMORY_AND_DISK: Level = Level { disk: true, ..Level::MEMORY_ONLY };
    pub const MEMORY_AND_DISK_SER: Level = Level { disk: true, ..Level::MEMORY_ONLY_SER };
    pub const DISK_ONLY: Level = Level { disk: true, ..Level::NONE };
    pub const OFF_HEAP: Level = Level { off_heap: true, ..Level::MEMORY_AND_DISK_SER };

    pub const fn times(self, replicas: u8) -> Level {
        Level { replicas, ..self }
    }

    pub fn is_stored(self) -> bool {
        self.disk || self.memory
    }

    pub fn of(value: &Value) -> Level {
        let [disk, memory, off_heap, deserialized] = std::array::from_fn(|index| value.field(index + 1).bool());
        Level { disk, memory, off_heap, deserialized, replicas: value.field(5).int() as u8 }
    }

    /// As `toDebugString` shows it.
    pub fn description(self) -> String {
        let form = if self.deserialized { "Deserialized" } else { "Serialized" };
        let places = chosen([(self.disk, "Disk "), (self.memory, "Memory "), (self.off_heap, "(off heap) ")]);
        format!("{places}{form} {}x Replicated", self.replicas)
    }
}

fn chosen<const N: usize>(words: [(bool, &str); N]) -> String {
    words.into_iter().filter(|(applies, _)| *applies).map(|(_, word)| word).collect()
}

impl From<Level> for Value {
    fn from(level: Level) -> Value {
        let Level { disk, memory, off_heap, deserialized, replicas } = level;
        let words =
            chosen([(disk, "disk, "), (memory, "memory, "), (off_heap, "offheap, "), (deserialized, "deserialized, ")]);
        let fields =
            [disk, memory, off_heap, deserialized].map(Value::Bool).into_iter().chain([Value::Int(replicas.into())]);
        Value::opaque(format!("StorageLevel({words}{replicas} replicas)"), fields)
    }
}
