//! Testing many bytes at once.

use wide::u8x16;

#[inline(always)]
pub fn among<const N: usize>(lane: u8x16, wanted: [u8; N]) -> u8x16 {
    wanted.into_iter().fold(u8x16::splat(0), |hits, byte| hits | lane.simd_eq(u8x16::splat(byte)))
}

/// The first byte from `at` on that passes a test made on 16 at a time, or else the end.
#[inline(always)]
pub fn first_of(bytes: &[u8], mut at: usize, test: impl Fn(u8x16) -> u8x16) -> usize {
    let hits = |lane: [u8; 16]| test(u8x16::from_array(lane)).to_bitmask();
    while let Some(&lane) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        match hits(lane) {
            0 => at += 16,
            mask => return at + mask.trailing_zeros() as usize,
        }
    }
    bytes.len().min(at + hits(padded(&bytes[at..])).trailing_zeros() as usize)
}

#[cold]
fn padded(rest: &[u8]) -> [u8; 16] {
    let mut lane = [0; 16];
    lane[..rest.len()].copy_from_slice(rest);
    lane
}

/// A bit for each byte that passes the test.
#[inline(always)]
pub fn mask(block: &[u8; 64], test: impl Fn(u8x16) -> u8x16) -> u64 {
    let lanes = block.as_chunks().0.iter().map(|&lane| test(u8x16::from_array(lane)).to_bitmask());
    lanes.rfold(0, |mask, lane| mask << 16 | u64::from(lane))
}
