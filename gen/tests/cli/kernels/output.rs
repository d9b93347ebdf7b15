//! What is written, and `--check`.

use super::{LOOM, assert_has, generated};
use crate::folder::{Folder, ROOT, printed_by};
use expect_test::expect_file;
use std::path::Path;
use std::process::Command;

#[test]
#[ignore = "needs libclang"]
fn a_tiny_program_gives_its_snapshot() {
    let folder = Folder::new();
    folder.write("loom.cl", LOOM);
    let printed = folder.succeeds("kernels loom.cl --out kernels.rs");
    assert_has(
        &printed,
        &[
            "note: loom: The kernel `measure` is left out",
            "`long long`",
        ],
    );
    expect_file!["../../fixtures/loom.snapshot"].assert_eq(&folder.read("kernels.rs"));
}

/// The output tells rustfmt to skip it, but should look as if it did not.
#[test]
#[ignore = "needs libclang"]
fn the_layout_is_rustfmts() {
    let folder = Folder::new();
    let text = generated(LOOM, "").replace("#[rustfmt::skip]\npub mod", "pub mod");
    folder.write("a.rs", text);
    let mut rustfmt = Command::new("rustfmt");
    printed_by(
        rustfmt
            .args(["--edition=2024", "--check"])
            .arg(folder.path("a.rs")),
        true,
    );
}

#[test]
#[ignore = "needs libclang"]
fn the_projects_own_outputs_are_up_to_date() {
    for (package, output) in [
        ("bench", "src/kernels.rs"),
        ("examples", "kernels/mod.rs"),
        ("tests", "tests/drivers/typed/kernels.rs"),
        ("tests", "tests/drivers/typed/pipe_kernels.rs"),
        ("tests", "tests/drivers/typed/variants.rs"),
        ("tests/docs", "src/kernels.rs"),
    ] {
        let package = Path::new(ROOT).join(package);
        let text = std::fs::read_to_string(package.join(output)).unwrap();
        let (_, arguments) = text
            .lines()
            .nth(1)
            .unwrap()
            .split_once("clbind-gen kernels ")
            .unwrap();
        let mut check = Folder::new().command(&format!("kernels --check {arguments}"));
        printed_by(check.current_dir(package), true);
    }
}

#[test]
#[ignore = "needs libclang"]
fn check_fails_on_stale_output_and_writes_nothing() {
    let folder = Folder::new();
    folder.write("a.cl", "#include \"a.h\"\nkernel void f(T x) {}");
    folder.write("a.h", "typedef int T;");
    let check = "kernels a.cl --out a.rs --check";
    folder.refuses(
        check,
        "a.rs is missing; run `clbind-gen kernels a.cl --out a.rs`",
    );
    folder.succeeds("kernels a.cl --out a.rs");
    folder.succeeds(check);
    let text = folder.read("a.rs");

    folder.write("a.rs", text.replace('\n', "\r\n"));
    folder.succeeds(check);
    folder.write("a.rs", &text);
    folder.write("a.h", "typedef float T;");
    folder.refuses(check, "a.rs is out of date");
    assert_eq!(folder.read("a.rs"), text);
}

#[test]
#[ignore = "needs libclang"]
fn the_output_does_not_depend_on_where_the_command_runs() {
    let folder = Folder::new();
    folder.write("Cargo.toml", "");
    folder.write("src/a.cl", "#include <a.h>\nkernel void f(T x) {}");
    folder.write("include/a.h", "typedef int T;");
    folder.succeeds("kernels src/a.cl --out src/a.rs -- -I include");

    let mut inside = folder.command("kernels ./a.cl --check --out a.rs -- -I../include/");
    printed_by(inside.current_dir(folder.path("src")), true);
    let mut absolute = folder.command("kernels --check");
    absolute
        .arg(folder.path("src/a.cl"))
        .arg("--out")
        .arg(folder.path("src/a.rs"));
    absolute.args(["--", "-I"]).arg(folder.path("include"));
    printed_by(absolute.current_dir(ROOT), true);
}

