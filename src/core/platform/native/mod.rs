//! The machine that this process runs on.

mod disk;
mod machine;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
pub mod os;
mod pipes;
mod scratch;
mod system;

use std::sync::Arc;

pub use machine::{usable_bytes, watch_memory, with_threads};

use super::Platform;

pub fn platform() -> Platform {
    Platform {
        local: Arc::new(disk::Disk::default()),
        remote: None,
        system: Arc::new(system::ThisSystem),
        is_rehearsal: false,
        added_files: Vec::new(),
        resource_directory: None,
        logger_levels: Arc::default(),
    }
}
