//! A hash table from packed keys to ids.
//!
//! It is not a general hash map, because it sees a whole batch at once. A first pass, with no branches, looks only
//! in each key's home bucket, which it asked the processor for many rows earlier. A second pass settles the rest.

use super::encode::{Keys, Packed};
use super::{ABSENT, Assigned};
use crate::data::{Extent, Strings, utf8};

#[derive(Default)]
pub(super) struct Hashed {
    buckets: Vec<Bucket>,
    /// The encodings of the long keys, or of all if they are strings, and by id where each is.
    text: Vec<u8>,
    extents: Vec<Extent>,
}

const SLOTS: usize = 4;
const IN_CACHE: usize = 512 << 10;

/// One cache line, filled from the front. A key that finds its bucket full goes to the next.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Bucket {
    lows: [u64; SLOTS],
    highs: [u32; SLOTS],
    /// Each id plus one, so that zeroed memory is empty.
    ids: [u32; SLOTS],
}

impl Bucket {
    /// The entry in `ids` of the slot that has the key, or 0. No two slots of a bucket have one packed key.
    #[inline(always)]
    fn entry(&self, key: Packed) -> u32 {
        let entry =
            |slot: usize| self.ids[slot] * u32::from((self.lows[slot] == key.low) & (self.highs[slot] == key.high));
        (0..SLOTS).map(entry).fold(0, |all, entry| all | entry)
    }

    /// Puts the key in the first free slot, if there is one.
    #[inline(always)]
    fn insert(&mut self, key: Packed, entry: u32) -> bool {
        let free = self.ids.iter().filter(|&&id| id != 0).count();
        if free < SLOTS {
            (self.lows[free], self.highs[free], self.ids[free]) = (key.low, key.high, entry);
        }
        free < SLOTS
    }
}

impl Hashed {
    pub fn bytes(&self) -> usize {
        size_of::<Bucket>() * self.buckets.len() + self.text.len() + 8 * self.extents.len()
    }

    /// A key's id, or the bucket where it would go and what to put there.
    #[inline(always)]
    fn probe(&self, keys: &Keys, row: usize, first: u32) -> Result<u32, (usize, Packed)> {
        let (mut key, mut at) = (keys.packed[row], first as usize);
        loop {
            match self.buckets[at].entry(key) {
                0 if self.buckets[at].ids[SLOTS - 1] == 0 => return Err((at, key)),
                0 => at = next(at, self.buckets.len()),
                entry if !key.is_long() || self.text[self.extents[entry as usize - 1].range()] == *keys.bytes(row) => {
                    return Ok(entry - 1);
                }
                // Another long key has this hash, so this one goes by the next.
                _ => {
                    key.low = key.low.wrapping_add(1);
                    at = home(key, self.buckets.len()) as usize;
                }
            }
        }
    }

    pub fn find(&self, keys: &Keys) -> Vec<u32> {
        if self.buckets.is_empty() {
            return vec![ABSENT; keys.packed.len()];
        }
        let (mut ids, left) = look_at_home(&self.buckets, &keys.packed);
        left.into_iter()
            .map(|row| row as usize)
            .for_each(|row| ids[row] = self.probe(keys, row, ids[row]).unwrap_or(ABSENT));
        ids
    }

    /// `count` is how many keys there are so far.
    pub fn assign(&mut self, keys: &Keys, count: usize) -> Assigned {
        self.reserve(count + keys.packed.len());
        let (ids, left) = look_at_home(&self.buckets, &keys.packed);
        if self.text.len() > IN_CACHE {
            self.prefetch_bytes(keys, &ids, &left);
        }
        settle(self, keys, count, Assigned { ids, firsts: left })
    }

    /// Asks for the encodings that the long keys of these rows will be compared with.
    fn prefetch_bytes(&self, keys: &Keys, homes: &[u32], rows: &[u32]) {
        for row in rows.iter().map(|&row| row as usize) {
            let id = self.buckets[homes[row] as usize].entry(keys.packed[row]).saturating_sub(1);
            let start = self.extents.get(id as usize).map_or(0, |extent| extent.start);
            prefetch(&self.text[(start as usize).min(self.text.len() - 1)]);
        }
    }