#[test]
#[ignore = "needs libclang"]
fn only_types_that_are_alike_are_one() {
    let folder = Folder::new();
    let program = |inner| {
        format!(
            "typedef struct {{ int i; }} Same; typedef struct {{ {inner} x; }} Inner;
         typedef struct {{ Inner inner; }} Outer; kernel void f(Same same, Outer outer) {{}}"
        )
    };
    folder.write("a.cl", program("int"));
    folder.write("b.cl", format!("// Another comment.\n{}", program("float")));
    folder.succeeds("kernels a.cl b.cl --out k.rs --variant one= --variant two=-DUNUSED=x");
    let text = folder.read("k.rs");
    assert_eq!(text.matches("pub struct Same ").count(), 1);
    assert_eq!(text.matches("pub struct Outer ").count(), 2);
    assert_has(
        &text,
        &[
            "pub use super::one::Outer;",
            "pub use super::super::a::one::Same;",
        ],
    );
}

#[test]
#[ignore = "needs libclang"]
fn the_device_has_no_vendor_and_the_version_of_the_options() {
    let source = "
        #if defined cl_amd_media_ops || defined cl_intel_subgroups || defined __SPIR__
        #error a vendor
        #endif
        #if __OPENCL_VERSION__ >= 200
        kernel void later(global atomic_int *counter, queue_t queue) {}
        #elif defined cl_khr_fp64
        kernel void doubles(double x) {}
        #else
        kernel void floats(float x) {}
        #endif";
    assert_has(&generated(source, ""), &["pub x: f64"]);
    assert_has(&generated(source, "-- -Ucl_khr_fp64"), &["pub x: f32"]);
    assert_has(
        &generated(source, "-- -cl-std=CL2.0"),
        &["Global<i32>", "&'a clbind::Queue"],
    );
}

#[test]
#[ignore = "needs libclang"]
fn what_drivers_accept_in_a_body_is_accepted() {
    let source = "kernel void f(global uint *p) {
        global float *other = p;
        *p = intel_sub_group_block_read(p) + amd_bitalign(1u, 2u, 3u);
    }";
    assert_has(
        &generated(source, "-- -Werror -cl-nv-verbose"),
        &["options: \"-Werror -cl-nv-verbose\""],
    );
}

#[test]
#[ignore = "needs libclang"]
fn options_come_as_words_or_as_one_string() {
    let folder = Folder::new();
    folder.write("a.cl", "kernel void f(A a, B b) {}");
    for options in [
        &["-D", "A=unsigned int", "-DB=float"][..],
        &["-D \"A=unsigned int\" -DB=float"],
    ] {
        printed_by(
            folder.command("kernels a.cl --out a.rs --").args(options),
            true,
        );
        assert_has(
            &folder.read("a.rs"),
            &["pub a: u32", "-- '-DA=unsigned int' -DB=float\n"],
        );
    }
}

#[test]
#[ignore = "needs libclang"]
fn a_macro_that_is_no_number_gives_no_constant() {
    let source = "
        #define OPEN {
        #define USES_OPEN OPEN
        #define LIST 1, 2
        #define TWO 1 2
        #define TYPE float
        #define CALL get_global_id(0)
        #define LINE __LINE__
        #define FLAG CLK_ADDRESS_CLAMP
        #define UNKNOWN LASTT
        #define SQUARE(x) ((x) * (x))
        #define LAST SQUARE(3)
        constant sampler_t sampler = CLK_ADDRESS_CLAMP;
        kernel void f() {}";
    let text = generated(source, "");
    let constants = Vec::from_iter(
        text.lines()
            .map(str::trim)
            .filter(|line| line.starts_with("pub const")),
    );
    assert_eq!(constants, ["pub const LAST: i32 = 9;"]);
}
