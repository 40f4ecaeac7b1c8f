//! The row form of a built-in is its definition. These tests hold each column form to it, and the quick regex
//! matcher and splitter to an independent engine.

use std::sync::Arc;

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rdd::builtins::{Builtin, ColumnHost, Host, Rows, Stop, Stream, scalars};
use rdd::data::{Class, Column, Extent, Lists, Strings, Value, decimal};
use rdd::errors::Result;

/// Scalar built-ins without an effect ask nothing of their host.
struct NoHost;

impl Host for NoHost {
    fn call(&mut self, _: &Value, _: &mut [Value]) -> Result<Value> {
        unreachable!()
    }

    fn print(&mut self, _: Stream, _: &str) -> Result<()> {
        unreachable!()
    }

    fn random(&mut self) -> &mut rdd::builtins::scalars::RandomState {
        unreachable!()
    }

    fn pull_row(&mut self, _: usize) -> Result<Option<Value>> {
        unreachable!()
    }

    fn accumulate(&mut self, _: i64, _: Value) {
        unreachable!()
    }
}

impl ColumnHost for NoHost {
    fn call(&mut self, _: &Column, _: Vec<Column>, _: Rows) -> Result<Column, Stop> {
        unreachable!()
    }

    fn trap(&mut self, _: rdd::builtins::Trap) {}

    fn indexes(&self) -> Option<&rdd::builtins::collections::Indexes> {
        None
    }

    fn count(&mut self, _: i64, _: i64) {
        unreachable!()
    }
}

fn builtins() -> impl Iterator<Item = &'static Builtin> {
    scalars::FAMILIES.iter().flat_map(|(_, builtins)| *builtins)
}

fn call(start: &str, args: &[Value]) -> Result<Value> {
    let builtin = builtins().find(|builtin| builtin.signature.starts_with(start)).expect(start);
    (builtin.run.rows)(&mut args.to_vec(), &mut NoHost)
}

const INTS: &[i64] = &[0, 1, -1, 2, 3, 4, 5, 7, -7, 10, 64, 97, 1000, 1 << 40, -(1 << 53), i64::MAX, i64::MIN];
const DOUBLES: &[f64] = &[0.0, -0.0, 1.0, 2.0, 0.5, -2.5, 0.1, 1e300, -1e-300, f64::NAN, f64::INFINITY];
const BITS_OF_TEXT: &[&str] =
    &["a", "b", "ab", "Z", " ", " ", ",", ",", "\t", "1", "42", "-", ".", "=", "\n", "é", "数", "\u{3000}", "😀"];
const BITS_OF_NUMBERS: &[&str] =
    &["0", "7", "19", "305", "9999", "12345678", ".", ".", "-", "+", "e", " ", "/", ":", ">"];
const REGEXES: &[&str] = &[
    ",",
    " ",
    "",
    "ab",
    r"\s+",
    r"\W+",
    r"\W",
    "[^a-z]+",
    "[ ,]",
    ",+",
    r"[^\p{L}]+",
    r"(\w+)=(\d*)",
    r"(a)?(b|Z)",
    "b$",
    r"^(\S+) (.*)",
    "(?=a)",
    r"(.)\1",
    r"a*b, [14]2",
    "(",
    r"(\w+,)+",
];

struct Maker(Pcg64Mcg);

