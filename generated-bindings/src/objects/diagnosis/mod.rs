//! Works out why a driver has refused a call, and puts the values and the limits into the error.
//!
//! All of it runs after the refusal, so a call that succeeds pays nothing. Drivers often give another
//! code than the specification's, so a cause is named where the facts show it, whatever the code. If a
//! query fails meanwhile, the driver's error stays as it is.
//!
//! The causes of a refused launch are in `kernel/diagnosis.rs`. What would crash a driver is refused
//! beforehand, in the `limits.rs` of its object.

mod creation;
mod event;
mod image;
mod memory;

pub(crate) use creation::explain_options;

use crate::{Error, Result};

impl Error {
    /// Puts `cause` in front of the driver's words, if one was found.
    #[cold]
    pub(crate) fn because(mut self, cause: Result<Option<String>>) -> Self {
        if let (Ok(Some(cause)), Some(_)) = (cause, self.code()) {
            self.0.message = format!("{cause}; {self}");
        }
        self
    }
}
