//! How the layers above follow a session: what it checks, each operator that it calls, and each job that it runs.

use std::any::Any;

use super::{Call, Driver, Session};
use rdd_check::Statement;
use rdd_core::data::Value;
use rdd_core::errors::Result;

/// Unlike an engine's [`Listener`](rdd_engine::Listener), it is called only on the driver, and may look at all of it.
pub trait Observer: Any + Send + Sync {
    /// A script or an input has been checked. If it was refused, there are no statements.
    fn checked(&self, _session: &Session, _statements: &[Statement]) {}

    /// What was checked is not going to run.
    fn only_checked(&self, _driver: &Driver) {}

    /// An operator is about to run. This may change its arguments, or refuse it.
    fn before(&self, _call: &mut Call) -> Result<()> {
        Ok(())
    }

    fn after(&self, _call: &Call, _result: &Value) {}

    fn job_succeeded(&self, _driver: &Driver) {}

    /// An input to the REPL has run or failed, and what it left unreachable is about to be freed.
    fn input_ended(&self, _driver: &Driver) {}

    /// A script has run to its end.
    fn script_ended(&self, _driver: &Driver) {}
}

impl Driver {
    /// The observer of this type, if there is one.
    pub fn observer<T: Observer>(&self) -> Option<&T> {
        self.observers.iter().find_map(|observer| (&**observer as &dyn Any).downcast_ref())
    }
}
