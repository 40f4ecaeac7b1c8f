//! A small matcher for the patterns that parse records: literals, runs of a class, groups and choices.
//!
//! An automaton needs a second, slow pass to find groups. This finds them as it goes, and backtracks. It gives up, and
//! leaves the text to the automaton, where backtracking would take more than linear time or needs Unicode tables.
//! It gains 1.6 times on the benchmark `logs`, and 2.1 on `stripes`.

use regex_automata::util::look::{Look, LookMatcher};
use regex_syntax::hir::{self, Hir, HirKind, Repetition};

use super::classes::{Beyond, as_bytes};
use super::pattern::UNSET;

type Bytes = [bool; 256];

const MAX_STEPS: usize = 200;

enum Step {
    Byte(u8),
    Literal(Box<[u8]>),
    Run(Box<Run>),
    Look(Look),
    /// Notes where a group starts or ends.
    Save(usize),
    /// The same, inside a choice, so that it has to be undone if the choice fails.
    SaveForNow(usize),
    /// Tries the steps from the first place, and then those from the second. Like jumps, both lie ahead.
    Fork(usize, usize),
    Jump(usize),
}

struct Run {
    members: Bytes,
    min: usize,
    max: usize,
    greedy: bool,
    /// Whether a byte beyond ASCII is more than `members` can judge.
    ascii_only: bool,
    /// The bytes that the next steps can start with.
    follow: Bytes,
    /// Whether anything but the longest run could lead to a match.
    may_give_back: bool,
}

pub struct Steps {
    steps: Vec<Step>,
    first: Bytes,
    looks: LookMatcher,
}

pub struct GaveUp;

impl Steps {
    pub fn new(hir: &Hir) -> Option<Steps> {
        let mut steps = Vec::new();
        compile(hir, &mut steps, false)?;
        let mut starts = vec![[true; 256]; steps.len() + 1];
        for place in (0..steps.len()).rev() {
            starts[place] = first_bytes(&steps[place], place, &starts);
            let at_end = steps[place + 1..].iter().all(|step| matches!(step, Step::Save(_)));
            if let Step::Run(run) = &mut steps[place] {
                run.follow = starts[place + 1];
                let overlaps = run.members.iter().zip(run.follow).any(|(&member, follows)| member && follows);
                run.may_give_back = overlaps && run.min < run.max && !at_end;
            }
        }
        Some(Steps { steps, first: starts[0], looks: LookMatcher::new() })
    }

    /// Finds the first match that starts at `from` or later, and notes its groups in `slots`.
    #[inline]
    pub fn find(&self, text: &str, from: usize, slots: &mut [usize]) -> Result<bool, GaveUp> {
        let (bytes, mut start) = (text.as_bytes(), from);
        slots.fill(UNSET);
        let mut attempt = Attempt { program: self, text, slots, fuel: 8 * (text.len() - from) + 256 };
        let last_start = if matches!(self.steps.first(), Some(Step::Look(Look::Start))) { from } else { text.len() };
        while start <= last_start {
            start += self.first_candidate(&bytes[start..last_start]);
            if text.is_char_boundary(start)
                && let Some(end) = attempt.run(0, start)?
            {
                (attempt.slots[0], attempt.slots[1]) = (start, end);
                return Ok(true);
            }
            start += 1;
        }
        Ok(false)
    }

    #[inline]
    fn first_candidate(&self, bytes: &[u8]) -> usize {
        let found = match self.steps.first() {
            Some(&Step::Byte(byte)) => memchr::memchr(byte, bytes),
            Some(Step::Literal(literal)) => memchr::memchr(literal[0], bytes),
            _ => bytes.iter().position(|&byte| self.first[usize::from(byte)]),
        };
        found.unwrap_or(bytes.len())
    }
}

