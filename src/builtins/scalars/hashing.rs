//! `##`, and `scala.util.hashing.MurmurHash3`, with which courses build Bloom filters and MinHash signatures.

use super::lift::lift;
use super::strings::collect_bytes;
use crate::{Builtin, Quirk, declare, looks};
use rdd_core::data::{Value, nested_hash};

/// Scala's default seeds.
const STRING_SEED: u32 = 0xf7ca_7fd2;
const ARRAY_SEED: u32 = 0x3c07_4a61;

pub static BUILTINS: &[Builtin] = declare! {
    "A.## : Int", "", "" => "",
        looks!(|[this]| Ok(Value::Int(nested_hash(this).cast_signed().into()))).with(Quirk::Hashes);
    "static MurmurHash3.stringHash(text: String, seed: Int = _): Int",
        "Scala's 32-bit MurmurHash3 of `text`. Each `seed` selects a different hash function.",
        r#"MurmurHash3.stringHash("abc", 1)"# => "-602465801",
        lift!(|text: &str, seed: Option<i64>| hash_string(text, seed.map_or(STRING_SEED, |seed| seed as u32)));
    "static MurmurHash3.bytesHash(bytes: Array[Byte], seed: Int = _): Int", "", "" => "",
        looks!(|[bytes, seed]| {
            let seed = seed.given().map_or(ARRAY_SEED, |seed| seed.int() as u32);
            Ok(hash_bytes(&collect_bytes(bytes), seed).into())
        });
};

/// Each block is two UTF-16 code units, and the length is counted in code units.
fn hash_string(text: &str, seed: u32) -> i64 {
    let mut units = text.encode_utf16().map(u32::from);
    let (mut hash, mut length) = (seed, 0);
    while let Some(first) = units.next() {
        let Some(second) = units.next() else { return finalize_hash(hash, first, length + 1) };
        hash = mix_block(hash, first << 16 | second);
        length += 2;
    }
    finalize_hash(hash, 0, length)
}

fn hash_bytes(bytes: &[u8], seed: u32) -> i64 {
    let (blocks, tail) = bytes.as_chunks();
    let hash = blocks.iter().copied().map(u32::from_le_bytes).fold(seed, mix_block);
    let tail = tail.iter().rfold(0, |block, &byte| block << 8 | u32::from(byte));
    finalize_hash(hash, tail, bytes.len())
}

fn scramble_block(block: u32) -> u32 {
    block.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593)
}

fn mix_block(hash: u32, block: u32) -> u32 {
    (hash ^ scramble_block(block)).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
}

/// `tail` is the last, incomplete block, or 0 if there is none.
fn finalize_hash(hash: u32, tail: u32, length: usize) -> i64 {
    let hash = hash ^ scramble_block(tail) ^ length as u32;
    let hash = (hash ^ (hash >> 16)).wrapping_mul(0x85eb_ca6b);
    let hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
    (hash ^ (hash >> 16)).cast_signed().into()
}
