//! The evaluator that a session gives to hash tables, sorts and printers. See [`methods`].

use std::sync::Arc;

use super::{Machine, World};
use rdd_builtins::collections::Order;
use rdd_core::data::{Class, FunctionId, Kind, Object, Value, context, methods};
use rdd_core::errors::Result;
use rdd_ir::Code;

struct CallbackEvaluator<F> {
    code: Code,
    world: F,
}

/// From now on, this thread's session runs the methods of its objects from this code, each in a world of its own.
pub fn install_callbacks<W: World + 'static>(code: &Code, world: impl Fn() -> W + Send + Sync + 'static) {
    context::get_current().callbacks.set_evaluator(Arc::new(CallbackEvaluator { code: code.clone(), world }));
}

impl<W: World + 'static, F: Fn() -> W + Send + Sync> methods::Evaluator for CallbackEvaluator<F> {
    fn has(&self, object: &Object, selector: &str) -> bool {
        self.code.method_of(object, selector).is_some()
    }

    fn find_record_printer(&self, class: Class) -> Option<Value> {
        let prints_class = |id: &&FunctionId| matches!(self.code.get(**id).slots[0].kind, Kind::Record(own) if own.is_spelled_like(class));
        Some(Value::Function(
            *self.code.get_method_ids(methods::TO_STRING).iter().rfind(prints_class)?,
            Default::default(),
        ))
    }

    fn caller(&self) -> Box<dyn methods::Caller + '_> {
        Box::new(Machine::new(&self.code, (self.world)(), 0))
    }
}

impl methods::Caller for Machine<'_> {
    fn compare(&mut self, ordering: &Value, a: &Value, b: &Value) -> Result<std::cmp::Ordering> {
        Order::of(ordering).compare(a, b, &mut self.host())
    }

    fn call_function(&mut self, function: &Value, args: &mut [Value]) -> Result<Value> {
        self.reenter(|machine| machine.call(function, args))
    }

    fn call(&mut self, selector: &str, args: &mut [Value]) -> Result<Value> {
        self.reenter(|machine| machine.call_method(selector, args))
    }
}

impl Machine<'_> {
    /// Runs a call that a built-in of another machine is waiting for.
    fn reenter(&mut self, call: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        thread_local!(static DEPTH: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });
        // A `toString` that prints its own object must run out of calls, and not of memory.
        self.depth = DEPTH.replace(DEPTH.get() + 1) + 1;
        let result = call(self);
        DEPTH.set(DEPTH.get() - 1);
        result
    }
}