    pub fn into_strings(self) -> Strings {
        Strings { text: utf8(self.text).expect("whole strings were copied").into(), extents: self.extents.into() }
    }

    fn keep_bytes(&mut self, bytes: &[u8], id: usize) {
        self.text.extend_from_slice(bytes);
        self.extents.resize(id, Extent::default());
        self.extents.push(Extent::new(self.text.len() - bytes.len(), self.text.len()));
    }

    /// Buckets are in the order of their hashes, so growing reads and writes both tables from start to end.
    pub fn reserve(&mut self, keys: usize) {
        if 8 * keys <= 5 * SLOTS * self.buckets.len() {
            return;
        }
        let count = (2 * keys / SLOTS + 1).max(self.buckets.len() * if self.bytes() < 1 << 20 { 4 } else { 2 });
        for old in std::mem::replace(&mut self.buckets, vec![Bucket::default(); count]) {
            for slot in (0..SLOTS).take_while(|&slot| old.ids[slot] != 0) {
                let key = Packed { low: old.lows[slot], high: old.highs[slot] };
                let mut at = home(key, count) as usize;
                while !self.buckets[at].insert(key, old.ids[slot]) {
                    at = next(at, count);
                }
            }
        }
    }
}

#[inline(always)]
fn home(key: Packed, buckets: usize) -> u32 {
    (((key.hash() >> 32) * buckets as u64) >> 32) as u32
}

#[inline(always)]
fn next(bucket: usize, buckets: usize) -> usize {
    if bucket + 1 == buckets { 0 } else { bucket + 1 }
}

/// For each short key that is in its home bucket, its id, and for any other key, that bucket; and those others' rows.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512dq+bmi2", "x86_64+avx2+bmi2"))]
fn look_at_home(buckets: &[Bucket], keys: &[Packed]) -> (Vec<u32>, Vec<u32>) {
    const LOOK_AHEAD: usize = 32;
    let (mut ids, mut left, mut count) = (vec![0; keys.len() + LOOK_AHEAD], vec![0; keys.len() + 1], 0);
    for (id, &key) in ids.iter_mut().zip(keys) {
        *id = home(key, buckets.len());
    }
    for &home in &ids[..LOOK_AHEAD] {
        prefetch(&buckets[home as usize]);
    }
    for (row, &key) in keys.iter().enumerate() {
        prefetch(&buckets[ids[row + LOOK_AHEAD] as usize]);
        let entry = buckets[ids[row] as usize].entry(key);
        let is_found = (entry != 0) & !key.is_long();
        ids[row] = std::hint::select_unpredictable(is_found, entry.wrapping_sub(1), ids[row]);
        left[count] = row as u32;
        count += usize::from(!is_found);
    }
    ids.truncate(keys.len());
    left.truncate(count);
    (ids, left)
}

/// Finds or inserts the keys of the rows in `firsts`, and leaves there only those that were new.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512dq+popcnt", "x86_64+avx2+popcnt"))]
fn settle(table: &mut Hashed, keys: &Keys, count: usize, mut found: Assigned) -> Assigned {
    let (Assigned { ids, firsts }, mut new) = (&mut found, 0);
    for at in 0..firsts.len() {
        if let Some(&later) = firsts.get(at + 8) {
            prefetch(&table.buckets[ids[later as usize] as usize]);
        }
        let row = firsts[at] as usize;
        ids[row] = match table.probe(keys, row, ids[row]) {
            Ok(id) => id,
            Err((bucket, key)) => {
                let id = count + new;
                table.buckets[bucket].insert(key, id as u32 + 1);
                if key.is_long() || keys.are_strings() {
                    table.keep_bytes(keys.bytes(row), id);
                }
                firsts[new] = row as u32;
                new += 1;
                id as u32
            }
        };
    }
    firsts.truncate(new);
    found
}

#[inline(always)]
pub fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch only warms the cache, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(item).cast());
    }
    let _ = item;
}
