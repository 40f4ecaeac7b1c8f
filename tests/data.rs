//! Columns and the kernels over them, each against its plain definition on values.

use std::collections::HashMap;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rdd::data::keys::{ABSENT, KeyTable, key_hashes};
use rdd::data::{Block, Builder, Column, Map, Set, Value, java_hash, java_hashes, push_double};
use rdd::engine::sorted_order;

/// A type, and how its values are spread.
#[derive(Clone, Debug)]
enum Shape {
    Unit,
    Bool,
    /// Up to this many bits from a centre.
    Int(i64, u32),
    AnyInt,
    Double,
    Char,
    /// A few letters after a shared start of this length.
    Str(usize),
    Tuple(Vec<Shape>),
    Option(Box<Shape>),
    List(Box<Shape>),
    Set(Box<Shape>),
    Map(Box<Shape>, Box<Shape>),
}

const LETTERS: [char; 7] = ['\0', 'a', 'b', 'é', '中', '\u{ff5e}', '😀'];

struct Dice(Pcg64Mcg);

impl Dice {
    fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn shape(&mut self, depth: usize) -> Shape {
        let inner = |dice: &mut Dice| Box::new(dice.shape(depth - 1));
        match self.below(if depth == 0 { 9 } else { 16 }) {
            0 => Shape::Unit,
            1 => Shape::Bool,
            2 | 3 => Shape::Int(self.pick(&[0, -3, i64::MIN, i64::MAX - 5, 1 << 31]), self.pick(&[2, 8, 9, 17, 33])),
            4 => Shape::AnyInt,
            5 => Shape::Double,
            6 => Shape::Char,
            7 | 8 => Shape::Str(self.pick(&[0, 0, 5, 13, 30])),
            9..=11 => Shape::Tuple((0..2 + self.below(2)).map(|_| self.shape(depth - 1)).collect()),
            12 => Shape::Option(inner(self)),
            13 => Shape::List(inner(self)),
            14 => Shape::Set(inner(self)),
            _ => Shape::Map(inner(self), inner(self)),
        }
    }

    fn value(&mut self, shape: &Shape) -> Value {
        let few = 0..self.below(4);
        match shape {
            Shape::Unit => Value::Unit,
            Shape::Bool => self.pick(&[true, false]).into(),
            Shape::Int(centre, bits) => centre.saturating_add(self.0.random_range(-1 << bits..1 << bits) / 2).into(),
            Shape::AnyInt => (self.0.random::<i64>() >> self.pick(&[0, 30, 56, 62, 62])).into(),
            Shape::Double => self.pick(&[0.0, -0.0, 1.0, -2.5, 0.1, 1e300, 3e9, f64::NAN, f64::INFINITY]).into(),
            Shape::Char => self.pick(&LETTERS).into(),
            Shape::Str(start) => ("s".repeat(*start) + &few.map(|_| self.pick(&LETTERS)).collect::<String>()).into(),
            Shape::Tuple(fields) => Value::tuple(fields.iter().map(|field| self.value(field))),
            Shape::Option(item) => (!few.is_empty()).then(|| self.value(item)).into(),
            Shape::List(item) => few.map(|_| self.value(item)).collect(),
            Shape::Set(item) => few.map(|_| self.value(item)).collect::<Set>().into(),
            Shape::Map(key, value) => few.map(|_| (self.value(key), self.value(value))).collect::<Map>().into(),
        }
    }