fn compile(hir: &Hir, steps: &mut Vec<Step>, in_choice: bool) -> Option<()> {
    match hir.kind() {
        HirKind::Empty => {}
        HirKind::Literal(hir::Literal(bytes)) if bytes.len() == 1 => steps.push(Step::Byte(bytes[0])),
        HirKind::Literal(hir::Literal(bytes)) => steps.push(Step::Literal(bytes.clone())),
        HirKind::Class(_) => steps.push(run_of(hir, 1, Some(1), true)?),
        HirKind::Look(look) => steps.push(Step::Look(Look::from_repr(look.as_repr())?)),
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| compile(part, steps, in_choice))?,
        HirKind::Alternation(choices) => compile_choices(choices, steps)?,
        HirKind::Repetition(repetition) => compile_repetition(repetition, steps, in_choice)?,
        HirKind::Capture(group) => {
            let save = if in_choice { Step::SaveForNow } else { Step::Save };
            steps.push(save(2 * group.index as usize));
            compile(&group.sub, steps, in_choice)?;
            steps.push(save(2 * group.index as usize + 1));
        }
    }
    (steps.len() <= MAX_STEPS).then_some(())
}

/// Leaves room for a step whose target is not known yet.
fn reserve(steps: &mut Vec<Step>) -> usize {
    steps.push(Step::Jump(0));
    steps.len() - 1
}

fn compile_choices(choices: &[Hir], steps: &mut Vec<Step>) -> Option<()> {
    let ((last, others), mut exits) = (choices.split_last()?, Vec::new());
    for choice in others {
        let fork = reserve(steps);
        compile(choice, steps, true)?;
        exits.push(reserve(steps));
        steps[fork] = Step::Fork(fork + 1, steps.len());
    }
    compile(last, steps, true)?;
    exits.into_iter().for_each(|exit| steps[exit] = Step::Jump(steps.len()));
    Some(())
}

/// Anything longer than one character is written out as often as it may repeat.
fn compile_repetition(repetition: &Repetition, steps: &mut Vec<Step>, in_choice: bool) -> Option<()> {
    let &Repetition { min, max, greedy, ref sub } = repetition;
    if let Some(run) = run_of(sub, min, max, greedy) {
        steps.push(run);
        return Some(());
    }
    let max = max.filter(|&max| max as usize <= MAX_STEPS && (max == 1 || sub.properties().minimum_len() > Some(0)))?;
    (0..min).try_for_each(|_| compile(sub, steps, in_choice))?;
    let mut forks = Vec::new();
    for _ in min..max {
        forks.push(reserve(steps));
        compile(sub, steps, true)?;
    }
    let end = steps.len();
    for fork in forks {
        steps[fork] = if greedy { Step::Fork(fork + 1, end) } else { Step::Fork(end, fork + 1) };
    }
    Some(())
}

fn run_of(one: &Hir, min: u32, max: Option<u32>, greedy: bool) -> Option<Step> {
    let (mut members, beyond) = match one.kind() {
        HirKind::Class(class) => as_bytes(class),
        HirKind::Literal(hir::Literal(bytes)) if bytes.len() == 1 => (only(bytes[0]), Beyond::None),
        _ => return None,
    };
    // Where nothing is counted, bytes serve as well as characters.
    let bytewise = beyond == Beyond::All && min <= 1 && max.is_none();
    members[0x80..].fill(bytewise);
    let (min, max) = (min as usize, max.map_or(usize::MAX, |max| max as usize));
    let ascii_only = beyond != Beyond::None && !bytewise;
    Some(Step::Run(Box::new(Run { members, min, max, greedy, ascii_only, follow: [true; 256], may_give_back: true })))
}

fn only(wanted: u8) -> Bytes {
    std::array::from_fn(|byte| byte == usize::from(wanted))
}

/// The bytes that a match from this step can start with, given the same for each later step.
fn first_bytes(step: &Step, place: usize, later: &[Bytes]) -> Bytes {
    let next = &later[place + 1];
    match step {
        Step::Byte(byte) => only(*byte),
        Step::Literal(bytes) => only(bytes[0]),
        Step::Run(run) => {
            std::array::from_fn(|b| run.members[b] || (run.ascii_only && b >= 0x80) || (run.min == 0 && next[b]))
        }
        Step::Look(Look::End) => [false; 256],
        Step::Look(_) | Step::Save(_) | Step::SaveForNow(_) => *next,
        Step::Fork(one, other) => std::array::from_fn(|byte| later[*one][byte] || later[*other][byte]),
        Step::Jump(target) => later[*target],
    }
}

