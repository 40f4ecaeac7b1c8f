//! Makes a random well-typed program from a seed, by filling templates.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rdd::data::BATCH_ROWS;

use crate::templates::{
    ACTIONS, AWKWARD_REDUCERS, EXPRESSIONS, FAILING, FAILING_REDUCERS, Order, PAIR_STEPS, REFERENCE_EXPRESSIONS,
    SCALA_EXPRESSIONS, STEPS,
};
use crate::types::{Bindings, Type};

pub const PRELUDE: &str = include_str!("prelude.scala");

const WORDS: &[&str] =
    &["", "a", "b", "ab", "7", "-12", "2.5", "a b a", " x1", "k,9,", "é中", "Ab", "more than sixteen bytes 42"];

/// What Spark and rdd agree on, after the steps so far.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Agreed {
    Rows,
    Partitions,
    Order,
}

pub struct Generator {
    random: Pcg64Mcg,
    /// Whether the program may print only what Spark and rdd agree on.
    for_spark: bool,
    is_scala: bool,
    agreed: Agreed,
    may_fail: bool,
    names: usize,
    /// The variables in scope and their parts, innermost last.
    scope: Vec<(String, Type)>,
}

/// One program in three runs in Scala mode, where keys come out of a shuffle in Spark's order.
pub fn is_scala(seed: u64) -> bool {
    seed % 3 == 1
}

/// One statement, which needs [`PRELUDE`]. One in eight has data of several batches.
pub fn program(seed: u64, for_spark: bool) -> String {
    let random = Pcg64Mcg::seed_from_u64(seed);
    let mut generator = Generator {
        random,
        for_spark,
        is_scala: is_scala(seed),
        agreed: Agreed::Order,
        may_fail: seed % 10 == 3,
        names: 0,
        scope: Vec::new(),
    };
    let failure = if for_spark { "" } else { " + e.getMessage" };
    let lines = generator.statements(seed.is_multiple_of(8)).join("\n  ");
    format!("try {{\n  {lines}\n}} catch {{ case e: Exception => println(\"failed \"{failure}) }}\n")
}

impl Generator {
    fn statements(&mut self, is_large: bool) -> Vec<String> {
        let mut ty =
            if self.random.random_bool(0.6) { self.resolve("PKV", &mut Bindings::new()) } else { self.any_type(2) };
        let source = if is_large { self.counted(&ty, 5 * BATCH_ROWS / 2, 2) } else { self.small(&ty) };
        let mut lines = vec![format!("val r0 = {source}")];
        let steps = self.random.random_range(1..=if is_large { 3 } else { 5 });
        for index in 0..steps {
            let step;
            (step, ty) = self.step(&ty);
            lines.push(format!("val r{} = {}", index + 1, step.replace("$r", &format!("r{index}"))));
        }
        let (last, action) = (format!("r{steps}"), self.action(&ty));
        let shown = match self.agreed {
            Agreed::Order => "$r.glom().collect().foreach(part => println(brief(part.toList.map(_.toString))))",
            Agreed::Partitions => {
                "$r.glom().collect().foreach(part => println(brief(part.toList.map(_.toString).sorted)))"
            }
            Agreed::Rows => "println(brief($r.collect().toList.map(_.toString).sorted))",
        };
        lines.extend([shown.replace("$r", &last), format!("println({})", action.replace("$r", &last))]);
        lines
    }

    fn allows(&self, order: Order) -> bool {
        match order {
            Order::OwnWay => !self.for_spark,
            Order::Needs | Order::NeedsAndShuffles => self.agreed == Agreed::Order,
            _ => true,
        }
    }

    /// A random row of a table whose pattern fits the type, and what that makes of the pattern's variables.
    fn fitting<T: Copy>(
        &mut self,
        table: &[T],
        ty: &Type,
        pattern: impl Fn(&Self, T) -> Option<&'static str>,
    ) -> (T, Bindings) {
        loop {
            let (row, mut bindings) = (*table.choose(&mut self.random).unwrap(), Bindings::new());
            if pattern(self, row).is_some_and(|pattern| Type::parse(pattern).matches(ty, &mut bindings)) {
                return (row, bindings);
            }
        }
    }