    /// Rows, and the same rows in one of the forms that a column may take.
    fn column_of(&mut self, shape: &Shape, len: usize) -> (Vec<Value>, Column) {
        let stored: Vec<Value> = (0..len + 2).map(|_| self.value(shape)).collect();
        match (self.below(6), shape) {
            (0, _) => (vec![stored[0].clone(); len], Column::Const(stored[0].clone(), len)),
            (1, _) => (stored[1..=len].to_vec(), Column::from_values(&stored).slice(1..len + 1)),
            (2, _) => {
                let rows: Vec<u32> = (0..len).map(|_| self.below(len + 2) as u32).collect();
                (
                    rows.iter().map(|&row| stored[row as usize].clone()).collect(),
                    Column::from_values(&stored).take(&rows),
                )
            }
            (3 | 4, Shape::Set(_)) => {
                (stored[..len].to_vec(), Column::Set(Column::from_values(&stored[..len]).lists()))
            }
            (3 | 4, Shape::Map(..)) => {
                (stored[..len].to_vec(), Column::Map(Column::from_values(&stored[..len]).lists()))
            }
            (3 | 4, Shape::Tuple(fields)) => {
                let (rows, columns): (Vec<_>, Vec<_>) = fields.iter().map(|field| self.column_of(field, len)).unzip();
                let tuples = (0..len).map(|row| Value::tuple(rows.iter().map(|field| field[row].clone())));
                (tuples.collect(), Column::Record(rdd::data::Class::TUPLE, columns.into_iter().collect()))
            }
            _ => (stored[..len].to_vec(), Column::from_values(&stored[..len])),
        }
    }

    fn column(&mut self, shape: &Shape) -> (Vec<Value>, Column) {
        let len = self.pick(&[0, 1, 2, 7, 20, 70]);
        self.column_of(shape, len)
    }
}

fn for_many_shapes(test: impl Fn(&mut Dice, &Shape)) {
    for seed in 0..600 {
        let mut dice = Dice(Pcg64Mcg::seed_from_u64(seed));
        let shape = dice.shape(2);
        println!("seed {seed}: {shape:?}");
        test(&mut dice, &shape);
    }
}

/// It compares as printed, since equality ignores the sign of zero and a set's order.
#[track_caller]
fn assert_holds(column: &Column, rows: &[Value]) {
    let printed = |rows: &[Value]| rows.iter().map(Value::to_string).collect::<Vec<_>>();
    assert_eq!(printed(&column.values().collect::<Vec<_>>()), printed(rows));
}

#[test]
fn a_block_gives_its_rows_back() {
    for_many_shapes(|dice, shape| {
        let (rows, column) = dice.column(shape);
        let block = Block::encode(&column).unwrap();
        assert_holds(&block.decode().unwrap(), &rows);
        assert!(Block(block.0[..dice.below(block.0.len())].to_vec()).decode().is_err());
    });
}

#[test]
fn parts_join_end_to_end() {
    for_many_shapes(|dice, shape| {
        let (rows, mut parts): (Vec<_>, Vec<_>) = (0..dice.below(5)).map(|_| dice.column(shape)).unzip();
        parts.insert(dice.below(parts.len() + 1), Column::EMPTY);
        assert_holds(&Column::concat(&parts), &rows.concat());
        let mut builder = Builder::default();
        parts.iter().for_each(|part| builder.push(part));
        assert_eq!(builder.rows(), rows.concat().len());
        assert_holds(&builder.take(), &rows.concat());
        assert!(builder.take().is_empty());
    });
}

#[test]
fn take_picks_rows() {
    for_many_shapes(|dice, shape| {
        let (rows, column) = dice.column_of(shape, 9);
        let picked: Vec<u32> = (0..dice.below(20)).map(|_| dice.below(9) as u32).collect();
        let expected: Vec<Value> = picked.iter().map(|&row| rows[row as usize].clone()).collect();
        assert_holds(&column.take(&picked).compact(), &expected);
    });
}

#[test]
fn select_chooses_by_the_mask() {
    for_many_shapes(|dice, shape| {
        let (len, odds) = (1 + dice.below(20), dice.below(4));
        let ((yes, then), (no, otherwise)) = (dice.column_of(shape, len), dice.column_of(shape, len));
        let mask: Vec<bool> = (0..len).map(|_| dice.below(3) < odds).collect();
        let expected: Vec<Value> = (0..len).map(|row| if mask[row] { &yes } else { &no }[row].clone()).collect();
        assert_holds(&Column::select(&mask, &then, &otherwise), &expected);
    });
}

