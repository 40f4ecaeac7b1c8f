//! JSON files: one record a line, one array of records, or records printed over several lines.

use std::sync::Arc;

use super::json_conversion::Conversion;
use super::pieces::{AtLines, Cutter, Stream};
use super::reader::{Chunks, Decoded, Reader, Reading};
use super::text::Text;
use super::text_chunk::Parser;
use super::{Fault, ReadOptions, io_error, json_types, lines, too_long};
use rdd_builtins::formats::{Json, JsonChecker, excerpt, from_json, json_fault, skip_json_space};
use rdd_core::data::{Buffer, Column, Extent, Kind, Strings, Type};
use rdd_core::errors::{Error, Result};
use rdd_core::language::Message;
use rdd_core::message;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The first value decides it. Only lines can be found from the middle of a file.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Lines,
    Array,
    Spread,
}

pub struct JsonReader {
    pub element: Type,
    /// Whether the type was taken from some of the records, so that another may hold more than it does.
    pub is_inferred: bool,
    pub conversion: Option<Conversion>,
}

impl Reader for JsonReader {
    fn element(&self) -> Option<&Type> {
        Some(&self.element)
    }

    fn chunks<'a>(&'a self, reading: Reading<'a>) -> Result<Chunks<'a>> {
        chunks(reading, self)
    }
}

fn chunks<'a>(reading: Reading<'a>, reader: &'a JsonReader) -> Result<Chunks<'a>> {
    let JsonReader { element, is_inferred, conversion } = reader;
    let plain = reading.plain_text()?;
    if plain.is_none() && !reading.is_first() {
        return Ok(Box::new(std::iter::empty()));
    }
    let mut stream = reading.stream()?;
    let shape = match shape(&mut stream, element)? {
        // A save writes a record a line, so a part that holds one array holds one record.
        Shape::Array if reading.file.is_saved_part => Shape::Lines,
        // The first line may be the bad one.
        Shape::Spread if reading.options.skip_bad && is_second_line_a_record(&mut stream)? => Shape::Lines,
        shape => shape,
    };
    let wanted = reading.wanted_of_text();
    let is_watched =
        |(at, field): (usize, &Type)| wanted.is_none_or(|wanted| wanted[at] && json_types::may_lose(field));
    let may_lose = *is_inferred && element.args.iter().enumerate().any(is_watched);
    let (conversion, options) = (conversion.as_ref(), reading.options);
    let parser = Arc::new(Records { shape, element, wanted, is_inferred: *is_inferred, may_lose, conversion, options });
    match (shape, plain) {
        (Shape::Lines, Some(text)) => Ok(reading.ranges(text, parser)),
        (Shape::Lines, None) => Ok(reading.cut(stream, AtLines, parser)),
        _ => reading.unsplit(|| Ok(reading.cut(stream, Nesting { shape, ..Nesting::OUTSIDE }, parser))),
    }
}

fn shape(stream: &mut Stream, element: &Type) -> Result<Shape> {
    /// An array that is longer than this holds the records, and is not the first of them.
    const LOOKAHEAD: usize = 1 << 20;
    let Some(start) = next_token(stream, 0, LOOKAHEAD)? else { return Ok(Shape::Spread) };
    let (mut nesting, mut end) = (Nesting::OUTSIDE, start);
    while (end == start || nesting.depth > 0) && end - start < LOOKAHEAD && stream.has(end)? {
        nesting.step(stream.pending[end]);
        end += 1;
    }
    let is_record = |stream: &mut Stream| -> Result<bool> {
        let is_one_of_several = next_token(stream, end, LOOKAHEAD)?.is_some();
        Ok(!is_object(element) && (is_one_of_several || fits(&stream.pending[start..end], element)))
    };
    Ok(if stream.pending[start] == b'[' && (nesting.depth > 0 || !is_record(stream)?) {
        Shape::Array
    } else if memchr::memchr2(b'\n', b'\r', &stream.pending[start..end]).is_some() {
        Shape::Spread
    } else {
        Shape::Lines
    })
}

/// Whether an element is written as an object, so that any array around it only holds the records.
fn is_object(element: &Type) -> bool {
    element.kind == Kind::Map || (matches!(element.kind, Kind::Record(_)) && !element.is_tuple())
}

fn is_second_line_a_record(stream: &mut Stream) -> Result<bool> {
    let (start, end) = (stream.lines(1)?, stream.lines(2)?);
    let line = Extent::new(start, end);
    Ok(stream.pending[start..].starts_with(b"{") && JsonChecker::default().add_whole(&stream.pending, line))
}

