//! Bad input ends with its file, line and cause, and changes nothing.

use crate::scratch::{LOCK, Scratch, TINY};

#[test]
fn a_bad_registry() {
    let scratch = Scratch::new();
    let unsized_foreign = TINY.replace("LoomHandle</type>*", "LoomHandle</type>");
    for (text, message) in [
        ("", "bad.xml:1: the file is empty"),
        ("\n<html><body>Sign in", "bad.xml:2: this is a web page"),
        (
            &TINY[..TINY.find("<commands>").unwrap()],
            "bad.xml:52: the file is cut short",
        ),
        (
            &TINY.replace("0x10DF", "0x10DG"),
            "bad.xml:47: `CL_YARN_LENGTH`: `0x10DG` is not a valid number",
        ),
        (
            &unsized_foreign,
            "bad.xml:71: `clWeaveACME`: the size of `LoomHandle` is unknown",
        ),
    ] {
        scratch.write("bad.xml", text);
        scratch.refuses("regen --registry bad.xml", message);
    }
    scratch.refuses("regen --registry some/where.xml", "some/where.xml");
    scratch.refuses(
        "diff lock v9.9",
        "`v9.9` is neither a file nor a downloaded tag",
    );
}

#[cfg(unix)]
#[test]
fn endless_input() {
    Scratch::new().refuses("regen --registry /dev/zero", "over the limit of 64 MiB");
}

#[test]
fn a_bad_lock() {
    let scratch = Scratch::new();
    scratch.edit(LOCK, "\npin ", "\n<<<<<<< ours\npin ");
    scratch.refuses(
        "regen",
        "registry/cl.lock:3: no line can start with `<<<<<<<`",
    );
}

#[test]
fn a_bad_overlay() {
    let scratch = Scratch::new();
    for (text, message) in [
        ("", "bad.toml:1: an overlay must begin with `format = 1`"),
        ("format = 1\n[querys]", "bad.toml:2: unknown field `querys`"),
        (
            "format = 1\n[errors]\nCL_NO_SUCH = 'x'",
            "bad.toml:3: `CL_NO_SUCH`",
        ),
        ("format = 1\n[errors\n", "bad.toml:2: "),
    ] {
        scratch.write("bad.toml", text);
        scratch.refuses("regen --overlay bad.toml", message);
    }
}
