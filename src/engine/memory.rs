//! The memory budget, and the temporary files that take what does not fit.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use rdd_core::data::Block;
use rdd_core::errors::{Error, Result};
use rdd_core::language::{Message, foreign};
use rdd_core::message;
use rdd_core::platform::{System, TemporaryFile};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Budget {
    pub bytes: usize,
    pub threads: usize,
    /// For tests: behave as if nothing fitted.
    pub spill_everything: bool,
}

impl Budget {
    /// The most that a process may hold in all, counting what cannot be spilled, if the machine has this much.
    pub fn ceiling(self, machine_bytes: usize) -> usize {
        self.bytes.saturating_mul(2).saturating_add(512 << 20).min(machine_bytes / 5 * 4)
    }

    /// For shuffle outputs and caches.
    fn for_storage(self) -> usize {
        if self.spill_everything { 0 } else { self.bytes - self.for_all_work() }
    }

    /// Most of a small budget, since spilling a table costs more than spilling stored rows, and a third of a large one.
    fn for_all_work(self) -> usize {
        (self.bytes / 3).max((self.bytes / 4 * 3).min(1 << 30))
    }

    /// For one task's hash table or sort, `depth` splits into the input. A column cannot hold more than 4 GiB.
    pub fn for_work(self, depth: usize) -> usize {
        if self.spill_everything && depth < 2 { 0 } else { (self.for_all_work() / self.threads).min(2 << 30) }
    }

    /// For what an idle thread makes of one unit of a task's input. Each thread has several such results waiting.
    pub fn for_running_ahead(self) -> usize {
        (self.bytes / 32 / self.threads).max(4 << 20)
    }

    /// For something that cannot be split, such as one group or a collected result.
    pub fn check_whole(self, bytes: usize, what: Message, instead: Message) -> Result<()> {
        let limit = (self.bytes / 2).min(3 << 30);
        if bytes <= limit {
            return Ok(());
        }
        let help = if limit < 3 << 30 { message!("{instead}, or raise `--memory`", instead) } else { instead };
        Err(Error::new(message!("{what} does not fit in memory: the limit is {limit} MiB", what, limit = limit >> 20))
            .help(help))
    }
}

pub struct Memory {
    pub budget: Budget,
    system: Arc<dyn System>,
    stored: AtomicUsize,
    /// The file being filled, and its length.
    file: Mutex<Option<(Arc<dyn TemporaryFile>, u64)>>,
}

/// A share of the storage budget, given back when dropped.
pub struct Reservation {
    memory: Arc<Memory>,
    bytes: usize,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.memory.stored.fetch_sub(self.bytes, Relaxed);
    }
}

/// A block in a temporary file.
pub struct Spilled {
    file: Arc<dyn TemporaryFile>,
    offset: u64,
    pub len: usize,
    checksum: u32,
}

impl Memory {
    pub fn new(budget: Budget, system: Arc<dyn System>) -> Arc<Memory> {
        Arc::new(Memory { budget, system, stored: AtomicUsize::new(0), file: Mutex::new(None) })
    }

    pub fn reserve(self: &Arc<Memory>, bytes: usize) -> Option<Reservation> {
        let fits = |stored: usize| Some(stored + bytes).filter(|&total| total <= self.budget.for_storage());
        self.stored.try_update(Relaxed, Relaxed, fits).ok().map(|_| Reservation { memory: self.clone(), bytes })
    }

    /// The files have no names, so nobody else can open them, and the system removes them however the process ends.
    /// Each goes when its last block does.
    pub fn spill(&self, block: &Block) -> Result<Spilled> {
        const FILE_BYTES: u64 = 256 << 20;
        let (file, offset) = {
            let mut current = self.file.lock();
            let (file, end) =
                match current.take().filter(|(file, end)| *end < FILE_BYTES && Arc::strong_count(file) > 1) {
                    Some(open) => open,
                    None => (Arc::from(self.system.temporary_file().map_err(|cause| self.cannot_spill(cause))?), 0),
                };
            *current = Some((file.clone(), end + block.0.len() as u64));
            (file, end)
        };
        file.write_at(&block.0, offset).map_err(|cause| self.cannot_spill(cause))?;
        Ok(Spilled { file, offset, len: block.0.len(), checksum: crc32fast::hash(&block.0) })
    }

    fn cannot_spill(&self, cause: std::io::Error) -> Error {
        Error::new(message!(
            "cannot write a temporary file in {temporary_place}: {cause}",
            temporary_place = self.system.temporary_place(),
            cause = foreign(&cause)
        ))
        .help(message!("free some space there, point TMPDIR at a larger disk, or raise `--memory`"))
    }

    /// Lets go of the file being filled, so that it is removed once no block is in it.
    pub fn close_file(&self) {
        self.file.lock().take_if(|(file, _)| Arc::strong_count(file) == 1);
    }
}

impl Spilled {
    pub fn read(&self) -> Result<Block> {
        let mut bytes = vec![0; self.len];
        let is_whole = self.file.read_at(&mut bytes, self.offset).is_ok() && crc32fast::hash(&bytes) == self.checksum;
        is_whole.then_some(Block(bytes)).ok_or_else(|| Error::new(message!("a temporary file of this job is damaged")))
    }
}
