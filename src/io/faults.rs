//! Records that give no row: the first stops the job, unless `bad = "skip"` leaves it out.

use super::text::Text;
use rdd_core::errors::Error;
use rdd_core::language::Message;
use rdd_core::message;

pub struct Fault {
    /// Where in the text.
    pub at: usize,
    pub error: Error,
    /// Whether `bad = "skip"` applies. It does not where the rows around might be misread too.
    pub can_skip: bool,
}

pub struct Verdict {
    /// Where in the text the rows stop, and why.
    pub stop: usize,
    pub error: Option<Error>,
    /// A line about each record that is left out before that.
    pub skipped: Vec<Message>,
}

impl Fault {
    /// One that concerns its own row alone.
    pub fn of_row(at: usize, error: Error) -> Fault {
        Fault { at, error, can_skip: true }
    }

    pub fn weigh(mut faults: Vec<Fault>, text: &Text, skip_bad: bool) -> Verdict {
        faults.sort_by_key(|fault| (fault.at, skip_bad && fault.can_skip));
        faults.dedup_by_key(|fault| fault.at);

        let mut skipped = Vec::new();
        let mut places = text.places();
        for Fault { at, error, can_skip } in faults {
            if !(skip_bad && can_skip) {
                return Verdict { stop: at, error: Some(text.locate(at, error)), skipped };
            }
            skipped.push(message!("{place}: {message}", place = places(at), message = error.message));
        }
        Verdict { stop: usize::MAX, error: None, skipped }
    }
}