    fn step(&mut self, input: &Type) -> (String, Type) {
        let table = [STEPS, PAIR_STEPS, PAIR_STEPS].concat();
        let ((_, output, order, template), mut bindings) =
            self.fitting(&table, input, |this, row| this.allows(row.2).then_some(row.0));
        let text = self.fill(template, &mut bindings, 3);
        self.agreed = match order {
            Order::Shuffles | Order::NeedsAndShuffles
                if self.for_spark && !self.is_scala && self.agreed == Agreed::Order =>
            {
                Agreed::Partitions
            }
            Order::Scatters if self.for_spark => Agreed::Rows,
            _ => self.agreed,
        };
        (text, self.resolve(output, &mut bindings))
    }

    fn action(&mut self, input: &Type) -> String {
        let ((.., template), mut bindings) =
            self.fitting(ACTIONS, input, |this, row| this.allows(row.1).then_some(row.0));
        self.fill(template, &mut bindings, 2)
    }

    fn small(&mut self, ty: &Type) -> String {
        let rows = self.random.random_range(0..14);
        if self.random.random() {
            return self.counted(ty, rows, 4);
        }
        let rows: Vec<String> = (0..rows).map(|_| self.literal(ty)).collect();
        format!("sc.parallelize(List[{ty}]({}), {})", rows.join(", "), self.random.random_range(1..5))
    }

    fn counted(&mut self, ty: &Type, rows: usize, most_partitions: usize) -> String {
        let partitions = self.random.random_range(1..=most_partitions);
        format!("sc.parallelize(0 until {rows}, {partitions}).map(i => {})", self.of_counter(ty))
    }

    /// A value that depends on `i`, and takes few values or many.
    fn of_counter(&mut self, ty: &Type) -> String {
        let number = format!("(i * {} % {})", self.pick(&["1", "7", "31"]), self.pick(&["3", "10", "101", "5003"]));
        match (ty.code, ty.parts.as_slice()) {
            ('P', [first, second]) => format!("({}, {})", self.of_counter(first), self.of_counter(second)),
            ('L', [item]) => format!("List({}, {}).take({number} % 3)", self.of_counter(item), self.of_counter(item)),
            ('O', [content]) => format!("Option({}).filter(_ => {number} % 3 > 0)", self.of_counter(content)),
            ('I', _) => format!("({number} - 2)"),
            ('D', _) => format!("({number} * 0.1)"),
            ('B', _) => format!("({number} % 2 == 0)"),
            ('S', _) => format!("({} + {number})", self.literal(ty)),
            _ => format!("Rec({number}, {}, i / 8.0)", self.of_counter(&Type::parse("S"))),
        }
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices.choose(&mut self.random).unwrap()
    }

    fn any_type(&mut self, depth: usize) -> Type {
        let code = self.pick(if depth == 0 {
            &["I", "I", "S", "D"]
        } else {
            &["I", "I", "S", "S", "D", "B", "R", "LA", "OA", "PAA"]
        });
        let shape = Type::parse(code);
        Type::new(shape.code, shape.parts.iter().map(|_| self.any_type(depth - 1)))
    }

    /// The type that a code stands for. A variable that has no type yet is given one.
    fn resolve(&mut self, code: &str, bindings: &mut Bindings) -> Type {
        self.substitute(&Type::parse(code), bindings)
    }

    fn substitute(&mut self, ty: &Type, bindings: &mut Bindings) -> Type {
        if !ty.is_variable() {
            return Type::new(ty.code, ty.parts.iter().map(|part| self.substitute(part, bindings)));
        }
        let fresh = match ty.code {
            'K' => Type::parse(self.pick(&["I", "I", "I", "S", "S", "S", "B", "PIS", "PII", "OI"])),
            _ => self.any_type(1),
        };
        bindings.entry(ty.code).or_insert(fresh).clone()
    }

    fn literal(&mut self, ty: &Type) -> String {
        match (ty.code, ty.parts.as_slice()) {
            ('P', [first, second]) => format!("({}, {})", self.literal(first), self.literal(second)),
            ('L', [item]) => {
                let items: Vec<String> = (0..self.random.random_range(0..4)).map(|_| self.literal(item)).collect();
                format!("{ty}({})", items.join(", "))
            }
            ('O', [content]) if self.random.random_bool(0.7) => format!("Option({})", self.literal(content)),
            ('O', [content]) => format!("Option.empty[{content}]"),
            ('I', _) => self.pick(&["0", "1", "2", "3", "7", "40", "(-1)", "(-6)"]).into(),
            ('D', _) => self.pick(&["0.0", "0.1", "1.5", "2.0", "(-0.25)", "1e3"]).into(),
            ('B', _) => self.random.random::<bool>().to_string(),
            ('S', _) => format!("{:?}", self.pick(WORDS)),
            _ => self.fill("Rec(`=I`, `=S`, `=D`)", &mut Bindings::new(), 0),
        }
    }

