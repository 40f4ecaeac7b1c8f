//! `java.util.TimeZone`: its IDs, display names and offsets, and the machine's default zone.
//!
//! Each line of `zone_names.tsv` has the four English names that JDK 17 reports for a group of zones (standard time,
//! long and short, then daylight time), and then their IDs. An ambiguous name is parsed as the first zone that has it.

use std::borrow::Cow;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use web_time::SystemTime;

use crate::scalars::lift::Compiled;
use crate::scalars::locale::FULL;
use crate::scalars::time::zones::{clock_at, nearest_timestamp};
use rdd_core::errors::{Error, Result};
use rdd_core::message;

const HOUR_MILLIS: i64 = 3_600_000;
/// Before 1900, `java.util.TimeZone` applies a zone's present standard offset.
const START_OF_1900: i64 = -2_208_988_800_000;
/// A time in 2100, when only a zone's recurring rules apply.
const FUTURE_MILLIS: i64 = 4_102_444_800_000;

/// Java's three-letter IDs.
const SHORT_IDS: [(&str, &str); 28] = [
    ("ACT", "Australia/Darwin"),
    ("AET", "Australia/Sydney"),
    ("AGT", "America/Argentina/Buenos_Aires"),
    ("ART", "Africa/Cairo"),
    ("AST", "America/Anchorage"),
    ("BET", "America/Sao_Paulo"),
    ("BST", "Asia/Dhaka"),
    ("CAT", "Africa/Harare"),
    ("CNT", "America/St_Johns"),
    ("CST", "America/Chicago"),
    ("CTT", "Asia/Shanghai"),
    ("EAT", "Africa/Addis_Ababa"),
    ("ECT", "Europe/Paris"),
    ("EST", "Etc/GMT+5"),
    ("HST", "Etc/GMT+10"),
    ("IET", "America/Indiana/Indianapolis"),
    ("IST", "Asia/Kolkata"),
    ("JST", "Asia/Tokyo"),
    ("MIT", "Pacific/Apia"),
    ("MST", "Etc/GMT+7"),
    ("NET", "Asia/Yerevan"),
    ("NST", "Pacific/Auckland"),
    ("PLT", "Asia/Karachi"),
    ("PNT", "America/Phoenix"),
    ("PRT", "America/Puerto_Rico"),
    ("PST", "America/Los_Angeles"),
    ("SST", "Pacific/Guadalcanal"),
    ("VST", "Asia/Ho_Chi_Minh"),
];

pub struct NameGroup {
    /// Long standard, short standard, long daylight and short daylight.
    pub names: [&'static str; 4],
    ids: &'static str,
}

impl NameGroup {
    pub fn get_ids(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.ids.split(' ')
    }
}

pub static NAME_GROUPS: LazyLock<Vec<NameGroup>> = LazyLock::new(|| {
    let parse_line = |line: &'static str| {
        let mut cells = line.split('\t');
        NameGroup { names: [(); 4].map(|()| cells.next().unwrap_or_default()), ids: cells.next().unwrap_or_default() }
    };
    include_str!("zone_names.tsv").lines().map(parse_line).collect()
});

/// It is computed on first use, so a script without dates never reads the machine's zone.
pub static DEFAULT_ZONE_ID: LazyLock<String> = LazyLock::new(|| {
    let variable = std::env::var("TZ").ok().filter(|value| !value.is_empty());
    if let Some(zone) = variable.as_deref().and_then(|id| Zone::find(id.trim_start_matches(':'))) {
        return zone.id;
    }
    let Ok(rules) = TimeZone::try_system() else { return "GMT".into() };
    let id = rules.iana_name().or_else(|| if variable.is_none() { identify_rules(&rules) } else { None });
    // For a POSIX rule such as `CST-8`, Java keeps only the present offset.
    id.map(String::from).unwrap_or_else(|| match to_millis(rules.to_offset(nearest_timestamp(get_current_millis()))) {
        0 => "GMT".into(),
        offset => format_custom_id(offset),
    })
});

/// Finds a zone with the same offsets since 1970, for an `/etc/localtime` that is a copy and so has no name.
fn identify_rules(rules: &TimeZone) -> Option<&'static str> {
    fn list_offsets(rules: &TimeZone) -> impl Iterator<Item = (Timestamp, Offset)> {
        const END_OF_2022: i64 = 1_672_531_200;
        let transitions = rules.following(Timestamp::UNIX_EPOCH).map(|change| (change.timestamp(), change.offset()));
        let initial = (Timestamp::UNIX_EPOCH, rules.to_offset(Timestamp::UNIX_EPOCH));
        // Later transitions may differ between the machine's database and the bundled one.
        std::iter::once(initial).chain(transitions.take_while(|(time, _)| time.as_second() < END_OF_2022))
    }
    let mut ids = std::iter::once("UTC").chain(NAME_GROUPS.iter().flat_map(NameGroup::get_ids));
    ids.find(|id| TimeZone::get(id).is_ok_and(|known| list_offsets(&known).eq(list_offsets(rules))))
}

pub fn get_current_millis() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64
}

/// All offsets are in milliseconds.
pub struct Zone {
    pub id: String,
    rules: TimeZone,
    /// The present offset of standard time.
    pub raw_offset: i64,
    /// What daylight time adds at present, or 0 if the zone no longer has it.
    pub daylight_saving: i64,
    pub names: Option<&'static [&'static str; 4]>,
}

