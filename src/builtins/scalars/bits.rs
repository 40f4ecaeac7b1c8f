//! The bit functions of `java.lang.Integer`, which see 32 bits, and of `java.lang.Long`, which see 64.

use super::big::format_in_radix;
use super::ints::SIGNUM;
use super::lift::lift;
use crate::{Builtin, Run, declare};
use rdd_core::data::Value;

const TO_STRING: Run = lift!(|n: i64, radix: i64| format_in_radix(&n.into(), radix));

pub static BUILTINS: &[Builtin] = declare! {
    "static Integer.numberOfTrailingZeros(n: Int): Int", "The number of zero bits below the lowest one bit, or 32 for 0.",
        "Integer.numberOfTrailingZeros(24)" => "3", lift!(|n: i64| i64::from((n as i32).trailing_zeros()));
    "static Integer.numberOfLeadingZeros(n: Int): Int", "The number of zero bits above the highest one bit, out of 32.",
        "Integer.numberOfLeadingZeros(24)" => "27", lift!(|n: i64| i64::from((n as i32).leading_zeros()));
    "static Integer.highestOneBit(n: Int): Int", "", "" => "",
        lift!(|n: i64| i64::from(isolate_highest_bit((n as u32).into()) as i32));
    "static Integer.lowestOneBit(n: Int): Int", "", "" => "", lift!(|n: i64| i64::from(isolate_lowest_bit(n) as i32));
    "static Integer.reverse(n: Int): Int", "", "" => "", lift!(|n: i64| i64::from((n as i32).reverse_bits()));
    "static Integer.reverseBytes(n: Int): Int", "", "" => "", lift!(|n: i64| i64::from((n as i32).swap_bytes()));
    "static Integer.rotateLeft(n: Int, distance: Int): Int", "", "" => "",
        lift!(|n: i64, distance: i64| i64::from((n as i32).rotate_left(distance as u32)));
    "static Integer.rotateRight(n: Int, distance: Int): Int", "", "" => "",
        lift!(|n: i64, distance: i64| i64::from((n as i32).rotate_right(distance as u32)));
    "static Integer.signum(n: Int): Int", "", "" => "", SIGNUM;
    "static Integer.toUnsignedLong(n: Int): Long", "", "" => "", lift!(|n: i64| i64::from(n as u32));
    "static Integer.toOctalString(n: Int): String", "", "" => "", lift!(|n: i64| format!("{:o}", n as i32));
    "static Integer.toString(n: Int, radix: Int): String", "", "" => "", TO_STRING;

    "static Long.numberOfTrailingZeros(n: Long): Int", "", "" => "", lift!(|n: i64| i64::from(n.trailing_zeros()));
    "static Long.numberOfLeadingZeros(n: Long): Int", "", "" => "", lift!(|n: i64| i64::from(n.leading_zeros()));
    "static Long.highestOneBit(n: Long): Long", "", "" => "", lift!(|n: i64| isolate_highest_bit(n));
    "static Long.lowestOneBit(n: Long): Long", "", "" => "", lift!(|n: i64| isolate_lowest_bit(n));
    "static Long.reverse(n: Long): Long", "", "" => "", lift!(|n: i64| n.reverse_bits());
    "static Long.reverseBytes(n: Long): Long", "", "" => "", lift!(|n: i64| n.swap_bytes());
    "static Long.rotateLeft(n: Long, distance: Int): Long", "", "" => "",
        lift!(|n: i64, distance: i64| n.rotate_left(distance as u32));
    "static Long.rotateRight(n: Long, distance: Int): Long", "", "" => "",
        lift!(|n: i64, distance: i64| n.rotate_right(distance as u32));
    "static Long.signum(n: Long): Int", "", "" => "", SIGNUM;
    "static Long.toOctalString(n: Long): String", "", "" => "", lift!(|n: i64| format!("{n:o}"));
    "static Long.toString(n: Long, radix: Int): String", "", "" => "", TO_STRING;
    "static Long.MAX_VALUE: Long", "", "" => "", Run::rows(|_, _| Ok(Value::Int(i64::MAX)));
    "static Long.MIN_VALUE: Long", "", "" => "", Run::rows(|_, _| Ok(Value::Int(i64::MIN)));
};

fn isolate_highest_bit(number: i64) -> i64 {
    number.cast_unsigned().checked_ilog2().map_or(0, |index| 1 << index)
}

fn isolate_lowest_bit(number: i64) -> i64 {
    1i64.unbounded_shl(number.trailing_zeros())
}
