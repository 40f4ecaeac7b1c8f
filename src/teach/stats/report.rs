//! A job's record, as text for 80 columns.

use std::cmp::Reverse;
use std::time::Duration;

use super::keys::HotKeys;
use super::record::{Job, StageRecord};
use crate::teach::wording::literal;
use rdd_core::draw::sized;
use rdd_core::draw::{bar, right_aligned, table};
use rdd_core::language::{Message, grouped};
use rdd_core::{counted, message, say};
use rdd_plan::Origin;

const MAX_BARS: usize = 12;
const BAR_COLUMNS: u64 = 40;

pub fn whole(job: &Job, is_measured: bool) -> String {
    let took = |time| is_measured.then(|| Message::verbatim(time_text(time)));
    let (number, Origin { operator, place, .. }) = (job.number, &job.origin);
    let title = message!("job {number}: {operator} at {place}", number, operator, place);
    let stages = counted!(job.stages.len(), "stage");
    let stages = match job.stages.iter().filter(|stage| stage.is_skipped).count() {
        0 => stages,
        skipped => message!("{stages} ({skipped} skipped)", stages, skipped),
    };
    let failed = (!job.succeeded).then_some(message!("failed"));
    let heading = Message::list([title, stages].into_iter().chain(took(job.time)).chain(failed));
    let describe = |stage: &StageRecord| {
        let work = Message::list([tasks(stage)].into_iter().chain(took(stage.time)));
        format!("{}\n{}", work.said(), details(stage, is_measured))
    };
    format!("{}\n{}", heading.said(), each_stage(job, describe))
}

/// A line for each stage, to show how little a job had to compute again.
pub fn work_done(job: &Job) -> String {
    each_stage(job, |stage| {
        let tasks = tasks(stage);
        let line = match cache_use(stage) {
            Some(cache) => say!("ran {tasks}; {cache}", tasks, cache),
            None => say!("ran {tasks}", tasks),
        };
        line + "\n"
    })
}

/// Of many stages, the first and last few. `describe` gives the rest of a stage's text.
fn each_stage(job: &Job, describe: impl Fn(&StageRecord) -> String) -> String {
    let left_out = job.left_out();
    let text = |(number, stage): (usize, &StageRecord)| match stage.is_skipped {
        _ if left_out.contains(&number) => match number == left_out.start {
            true => say!("… {stages} left out", stages = counted!(left_out.len(), "stage")) + "\n",
            false => String::new(),
        },
        true => {
            say!(
                "stage {number} (… {operators}): skipped, its shuffle output was kept",
                number,
                operators = operators(stage)
            ) + "\n"
        }
        false => {
            say!("stage {number} ({operators}): {work}", number, operators = operators(stage), work = describe(stage))
        }
    };
    job.stages.iter().enumerate().map(text).collect()
}

fn operators(stage: &StageRecord) -> String {
    match &stage.operators[..] {
        [first, second, _, _, .., last] => format!("{first} | {second} | … | {last}"),
        all => all.join(" | "),
    }
}

fn tasks(stage: &StageRecord) -> Message {
    let all = counted!(stage.partitions, "task");
    if stage.tasks.len() == stage.partitions {
        all
    } else {
        message!("{some} of {all}", some = grouped(stage.tasks.len() as u64), all)
    }
}

fn details(stage: &StageRecord, is_measured: bool) -> String {
    let facts = [read(stage), cache_use(stage), shuffled(stage, is_measured), spilled(stage)].into_iter().flatten();
    let lines = facts.chain(bars(&stage.tasks)).chain(stage.hot.as_ref().and_then(hot_keys));
    lines.map(|line| format!("  {line}\n")).collect()
}

fn read(StageRecord { total, .. }: &StageRecord) -> Option<String> {
    let own = with_size(counted!(total.rows_read, "record"), total.bytes_read);
    let moved = counted!(total.rows_from_shuffle, "shuffled record");
    match (total.rows_read, total.rows_from_shuffle) {
        (0, 0) => None,
        (_, 0) => Some(say!("read {records}", records = own)),
        (0, _) => Some(say!("read {records}", records = moved)),
        _ => Some(say!("read {own} and {moved}", own, moved)),
    }
}

fn with_size(records: Message, bytes: u64) -> Message {
    if bytes > 0 { message!("{records} ({size})", records, size = sized(bytes as usize)) } else { records }
}

fn cache_use(StageRecord { total, .. }: &StageRecord) -> Option<String> {
    let (hits, misses) = (total.cache_hits, total.cache_misses);
    (hits + misses > 0)
        .then(|| say!("cache: {hits}, {misses} computed", hits = counted!(hits, "hit"), misses = grouped(misses)))
}

fn shuffled(StageRecord { total, combines, .. }: &StageRecord, is_measured: bool) -> Option<String> {
    let bytes = if is_measured { total.bytes_to_shuffle } else { 0 };
    let records = with_size(counted!(total.rows_to_shuffle, "record"), bytes);
    (total.rows_to_shuffle > 0).then(|| match combines {
        true => say!("shuffled {records}, combined from {before}", records, before = grouped(total.rows_out)),
        false => say!("shuffled {records}", records),
    })
}

fn spilled(StageRecord { total, .. }: &StageRecord) -> Option<String> {
    (total.bytes_spilled > 0).then(|| say!("spilled {size} to disk", size = sized(total.bytes_spilled as usize)))
}

/// Of many partitions, the largest.
fn bars(tasks: &[(usize, u64)]) -> Vec<String> {
    let mut shown = tasks.to_vec();
    shown.sort_by_key(|(_, records)| Reverse(*records));
    let (most, rest) =
        (shown.first().map_or(1, |largest| largest.1.max(1)), shown.split_off(MAX_BARS.min(shown.len())));
    shown.sort_unstable();
    let row = |&(partition, records): &(usize, u64)| {
        let whole_columns = (records * BAR_COLUMNS / most) as f64;
        let bar = bar(if records > 0 { whole_columns.max(f64::MIN_POSITIVE) } else { 0.0 });
        [say!("partition {partition}", partition), bar, right_aligned(&grouped(records), grouped(most).len())]
    };
    let others = rest.first().map(|&(_, largest)| {
        say!(
            "and {more} more, each of at most {records}",
            more = grouped(rest.len() as u64),
            records = counted!(largest, "record")
        )
    });
    table(&shown.iter().map(row).collect::<Vec<_>>()).lines().map(String::from).chain(others).collect()
}

fn hot_keys(hot @ HotKeys { total, .. }: &HotKeys) -> Option<String> {
    let text = |(key, count): &(_, u64)| {
        let count_text = if hot.is_exact { format!(" {}", grouped(*count)) } else { String::new() };
        format!("{}{count_text} ({:.0}%)", literal(key), 100.0 * *count as f64 / *total as f64)
    };
    let keys: Vec<_> = hot.keys.iter().filter(|(_, count)| count * 100 >= *total).map(text).collect();
    (!keys.is_empty()).then(|| match hot.is_exact {
        true => say!("hottest keys: {keys}", keys = keys.join(", ")),
        false => say!("hottest keys, by a sample: {keys}", keys = keys.join(", ")),
    })
}

fn time_text(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds => format!("{:.1} ms", seconds * 1e3),
    }
}