impl Compiled for Zone {
    /// As in Java, an unknown `id` means GMT.
    fn compile(id: &str) -> Result<Zone> {
        // Java knows these obsolete zones, but the database no longer has them.
        if id.starts_with("SystemV/") {
            return Err(Error::new(message!("the time zone {id} is unsupported", id)));
        }
        Ok(Zone::find(id).unwrap_or_else(|| Zone::new("GMT".into(), TimeZone::UTC)))
    }
}

impl Zone {
    fn new(id: String, rules: TimeZone) -> Zone {
        let seasons =
            [0, 182 * 24 * HOUR_MILLIS].map(|shift| rules.to_offset(nearest_timestamp(FUTURE_MILLIS + shift)));
        let [january, july] = seasons.map(to_millis);
        let names = NAME_GROUPS.iter().find(|group| group.get_ids().any(|known| known == id)).map(|group| &group.names);
        Zone { id, rules, raw_offset: january.min(july), daylight_saving: (january - july).abs(), names }
    }

    pub fn find(id: &str) -> Option<Zone> {
        let database_id = SHORT_IDS.iter().find(|(short_id, _)| *short_id == id).map_or(id, |(_, full_id)| full_id);
        if let Some(offset) = parse_custom_id(id) {
            let rules = TimeZone::fixed(Offset::from_seconds((offset / 1000) as i32).ok()?);
            return Some(Zone::new(format_custom_id(offset), rules));
        }
        Some(Zone::new(id.into(), find_rules(database_id)?))
    }

    pub fn get_offset(&self, millis: i64) -> i64 {
        if millis < START_OF_1900 {
            self.raw_offset
        } else {
            to_millis(self.rules.to_offset(nearest_timestamp(reduce_to_supported_years(millis))))
        }
    }

    /// The part of the offset at `millis` that is due to daylight time.
    pub fn get_daylight_offset(&self, millis: i64) -> i64 {
        let timestamp = nearest_timestamp(reduce_to_supported_years(millis));
        let info = self.rules.to_offset_info(timestamp);
        if millis < START_OF_1900 || !info.dst().is_dst() {
            return 0;
        }
        // The database does not store the saving, so it is derived from the preceding standard offset.
        let standard = self.rules.preceding(timestamp).find(|transition| !transition.dst().is_dst());
        let saving = standard.map(|standard| to_millis(info.offset()) - to_millis(standard.offset()));
        saving.filter(|saving| (1..=2 * HOUR_MILLIS).contains(saving)).unwrap_or(HOUR_MILLIS)
    }

    /// Returns an instant whose offset applies to `wall_millis`. That is the offset before the transition for a skipped
    /// wall time, and the offset after it for a repeated one.
    pub fn find_instant_for_wall_time(&self, wall_millis: i64) -> i64 {
        let Some(local) = clock_at(reduce_to_supported_years(wall_millis), Offset::UTC) else { return wall_millis };
        match self.rules.to_ambiguous_timestamp(local).offset() {
            AmbiguousOffset::Unambiguous { offset: after }
            | AmbiguousOffset::Gap { after, .. }
            | AmbiguousOffset::Fold { after, .. } => wall_millis.saturating_sub(to_millis(after)),
        }
    }

    pub fn get_display_name(&self, is_daylight: bool, width: usize) -> Cow<'static, str> {
        match self.names {
            Some(names) => names[2 * usize::from(is_daylight) + usize::from(width != FULL)].into(),
            None => format_custom_id(self.raw_offset + if is_daylight { self.daylight_saving } else { 0 }).into(),
        }
    }
}

/// Java's IDs are case-sensitive, and those of `jiff` are not.
pub fn find_rules(id: &str) -> Option<TimeZone> {
    TimeZone::get(id).ok().filter(|rules| rules.iana_name() == Some(id))
}

/// `jiff` ends with the year 9999. The calendar, and so each recurring rule, repeats every 400 years.
fn reduce_to_supported_years(millis: i64) -> i64 {
    const CYCLE_MILLIS: i64 = 146_097 * 24 * HOUR_MILLIS;
    if millis < FUTURE_MILLIS { millis } else { FUTURE_MILLIS + (millis - FUTURE_MILLIS) % CYCLE_MILLIS }
}

fn to_millis(offset: Offset) -> i64 {
    1000 * i64::from(offset.seconds())
}

/// Parses `GMT+8`, `GMT+0800` or `GMT+08:00`.
fn parse_custom_id(id: &str) -> Option<i64> {
    let signed = id.strip_prefix("GMT")?;
    let digits = signed.strip_prefix(['+', '-']).filter(|digits| digits.is_ascii())?;
    let (hours, minutes) = match digits.split_once(':') {
        Some((hours, minutes)) => (hours.len() <= 2 && minutes.len() == 2).then_some((hours, minutes))?,
        None if digits.len() <= 2 => (digits, "0"),
        None => digits.split_at(digits.len() - 2),
    };
    let parse_below = |digits: &str, limit| {
        digits.parse::<i64>().ok().filter(|number| *number < limit && digits.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let offset = 60_000 * (60 * parse_below(hours, 24)? + parse_below(minutes, 60)?);
    Some(if signed.starts_with('-') { -offset } else { offset })
}

fn format_custom_id(offset: i64) -> String {
    let minutes = offset.abs() / 60_000;
    format!("GMT{}{:02}:{:02}", if offset < 0 { '-' } else { '+' }, minutes / 60, minutes % 60)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_without_a_name_are_identified_by_their_offsets() {
        for id in ["UTC", "Asia/Shanghai", "America/New_York"] {
            assert_eq!(identify_rules(&TimeZone::get(id).unwrap()), Some(id));
        }
        assert_eq!(identify_rules(&TimeZone::posix("ABC-1:23").unwrap()), None);
    }
}
