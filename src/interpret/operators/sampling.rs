//! Random samples. With a seed they pick Spark's very elements.

use super::Cost::{Action as Runs, NarrowKeeping};
use super::actions::{collect, count};
use super::elements::keeping;
use super::{Call, Operator, bad_argument};
use rdd_builtins::scalars::{Generator, JavaRandom};
use rdd_builtins::{Quirk, declare};
use rdd_core::data::{Column, Flavour, List, Value};
use rdd_core::errors::Result;
use rdd_core::message;
use rdd_plan::{Fraction, Node, Op, Role, Step};

pub static OPERATORS: &[Operator] = declare! {
    "RDD[A].sample(withReplacement: Boolean, fraction: Double, seed: Int = _): RDD[A]",
    "Keeps each element with this probability, or with replacement, this many times on average.",
    "val kept = parallelize(1 to 1000) | sample false, 0.1, 7 | count\nkept > 70 && kept < 130" => "true",
    NarrowKeeping.of(sample);

    "RDD[(K, V)].sampleByKey(withReplacement: Boolean, fractions: Map[K, Double], seed: Int = _): RDD[(K, V)]",
    "Samples with a fraction for each key.",
    "parallelize(1 to 6) | keyBy _ % 2 | sampleByKey false, Map(0 -> 1.0, 1 -> 0.0) | values | collect" => "List(2, 4, 6)",
    NarrowKeeping.of(sample_by_key);

    "RDD[A].randomSplit(weights: List[Double], seed: Int = _): List[RDD[A]]",
    "Splits into RDDs that share no element, of sizes in about these proportions.",
    "parallelize(1 to 100).randomSplit(List(0.8, 0.2)).map(_.count()).sum" => "100",
    NarrowKeeping.of(random_split).with(Quirk::Gives(Flavour::Array));

    "RDD[A].takeSample(withReplacement: Boolean, num: Int, seed: Int = _): List[A]",
    "Exactly this many random elements, or all if there are fewer and none may repeat.",
    "parallelize(1 to 100).takeSample(false, 5).distinct.size" => "5",
    Runs.of(take_sample).with(Quirk::Gives(Flavour::Array)).role(Role::Draws);
};

fn check_fraction(fraction: f64, with_replacement: bool) -> Result<()> {
    let most = if with_replacement { 10_000.0 } else { 1.0 };
    if (0.0..=most).contains(&fraction) {
        Ok(())
    } else {
        Err(bad_argument(message!("a fraction must be from 0 to {most}, not {fraction}", most, fraction)))
    }
}

fn sample(call: &mut Call) -> Result<Value> {
    let (with_replacement, fraction) = (call.named("withReplacement").bool(), call.named("fraction").double());
    check_fraction(fraction, with_replacement)?;
    let seed = call.seed();
    let node = sampled(call, with_replacement, fraction, seed);
    call.done(node)
}

/// Each partition's seed is drawn from the one given.
fn sampled(call: &mut Call, with_replacement: bool, fraction: f64, seed: i64) -> Node {
    let mut random = JavaRandom::new(seed);
    let seeds = (0..call.this().partitions).map(|_| random.next_long()).collect();
    let step = Step::Sample { fraction: Fraction::Of(fraction), with_replacement, seeds };
    call.keeping(call.this(), Op::Step(step)).with_class("PartitionwiseSampledRDD")
}

/// Each partition's seed is the one given plus its index.
fn sample_step(call: &Call, fraction: Fraction, with_replacement: bool, seed: i64) -> Step {
    let seeds = (0..call.this().partitions as i64).map(|partition| seed.wrapping_add(partition)).collect();
    Step::Sample { fraction, with_replacement, seeds }
}

fn sample_by_key(call: &mut Call) -> Result<Value> {
    let with_replacement = call.named("withReplacement").bool();
    call.named("fractions")
        .map()
        .values()
        .try_for_each(|fraction| check_fraction(fraction.double(), with_replacement))?;
    let seed = call.seed();
    keeping(call, sample_step(call, Fraction::ByKey(call.arg("fractions")), with_replacement, seed))
}

fn random_split(call: &mut Call) -> Result<Value> {
    let weights: Vec<f64> = call.named("weights").list().iter().map(|weight| weight.double()).collect();
    let total: f64 = weights.iter().sum();
    if !(total > 0.0 && total.is_finite()) || weights.iter().any(|&weight| weight < 0.0) {
        return Err(bad_argument(message!("the weights must not be negative, and must not all be 0")));
    }

    let seed = call.seed();
    let mut parts = Vec::new();
    let mut start = 0.0;
    for weight in weights {
        let end = start + weight / total;
        let node = call.keeping(call.this(), Op::Step(sample_step(call, Fraction::Part(start..end), false, seed)));
        parts.push(call.typed(node, call.element())?);
        start = end;
    }
    Ok(parts.into())
}

/// Counts, samples a little more than is wanted, shuffles that, and takes the first.
fn take_sample(call: &mut Call) -> Result<Value> {
    let with_replacement = call.named("withReplacement").bool();
    let size = usize::try_from(call.named("num").int()).ok().filter(|&size| size <= 100_000_000);
    let size = size.ok_or_else(|| bad_argument(message!("the size of a sample must be from 0 to 100 million")))?;
    let mut random = JavaRandom::new(call.seed());
    let total = if size == 0 { 0 } else { count(call, call.this())?.int() as usize };

    let mut drawn = Column::EMPTY;
    if !with_replacement && size >= total && total > 0 {
        drawn = collect(call, call.this())?;
    } else if total > 0 {
        let fraction = fraction_for(size as f64, total as f64, with_replacement);
        for _ in 0..MAX_ATTEMPTS {
            let node = sampled(call, with_replacement, fraction, random.bits(32));
            drawn = collect(call, node)?;
            if drawn.len() >= size {
                break;
            }
        }
    }

    let mut order: Vec<u32> = (0..drawn.len() as u32).collect();
    random.shuffle(&mut order);
    order.truncate(size);
    Ok(List::of_column(drawn.take(&order)).into())
}

/// One in ten thousand falls short, so only an RDD that has shrunk since it was counted can use these up.
const MAX_ATTEMPTS: usize = 100;

/// A fraction that gives at least `size` of `total` elements, with a chance of 99.99%.
fn fraction_for(size: f64, total: f64, with_replacement: bool) -> f64 {
    if with_replacement {
        let deviations = if size < 6.0 {
            12.0
        } else if size < 16.0 {
            9.0
        } else {
            6.0
        };
        return (size + deviations * size.sqrt()) / total;
    }
    let fraction = size / total;
    let margin = -(1e-4f64.ln()) / total;
    (fraction + margin + (margin * margin + 2.0 * margin * fraction).sqrt()).clamp(1e-10, 1.0)
}
