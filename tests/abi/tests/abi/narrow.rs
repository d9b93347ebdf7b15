//! Struct layouts on a 32-bit target, compared without running: clang gives the numbers, and rustc
//! asserts them at compile time. `CLBIND_32_BIT_RUSTC` names a rustc other than the usual one.

use std::env;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use clbind_tests::TestResult;

use crate::compare::{Comparison, age_reason};
use crate::facts::{Kind, VALUE_OF, compile};
use crate::headers::Headers;
use crate::sys;

/// Targets that rustc and clang know by the same name.
const TARGETS: [&str; 3] = [
    "i686-unknown-linux-gnu",
    "i686-linux-android",
    "wasm32-unknown-unknown",
];

fn rustc() -> Command {
    Command::new(env::var_os("CLBIND_32_BIT_RUSTC").unwrap_or("rustc".into()))
}

/// The first whose Rust library is installed.
pub fn target() -> Option<&'static str> {
    let sysroot = rustc().arg("--print=sysroot").output().ok()?.stdout;
    let libraries = Path::new(str::from_utf8(&sysroot).ok()?.trim()).join("lib/rustlib");
    TARGETS
        .into_iter()
        .find(|target| libraries.join(target).exists())
}

pub fn check(headers: &Headers, shared: &Comparison) -> TestResult {
    let target = format!("--target={}", target().ok_or("no target")?);
    let (mut c, mut rust, mut count) = (String::new(), String::new(), 0);
    for kind in [Kind::Size, Kind::Alignment, Kind::Offset] {
        for name in shared
            .compared(kind)
            .filter(|name| age_reason(kind, name).is_none())
        {
            let (in_c, in_rust) = match name.split_once('.') {
                Some((name, field)) => (
                    format!("__builtin_offsetof({name}, {field})"),
                    format!("::core::mem::offset_of!({name}, r#{field})"),
                ),
                None if kind == Kind::Size => {
                    (format!("sizeof({name})"), format!("size_of::<{name}>()"))
                }
                None => (format!("_Alignof({name})"), format!("align_of::<{name}>()")),
            };
            let number = format!("{VALUE_OF}{count}");
            writeln!(c, "static const unsigned {number} = {in_c};")?;
            let agrees = format!("{in_rust} == clang::{number} as usize");
            writeln!(
                rust,
                "const _: () = assert!({agrees}, \"{kind:?} {name}\");"
            )?;
            count += 1;
        }
    }
    let ours = sys::source()?;
    let compare = |options: &[&str]| {
        let clang = headers.translate(&c, options)?;
        let source = format!("#![allow(warnings)]\n{ours}\nmod clang {{ {clang} }}\n{rust}");
        compile(
            rustc().args([&target, "--crate-type=lib", "--emit=metadata"]),
            &source,
        )
    };
    compare(&[&target])?;
    println!("{count} sizes, alignments and offsets agree with {target}");

    let with_64_bits = compare(&["--target=x86_64-unknown-linux-gnu"]);
    let complaint = with_64_bits.expect_err("64-bit layouts must not pass");
    assert!(
        complaint.to_string().contains("Size cl_image_desc"),
        "{complaint}"
    );
    Ok(())
}
