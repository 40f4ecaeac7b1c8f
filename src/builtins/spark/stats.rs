//! Count, mean and variance in one pass. The arithmetic is in Spark's order, so that the last bits agree.

use crate::{Builtin, Run, declare, named};
use rdd_core::data::{Value, compare_doubles};

#[derive(Clone, Copy)]
pub struct Stats {
    pub count: f64,
    pub mean: f64,
    /// The sum of squared distances from the mean.
    pub squares: f64,
    pub min: f64,
    pub max: f64,
}

impl Stats {
    pub const EMPTY: Stats = Stats { count: 0.0, mean: 0.0, squares: 0.0, min: f64::INFINITY, max: f64::NEG_INFINITY };

    #[inline]
    pub fn add(&mut self, number: f64) {
        let distance = number - self.mean;
        self.count += 1.0;
        self.mean += distance / self.count;
        self.squares += distance * (number - self.mean);
        self.widen(number, number);
    }

    #[inline]
    fn widen(&mut self, min: f64, max: f64) {
        if min.is_nan() || (!self.min.is_nan() && compare_doubles(min, self.min).is_lt()) {
            self.min = min;
        }
        if compare_doubles(max, self.max).is_gt() {
            self.max = max;
        }
    }

    pub fn merge(mut self, other: Stats) -> Stats {
        if self.count == 0.0 || other.count == 0.0 {
            return if self.count == 0.0 { other } else { self };
        }
        let (distance, count) = (other.mean - self.mean, self.count + other.count);
        self.mean = if other.count * 10.0 < self.count {
            self.mean + distance * other.count / count
        } else if self.count * 10.0 < other.count {
            other.mean - distance * self.count / count
        } else {
            (self.mean * self.count + other.mean * other.count) / count
        };
        self.squares += other.squares + distance * distance * self.count * other.count / count;
        self.count = count;
        self.widen(other.min, other.max);
        self
    }

    pub fn variance(self) -> f64 {
        self.squares / self.count
    }

    pub fn sample_variance(self) -> f64 {
        if self.count <= 1.0 { f64::NAN } else { self.squares / (self.count - 1.0) }
    }

    pub fn of(value: &Value) -> Stats {
        let [count, mean, squares, min, max] = std::array::from_fn(|index| value.field(index + 1).double());
        Stats { count, mean, squares, min, max }
    }
}

impl From<Stats> for Value {
    fn from(stats: Stats) -> Value {
        let Stats { count, mean, squares, min, max } = stats;
        let shown = [Value::Int(count as i64), mean.into(), stats.variance().sqrt().into(), max.into(), min.into()];
        let text = crate::scalars::format(&"(count: %d, mean: %f, stdev: %f, max: %f, min: %f)".into(), &shown);
        Value::opaque(
            text.expect("the format fits its arguments").str(),
            [count, mean, squares, min, max].map(Value::Double),
        )
    }
}

pub static METHODS: &[Builtin] = declare! {
    "StatCounter.count: Long", "How many numbers there were.",
        "parallelize(List(1, 3, 5, 7)).stats().count" => "4",
        Run::rows(named!(|[this], _| Ok(Value::from(Stats::of(this).count as i64))));
    "StatCounter.mean: Double", "Their mean.",
        "parallelize(List(1, 3, 5, 7)).stats().mean" => "4.0",
        Run::rows(named!(|[this], _| Ok(Value::from(Stats::of(this).mean))));
    "StatCounter.sum: Double", "Their sum.",
        "parallelize(List(1, 3, 5, 7)).stats().sum" => "16.0",
        Run::rows(named!(|[this], _| Ok(Value::from(Stats::of(this).count * Stats::of(this).mean))));
    "StatCounter.min: Double", "The least.",
        "parallelize(List(1, 3, 5, 7)).stats().min" => "1.0",
        Run::rows(named!(|[this], _| Ok(Value::from(Stats::of(this).min))));
    "StatCounter.max: Double", "The greatest.",
        "parallelize(List(1, 3, 5, 7)).stats().max" => "7.0",
        Run::rows(named!(|[this], _| Ok(Value::from(Stats::of(this).max))));
    "StatCounter.variance: Double", "Their variance.",
        "parallelize(List(1, 3, 5, 7)).stats().variance" => "5.0",
        Run::rows(named!(|[this], _| Ok(Value::from(Stats::of(this).variance()))));
    "StatCounter.popVariance: Double", "The same as `variance`.",
        "parallelize(List(1, 3, 5, 7)).stats().popVariance" => "5.0",
        Run::rows(named!(|[this], _| Ok(Value::from(Stats::of(this).variance()))));
    "StatCounter.stdev: Double", "Their standard deviation.",
        "parallelize(List(1, 3, 5, 7)).stats().stdev" => "2.23606797749979",
        Run::rows(named!(|[this], _| Ok(Value::from(Stats::of(this).variance().sqrt()))));
    "StatCounter.popStdev: Double", "The same as `stdev`.",
        "parallelize(List(1, 3, 5, 7)).stats().popStdev" => "2.23606797749979",
        Run::rows(named!(|[this], _| Ok(Value::from(Stats::of(this).variance().sqrt()))));
    "StatCounter.sampleVariance: Double", "The variance, dividing by one less than the count.",
        "parallelize(List(1, 3, 5, 7)).stats().sampleVariance" => "6.666666666666667",
        Run::rows(named!(|[this], _| Ok(Value::from(Stats::of(this).sample_variance()))));
    "StatCounter.sampleStdev: Double", "The root of `sampleVariance`.",
        "parallelize(List(1, 3, 5, 7)).stats().sampleStdev" => "2.581988897471611",
        Run::rows(named!(|[this], _| Ok(Value::from(Stats::of(this).sample_variance().sqrt()))));
};
