//! The C parsers and the evaluator. Whatever parses must print as text that parses to the same.
#![no_main]

use clbind_registry::c::{self, PointerWidth};
use clbind_registry::{Cause, Depends, Evaluator, Registry};
use std::fmt::{Debug, Display};

fn round_trip<T: Debug + Display + PartialEq>(text: &str, parse: fn(&str) -> Result<T, Cause>) {
    if let Ok(parsed) = parse(text) {
        assert_eq!(parse(&parsed.to_string()), Ok(parsed));
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    round_trip(text, c::parse_expr);
    round_trip(text, c::parse_type);
    round_trip(text, c::parse_declaration);
    round_trip(text, c::parse_parameter);
    round_trip(text, str::parse::<Depends>);
    if let Ok((name, signature)) = c::parse_prototype(text) {
        assert_eq!(
            c::parse_prototype(&signature.prototype(&name)),
            Ok((name, signature))
        );
    }
    if let Ok(expr) = c::parse_expr(text) {
        for width in [PointerWidth::Bits32, PointerWidth::Bits64] {
            let _ = Evaluator::new(&Registry::default(), width).eval(&expr);
        }
    }
});
