//! Spark's samplers. Given the same seed they draw the same numbers in the same order, and so pick the same rows.

use std::ops::Range;

use hashbrown::HashMap;

use super::generators::{Well, XorShift};
use rdd_builtins::scalars::Generator;
use rdd_core::data::{Column, Value};
use rdd_core::errors::{Error, Result};
use rdd_core::message;
use rdd_plan::Fraction;

/// Up to this fraction, Spark draws the gaps between the rows that it keeps, and not a number for each row.
const MAX_FRACTION_FOR_GAPS: f64 = 0.4;

/// Samples one partition.
#[derive(Clone)]
pub struct Sampler {
    seed: i64,
    with_replacement: bool,
    uniform: XorShift,
    /// A generator for each mean, by its bits.
    poissons: HashMap<u64, Well>,
    /// How many rows are still to be passed over, once the first gap has been drawn.
    gap: Option<u32>,
}

impl Sampler {
    pub fn new(seed: i64, with_replacement: bool) -> Sampler {
        Sampler { seed, with_replacement, uniform: XorShift::new(seed), poissons: HashMap::new(), gap: None }
    }

    /// The rows to keep. With replacement, a row may come several times.
    pub fn draw(&mut self, rows: &Column, fraction: &Fraction) -> Result<Vec<u32>> {
        let mut kept = Vec::new();
        for row in 0..rows.len() {
            let times = match fraction {
                Fraction::Of(fraction) => self.times(*fraction),
                Fraction::Part(part) => self.falls_in(part).into(),
                Fraction::ByKey(fractions) => self.times_by_key(fraction_of(fractions, &rows.field(0).get(row))?),
            };
            kept.extend(std::iter::repeat_n(row as u32, times));
        }
        Ok(kept)
    }

    /// `BernoulliSampler` and `PoissonSampler`.
    fn times(&mut self, fraction: f64) -> usize {
        if fraction == 0.0 {
            0
        } else if fraction <= MAX_FRACTION_FOR_GAPS {
            self.times_by_gaps(fraction)
        } else if self.with_replacement {
            self.poisson(fraction)
        } else {
            (self.uniform.next_double() <= fraction).into()
        }
    }

    /// `BernoulliCellSampler`.
    fn falls_in(&mut self, part: &Range<f64>) -> bool {
        part.contains(&self.uniform.next_double())
    }

    fn times_by_key(&mut self, fraction: f64) -> usize {
        if self.with_replacement { self.poisson(fraction) } else { (self.uniform.next_double() < fraction).into() }
    }

    fn times_by_gaps(&mut self, fraction: f64) -> usize {
        let gap = self.gap.unwrap_or_else(|| self.next_gap(fraction));
        if gap > 0 {
            self.gap = Some(gap - 1);
            return 0;
        }
        let times = if self.with_replacement { self.poisson_of_at_least_one(fraction) } else { 1 };
        self.gap = Some(self.next_gap(fraction));
        times
    }

    /// The gaps are geometric.
    fn next_gap(&mut self, fraction: f64) -> u32 {
        /// Spark's guard against the logarithm of zero.
        const LEAST_DRAW: f64 = 5e-11;
        let log_of_passing_over = if self.with_replacement { -fraction } else { (-fraction).ln_1p() };
        (self.uniform.next_double().max(LEAST_DRAW).ln() / log_of_passing_over) as i32 as u32
    }

    fn poisson_of_at_least_one(&mut self, mean: f64) -> usize {
        let chance_of_none = (-mean).exp();
        let first = chance_of_none + (1.0 - chance_of_none) * self.uniform.next_double();
        1 + draws_above(chance_of_none, first, &mut self.uniform)
    }

    fn poisson(&mut self, mean: f64) -> usize {
        /// From this mean up, Commons Math has another method. A sum of smaller draws is as fair, but is not Spark's.
        const LARGE_MEAN: f64 = 40.0;
        let generator = self.poissons.entry(mean.to_bits()).or_insert_with(|| Well::new(self.seed));
        let shares = (mean / LARGE_MEAN).floor() + 1.0;
        (0..shares as usize).map(|_| draws_above((-mean / shares).exp(), 1.0, generator)).sum()
    }
}

/// Knuth's method: how many uniform numbers a product can take in before it sinks to the floor.
fn draws_above(floor: f64, mut product: f64, generator: &mut impl Generator) -> usize {
    let mut count = 0;
    loop {
        product *= generator.next_double();
        if product <= floor {
            return count;
        }
        count += 1;
    }
}

fn fraction_of(fractions: &Value, key: &Value) -> Result<f64> {
    fractions
        .map()
        .get(key)
        .map(Value::double)
        .ok_or_else(|| Error::thrown("NoSuchElementException", message!("there is no fraction for the key {key}", key)))
}

/// The partition that the first row of this one goes to in a `repartition`.
pub fn first_turn(partition: usize, targets: usize) -> i64 {
    XorShift::new(partition as i64).next_int(targets as i64) + 1
}