impl Maker {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.0).unwrap()
    }

    fn text(&mut self, bits: &[&str], most: usize) -> String {
        (0..self.0.random_range(0..=most)).map(|_| self.pick(bits)).collect()
    }

    /// Rows of one text: packed, as lines, far apart, or shuffled and overlapping.
    fn strings(&mut self, len: usize) -> Column {
        let (bits, most) = self.pick(&[
            (BITS_OF_TEXT, 4),
            (BITS_OF_TEXT, 90),
            (&BITS_OF_TEXT[..14], 150),
            (&BITS_OF_TEXT[3..8], 150),
            (BITS_OF_NUMBERS, 4),
            (&BITS_OF_NUMBERS[..9], 3),
        ]);
        let (gap, mut text, mut extents) =
            (self.pick(&["", "\n", "\n", "\r\n", "é", " ab,1 "]), String::new(), Vec::new());
        for _ in 0..len {
            let start = text.len();
            text += &self.text(bits, most);
            extents.push(Extent::new(start, text.len()));
            text += gap;
        }
        if self.0.random_bool(0.25) {
            extents[0].end = extents[len / 2].end;
            extents.shuffle(&mut self.0);
        }
        Column::Str(Strings { text: Arc::new(text), extents: extents.into() })
    }

    fn column(&mut self, kind: &str, len: usize) -> Column {
        let column = match kind {
            "regex" | "Regex" => return Column::Const(self.pick(REGEXES).into(), len),
            "FormatterKey" => {
                let keys = ["SMART|en_US|false|yyyy-MM-dd E", "STRICT|zh_CN|false|[HH ]d MMM", "SMART||false|g"];
                return Column::Const(self.pick(&keys).into(), len);
            }
            "limit" => return Column::Const(Value::Int(self.pick(&[0, 0, -1, 2])), len),
            "Int" | "Long" => {
                let choices = &INTS[..self.pick(&[13, INTS.len()])];
                Column::Int((0..len).map(|_| self.pick(choices)).collect())
            }
            "Double" => Column::Double((0..len).map(|_| self.pick(DOUBLES)).collect()),
            "Float" => Column::floats((0..len).map(|_| self.pick(DOUBLES) as f32)),
            "Boolean" => Column::Bool((0..len).map(|_| self.0.random()).collect()),
            "Char" => Column::Char((0..len).map(|_| self.pick(&['a', 'Z', ',', ' ', '7', 'é', '😀'])).collect()),
            "String" => self.strings(len),
            "(A, B)" | "Any*" => Column::record(Class::TUPLE, [self.column("Double", len), self.strings(len)], len),
            "List[Int]" => Column::List(Lists::packed(std::iter::repeat_n(3, len), self.column("Int", 3 * len))),
            "BigInt" | "BigDecimal" => {
                let scales: &[i64] = if kind == "BigInt" { &[0] } else { self.pick(&[&[2][..], &[0, 2, 17]]) };
                let digits = &INTS[..self.pick(&[13, INTS.len()])];
                let number = |_| decimal::of_unscaled(self.pick(digits).into(), self.pick(scales));
                Column::from_values(&(0..len).map(number).collect::<Vec<_>>())
            }
            "LocalDate" => Column::of_days((0..len).map(|_| self.0.random_range(-800_000..800_000)).collect()),
            "LocalDateTime" => {
                let seconds = (0..len).map(|_| self.0.random_range(-1_i64 << 36..1 << 36)).collect();
                Column::of_seconds(seconds, (0..len).map(|_| self.pick(&[0, 0, 5, 120_000_000])).collect())
            }
            either if either.contains(" | ") => {
                let kinds: Vec<&str> = either.split(" | ").collect();
                let kind = self.pick(&kinds);
                self.column(kind, len)
            }
            other => panic!("no way to make a {other}"),
        };
        if self.0.random_bool(0.3) { Column::Const(column.get(0), len) } else { column }
    }
}

/// What to pass for the receiver and each parameter.
fn kinds(signature: &str) -> Vec<&str> {
    let head = signature.rsplit_once(": ").unwrap().0.trim_end();
    let (name, parameters) = head.strip_suffix(')').and_then(|head| head.rsplit_once('(')).unwrap_or((head, ""));
    let receiver = name.split_once('.').map(|(receiver, _)| receiver).filter(|_| !name.starts_with("static"));
    let parameters = parameters.split(", ").filter_map(|parameter| parameter.split_once(": "));
    let kinds = parameters.map(|(name, kind)| match name {
        "regex" | "limit" => name,
        _ => kind.split(" = ").next().unwrap(),
    });
    receiver.into_iter().chain(kinds).collect()
}

