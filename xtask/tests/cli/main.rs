//! Runs the commands as a user does, each time in a scratch copy of the checkout.

mod fetch;
mod scratch;
