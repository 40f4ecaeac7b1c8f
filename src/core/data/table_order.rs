//! The orders in which Spark's, Scala's and Java's hash tables give back their keys. Scala mode follows them.
//!
//! Each takes the keys' hash codes in the order first seen, and gives their places in that list, rearranged.

use super::java_hash::murmur_of_int;

/// Spark's AppendOnlyMap: open addressing, with ever longer steps. It doubles once it is seven tenths full.
pub fn append_only_map(hashes: &[u32]) -> Vec<u32> {
    const FIRST_SLOTS: usize = 64;
    let put = |slots: &mut [Option<u32>], key: u32| {
        let mask = slots.len() - 1;
        let mut at = murmur_of_int(hashes[key as usize]) as usize & mask;
        for step in 1.. {
            if slots[at].is_none() {
                break;
            }
            at = (at + step) & mask;
        }
        slots[at] = Some(key);
    };
    let mut slots = vec![None; FIRST_SLOTS];
    for key in 0..hashes.len() {
        put(&mut slots, key as u32);
        if key + 1 > slots.len() * 7 / 10 {
            let mut larger = vec![None; 2 * slots.len()];
            slots.into_iter().flatten().for_each(|key| put(&mut larger, key));
            slots = larger;
        }
    }
    slots.into_iter().flatten().collect()
}

/// A table with a chain for each slot. Scala keeps a chain sorted by hash, and Java in the order added.
pub fn chained(hashes: &[u32], slots: usize, sorts_chains: bool) -> Vec<u32> {
    let mut order: Vec<u32> = (0..hashes.len() as u32).collect();
    order.sort_by_key(|&key| {
        let spread = hashes[key as usize] ^ (hashes[key as usize] >> 16);
        (spread as usize & (slots - 1), if sorts_chains { spread as i32 } else { 0 })
    });
    order
}

/// How many slots such a table has once it is no more than three quarters full.
pub fn slots_for(keys: usize) -> usize {
    (keys * 4).div_ceil(3).next_power_of_two().max(16)
}

/// Scala's immutable HashMap and HashSet: a tree that branches on five bits of the hash at each level.
pub fn trie(hashes: &[u32]) -> Vec<u32> {
    let improved = |hash: u32| {
        let hash = hash.wrapping_add(!(hash << 9));
        let hash = hash ^ (hash >> 14);
        let hash = hash.wrapping_add(hash << 4);
        hash ^ (hash >> 10)
    };
    let mut keys: Vec<(u32, u32)> = hashes.iter().map(|&hash| improved(hash)).zip(0..).collect();
    let mut order = Vec::with_capacity(keys.len());
    visit_node(&mut keys, 0, &mut order);
    order
}

/// A node gives the keys that are alone in their branch, and then those of each branch that has more.
fn visit_node(keys: &mut [(u32, u32)], shift: u32, order: &mut Vec<u32>) {
    const BITS: u32 = 5;
    if shift >= u32::BITS {
        return order.extend(keys.iter().map(|&(_, place)| place));
    }
    let branch = |&(hash, _): &(u32, u32)| (hash >> shift) % (1 << BITS);
    keys.sort_by_key(branch);
    order.extend(keys.chunk_by(|a, b| branch(a) == branch(b)).filter(|run| run.len() == 1).map(|run| run[0].1));
    for run in keys.chunk_by_mut(|a, b| branch(a) == branch(b)).filter(|run| run.len() > 1) {
        visit_node(run, shift + BITS, order);
    }
}