fn assert_forms_agree(builtin: &Builtin, mut args: Vec<Column>) {
    let rows: Vec<Vec<Value>> = (0..args[0].len()).map(|row| args.iter().map(|arg| arg.get(row)).collect()).collect();
    let expected: Vec<_> = rows.iter().map(|row| (builtin.run.rows)(&mut row.clone(), &mut NoHost).ok()).collect();
    let failing: Vec<u32> = (0..).zip(&expected).filter(|(_, result)| result.is_none()).map(|(row, _)| row).collect();
    match builtin.run.columns.unwrap()(&mut args, &mut NoHost) {
        Ok(column) => {
            assert_eq!(column.len(), rows.len(), "{}", builtin.signature);
            for ((found, expected), row) in column.values().zip(expected).zip(&rows) {
                // Printing tells -0.0 from 0.0.
                let printed = |value: Value| (value.to_string(), value);
                assert_eq!(Some(printed(found)), expected.map(printed), "{} of {row:?}", builtin.signature);
            }
        }
        Err(Stop::Failed(named)) => {
            assert!(!failing.is_empty() && (named.is_empty() || named == failing), "{} of {rows:?}", builtin.signature)
        }
        Err(Stop::ByRows | Stop::TooLarge) => {}
    }
}

#[test]
fn column_forms_equal_row_forms() {
    let mut maker = Maker(Pcg64Mcg::seed_from_u64(1));
    for builtin in builtins().filter(|builtin| builtin.run.columns.is_some()) {
        let kinds = kinds(builtin.signature);
        if kinds.iter().any(|kind| ["Match", "Throwable", "Class", "Month", "DayOfWeek", "=> A"].contains(kind)) {
            continue;
        }
        let with_regex = kinds.iter().any(|kind| kind.eq_ignore_ascii_case("regex"));
        for _ in 0..if with_regex { 300 } else { 60 } {
            let (len, any) = (maker.pick(&[1, 2, 9, 40]), maker.pick(&["Int", "Double", "String", "Char", "(A, B)"]));
            let args: Vec<Column> = kinds
                .iter()
                .map(|&kind| maker.column(if kind.len() == 1 || kind == "Any" { any } else { kind }, len))
                .collect();
            if args.iter().any(|arg| arg.constant().is_none()) {
                // Holding a copy keeps the column form from working in place.
                let _shared = maker.0.random_bool(0.5).then(|| args[0].clone());
                assert_forms_agree(builtin, args);
            }
        }
    }
}

#[test]
fn short_numbers_parse_as_long_ones_do() {
    let mut maker = Maker(Pcg64Mcg::seed_from_u64(2));
    for builtin in
        builtins().filter(|builtin| builtin.signature.starts_with("String.to") && builtin.signature.contains("Option"))
    {
        for longest in [8, 20] {
            let texts = (0..10_000).map(|_| maker.text(BITS_OF_NUMBERS, 5)).filter(|text| text.len() <= longest);
            assert_forms_agree(builtin, vec![Column::Str(texts.collect())]);
        }
    }
}

fn random_regex(maker: &mut Maker, depth: usize) -> String {
    let piece = |maker: &mut Maker| match maker.0.random_range(0..if depth == 0 { 4 } else { 6 }) {
        4 => format!("({}){}", random_regex(maker, depth - 1), maker.pick(&["", "?", "??", "{1,2}"])),
        5 => format!("(?:{}|{})", random_regex(maker, depth - 1), random_regex(maker, depth - 1)),
        _ => {
            let atom = maker.pick(&["a", "b", ",", "é", "[ab]", "[^a]", "[^ ,]", "[a-é]", "."]);
            [atom, maker.pick(&["", "", "*", "+", "?", "*?", "+?", "{2}", "{1,3}"])].concat()
        }
    };
    (0..maker.0.random_range(1..4)).map(|_| piece(maker)).collect()
}

