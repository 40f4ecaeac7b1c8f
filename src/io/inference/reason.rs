//! The wording of why a column of mostly numbers, dates or times is a String, and of the options that change that.

use super::classify::{UNCOMPUTED_FORMULA, derive_timestamp_pattern, find_unit};
use super::decision::{Cause, Context, Decision};
use super::evidence::{Category, Feature};
use super::numbers::DecimalMark;
use super::profile::{MAX_OUTLIERS, Profile};
use rdd_builtins::formats::excerpt;
use rdd_builtins::scalars::time::loose::DateOrder;
use rdd_core::data::Type;
use rdd_core::language::Message;
use rdd_core::message;
use rdd_core::syntax::as_written;

/// A column, or a nested field of JSON.
#[derive(Clone, Debug, Default)]
pub struct ColumnPath {
    /// The field names from the row inwards.
    pub fields: Vec<String>,
    /// The opening text of each collection type between the last field and its cells, such as `List[`.
    pub collections: Vec<&'static str>,
}

impl ColumnPath {
    pub fn join(&self, field: &str) -> ColumnPath {
        ColumnPath { fields: self.fields.iter().cloned().chain([field.into()]).collect(), collections: Vec::new() }
    }

    pub fn enter_collection(&self, opening: &'static str) -> ColumnPath {
        ColumnPath { fields: self.fields.clone(), collections: [&self.collections[..], &[opening]].concat() }
    }

    /// The name by which the `types` option refers to it.
    pub fn get_name(&self) -> String {
        self.fields.join(".")
    }

    /// The `types` option that gives its cells the type `ty`.
    fn format_option(&self, ty: &Type) -> String {
        let (opening, closing) = (self.collections.concat(), "]".repeat(self.collections.len()));
        format!("types = ({} = {opening}{ty}{closing})", as_written(&self.get_name()))
    }
}

/// The help for a cell that does not fit the type which was inferred from other rows.
pub fn suggest_type(column: &str, ty: &Type) -> Message {
    let (column, ty) = (as_written(column), ty.to_string());
    message!("to read this row too, pass `types = ({column} = {ty})`", column, ty)
}

#[derive(Clone, Debug)]
pub struct TextReason {
    pub path: ColumnPath,
    /// The cell that `problem` is about, by which its line is found.
    pub cell: String,
    pub problem: Message,
    pub help: Message,
}

fn append_text_option(remedy: Message, path: &ColumnPath) -> Message {
    message!("{remedy}; if text is meant, pass `{option}`", remedy, option = path.format_option(&Type::STR))
}

/// The offending cell, what is wrong with it, and how to read the column as values.
type Explanation = (String, Message, Message);

impl TextReason {
    pub(super) fn new(profile: &Profile, decision: &Decision, path: &ColumnPath, context: &Context) -> TextReason {
        let cause = decision.cause.expect("only a decision with a cause has a reason");
        let explainer = Explainer { profile, content: &decision.content, path, context };
        let (cell, problem, remedy) = explainer.explain(cause);
        let help = match cause {
            Cause::UncomputedFormula => remedy,
            _ => append_text_option(remedy, path),
        };
        TextReason { path: path.clone(), cell, problem, help }
    }

    /// For a partition column that has `number`. Without an `outlier`, its numbers have no exact type in common.
    pub fn for_partition_column(name: &str, number: &str, outlier: Option<&str>) -> TextReason {
        let (path, cell) = (ColumnPath::default().join(name), outlier.unwrap_or(number));
        let (problem, option) = match outlier {
            Some(_) => (message!("the partition value \"{cell}\" is not a number", cell), format!("na = {cell:?}")),
            None => (
                message!("a Double would round or merge some of its partition values"),
                path.format_option(&Type::DOUBLE),
            ),
        };
        let help = append_text_option(message!("to read the column as numbers, pass `{option}`", option), &path);
        TextReason { path, cell: cell.into(), problem, help }
    }

    /// The problem and the help for a workbook's formula that has no computed value.
    pub fn describe_uncomputed_formula() -> (Message, Message) {
        let help = message!(
            "open the workbook in a spreadsheet program and save it, which computes its formulas; or read such cells \
             as null with `na = \"=\"`"
        );
        (message!("the formula has no computed value"), help)
    }
}

struct Explainer<'a> {
    profile: &'a Profile,
    /// The type of most cells.
    content: &'a Type,
    path: &'a ColumnPath,
    context: &'a Context,
}