    fn expression(&mut self, ty: &Type, depth: usize) -> String {
        if depth == 0 || self.random.random_bool(0.25) {
            return self.leaf(ty);
        }
        let table = match self.random.random_range(0..10) {
            0 if self.may_fail => FAILING,
            1 | 2 => REFERENCE_EXPRESSIONS,
            3 if self.is_scala => SCALA_EXPRESSIONS,
            _ => EXPRESSIONS,
        };
        let ((_, template), mut bindings) = self.fitting(table, ty, |_, row| Some(row.0));
        self.fill(template, &mut bindings, depth)
    }

    /// A variable if there is one of this type, so that results vary from row to row.
    fn leaf(&mut self, ty: &Type) -> String {
        let named = |wanted: &Type| {
            self.scope.iter().filter(|(_, own)| own == wanted).map(|(name, _)| name.clone()).collect::<Vec<_>>()
        };
        let (same, ints) = (named(ty), named(&Type::parse("I")));
        let variable = same.choose(&mut self.random).cloned();
        let number = ints.choose(&mut self.random).cloned();
        let other = self.scope.choose(&mut self.random).map(|(name, _)| format!("{name}.toString.length"));
        match (variable, number.or(other)) {
            _ if self.random.random_bool(0.2) => self.literal(ty),
            (Some(variable), _) => variable,
            (None, Some(number)) => format!("({{ val i = {number} % 999; {} }})", self.of_counter(ty)),
            (None, None) => self.literal(ty),
        }
    }

    fn bind(&mut self, name: String, ty: Type) {
        match (ty.code, ty.parts.as_slice()) {
            ('P', [first, second]) => [("_1", first), ("_2", second)]
                .into_iter()
                .for_each(|(field, ty)| self.bind(format!("{name}.{field}"), ty.clone())),
            ('R', _) => [("n", "I"), ("s", "S"), ("d", "D")]
                .into_iter()
                .for_each(|(field, code)| self.bind(format!("{name}.{field}"), Type::parse(code))),
            _ => {}
        }
        self.scope.push((name, ty));
    }

    fn within(&mut self, variables: Vec<(String, Type)>, ty: &Type, depth: usize) -> String {
        let outer = self.scope.len();
        variables.into_iter().for_each(|(name, ty)| self.bind(name, ty));
        let text = self.expression(ty, depth);
        self.scope.truncate(outer);
        text
    }

    fn fresh_number(&mut self) -> usize {
        self.names += 1;
        self.names
    }

    fn fill(&mut self, template: &str, bindings: &mut Bindings, depth: usize) -> String {
        let number = self.fresh_number();
        let piece = |(index, piece): (usize, &str)| match index % 2 {
            0 => ["a", "b", "c", "f"]
                .iter()
                .fold(piece.to_owned(), |text, name| text.replace(&format!("${name}"), &format!("{name}{number}"))),
            _ => self.hole(piece, number, bindings, depth.saturating_sub(1)),
        };
        template.split('`').enumerate().map(piece).collect()
    }

    fn hole(&mut self, hole: &str, number: usize, bindings: &mut Bindings, depth: usize) -> String {
        if let Some((param, result)) = hole.split_once('>') {
            let (param, result) = (self.resolve(param, bindings), self.resolve(result, bindings));
            return self.function(param, &result, depth);
        }
        let (sign, code) = hole.split_at(usize::from(!hole.starts_with(char::is_alphabetic)));
        if sign == "#" {
            return self.random.random_range(1..6).to_string();
        }
        let ty = self.resolve(code, bindings);
        match sign {
            "@" => ty.to_string(),
            "=" => self.literal(&ty),
            "<" => self.small(&ty),
            "+" => format!("(p, q) => {}", self.merged(&ty, "p", "q")),
            "!" => {
                let table = if self.random.random_bool(0.12) { FAILING_REDUCERS } else { AWKWARD_REDUCERS };
                let fits = |row: &&(&str, &str)| Type::parse(row.0).matches(&ty, &mut Bindings::new());
                let fitting: Vec<_> = table.iter().filter(fits).collect();
                let template = fitting.choose(&mut self.random).map_or("$p", |row| row.1);
                format!("(p, q) => {}", template.replace('$', ""))
            }
            _ => {
                let variables = code.split(' ').filter_map(|variable| variable.split_once(':'));
                let variables =
                    variables.map(|(name, code)| (format!("{name}{number}"), self.resolve(code, bindings))).collect();
                self.within(variables, &ty, depth)
            }
        }
    }