#[test]
fn merge_puts_each_part_in_its_rows() {
    for_many_shapes(|dice, shape| {
        let (len, mut places) = (dice.below(20), vec![Vec::new(); 3]);
        (0..len as u32).for_each(|row| places[dice.below(3)].push(row));
        let (mut expected, mut parts) = (vec![Value::Unit; len], Vec::new());
        for own in &places {
            let (rows, column) = dice.column_of(shape, own.len());
            own.iter().zip(rows).for_each(|(&row, value)| expected[row as usize] = value);
            parts.push((&own[..], column));
        }
        assert_holds(&Column::merge(len, &parts), &expected);
    });
}

#[test]
fn rows_that_share_a_long_string_still_do_after_a_merge() {
    let (long, mask) = (Value::from("é".repeat(100_000)), [true, false].repeat(50));
    let merged = Column::select(&mask, &Column::Const("a".into(), 100), &Column::Const(long.clone(), 100));
    assert_eq!((merged.get(98), merged.get(99)), ("a".into(), long));
    assert_eq!(merged.strings().text.len(), 200_001);
}

#[test]
#[allow(clippy::mutable_key_type, reason = "no key here is a `var`")]
fn a_key_table_numbers_keys_as_a_hash_map_does() {
    // As in Java, a bare -0.0 and 0.0 are two keys.
    let signed = |key: &Value| (key.clone(), matches!(key, Value::Double(number) if number.is_sign_negative()));
    for_many_shapes(|dice, shape| {
        let (mut table, mut ids) = (KeyTable::new(dice.pick(&[0, 1 << 24]), dice.pick(&[0, 500])), HashMap::new());
        let mut known = Vec::new();
        for _ in 0..5 {
            let (rows, column) = dice.column(shape);
            if rows.is_empty() {
                continue;
            }
            let found: Vec<u32> = rows.iter().map(|key| ids.get(&signed(key)).copied().unwrap_or(ABSENT)).collect();
            assert_eq!(table.find(&column), found);
            let mut firsts = Vec::new();
            for (key, row) in rows.iter().zip(0..) {
                ids.entry(signed(key)).or_insert_with(|| {
                    firsts.push(row);
                    known.push(key.clone());
                    known.len() as u32 - 1
                });
            }
            let assigned = table.assign(&column);
            assert_eq!(assigned.ids, rows.iter().map(|key| ids[&signed(key)]).collect::<Vec<_>>());
            assert_eq!(assigned.firsts, firsts);
        }
        assert_holds(&table.into_keys(), &known);
    });
}

#[test]
fn a_key_table_keeps_its_ids_as_it_grows() {
    let creeping = |n: i64| Value::Int(if n % 2 == 0 { n } else { -n });
    let leaping = |n: i64| Value::Int(if n < 9000 { n } else { n << 40 });
    let long = |n: i64| Value::from(format!("{n:>width$}", width = n as usize % 40));
    for key in [creeping, leaping, long] {
        let (keys, mut table) = (Column::from_values(&Vec::from_iter((0..20_000).map(key))), KeyTable::new(1 << 24, 0));
        let ids: Vec<u32> = keys.clone().chunks(999).flat_map(|batch| table.assign(&batch).ids).collect();
        assert!(ids.into_iter().eq(0..20_000));
        assert!(table.find(&keys).into_iter().eq(0..20_000));
    }
}

#[test]
fn a_key_hashes_alike_in_every_form() {
    for_many_shapes(|dice, shape| {
        let (rows, column) = dice.column_of(shape, 9);
        let alone = rows.into_iter().map(|row| key_hashes(&Column::single(row))[0]);
        assert_eq!(key_hashes(&column), alone.collect::<Vec<_>>());
    });
}