struct Attempt<'a> {
    program: &'a Steps,
    text: &'a str,
    slots: &'a mut [usize],
    fuel: usize,
}

/// Where the match ends, if there is one.
type Ending = Result<Option<usize>, GaveUp>;

impl Attempt<'_> {
    #[inline]
    fn spend(&mut self, work: usize) -> Result<(), GaveUp> {
        self.fuel = self.fuel.checked_sub(work).ok_or(GaveUp)?;
        Ok(())
    }

    fn run(&mut self, mut place: usize, mut at: usize) -> Ending {
        let (program, bytes) = (self.program, self.text.as_bytes());
        self.spend(1)?;
        while let Some(step) = program.steps.get(place) {
            place += 1;
            match *step {
                Step::Byte(byte) if bytes.get(at) == Some(&byte) => at += 1,
                Step::Literal(ref literal) if starts_with(&bytes[at..], literal) => at += literal.len(),
                Step::Look(look) if program.looks.matches(look, bytes, at) => {}
                Step::Byte(_) | Step::Literal(_) | Step::Look(_) => return Ok(None),
                Step::Save(slot) => self.slots[slot] = at,
                Step::SaveForNow(slot) => return self.save_for_now(slot, place, at),
                Step::Jump(target) => place = target,
                Step::Fork(one, other) => match self.run(one, at)? {
                    None => place = other,
                    ending => return Ok(ending),
                },
                Step::Run(ref run) if !run.greedy => return self.take_more(run, place, at),
                Step::Run(ref run) => match self.longest(run, at)? {
                    len if len < run.min => return Ok(None),
                    len if run.may_give_back => return self.give_back(run, place, at, len),
                    len => at += len,
                },
            }
        }
        Ok(Some(at))
    }

    fn save_for_now(&mut self, slot: usize, next: usize, at: usize) -> Ending {
        let before = std::mem::replace(&mut self.slots[slot], at);
        let ending = self.run(next, at)?;
        if ending.is_none() {
            self.slots[slot] = before;
        }
        Ok(ending)
    }

    #[inline]
    fn longest(&mut self, run: &Run, at: usize) -> Result<usize, GaveUp> {
        let rest = &self.text.as_bytes()[at..];
        let rest = &rest[..rest.len().min(run.max)];
        let len = rest.iter().position(|&byte| !run.members[usize::from(byte)]).unwrap_or(rest.len());
        if run.ascii_only && rest.get(len).is_some_and(|byte| !byte.is_ascii()) {
            return Err(GaveUp);
        }
        self.spend(len).map(|()| len)
    }

    fn give_back(&mut self, run: &Run, next: usize, start: usize, longest: usize) -> Ending {
        for end in (start + run.min..=start + longest).rev() {
            if let Some(ending) = self.after(run, next, end)? {
                return Ok(Some(ending));
            }
        }
        Ok(None)
    }

    fn take_more(&mut self, run: &Run, next: usize, start: usize) -> Ending {
        for len in 0..=run.max {
            if len >= run.min
                && let Some(ending) = self.after(run, next, start + len)?
            {
                return Ok(Some(ending));
            }
            match self.text.as_bytes().get(start + len) {
                Some(&byte) if run.members[usize::from(byte)] => self.spend(1)?,
                Some(0x80..) if run.ascii_only => return Err(GaveUp),
                _ => break,
            }
        }
        Ok(None)
    }

    /// Tries the steps after a run that ends at `end`.
    #[inline]
    fn after(&mut self, run: &Run, next: usize, end: usize) -> Ending {
        let may_follow = self.text.as_bytes().get(end).is_none_or(|&byte| run.follow[usize::from(byte)]);
        if may_follow && self.text.is_char_boundary(end) { self.run(next, end) } else { Ok(None) }
    }
}

/// For a few bytes, a loop is quicker than a call to `memcmp`.
#[inline]
fn starts_with(bytes: &[u8], prefix: &[u8]) -> bool {
    bytes.len() >= prefix.len() && bytes.iter().zip(prefix).all(|(a, b)| a == b)
}
