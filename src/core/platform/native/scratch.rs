//! The hidden folder in which a save is built.
//!
//! It is removed when the save ends or, if the process is killed, by the next save beside it. To tell which folders
//! are still in use, each has a lock file next to it, which is made first and removed last. The system releases a
//! lock however its process ends, and NFS shares the lock of a file among hosts, though not that of a folder.

use std::fs::File;
use std::io::{ErrorKind, Result};
use std::path::{Path, PathBuf};

use super::disk::Disk;
use crate::platform::{FileSystem, Scratch};

pub fn inside(disk: &Disk, parent: &Path) -> Result<Scratch> {
    clear_abandoned(disk, parent);
    loop {
        let folder = Scratch::path_in(parent);
        let lock = File::create_new(lock_path(&folder))?;
        // Where nothing can be locked, nothing is cleared away either.
        let _ = lock.lock();
        // Another save may have cleared the file away in the moment before it was locked.
        if disk.exists(&lock_path(&folder)) {
            // What cannot be removed is for the next save to clear.
            let scratch = Scratch::new(folder, |folder| drop(remove(folder, Some(lock))));
            return std::fs::create_dir(scratch.path()).map(|()| scratch);
        }
    }
}

fn lock_path(folder: &Path) -> PathBuf {
    folder.with_extension("lock")
}

fn remove(folder: &Path, lock: Option<File>) -> Result<()> {
    if std::fs::symlink_metadata(folder).is_ok() {
        std::fs::remove_dir_all(folder)?;
    }
    drop(lock);
    std::fs::remove_file(lock_path(folder))
}

fn clear_abandoned(disk: &Disk, parent: &Path) {
    for path in disk.list(parent).unwrap_or_default().iter().filter(|path| Scratch::owns(path)) {
        let folder = path.with_extension("");
        // NFS locks only a file that is open for writing.
        let lock = match File::options().write(true).open(lock_path(&folder)) {
            Ok(lock) if lock.try_lock().is_ok() => Some(lock),
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            _ => continue,
        };
        // The lock is held until its file is gone, so that a save which has only just made it will notice.
        // It may be another user's, which is no reason to fail this save.
        let _ = remove(&folder, None);
        drop(lock);
    }
}