fn next_token(stream: &mut Stream, from: usize, limit: usize) -> Result<Option<usize>> {
    for at in from..from + limit {
        if !stream.has(at)? {
            break;
        } else if !stream.pending[at].is_ascii_whitespace() {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

/// Whether an array is itself an element of this type, as `[1,2]` is a `List[Int]`.
fn fits(array: &[u8], element: &Type) -> bool {
    let (text, mut checker) = (Arc::new(String::from_utf8_lossy(array).into_owned()), JsonChecker::default());
    (element.is_tuple() || element.kind.is_sequence() || element.kind == Kind::Set)
        && checker.add_whole(text.as_bytes(), Extent::new(0, text.len()))
        && from_json(&checker.finish(&text), element, None).is_ok()
}

/// Follows brackets and strings, to find the places between records.
struct Nesting {
    shape: Shape,
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Nesting {
    const OUTSIDE: Nesting = Nesting { shape: Shape::Spread, depth: 0, in_string: false, escaped: false };

    /// Whether a cut may go before this byte.
    #[inline]
    fn step(&mut self, byte: u8) -> bool {
        match byte {
            _ if self.escaped => self.escaped = false,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => self.escaped = byte == b'\\',
            b'[' | b'{' => self.depth += 1,
            b']' | b'}' => self.depth = self.depth.saturating_sub(1),
            b',' => return self.shape == Shape::Array && self.depth == 1,
            _ => {}
        }
        false
    }
}

impl Cutter for Nesting {
    /// An array is cut before a comma, and other records after their closing bracket.
    fn cut(&mut self, bytes: &[u8], fresh: usize) -> Option<usize> {
        let mut end = None;
        for (at, &byte) in bytes.iter().enumerate().skip(fresh) {
            let depth = self.depth;
            if self.step(byte) {
                end = Some(at);
            } else if self.depth == 0 && depth == 1 && self.shape == Shape::Spread {
                end = Some(at + 1);
            }
        }
        end
    }

    fn too_long(&self, place: &str) -> Error {
        too_long(place, message!("this record")).help(message!("a bracket or a quote may be left open"))
    }
}

struct Records<'a> {
    shape: Shape,
    element: &'a Type,
    wanted: Option<&'a [bool]>,
    is_inferred: bool,
    may_lose: bool,
    conversion: Option<&'a Conversion>,
    options: &'a ReadOptions,
}

impl Parser for Records<'_> {
    fn parse(&self, text: &Text, ends_file: bool) -> (Decoded, Buffer<Extent>) {
        let mut checker = JsonChecker::default();
        let mut faults = Vec::new();
        match self.shape {
            Shape::Array => faults.extend(check_array(text, ends_file, is_object(self.element), &mut checker).err()),
            _ => self.check_sequence(text, &mut checker, &mut faults),
        }
        let mut places = Buffer::from(checker.extents().to_vec());
        let mut values = checker.finish(&text.text);
        if self.options.replace_invalid && values.text.contains("\\u") {
            values = values.iter().map(without_half_characters).collect();
        }
        if let Some(conversion) = self.conversion {
            values = conversion.convert_all(&values);
        }

        let is_whole = |_: &Column| json_types::each(&values).all(|record| self.loss(record).is_none());
        let mut rows = from_json(&values, self.element, self.wanted).ok().filter(is_whole);
        if rows.is_none() {
            let good = self.fitting(&values, &places, &mut faults);
            rows = from_json(&values.with_extents(values.extents.take(&good)), self.element, self.wanted).ok();
            places = places.take(&good);
        }
        let rows = rows.expect("each of these fits by itself");
        if faults.is_empty() {
            return (Ok(rows).into(), places);
        }

        // Text that stops before bytes of another encoding is not at fault for stopping.
        faults.retain(|fault| text.error.is_none() || !text.text[fault.at..].trim().is_empty());
        let verdict = Fault::weigh(faults, text, self.options.skip_bad);
        let rows: Column = rows.slice(0..places.partition_point(|place| (place.start as usize) < verdict.stop));
        (Decoded { rows, error: verdict.error, skipped: verdict.skipped, replaced: 0 }, places)
    }
}

impl Records<'_> {
    /// The records that fit the element's type. Each of the others is a fault.
    fn fitting(&self, values: &Strings, places: &[Extent], faults: &mut Vec<Fault>) -> Vec<u32> {
        let mut good = Vec::new();
        for (row, place) in places.iter().enumerate() {
            let record = values.with_extents(values.extents.slice(row..row + 1));
            let fault = match from_json(&record, self.element, self.wanted) {
                Ok(_) => json_types::each(&record).find_map(|record| self.loss(record)),
                Err(misfit) => {
                    let better = self.is_inferred.then(|| json_types::better_type(&record, self.element)).flatten();
                    Some(better.into_iter().fold(misfit.into_error(), Error::help))
                }
            };
            match fault {
                Some(error) => {
                    faults.push(Fault::of_row(place.start as usize, error.note(record_note(values.get(row)))))
                }
                None => good.push(row as u32),
            }
        }
        good
    }

    fn loss(&self, record: Json) -> Option<Error> {
        self.may_lose.then(|| json_types::loss(record, self.element, self.wanted))?
    }

    fn check_sequence(&self, text: &Text, checker: &mut JsonChecker, faults: &mut Vec<Fault>) {
        let bytes = text.text.as_bytes();
        let one_a_line = self.shape == Shape::Lines;
        // `10 20` is not two records, though `{}{}` is.
        let stands_alone = |end: usize| {
            matches!(bytes[end..].iter().find(|byte| !matches!(byte, b' ' | b'\t')), None | Some(b'\n' | b'\r' | b'{'))
                || bytes[end..].starts_with(BYTE_ORDER_MARK)
        };
        let mut at = skip_between_records(bytes, text.start);
        while at < bytes.len() {
            let end = match checker.add(bytes, at, |end, spread| !one_a_line || (!spread && stands_alone(end))) {
                Some(end) => end,
                // Only where each record has its line is it known where the next one starts.
                None if one_a_line => {
                    faults.push(bad_line(text, at));
                    lines::next_start(bytes, at).filter(|_| self.options.skip_bad).unwrap_or(bytes.len())
                }
                None => return faults.push(bad_value(text, at)),
            };
            at = skip_between_records(bytes, end);
        }
    }
}

/// Skips white space, and the byte-order mark of each file that `cat` has joined.
#[inline]
fn skip_between_records(bytes: &[u8], offset: usize) -> usize {
    let mut offset = skip_json_space(bytes, offset);
    while bytes[offset..].starts_with(BYTE_ORDER_MARK) {
        offset = skip_json_space(bytes, offset + BYTE_ORDER_MARK.len());
    }
    offset
}

/// Puts U+FFFD for each escape of a surrogate that lacks its other half.
fn without_half_characters(mut json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut whole = String::new();
    while let Some(at) = json.find('\\') {
        let escape = &json[at..];
        let (len, is_half) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (Some(0xd800..0xe000), _) => (6, true),
            _ => (2, false),
        };
        whole.extend([&json[..at], if is_half { "\u{fffd}" } else { &escape[..len] }]);
        json = &escape[len..];
    }
    whole + json
}

