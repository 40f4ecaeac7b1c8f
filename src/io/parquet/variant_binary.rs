//! Parquet's binary encoding of a Variant, as JSON text. Each function returns `None` for malformed bytes.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::from_arrow::format_uuid;
use rdd_builtins::formats::push_json;
use rdd_core::data::dates::{self, Local};
use rdd_core::data::stack::deeper;
use rdd_core::data::{Value, decimal};

/// The JSON text of each field of an object. A Variant's fields are ordered by name.
pub type Members = BTreeMap<String, String>;

const MICROS_PER_SECOND: i64 = 1_000_000;
const NANOS_PER_SECOND: i64 = 1_000_000_000;
const MAX_DEPTH: usize = 512;

/// The basic types, in the low two bits of a value's first byte.
const PRIMITIVE: u8 = 0;
const SHORT_STRING: u8 = 1;
const OBJECT: u8 = 2;

pub struct Decoder<'a> {
    /// The dictionary of field names.
    name_offsets: Integers<'a>,
    names: &'a [u8],
    /// Offsets that overlap could expand a few bytes exponentially, so no more bytes are decoded than there are.
    remaining_bytes: usize,
    depth: usize,
}

/// Unsigned little-endian integers of `width` bytes.
#[derive(Clone, Copy)]
struct Integers<'a> {
    bytes: &'a [u8],
    width: usize,
}