#[test]
fn sorted_order_is_a_stable_sort() {
    for_many_shapes(|dice, shape| {
        let len = if dice.below(60) == 0 { 3000 } else { dice.below(70) };
        let ((rows, column), ascending) = (dice.column_of(shape, len), dice.pick(&[true, false]));
        let mut expected: Vec<u32> = (0..len as u32).collect();
        expected.sort_by(|&a, &b| {
            let order = rows[a as usize].compare(&rows[b as usize]);
            if ascending { order } else { order.reverse() }
        });
        assert_eq!(sorted_order(&column, ascending), expected);
    });
}

#[test]
fn a_column_hashes_as_its_rows_do() {
    for_many_shapes(|dice, shape| {
        let (rows, column) = dice.column(shape);
        assert_eq!(java_hashes(&column), rows.iter().map(|row| java_hash(row) as u32).collect::<Vec<_>>());
    });
}

#[test]
fn a_double_prints_its_shortest_digits() {
    let digits = |text: &str| text.split('E').next().unwrap().replace(['.', '-'], "").trim_matches('0').to_owned();
    let mut dice = Dice(Pcg64Mcg::seed_from_u64(1));
    for _ in 0..30_000 {
        let short = (dice.0.random::<i64>() >> (20 + dice.below(43))) as f64 / 10f64.powi(dice.below(9) as i32);
        let any = f64::from_bits(dice.0.random());
        for number in [short, short.next_up(), any].into_iter().filter(|number| number.is_finite()) {
            let mut text = String::new();
            push_double(&mut text, number);
            assert_eq!(text.parse::<f64>(), Ok(number));
            // Of two shortest forms that are equally near, either will do.
            assert_eq!(digits(&text).len(), digits(&format!("{number:E}")).len(), "{text}");
            assert_eq!(!text.contains('E'), number == 0.0 || (1e-3..1e7).contains(&number.abs()), "{text}");
            assert!(text.contains('.'), "{text}");
        }
    }
}

/// A damaged object file may put any text in a Json, and a set of them is built before the file is refused.
#[test]
fn text_that_is_not_json_still_has_a_key() {
    let key = |text: &str| rdd::data::deciding_values(rdd::data::Class::JSON, &[Value::Str(text.into())]).into_owned();
    for damaged in ["-中1", "-1x", "\"", "\"\\中", "-", "1e中"] {
        assert_ne!(key(damaged), key("2"), "{damaged}");
    }
}

#[test]
fn evenly_spaced_keys_get_their_ids_whatever_comes_later() {
    let mut dice = Dice(Pcg64Mcg::seed_from_u64(7));
    for _ in 0..300 {
        let (mut table, mut ids) = (KeyTable::new(1 << 24, 500), HashMap::new());
        let first = dice.pick(&[0, -77, i64::MIN + 5, i64::MAX - 5]);
        let mut step: i64 = dice.pick(&[1, 12, 23, 1 << 24, 3 << 40, 1 << 62]);
        for _ in 0..5 {
            let reach = dice.pick(&[1, 3, 200]);
            let key = |_| first.wrapping_add(step.wrapping_mul(dice.below(reach) as i64 - reach as i64 / 2));
            let keys: Vec<i64> = (0..40).map(key).collect();

            let near: Vec<i64> = keys.iter().flat_map(|&key| [key, key.wrapping_add(1), key ^ i64::MIN]).collect();
            let known: Vec<u32> = near.iter().map(|key| ids.get(key).copied().unwrap_or(ABSENT)).collect();
            assert_eq!(table.find(&Column::Int(near.into())), known);

            let id = |&key: &i64| {
                let next = ids.len() as u32;
                *ids.entry(key).or_insert(next)
            };
            let expected: Vec<u32> = keys.iter().map(id).collect();
            assert_eq!(table.assign(&Column::Int(keys.into())).ids, expected);
            step = dice.pick(&[step, step, step / 2, 5]);
        }
    }
}
