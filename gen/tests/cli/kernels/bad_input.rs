//! Each mistake gets a message that names it, and no file changes.

use super::assert_has;
use crate::folder::Folder;

/// Expects an error with `cause` for an `a.cl` of this text, both without an old output and with one.
#[track_caller]
fn assert_refused(source: impl AsRef<[u8]>, options: &str, cause: &str) {
    let folder = Folder::new();
    folder.write("good.cl", "kernel void f() {}");
    folder.write("a.cl", source);
    let command = format!("kernels good.cl a.cl --out out/k.rs {options}");
    folder.refuses(command.trim_end(), cause);
    assert!(!folder.path("out").exists());

    folder.succeeds("kernels good.cl --out out/k.rs");
    let old = folder.read("out/k.rs");
    folder.refuses(command.trim_end(), cause);
    assert_eq!(folder.read("out/k.rs"), old);
}

#[test]
#[ignore = "needs libclang"]
fn a_compile_error_is_shown_as_clang_shows_it() {
    let shown =
        "a.cl:2:10: error: use of undeclared identifier 'missing'\n\tint i = missing;\n\t        ^";
    assert_refused("kernel void f() {\r\n\tint i = missing;\r\n}", "", shown);
    let variants = "--variant good=-DT=int --variant bad=-DT=nothing";
    assert_refused(
        "kernel void f(T t) {}",
        variants,
        "in the variant `bad`, a.cl does not compile",
    );
}

#[test]
#[ignore = "needs libclang"]
fn a_missing_include_is_named() {
    assert_refused(
        "\n#include \"gone.h\"",
        "",
        "a.cl:2:10: fatal error: 'gone.h' file not found",
    );
}

#[test]
#[ignore = "needs libclang"]
fn a_file_without_a_kernel_is_named() {
    assert_refused("", "", "a.cl defines no kernel");
    assert_refused(
        "kernel void declared(); void not_a_kernel(int kernel_size) {}",
        "",
        "a.cl defines no kernel",
    );
}

#[test]
#[ignore = "needs libclang"]
fn bad_options_are_named() {
    let source = "kernel void f() {}";
    assert_refused(source, "-- -D", "`-D` lacks its value");
    assert_refused(source, "-- -D=1", "does not start with a macro's name");
    assert_refused(source, "-- fast", "`fast` is not a build option");
    assert_refused(source, "-- -cl-std=CL9.9", "`-cl-std=CL9.9` is not one of");
    assert_refused(
        source,
        "--variant float",
        "a variant is a name, `=` and its options",
    );
    assert_refused(
        source,
        "--variant A= --variant a=",
        "would both be the module `a`",
    );
}

#[test]
#[ignore = "needs libclang"]
fn files_that_are_missing_or_of_one_name_are_named() {
    let folder = Folder::new();
    folder.write("one/my-blur.cl", "kernel void f() {}");
    folder.write("two/my_blur.cl", "kernel void g() {}");
    let cause = "one/my-blur.cl and two/my_blur.cl would both be the module `my_blur`";
    folder.refuses("kernels one/my-blur.cl two/my_blur.cl --out k.rs", cause);
    folder.refuses("kernels gone.cl --out k.rs", "cannot read gone.cl");
    folder.refuses("kernels one --out k.rs", "cannot read one");
    assert!(!folder.path("k.rs").exists());
}

#[test]
#[ignore = "needs libclang"]
fn a_file_of_the_users_is_never_replaced() {
    let folder = Folder::new();
    folder.write("a.cl", "kernel void f() {}");
    folder.write("main.rs", "fn main() {}");
    folder.write("empty.rs", "");
    for out in ["main.rs", "empty.rs", "a.cl"] {
        let before = folder.read(out);
        folder.refuses(
            &format!("kernels a.cl --out {out}"),
            "was not written by clbind-gen",
        );
        assert_eq!(folder.read(out), before);
    }
}

#[test]
#[ignore = "needs libclang"]
fn an_odd_type_costs_only_the_kernels_that_use_it() {
    let folder = Folder::new();
    folder.write(
        "a.cl",
        "
        #pragma OPENCL EXTENSION __cl_clang_bitfields : enable
        typedef struct { int flag : 1; } Bits;
        typedef struct { Bits bits[2]; } Outer;
        typedef struct {} Empty;
        typedef global struct { int i; } *Unnamed;
        kernel void bits(global Outer *outer) {}
        kernel void empty(global Empty *none) {}
        kernel void unnamed(Unnamed pointer) {}
        kernel void fine(global int *numbers) {}",
    );
    let printed = folder.succeeds("kernels a.cl --out a.rs");
    let notes = [
        "`bits` is left out: in its parameter `outer`, in the field `bits` of `Outer`, `Bits` has a bit-field",
        "`empty` is left out: in its parameter `none`, `Empty` has no bytes",
        "`unnamed` is left out: in its parameter `pointer`, a type has no name",
    ];
    assert_has(&printed, &notes);
    assert_has(&folder.read("a.rs"), &notes);
    assert_eq!(folder.read("a.rs").matches("Args<'a> {").count(), 1);
}