#[test]
fn groups_are_those_that_an_automaton_finds() {
    let mut maker = Maker(Pcg64Mcg::seed_from_u64(3));
    for _ in 0..400 {
        let source = [maker.pick(&["", "", "^"]), &random_regex(&mut maker, 2), maker.pick(&["", "", "$"])].concat();
        let reference = regex_automata::nfa::thompson::pikevm::PikeVM::new(&source).unwrap();
        let (mut cache, mut captures) = (reference.create_cache(), reference.create_captures());
        for _ in 0..20 {
            let text = maker.text(&["a", "a", "b", "b", ",", " ", "é"], 12);
            reference.captures(&mut cache, &text, &mut captures);
            let groups = captures.iter().map(|span| span.map_or("", |span| &text[span.range()])).collect::<Value>();
            let found = call("Regex.findFirstMatchIn", &[source.as_str().into(), text.as_str().into()]).unwrap();
            assert_eq!(
                found.option().map(|found| found.field(1)),
                captures.is_match().then_some(&groups),
                "{source} in {text}"
            );
        }
    }
}

#[test]
fn separators_found_by_masks_are_the_matches() {
    let mut maker = Maker(Pcg64Mcg::seed_from_u64(4));
    for source in [",", " +", r"\s+", r"\W+", r"\W", "[ ,]+", r"[^\p{L}]+"] {
        for _ in 0..200 {
            let bits =
                maker.pick(&[BITS_OF_TEXT, &BITS_OF_TEXT[3..8], &["a", " ", "                                "]]);
            let text = Value::from(maker.text(bits, 100));
            let split =
                |source: String| call("String.split(regex", &[text.clone(), source.into(), Value::Int(-1)]).unwrap();
            assert_eq!(split(source.into()), split(format!("({source})")), "{source} in {text:?}");
            let new = Value::from(maker.pick(&["", "_"]));
            let replace = |source: String| call("String.replaceAll", &[text.clone(), source.into(), new.clone()]).ok();
            assert_eq!(replace(source.into()), replace(format!("({source})")), "{source} in {text:?}");
        }
    }
}

#[test]
fn exploding_results_are_refused() {
    let huge = Value::Int(1_000_000_000_000);
    let results = [
        call("String.*", &["x".into(), huge.clone()]),
        call("String.padTo", &["x".into(), huge, ' '.into()]),
        call("String.format", &["%99999999999d".into(), Value::tuple([Value::Int(1)])]),
    ];
    for result in results {
        assert!(result.unwrap_err().to_string().contains("limit of 1 GiB"));
    }
}

/// What a built-in prints for these texts, or the message it fails with.
fn answer(start: &str, texts: &[&str], more: &[Value]) -> String {
    let args: Vec<Value> = texts.iter().map(|&text| text.into()).chain(more.iter().cloned()).collect();
    call(start, &args).map_or_else(|error| error.to_string(), |value| value.to_string())
}

#[test]
fn regexes_mean_what_they_mean_in_java() {
    for [text, regex, replacement, expected] in [
        ["a\n", "a$", "X", "X\n"],
        ["a\nb\n", "(?m)^", ">", ">a\n>b\n"],
        ["a\r\nb", "(?m)$", "<", "a<\r\nb<"],
        ["éBK ÉBK", "(?i)é[a-c]k", "X", "X ÉBK"],
        ["aaa", "a*+a", "X", "aaa"],
        ["a.b", r"\Q.\E", "!", "a!b"],
        ["a-b]c", "[]-]", "", "abc"],
        ["abcde", "[a-e&&[^bd]]", "_", "_b_d_"],
        ["it's, ok!", r"\p{Punct}", "", "its ok"],
        ["a b-c", r"[\w-.]", "x", "x xxx"],
        ["ab", "(?<x>a)(c)?", "${x}$2$11", "aa1b"],
        ["aaa", "a*", "X", "XX"],
        ["a}", "}", "", "a"],
        ["a b", r"\b", "|", "|a| |b|"],
        ["a bb", r"\b(\w)\1\b", "X", "a X"],
        ["a1b22", r"(?<=\d)(?!\d)", "|", "a1|b22|"],
    ] {
        assert_eq!(answer("String.replaceAll", &[text, regex, replacement], &[]), expected, "{regex}");
    }
    for regex in ["(", ")", "*", "[a", "a{", "\\", "a**", r"\y", "a{2,1}", &"(".repeat(9999), &"[".repeat(9999)] {
        assert!(answer("String.r:", &[regex], &[]).contains("is not a valid regex"), "{regex}");
    }
}