fn record_note(record: &str) -> Message {
    message!("the record is: {record}", record = excerpt(record))
}

/// Each piece of an array but the first starts with a comma. If it `may_repeat`, as the pages of an API do, one array
/// may follow another.
fn check_array(text: &Text, ends_file: bool, may_repeat: bool, checker: &mut JsonChecker) -> Result<(), Fault> {
    let bytes = text.text.as_bytes();
    let mut start = skip_json_space(bytes, text.start);
    let mut at = start;
    while let Some(&mark) = bytes.get(at) {
        let next = if mark == b']' { skip_between_records(bytes, at + 1) } else { skip_json_space(bytes, at + 1) };
        at = match mark {
            b'[' if at == start && bytes.get(next) == Some(&b']') => next,
            b']' if next == bytes.len() => return Ok(()),
            b']' if may_repeat && bytes[next] == b'[' => {
                start = next;
                next
            }
            b']' => return Err(not_json(text, next, message!("more follows the array that holds the records"))),
            b',' if bytes.get(next) == Some(&b']') => return Err(not_json(text, at, message!("trailing comma"))),
            _ if mark == b',' || at == start => {
                skip_json_space(bytes, checker.add(bytes, next, |_, _| true).ok_or_else(|| bad_value(text, next))?)
            }
            _ => return Err(not_json(text, at, message!("expected `,` or `]`"))),
        };
    }
    if ends_file { Err(not_json(text, at, message!("the array is never closed"))) } else { Ok(()) }
}

fn bad_value(text: &Text, start: usize) -> Fault {
    let (cause, at) = json_fault(&text.text[start..]);
    not_json(text, start + at, cause)
}

fn bad_line(text: &Text, start: usize) -> Fault {
    let line = text.text[start..].split(['\n', '\r']).next().unwrap_or_default();
    let (cause, at) = json_fault(line);
    let help = if at < line.trim_end().len() {
        message!("to leave out such lines, pass `bad = \"skip\"`")
    } else {
        message!("the file's first record is on one line, so each must be")
    };
    Fault::of_row(start, not_json(text, start + at, cause).error.help(help))
}

fn not_json(text: &Text, at: usize, cause: Message) -> Fault {
    let line_start = text.text[text.start..at].rfind(['\n', '\r']).map_or(text.start, |end| text.start + end + 1);
    let shown = excerpt(&text.text[text.text.ceil_char_boundary(line_start.max(at.saturating_sub(60)))..]);
    let error = io_error(message!("this is not JSON: {cause}", cause)).note(message!("the text is: {shown}", shown));
    Fault { at, error, can_skip: false }
}
