//! The playground: rdd in one web page. `build` makes it.
//!
//! | File | Job |
//! |---|---|
//! | `playground` | answers the page's requests, with the same sessions that the command line has |
//! | `editing` | tells the editor what to colour, underline and offer |
//! | `shelf` | keeps the engine's files in step with the page's |
//! | `bindings` | is what JavaScript calls |
//! | `page/` | is the page itself. It only draws |

mod bindings;
mod editing;
mod playground;
mod shelf;
