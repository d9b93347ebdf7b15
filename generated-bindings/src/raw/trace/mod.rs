//! The `traced!` macro, through which every generated method of `sys::Functions` calls its command.
//!
//! `traced!(clName(a, b))` is the call `clName(a, b)`. With the `trace` feature the call is also
//! logged, and without it nothing else is compiled.
//!
//! `as Type` after an argument or after the call converts nothing: it says how the log shows that
//! value. `Type` is a group of constants, `str` for a C string, or `array` for a vector. A last
//! argument of the form `&mut code` receives the command's status, which is logged after the result.

#[cfg(feature = "trace")]
pub(crate) mod logging;
#[cfg(feature = "trace")]
pub(crate) use logging::traced;

#[cfg(not(feature = "trace"))]
macro_rules! traced {
    (
        $command:ident($($argument:ident $(as $shown:ident)?),* $(,)? $(&mut $code:ident $(,)?)?)
        $(as $result:ident)? $(,)?
    ) => {
        $command($($argument,)* $(&mut $code)?)
    };
}
#[cfg(not(feature = "trace"))]
pub(crate) use traced;