#[test]
fn formats_round_and_pad_as_in_java() {
    let doubles = [
        ("%g", 0.0, "0.00000"),
        ("%g", 1234.5678, "1234.57"),
        ("%g", 0.00001234, "1.23400e-05"),
        ("%.3g", 99999.0, "1.00e+05"),
        ("%g", 0.0001, "0.000100000"),
        ("%.2f", 0.005, "0.01"),
        ("%.0f", 0.4, "0"),
        ("%.1f", 9.96, "10.0"),
        ("%.2f", -0.001, "-0.00"),
        ("%.3e", 9.9996, "1.000e+01"),
        ("%e", 0.0, "0.000000e+00"),
        ("%(.1f", -2.55, "(2.6)"),
        ("%010.2f", 3.25, "0000003.25"),
        ("%.2f", 1e20, "100000000000000000000.00"),
        ("%,.0f", 1234567.5, "1,234,568"),
        ("%5.1f%%", 45.678, " 45.7%"),
    ];
    let ints = [("%(d", -5, "(5)"), ("% d", 3, " 3"), ("%,010d", 12345, "000012,345"), ("%#x", -1, "0xffffffff")];
    let doubles = doubles.map(|(format, number, expected)| (format, Value::Double(number), expected));
    let ints = ints.map(|(format, number, expected)| (format, Value::Int(number), expected));
    for (format, number, expected) in doubles.into_iter().chain(ints) {
        assert_eq!(answer("String.format(", &[format], &[Value::tuple([number])]), expected);
    }
    let pair = Value::pair("a".into(), "b".into());
    assert_eq!(answer("String.format(", &["%2$s %1$s %<s %s"], &[pair]), "b a a a");
}

#[test]
fn doubles_are_spelled_as_in_java() {
    for text in ["1e", ".", "inf", "1_0", "", "-"] {
        assert_eq!(answer("String.toDoubleOption", &[text], &[]), "None", "{text}");
    }
    for (text, expected) in [("1d", "1.0"), (" 2 ", "2.0"), (".5", "0.5"), ("5.", "5.0"), ("1e400", "Infinity")] {
        assert_eq!(answer("String.toDouble:", &[text], &[]), expected);
    }
}

#[test]
fn times_read_back_as_they_were_written() {
    for (text, pattern, zone, millis) in [
        ("14/Nov/2023:23:13:21 +0100", "dd/MMM/yyyy:HH:mm:ss Z", "+01:00", 1_700_000_001_000),
        ("2023-11-14T22:13:21.250Z", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "UTC", 1_700_000_001_250),
        ("11/14/2023 10:13 PM", "M/d/yyyy h:mm a", "UTC", 1_699_999_980_000),
        ("19700102", "yyyyMMdd", "GMT+8", 57_600_000),
        ("1970-02", "yyyy-MM", "UTC", 2_678_400_000),
    ] {
        assert_eq!(answer("String.parseTime", &[text, pattern, zone], &[]), millis.to_string());
        assert_eq!(answer("Int.formatTime", &[], &[Value::Int(millis), pattern.into(), zone.into()]), text);
    }
    assert!(answer("String.parseTime", &["2023-02-30", "yyyy-MM-dd", "UTC"], &[]).contains("is not a time"));
}