impl Explainer<'_> {
    fn retype(&self, content: Type) -> String {
        self.path.format_option(&self.profile.evidence.add_nulls(content))
    }

    /// An expression for the cell: the column's name.
    fn get_variable(&self) -> String {
        self.path.fields.iter().map(|field| as_written(field).to_string()).collect::<Vec<_>>().join(".")
    }

    fn quote_example(&self, feature: Feature) -> String {
        excerpt(self.profile.get_example(feature))
    }

    fn suggest_option(&self, option: String) -> Message {
        message!("to read the column as {ty}, pass `{option}`", ty = self.content, option)
    }

    fn explain(&self, cause: Cause) -> Explanation {
        let suggest_own_type = || self.suggest_option(self.retype(self.content.clone()));
        let explain_cell = |feature, describe: &dyn Fn(String) -> Message, remedy| {
            (self.profile.get_example(feature).to_owned(), describe(self.quote_example(feature)), remedy)
        };
        let suggest_skipping = |option: &str| {
            let options = format!("{option}, {}, bad = \"skip\"", self.retype(self.content.clone()));
            message!("correct the cell, or leave such rows out with `{options}`", options)
        };
        let suggest_pattern = |pattern| {
            let column = self.get_variable();
            message!("parse it with its pattern, as in `{column}.toDate(\"{pattern}\")`", column, pattern)
        };
        match cause {
            Cause::Outlier(feature) => self.explain_outlier(feature),
            Cause::UncomputedFormula => {
                let (problem, help) = TextReason::describe_uncomputed_formula();
                (UNCOMPUTED_FORMULA.into(), problem, help)
            }
            Cause::Units => explain_cell(
                Feature::Unit,
                &|cell| message!("\"{cell}\" has a unit", cell),
                message!(
                    "remove the unit with `{column}.stripSuffix({unit}).toDouble`",
                    column = self.get_variable(),
                    unit = quote(find_unit(self.profile.get_example(Feature::Unit).trim()).unwrap_or_default())
                ),
            ),
            Cause::Accounting => explain_cell(
                Feature::Accounting,
                &|cell| message!("\"{cell}\" has a currency symbol, parentheses or a trailing minus sign", cell),
                suggest_own_type(),
            ),
            Cause::AmbiguousMark(feature) => explain_cell(
                feature,
                &|cell| message!("\"{cell}\" can be read in two ways, and no other cell shows the decimal mark", cell),
                message!("say which it is, with `decimal = \".\"` or `decimal = \",\"`"),
            ),
            Cause::OtherMark(mark) => explain_cell(
                if mark == DecimalMark::Point { Feature::RequiresPoint } else { Feature::RequiresComma },
                &|cell| {
                    message!(
                        "\"{cell}\" is a number only if the decimal mark is \"{mark}\"",
                        cell,
                        mark = mark.symbol()
                    )
                },
                self.suggest_option(format!("decimal = \"{}\"", mark.symbol())),
            ),
            Cause::MixedMarks => explain_cell(
                Feature::RequiresComma,
                &|cell| {
                    let other = self.quote_example(Feature::RequiresPoint);
                    message!("\"{cell}\" and \"{other}\" have different decimal marks", cell, other)
                },
                suggest_skipping("decimal = \".\""),
            ),
            Cause::Identifier(feature) => explain_cell(
                feature,
                &|cell| message!("digits such as \"{cell}\" may be an identifier, which a number would alter", cell),
                suggest_own_type(),
            ),
            Cause::StoredAsText => explain_cell(
                Feature::QuotedNumber,
                &|cell| message!("the file stores the number \"{cell}\" as text", cell),
                suggest_own_type(),
            ),
            Cause::MergedSpellings => {
                let [other, cell] = self.profile.find_merged_spellings().unwrap_or_default();
                let problem = message!("\"{cell}\" and \"{other}\" would become the same number", cell, other);
                (cell, problem, suggest_own_type())
            }
            Cause::AmbiguousOrder => explain_cell(
                Feature::AmbiguousOrder,
                &|cell| message!("\"{cell}\" may start with its day or with its month", cell),
                message!("say which, with `tableFile`'s option `dayFirst = true` or `dayFirst = false`"),
            ),
            Cause::OtherOrder(order) => explain_cell(
                if order == DateOrder::DayFirst { Feature::RequiresDayFirst } else { Feature::RequiresMonthFirst },
                &|cell| message!("\"{cell}\" is not a date in the order that `dayFirst` gives", cell),
                self.suggest_option(format!("dayFirst = {}", order == DateOrder::DayFirst)),
            ),
            Cause::MixedOrders => explain_cell(
                Feature::RequiresMonthFirst,
                &|cell| {
                    let other = self.quote_example(Feature::RequiresDayFirst);
                    message!("\"{cell}\" starts with its month, but \"{other}\" with its day", cell, other)
                },
                suggest_skipping("dayFirst = true"),
            ),
            Cause::YearFirst => {
                let example = self.profile.get_example(Feature::ShortYear);
                let separator = example.matches(['/', '-', '.']).next().unwrap_or("/");
                let month = if example.contains(char::is_alphabetic) && !example.contains(':') { "MMM" } else { "M" };
                explain_cell(
                    Feature::ShortYear,
                    &|cell| message!("\"{cell}\" may start or end with its year", cell),
                    message!(
                        "if the year is last, pass `dayFirst = true` or `dayFirst = false`; otherwise {remedy}",
                        remedy = suggest_pattern(["yy", month, "d"].join(separator))
                    ),
                )
            }
            Cause::AmbiguousCentury => explain_cell(
                Feature::AmbiguousCentury,
                &|cell| message!("the century of \"{cell}\" is ambiguous", cell),
                message!(
                    "`{option}` reads two-digit years as 1969 to 2068, and `minusYears(100)` corrects those that are too late",
                    option = self.retype(self.content.clone())
                ),
            ),
            Cause::MixedOffsets => explain_cell(
                Feature::DateWithoutOffset,
                &|cell| {
                    let other = self.quote_example(Feature::DateWithOffset);
                    message!("\"{cell}\" has no UTC offset, but \"{other}\" has one", cell, other)
                },
                message!("to take it as UTC, pass `{option}`", option = self.retype(Type::date_time())),
            ),
            Cause::MonthAndYear => explain_cell(
                Feature::MonthAndYear,
                &|cell| message!("\"{cell}\" has no day", cell),
                suggest_pattern(derive_month_pattern(self.profile.get_example(Feature::MonthAndYear))),
            ),
            Cause::LocalizedDate => explain_cell(
                Feature::LocalizedDate,
                &|cell| message!("\"{cell}\" has no English month name", cell),
                message!("`replace` the month names with English ones, and then call `toDate`"),
            ),
            Cause::PatternedTimestamp => explain_cell(
                Feature::PatternedTimestamp,
                &|cell| message!("the timestamp \"{cell}\" needs a pattern", cell),
                message!(
                    "convert it to milliseconds with `{column}.parseTime(\"{pattern}\")`",
                    column = self.get_variable(),
                    pattern = derive_timestamp_pattern(self.profile.get_example(Feature::PatternedTimestamp))
                        .unwrap_or_default()
                ),
            ),
            Cause::TimeOfDay | Cause::Duration(_) => self.explain_clock(cause),
        }
    }

    fn explain_clock(&self, cause: Cause) -> Explanation {
        let any_clock = self.profile.evidence.find_feature(&[Feature::TwoPartClock, Feature::ThreePartClock]);
        let feature = if let Cause::Duration(feature) = cause { Some(feature) } else { any_clock };
        let cell = feature.map_or("", |feature| self.profile.get_example(feature));
        let problem = match cause {
            Cause::TimeOfDay => message!("times such as \"{cell}\" are read as zero-padded text", cell = excerpt(cell)),
            _ => message!("durations such as \"{cell}\" do not sort as text", cell = excerpt(cell)),
        };
        let remedy = message!(
            "convert it to a count of its last unit with `{column}.split(\":\").map(_.toDouble).reduce(_ * 60 + _)`",
            column = self.get_variable()
        );
        (cell.into(), problem, remedy)
    }

    fn explain_outlier(&self, feature: Feature) -> Explanation {
        let (profile, example) = (self.profile, self.profile.get_example(feature));
        let cell = excerpt(example);
        let is_clock = profile.evidence.find_majority() == Some(Category::Clock);
        let problem = match self.content {
            _ if is_clock => message!("\"{cell}\" is not a time", cell),
            content if content.is_number() => message!("\"{cell}\" is not a number", cell),
            _ => message!("\"{cell}\" is not a date", cell),
        };

        let mut null_words = [&self.context.null_words[..], &profile.outliers].concat();
        null_words.extend(Some(example.trim().to_owned()).filter(|word| !profile.outliers.contains(word)));
        let words: Vec<String> = null_words.iter().map(|word| quote(word)).collect();
        let null_option = match &words[..] {
            [word] => format!("na = {word}"),
            _ => format!("na = List({})", words.join(", ")),
        };
        let options = format!("{}, bad = \"skip\"", self.retype(self.content.clone()));
        let can_list = profile.outliers.len() <= MAX_OUTLIERS && null_words.iter().all(|word| excerpt(word) == *word);
        let remedy = match () {
            _ if is_clock => message!("correct the cell, or read it as null with `{null_option}`", null_option),
            _ if can_list => message!(
                "correct the cell, read it as null with `{null_option}`, or leave such rows out with `{options}`",
                null_option,
                options
            ),
            _ => message!("correct the cell, or leave such rows out with `{options}`", options),
        };
        (example.into(), problem, remedy)
    }
}

/// A string literal of the script's.
fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The pattern of `Jan 2024`, `Jan-24`, `1/2024` or `2024年1月`.
fn derive_month_pattern(cell: &str) -> String {
    let has_month_name = cell.contains(|character: char| character.is_ascii_alphabetic());
    let is_same_class = |one: &char, other: &char| {
        (one.is_ascii_digit(), one.is_ascii_alphabetic()) == (other.is_ascii_digit(), other.is_ascii_alphabetic())
    };
    let characters: Vec<char> = cell.trim().chars().collect();
    let to_pattern = |run: &[char]| match (run[0], run.len()) {
        ('0'..='9', 4) => "yyyy".into(),
        ('0'..='9', _) if !has_month_name => "M".into(),
        ('0'..='9', _) => "yy".into(),
        (first, length) if first.is_ascii_alphabetic() => if length > 3 { "MMMM" } else { "MMM" }.into(),
        _ => String::from_iter(run),
    };
    characters.chunk_by(is_same_class).map(to_pattern).collect()
}
