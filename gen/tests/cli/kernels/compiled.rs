//! The output in a user's package, compiled, and run on the preferred device.

use super::assert_has;
use crate::folder::{Folder, ROOT, printed_by};
use std::process::Command;

/// A package that depends on clbind alone. All share one build folder, so each needs its own name.
pub struct Package(pub Folder);

impl Package {
    pub fn new(name: &str, features: &str) -> Self {
        let folder = Folder::new();
        let clbind = format!("{ROOT}/generated-bindings");
        folder.write("Cargo.toml", format!(
            "package = {{ name = '{name}', edition = '2021' }}\n\
             dependencies.clbind = {{ path = {clbind:?}, default-features = false, features = [{features}] }}\n\
             [workspace]"
        ));
        // With the workspace's versions of the dependencies, none has to be downloaded.
        std::fs::copy(format!("{ROOT}/Cargo.lock"), folder.path("Cargo.lock")).unwrap();
        Self(folder)
    }

    /// Runs cargo, which must succeed or must fail, and returns all that was printed.
    #[track_caller]
    pub fn cargo(&self, arguments: &str, succeeds: bool) -> String {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .arg("--quiet")
            .args(arguments.split(' '))
            .current_dir(self.0.path(""));
        cargo.env(
            "CARGO_TARGET_DIR",
            concat!(env!("CARGO_TARGET_TMPDIR"), "/users"),
        );
        cargo
            .env("RUSTDOCFLAGS", "-D warnings")
            .env("CARGO_INCREMENTAL", "0");
        printed_by(&mut cargo, succeeds)
    }
}

#[test]
#[ignore = "thorough: it compiles clbind"]
fn awkward_input_passes_every_tool_and_the_driver() {
    let package = Package::new("awkward", "'cl12'");
    let folder = &package.0;
    folder.write("src/kernels.cl", include_str!("../../fixtures/awkward.cl"));
    folder.write("src/type.cl", super::LOOM);
    folder.succeeds(
        "kernels src/kernels.cl src/type.cl --out src/kernels.rs --variant 1= --variant type=",
    );
    folder.write(
        "src/lib.rs",
        "//! All is public.\n#![warn(missing_docs)]\n\n/// Generated.\npub mod kernels;\n",
    );
    folder.write(
        "src/bin/private.rs",
        "#[path = \"../kernels.rs\"]\nmod kernels;\n\nfn main() {}\n",
    );
    package.cargo("fmt --check", true);
    package.cargo(
        "clippy --no-deps -- -D warnings -D clippy::undocumented_unsafe_blocks",
        true,
    );
    package.cargo("doc --no-deps --lib", true);
    assert_has(&package.cargo("test --doc", true), &["running 0 tests"]);

    // After an edit the driver is asked about the constants too. Not every driver has `half`.
    let without_half = folder
        .read("src/kernels.cl")
        .replace("half h; half4 four;", "")
        .replace("half8", "half");
    folder.write("src/kernels.cl", &without_half);
    folder.succeeds("kernels src/kernels.cl --out src/kernels.rs");
    folder.write("src/kernels.cl", without_half + "// An edit.");
    folder.write(
        "src/bin/private.rs",
        "fn main() -> clbind::Result<()> {
        awkward::kernels::kernels::Kernels::build(&clbind::Queue::preferred()?.context()?).map(drop)
    }",
    );
    package.cargo("run", true);
}

const MAIN: &str = "
    use kernels::fill::{FillArgs, Kernels, Pair};
    fn main() -> clbind::Result<()> {
        let queue = clbind::Queue::preferred()?;
        let context = queue.context()?;
        let kernels = Kernels::build(&context)?;
        let mut out = context.buffer_from(&[Pair::default()])?;
        unsafe { queue.launch(&kernels.fill, 1, FillArgs { out: &mut out, a: 1, b: 2 })? };
        println!(\"{:?}\", queue.read_vec(&out)?);
        Ok(())
    }";

const HEADER: &str = "#define STEP 10\ntypedef struct { int first, second; } Pair;";
const FILL: &str = "#include \"pair.h\"
    kernel void fill(global Pair *out, int a, int b) { out->first = a; out->second = b * STEP; }";

#[test]
#[ignore = "thorough: it compiles clbind"]
fn an_edit_takes_effect_or_stops_the_program() {
    let package = Package::new("edited", "'cl12'");
    let folder = &package.0;
    let command = "kernels src/fill.cl --out src/kernels.rs";
    folder.write("src/main.rs", format!("mod kernels;{MAIN}"));
    folder.write("src/fill.cl", FILL);
    folder.write("src/pair.h", HEADER);
    folder.succeeds(command);
    let run_with = |from: &str, to: &str, succeeds| {
        folder.write("src/fill.cl", FILL.replace(from, to));
        folder.write("src/pair.h", HEADER.replace(from, to));
        package.cargo("run", succeeds)
    };
    assert_has(
        &run_with("= a;", "= -a;", true),
        &["Pair { first: -1, second: 20 }"],
    );
    for (from, to, complaint) in [
        (
            "int a, int b",
            "int b, int a",
            "parameter 1 of the kernel `fill` is `b`",
        ),
        ("int b", "float b", "the kernel `fill` does not take"),
        (
            "first, second",
            "second, first",
            "the field `first` of `Pair`",
        ),
        ("STEP 10", "STEP 11", "`STEP` is not 10"),
        ("pair.h", "new.h", "new.h"),
    ] {
        assert_has(
            &run_with(from, to, false),
            &[complaint, &format!("run `clbind-gen {command}`")],
        );
    }

    // OpenCL 1.1 tells no parameter's name, so there any edit stops the program.
    folder.write(
        "Cargo.toml",
        folder.read("Cargo.toml").replace("'cl12'", "'cl11'"),
    );
    assert_has(
        &run_with("= a;", "= -a;", false),
        &["cannot confirm", command],
    );
    folder.succeeds(command);
    assert_has(&package.cargo("run", true), &["first: -1"]);
}

#[test]
#[ignore = "thorough: it compiles clbind"]
fn a_build_script_follows_edits_to_a_header() {
    let package = Package::new("scripted", "'cl12'");
    let folder = &package.0;
    let dependency = format!(
        "build-dependencies.clbind-kernels.path = {:?}\n",
        format!("{ROOT}/kernels")
    );
    folder.write("Cargo.toml", dependency + &folder.read("Cargo.toml"));
    folder.write(
        "build.rs",
        r#"fn main() -> clbind_kernels::Result<()> {
        let out = std::env::var("OUT_DIR").unwrap() + "/kernels.rs";
        clbind_kernels::Generator::new(out).file("src/fill.cl").generate()?.write_for_cargo()
    }"#,
    );
    let module = r#"mod kernels { include!(concat!(env!("OUT_DIR"), "/kernels.rs")); }"#;
    folder.write("src/main.rs", format!("{module}{MAIN}"));
    folder.write("src/fill.cl", FILL);
    folder.write("src/pair.h", HEADER);
    assert_has(
        &package.cargo("run", true),
        &["Pair { first: 1, second: 20 }"],
    );
    folder.write(
        "src/pair.h",
        HEADER.replace("first, second", "second, first"),
    );
    assert_has(
        &package.cargo("run", true),
        &["Pair { second: 20, first: 1 }"],
    );
}