impl<'a> Integers<'a> {
    fn split_off(input: &mut &'a [u8], count: usize, width: usize) -> Option<Integers<'a>> {
        Some(Integers { bytes: input.split_off(..count.checked_mul(width)?)?, width })
    }

    fn get(self, index: usize) -> Option<usize> {
        let bytes = self.bytes.chunks_exact(self.width).nth(index)?;
        Some(bytes.iter().rfold(0, |integer, &byte| integer << 8 | usize::from(byte)))
    }
}

fn read_unsigned(input: &mut &[u8], width: usize) -> Option<usize> {
    Integers::split_off(input, 1, width)?.get(0)
}

fn read_signed(input: &mut &[u8], width: usize) -> Option<i128> {
    let (&high, low) = input.split_off(..width)?.split_last()?;
    Some(low.iter().rfold(i128::from(high.cast_signed()), |integer, &byte| integer << 8 | i128::from(byte)))
}

/// A byte count, in the low two bits.
fn get_width(bits: u8) -> usize {
    usize::from(bits & 3) + 1
}

impl<'a> Decoder<'a> {
    pub fn new(mut metadata: &'a [u8], value: &[u8]) -> Option<Decoder<'a>> {
        const VERSION: u8 = 1;
        let width = get_width(metadata.split_off_first().filter(|&header| header & 0xf == VERSION)? >> 6);
        let name_count = read_unsigned(&mut metadata, width)?;
        let name_offsets = Integers::split_off(&mut metadata, name_count.checked_add(1)?, width)?;
        Some(Decoder { name_offsets, names: metadata, remaining_bytes: value.len(), depth: 0 })
    }

    /// Appends the value at the start of `encoded`.
    pub fn push_value(&mut self, encoded: &[u8], out: &mut String) -> Option<()> {
        let (&first, mut input) = encoded.split_first()?;
        match first & 3 {
            PRIMITIVE => push_primitive(first >> 2, &mut input, out)?,
            SHORT_STRING => push_text(input.split_off(..usize::from(first >> 2))?, out)?,
            OBJECT => push_object(&self.read_members(encoded)?, out),
            _ => {
                let count = read_unsigned(&mut input, if first & 0x10 == 0 { 1 } else { 4 })?;
                let items = self.read_children(input, count, get_width(first >> 2))?;
                out.extend(["[", &items.join(","), "]"]);
            }
        }
        self.remaining_bytes = self.remaining_bytes.checked_sub(encoded.len() - input.len())?;
        Some(())
    }

    pub fn read_members(&mut self, object: &[u8]) -> Option<Members> {
        let (&first, mut input) = object.split_first().filter(|(first, _)| *first & 3 == OBJECT)?;
        let count = read_unsigned(&mut input, if first & 0x40 == 0 { 1 } else { 4 })?;
        let ids = Integers::split_off(&mut input, count, get_width(first >> 4))?;
        let values = self.read_children(input, count, get_width(first >> 2))?;
        values
            .into_iter()
            .enumerate()
            .map(|(index, json)| Some((self.get_name(ids.get(index)?)?.into(), json)))
            .collect()
    }

    fn get_name(&self, id: usize) -> Option<&str> {
        str::from_utf8(self.names.get(self.name_offsets.get(id)?..self.name_offsets.get(id + 1)?)?).ok()
    }

    /// `input` is `count + 1` offsets, and then the values.
    fn read_children(&mut self, mut input: &[u8], count: usize, offset_width: usize) -> Option<Vec<String>> {
        let offsets = Integers::split_off(&mut input, count.checked_add(1)?, offset_width)?;
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
        let read_child = |index| {
            let (encoded, mut json) = (input.get(offsets.get(index)?..)?, String::new());
            deeper(|| self.push_value(encoded, &mut json)).map(|()| json)
        };
        let children = (0..count).map(read_child).collect();
        self.depth -= 1;
        children
    }
}

/// `type_id` is from the specification's table of primitive types.
fn push_primitive(type_id: u8, input: &mut &[u8], out: &mut String) -> Option<()> {
    let mut read_integer = |width| read_signed(input, width).map(|integer| integer as i64);
    let value = match type_id {
        0 => Value::NONE,
        1 | 2 => Value::Bool(type_id == 1),
        3..=6 => Value::Int(read_integer(1 << (type_id - 3))?),
        7 => Value::Double(f64::from_bits(read_integer(8)?.cast_unsigned())),
        8..=10 => {
            let scale = read_integer(1)?;
            decimal::of_unscaled(read_signed(input, 4 << (type_id - 8))?, scale)
        }
        11 => Local::of_days(read_integer(4)?)?.into(),
        12 | 13 | 18 | 19 => {
            let (ticks, per_second) =
                (read_integer(8)?, if type_id < 18 { MICROS_PER_SECOND } else { NANOS_PER_SECOND });
            let nanos = ticks.rem_euclid(per_second) * (NANOS_PER_SECOND / per_second);
            Local::of_seconds(ticks.div_euclid(per_second), nanos)?.into()
        }
        14 => Value::float(f32::from_bits(read_integer(4)? as u32)),
        15 | 16 => {
            let length = read_unsigned(input, 4)?;
            let bytes = input.split_off(..length)?;
            if type_id == 16 {
                return push_text(bytes, out);
            }
            push_binary(bytes, out);
            return Some(());
        }
        17 => {
            let (micros, mut text) = (read_integer(8)?, String::new());
            dates::push_clock(&mut text, micros / MICROS_PER_SECOND, micros % MICROS_PER_SECOND * 1000);
            text.into()
        }
        20 => format_uuid(input.split_off(..16)?.try_into().ok()?).into(),
        _ => return None,
    };
    if matches!(type_id, 12 | 18) {
        push_instant(&value, out)
    } else {
        push_json(&value, out)
    }
    Some(())
}

fn push_text(bytes: &[u8], out: &mut String) -> Option<()> {
    push_json(&str::from_utf8(bytes).ok()?.into(), out);
    Some(())
}

/// Bytes are a Base64 string, as in Spark's `to_json`.
pub fn push_binary(bytes: &[u8], out: &mut String) {
    push_json(&BASE64_STANDARD.encode(bytes).into(), out);
}

/// `utc` is a LocalDateTime in UTC.
pub fn push_instant(utc: &Value, out: &mut String) {
    push_json(utc, out);
    out.insert(out.len() - 1, 'Z');
}

pub fn push_object(members: &Members, out: &mut String) {
    out.push('{');
    for (index, (name, json)) in members.iter().enumerate() {
        out.extend((index > 0).then_some(','));
        push_json(&name.as_str().into(), out);
        out.extend([":", json]);
    }
    out.push('}');
}