    fn function(&mut self, param: Type, result: &Type, depth: usize) -> String {
        let (x, y) = (format!("x{}", self.fresh_number()), format!("y{}", self.names));
        match param.parts.clone().as_slice() {
            [first, second] if self.random.random() => {
                let header = format!("case ({x}, {y})");
                format!(
                    "{{ {header} => {} }}",
                    self.within(vec![(x, first.clone()), (y, second.clone())], result, depth)
                )
            }
            _ => format!("{x} => {}", self.within(vec![(x.clone(), param)], result, depth)),
        }
    }

    /// Two values made one. Where Spark's rows may come in another order, the order makes no difference.
    fn merged(&mut self, ty: &Type, p: &str, q: &str) -> String {
        let is_ordered = self.agreed == Agreed::Order;
        if is_ordered && self.random.random_bool(0.3) {
            return self.merged_in_order(ty, p, q);
        }
        let mut part = |ty: &Type, field: &str| self.merged(ty, &format!("{p}.{field}"), &format!("{q}.{field}"));
        let template = match (ty.code, ty.parts.as_slice()) {
            ('P', [first, second]) => return format!("({}, {})", part(first, "_1"), part(second, "_2")),
            ('R', _) => {
                let [n, s, d] =
                    [("I", "n"), ("S", "s"), ("D", "d")].map(|(code, field)| part(&Type::parse(code), field));
                return format!("Rec({n}, {s}, {d})");
            }
            ('L', [item]) => return format!("{p}.zip({q}).map {{ case (p, q) => {} }}", self.merged(item, "p", "q")),
            ('O', [content]) => {
                return format!("({p}.toList ++ {q}).reduceOption((p, q) => {})", self.merged(content, "p", "q"));
            }
            ('I', _) => self.pick(&[
                "$p + $q",
                "$q + $p",
                "math.max($p, $q)",
                "$p.min($q)",
                "($p ^ $q)",
                "(if ($p > $q) $p else $q)",
            ]),
            ('D', _) if is_ordered => self.pick(&["$p + $q", "$p + $q", "math.min($p, $q)"]),
            ('D', _) => self.pick(&["math.max($p, $q)", "$p.min($q)"]),
            ('B', _) => self.pick(&["($p || $q)", "($p && $q)", "($p != $q)"]),
            _ => self.pick(&["(if ($p < $q) $p else $q)", "(if ($p >= $q) $p else $q)"]),
        };
        template.replace("$p", p).replace("$q", q)
    }

    /// The better of the two by some part, one of the two, or anything at all that stays small.
    fn merged_in_order(&mut self, ty: &Type, p: &str, q: &str) -> String {
        let outer = self.scope.len();
        self.bind(String::new(), ty.clone());
        let parts: Vec<String> =
            self.scope.drain(outer..).filter(|(_, ty)| "IDS".contains(ty.code)).map(|(part, _)| part).collect();
        let anything = self.within(vec![(p.into(), ty.clone()), (q.into(), ty.clone())], ty, 2);
        match (parts.choose(&mut self.random).cloned(), ty.code) {
            (Some(part), _) if self.random.random_bool(0.6) => {
                format!("(if ({p}{part} {} {q}{part}) {p} else {q})", self.pick(&["<", "<=", ">", ">="]))
            }
            (_, 'I' | 'D') => format!("({anything} % 999)"),
            (_, 'S') => format!("({anything} + {q}).takeRight(9)"),
            (_, 'L') => format!("({p} ++ {q}).takeRight(3)"),
            _ => (if self.random.random() { p } else { q }).into(),
        }
    }
}
