//! Evenly spaced integers. A shuffle by hash into n partitions leaves the integer keys of each partition n apart, so
//! an index needs a slot only for every n-th number.

use multiversion::multiversion;

/// Numbers `first`, `first + step`, and so on.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    first: i64,
    step: u64,
    /// What undoes a multiplication by the odd part of the step, in arithmetic that wraps.
    inverse: u64,
}

impl Grid {
    pub fn new(first: i64, step: u64) -> Grid {
        let odd = step >> step.trailing_zeros();
        // Newton's method: each round doubles the number of bits that are right.
        let improve = |guess: u64, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess)));
        Grid { first, step, inverse: (0..5).fold(odd, improve) }
    }

    /// How many steps a number is from the first. No two numbers get the same, and one off the grid gets a huge one.
    #[inline(always)]
    pub fn place(self, number: i64) -> u64 {
        let distance = number.wrapping_sub(self.first).cast_unsigned();
        distance.wrapping_mul(self.inverse).rotate_right(self.step.trailing_zeros())
    }
}

/// What is known of some integers: their bounds, and the greatest step that they are all apart by.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    low: i64,
    high: i64,
    /// 0 until two numbers differ.
    step: u64,
}

/// With a longer step, a grid might wrap around.
const MAX_STEP: u64 = 1 << 24;

impl Spread {
    pub fn of(number: i64) -> Spread {
        Spread { low: number, high: number, step: 0 }
    }

    pub fn widen(&mut self, numbers: &[i64]) {
        let (low, high) = bounds((self.low, self.high), numbers);
        let mut step = greatest_common_divisor(self.step, self.low.abs_diff(low));
        if step == 0 || (step > 1 && greatest_place(Grid::new(low, step), numbers) > u64::MAX / step) {
            step = numbers.iter().fold(step, |step, number| greatest_common_divisor(step, number.abs_diff(low)));
        }
        *self = Spread { low, high, step };
    }

    fn step(self) -> u64 {
        if (1..=MAX_STEP).contains(&self.step) { self.step } else { 1 }
    }

    /// How many places it takes to hold them all.
    pub fn width(self) -> usize {
        usize::try_from(self.high.abs_diff(self.low) / self.step()).unwrap_or(usize::MAX).saturating_add(1)
    }

    /// A grid with so many places to spare before the least.
    pub fn grid(self, room: usize) -> Grid {
        Grid::new(self.low.wrapping_sub_unsigned(room as u64 * self.step()), self.step())
    }

    pub fn fits(self, grid: Grid, places: usize) -> bool {
        let (first, last) = (grid.place(self.low), grid.place(self.high));
        grid.step == self.step() && first <= last && last < places as u64
    }
}

fn greatest_common_divisor(mut a: u64, mut b: u64) -> u64 {
    while a > 1 {
        (a, b) = (b % a, a);
    }
    if a == 1 { 1 } else { b }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512dq", "x86_64+avx2"))]
fn bounds(start: (i64, i64), numbers: &[i64]) -> (i64, i64) {
    numbers.iter().fold(start, |(low, high), &number| (low.min(number), high.max(number)))
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512dq", "x86_64+avx2"))]
fn greatest_place(grid: Grid, numbers: &[i64]) -> u64 {
    numbers.iter().fold(0, |greatest, &number| greatest.max(grid.place(number)))
}
