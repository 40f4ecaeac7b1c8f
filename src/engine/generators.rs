//! The sources of random bits that Spark samples with, and a mixer for the engine's own choices.

use rdd_builtins::scalars::Generator;
use rdd_core::data::murmur_of_long;

/// One well-mixed number from several (SplitMix64).
#[inline]
pub fn mixed<const N: usize>(numbers: [u64; N]) -> u64 {
    numbers.into_iter().fold(0u64, |state, number| {
        let z = (state ^ number).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    })
}

/// Spark's `XORShiftRandom`.
#[derive(Clone)]
pub struct XorShift(u64);

impl XorShift {
    /// The seed is hashed, so that neighbouring seeds give unrelated numbers.
    pub fn new(seed: i64) -> XorShift {
        /// Scala's seed for hashing an array.
        const ARRAY_SEED: u32 = 0x3c07_4a61;
        let low = murmur_of_long(seed, ARRAY_SEED);
        let high = murmur_of_long(seed, low);
        XorShift(u64::from(high) << 32 | u64::from(low))
    }
}

impl Generator for XorShift {
    #[inline]
    fn bits(&mut self, count: u32) -> i64 {
        self.0 ^= self.0 << 21;
        self.0 ^= self.0 >> 35;
        self.0 ^= self.0 << 4;
        i64::from((self.0 & ((1 << count) - 1)) as i32)
    }
}

/// WELL19937c, by Panneton, L'Ecuyer and Matsumoto. Spark's Poisson numbers come from it, by way of Commons Math.
#[derive(Clone)]
pub struct Well {
    words: Vec<u32>,
    index: usize,
}

const WELL_WORDS: usize = 624;

impl Well {
    pub fn new(seed: i64) -> Well {
        let mut words = vec![(seed >> 32) as u32, seed as u32];
        for index in 2..WELL_WORDS {
            let earlier = i64::from(words[index - 2] as i32);
            words.push((1_812_433_253i64.wrapping_mul(earlier ^ (earlier >> 30)) + index as i64) as u32);
        }
        Well { words, index: 0 }
    }
}

impl Generator for Well {
    fn bits(&mut self, count: u32) -> i64 {
        const TOP: u32 = 1 << 31;
        let place = |ahead: usize| (self.index + ahead) % WELL_WORDS;
        let (last, last_but_one) = (place(WELL_WORDS - 1), place(WELL_WORDS - 2));
        let [v0, v1, v2, v3] = [0, 70, 179, 449].map(|ahead| self.words[place(ahead)]);

        let z0 = (self.words[last] & TOP) ^ (self.words[last_but_one] & !TOP);
        let z1 = (v0 ^ (v0 << 25)) ^ (v1 ^ (v1 >> 27));
        let z2 = (v2 >> 9) ^ (v3 ^ (v3 >> 1));
        let z3 = z1 ^ z2;
        let mut z4 = z0 ^ (z1 ^ (z1 << 9)) ^ (z2 ^ (z2 << 21)) ^ (z3 ^ (z3 >> 21));

        self.words[self.index] = z3;
        self.words[last] = z4;
        self.words[last_but_one] &= TOP;
        self.index = last;

        z4 ^= (z4 << 7) & 0xe46e_1700;
        z4 ^= (z4 << 15) & 0x9b86_8000;
        i64::from((z4 >> (32 - count)) as i32)
    }

    /// Commons Math takes one bit fewer than Java.
    fn next_double(&mut self) -> f64 {
        (self.bits(26) << 26 | self.bits(26)) as f64 / (1i64 << 52) as f64
    }
}
