//! Every language says all that English does.
//!
//! `RDD_REWRITE=1 cargo test --test languages` adds what a catalog lacks, untranslated, and drops what is not said.

mod chinese;
#[path = "../common/mod.rs"]
mod common;
mod sayings;

use std::collections::BTreeSet;
use std::path::PathBuf;

use fancy_regex::Regex;
use polib::catalog::Catalog;
use polib::message::Message;
use polib::po_file;
use rdd::language::Language;

use common::{rdd, run};
use sayings::Saying;

fn others() -> Vec<Language> {
    let others = Vec::from_iter(Language::all().filter(|&language| language != Language::ENGLISH));
    assert!(!others.is_empty());
    others
}

fn path_of(language: Language) -> PathBuf {
    common::root().join(format!("src/core/language/catalogs/{}.po", language.code()))
}

/// Each form that a catalog has for it.
fn translations(catalog: &Catalog, saying: &Saying) -> Vec<String> {
    let Some(entry) = catalog.find_message(None, &saying.english, saying.plural.as_deref()) else { return Vec::new() };
    entry.msgstr_plural().cloned().unwrap_or_else(|_| vec![entry.msgstr().unwrap().into()])
}

/// `{name}`, and the trace page's `#1`.
fn arguments(template: &str) -> BTreeSet<&str> {
    thread_local!(static ARGUMENT: Regex = Regex::new(r"\{[a-z_]+\}|#\d").unwrap());
    ARGUMENT.with(|argument| argument.find_iter(template).map(|found| found.unwrap().as_str()).collect())
}

fn rewritten(old: Catalog, sayings: &[Saying]) -> Catalog {
    let mut entries = Vec::new();
    for saying in sayings {
        let mut forms = translations(&old, saying);
        forms.resize(saying.plural.as_ref().map_or(1, |_| old.metadata.plural_rules.nplurals), String::new());
        let mut entry = if saying.plural.is_some() { Message::build_plural() } else { Message::build_singular() };
        entry.with_source(saying.place.clone()).with_msgid(saying.english.clone());
        match &saying.plural {
            Some(plural) => entry.with_msgid_plural(plural.clone()).with_msgstr_plural(forms),
            None => entry.with_msgstr(forms.remove(0)),
        };
        entries.push(entry.done());
    }
    let mut new = Catalog::new(old.metadata);
    entries.into_iter().for_each(|entry| new.append_or_update(entry));
    new
}

#[test]
fn each_catalog_has_every_message_with_its_arguments() {
    let sayings = sayings::all();
    for language in others() {
        let mut catalog = po_file::parse(&path_of(language)).unwrap();
        if std::env::var_os("RDD_REWRITE").is_some() {
            catalog = rewritten(catalog, &sayings);
            po_file::write_to_file(&catalog, &path_of(language)).unwrap();
        }
        let mut faults = Vec::new();
        for saying @ Saying { english, place, .. } in &sayings {
            let forms = translations(&catalog, saying);
            if forms.is_empty() || forms.contains(&String::new()) {
                faults.push(format!("{place}: no translation of: {english}"));
            } else if forms.iter().any(|form| arguments(form) != arguments(english)) {
                faults.push(format!("{place}: other arguments than in: {english}"));
            }
        }
        let said = BTreeSet::from_iter(sayings.iter().map(|saying| saying.english.as_str()));
        let unused = catalog.messages().map(|entry| entry.msgid()).filter(|english| !said.contains(english));
        faults.extend(unused.map(|english| format!("nothing says: {english}")));
        assert!(faults.is_empty(), "{}:\n{}", language.code(), faults.join("\n"));
    }
}

#[test]
fn each_catalog_has_a_supported_plural_rule() {
    for language in others() {
        let rules = po_file::parse(&path_of(language)).unwrap().metadata.plural_rules;
        let rule = (rules.nplurals, rules.expr.trim_matches(['(', ')']));
        assert!(matches!(rule, (1, "0") | (2, "n != 1")), "{}: {rule:?}", language.code());
    }
}

/// `--answers` fails unless each answer is accepted and each wrong one refused.
#[test]
fn the_lessons_answers_hold_in_each_language() {
    for language in others() {
        for (name, _) in rdd::teach::lessons::BUILT_IN {
            let ran = run(rdd().args(["--lang", language.code(), "learn", name, "--answers"]));
            assert_eq!(ran.status, Some(0), "{name}: {}{}", ran.out, ran.err);
            assert!(ran.out.contains(language.translated("✓ Right.")), "{name}");
        }
    }
}

#[test]
fn what_a_script_sees_and_prints_is_the_same_in_each_language() {
    let script = r#"
        println(Try("x".toInt)); println(Try(1 / 0).failed.get.getMessage); println(Try(List[Int]().head))
        println(Try(textFile("absent.txt").count())); println(Try(parallelize(1 to 4).map(12 / _ / 0).sum()))
        val counts = parallelize(1 to 99).map(n => (n % 30, 1)).reduceByKey(_ + _)
        println(counts.toDebugString); counts.show(); counts.plot()"#;
    let english = common::printed(script);
    assert!(english.contains("/ by zero") && english.contains("the first"), "{english}");
    for language in others() {
        assert_eq!(run(rdd().args(["--lang", language.code(), "-e", script])).out, english);
    }
}
