//! Bad input is refused with its file, line and cause.

use crate::{edited, line_of, read, registry, tiny, with_constants, with_types};
use clbind_registry::MAX_BYTES;

/// Expects a refusal with `cause`, on the first line that has `marker`.
#[track_caller]
fn refused(xml: &str, marker: &str, cause: &str) {
    let error = read(xml).map(drop).expect_err(cause);
    assert!(error.cause.contains(cause), "{error}");
    assert!(
        error
            .to_string()
            .starts_with(&format!("tiny.xml:{}: ", line_of(xml, marker))),
        "{error}"
    );
}

#[track_caller]
fn edit_refused(from: &str, to: &str, cause: &str) {
    refused(&edited(from, to), to, cause);
}

fn typedef(text: &str) -> String {
    format!(r#"<type category="define">typedef {text};</type>"#)
}

fn constant(name: &str, value: &str) -> String {
    format!(r#"<enum name="{name}" value="{value}"/>"#)
}

#[test]
fn files_that_are_not_an_opencl_registry() {
    assert!(
        read("")
            .unwrap_err()
            .to_string()
            .starts_with("tiny.xml:1: the file is empty")
    );
    refused(
        "<!DOCTYPE html>\n<html lang=en><br></html>",
        "<html",
        "a web page",
    );
    refused("404: Not Found", "404", "not an XML registry");
    refused("<svg/>", "svg", "another kind of XML");
    refused("<registry/>", "registry", "no <feature>");
    for api in ["gl", "vulkan,vulkansc"] {
        let xml = format!(
            "<registry><types><type category='union'/></types>\n<feature api='{api}'/></registry>"
        );
        refused(&xml, "<feature", &format!("the registry of `{api}`"));
    }
}

#[test]
fn a_file_cut_at_any_byte() {
    let xml = tiny();
    for length in xml.find("<registry>").unwrap() + 1..xml.trim_end().len() {
        let error = read(&xml[..length]).unwrap_err();
        assert!(
            error.cause.contains("cut short") || error.cause.contains("malformed"),
            "{error}"
        );
    }
}

#[test]
fn malformed_xml() {
    edit_refused("</commands>", "</command_list>", "expected `</commands>`");
    edit_refused(r#"value="16""#, "value=16", "must be enclosed in");
    edit_refused(
        r#"value="16""#,
        r#"value="16" value="17""#,
        "`value` appears twice",
    );
    edit_refused(
        "</registry>",
        "</registry><registry/>",
        "comes after </registry>",
    );
}

#[test]
fn declared_entities_are_not_expanded() {
    let declare = |xml: String| {
        xml.replace(
            "<registry>",
            r#"<!DOCTYPE registry [<!ENTITY size "16">]><registry>"#,
        )
    };
    refused(&declare(edited(r#""16""#, r#""&size;""#)), "&size;", "size");
    refused(
        &declare(edited("<enum>CL_LABEL_SIZE</enum>", "&size;")),
        "&size;",
        "no others are expanded",
    );
}

#[test]
fn bad_numbers() {
    for number in [
        "0x10DG",
        "089",
        "1.2.3",
        "0x",
        "1LUL",
        "0x10000000000000000",
    ] {
        edit_refused(
            r#""0x10DF""#,
            &format!(r#""{number}""#),
            "is not a valid number",
        );
    }
    edit_refused(r#"bitpos="40""#, r#"bitpos="64""#, "not a bit position");
    edit_refused(
        r#"bitpos="40""#,
        r#"bitpos="40" value="1""#,
        "either `value` or `bitpos`",
    );
    edit_refused("0x10DF", "1 / 0", "division by zero");
    edit_refused("0x10DF", "1 &lt;&lt; 32", "a shift by 32");
    edit_refused("0x10DF", "(int) 1e30", "does not fit");
    edit_refused(r#"number="2.0""#, r#"number="two""#, "not a version");
    edit_refused("0.9.1", "0.9", "not a revision");
    refused(
        &edited(r#""16""#, r#""SIZE_MAX % 7""#),
        r#"name="cl_stitch""#,
        "depends on the size of a pointer",
    );
    refused(
        &edited(r#""16""#, r#""0""#),
        r#"name="cl_stitch""#,
        "is not from 1 to",
    );
}

#[test]
fn undefined_names() {
    edit_refused(
        "0x10DF",
        "CL_ROW_BIST",
        "`CL_ROW_BIST` is not defined; did you mean `CL_ROW_BITS`?",
    );
    edit_refused("0x10DF", "cl_yarn + 1", "`cl_yarn` is not a constant");
    edit_refused(
        "CL_PLACE(3, 2)",
        "CL_PLACE(3)",
        "not a macro with 1 parameters",
    );
    edit_refused(
        r#"<enum name="CL_YARN_SOFT"/>"#,
        r#"<enum name="CL_YARN_HARD"/>"#,
        "`CL_YARN_HARD` is not defined",
    );
    edit_refused(
        "+cl_acme_knit",
        "+cl_acme_nit",
        "is no feature or extension; did you mean `cl_acme_knit`?",
    );
    refused(
        &with_types(&typedef("cl_wool cl_felt")),
        "cl_felt",
        "`cl_wool` is not defined",
    );
    refused(
        &with_types(&typedef("CL_SUCCESS cl_felt")),
        "cl_felt",
        "`CL_SUCCESS` is not a type",
    );
}

#[test]
fn cycles() {
    let constants = constant("CL_A", "CL_B + 1") + &constant("CL_B", "CL_A");
    refused(
        &with_constants(&constants),
        "CL_A",
        "cycle: CL_A -> CL_B -> CL_A",
    );
    refused(
        &with_types(&(typedef("cl_b* cl_a") + &typedef("cl_a* cl_b"))),
        "cl_a*",
        "cycle: cl_a -> cl_b -> cl_a",
    );
    refused(
        &edited(
            "cl_stitch</type>* <name>next",
            "cl_stitch</type> <name>next",
        ),
        r#"name="cl_stitch""#,
        "cycle",
    );
    edit_refused(
        "experimental=",
        r#"depends="cl_acme_weave" experimental="#,
        "cl_acme_knit -> cl_acme_weave -> cl_acme_knit",
    );
}

#[test]
fn names_defined_twice() {
    let first = format!(
        "twice, differently: first on line {}",
        line_of(&tiny(), "CL_TANGLED")
    );
    refused(&with_constants(&constant("CL_TANGLED", "-7")), "-7", &first);
    refused(
        &with_constants(&constant("cl_yarn", "77")),
        r#""77""#,
        "`cl_yarn` is defined twice",
    );
    refused(
        &with_types(&typedef("float cl_uint")),
        "float",
        "`cl_uint` is defined twice",
    );
    edit_refused(
        "</extensions>",
        r#"<extension name="cl_acme_knit"/></extensions>"#,
        "defined twice",
    );
    assert!(
        read(edited("<name>columns", "<name>rows"))
            .unwrap_err()
            .cause
            .contains("declares `rows` twice")
    );
}

#[test]
fn names_that_could_become_code_or_paths() {
    for name in ["../../x", "a b", "x&quot;]", "3d", "é", ""] {
        edit_refused(
            r#"name="cl_acme_weave""#,
            &format!(r#"name="{name}""#),
            "is not a C identifier",
        );
        edit_refused(
            r#"name="LoomHandle""#,
            &format!(r#"name="{name}""#),
            "is not a C identifier",
        );
    }
    edit_refused(
        "<name>rows",
        "<name>rows) {} fn f(",
        "expected nothing more",
    );
    let message = read(edited("0x10DF", "&#27;[2J")).unwrap_err().to_string();
    assert!(!message.contains('\x1b'), "{message:?}");
}

#[test]
fn what_is_unknown_and_could_change_the_abi() {
    for (from, to) in [
        ("<member>", r#"<member bits="3">"#),
        (r#"category="struct""#, r#"category="struct" packed="true""#),
        ("<member>", "<padding/><member>"),
        ("<param>", "<varargs/><param>"),
        ("<command>", r#"<command callconv="fast">"#),
        (r#"value="16""#, r#"value="16" offset="2""#),
    ] {
        edit_refused(from, to, "could change the ABI");
    }
    edit_refused("aligned(4)", "aligned(16)", "aligned to 16 bytes");
    edit_refused("stitch_kind</name>", "stitch_kind</name> : 3", "found `:`");
    edit_refused(
        "cl_yarn weft",
        "cl_uint weft",
        "all its arms have the same type",
    );
    edit_refused("CL_CALLBACK* ", "* /**/", "needs `CL_CALLBACK`");
    edit_refused(
        "<type>uint32_t",
        "<type>unsigned long",
        "same size on every system",
    );
    edit_refused(
        r#"category="struct""#,
        r#"category="union""#,
        "`union` is not supported",
    );
}

#[test]
fn types_that_cannot_be_passed_by_value() {
    for (definition, cause) in [
        ("char cl_odd[4]", "write a pointer"),
        ("struct _x cl_odd", "no size"),
        ("void cl_odd", "no size"),
    ] {
        let xml = with_types(&typedef(definition))
            .replace("cl_uint</type> <name>rows", "cl_odd</type> <name>rows");
        assert!(read(xml).unwrap_err().cause.contains(cause), "{definition}");
    }
}

/// `build(limit)` is read, and anything deeper is refused.
#[track_caller]
fn limited(limit: usize, build: impl Fn(usize) -> String) {
    let lock = crate::lock_of(build(limit));
    assert_eq!(
        clbind_registry::Lock::parse("cl.lock", lock.to_string().as_bytes()).unwrap(),
        lock
    );
    for depth in [limit + 1, 20_000] {
        let error = read(build(depth)).map(drop).unwrap_err();
        assert!(
            error.cause.contains("deeper than the limit of 256"),
            "{error}"
        );
    }
}

#[test]
fn nesting_is_limited() {
    let value = |text: String| with_constants(&constant("CL_DEEP", &text));
    limited(255, |n| {
        edited(
            "<types>",
            &format!("{}{}<types>", "<a>".repeat(n), "</a>".repeat(n)),
        )
    });
    limited(256, |n| {
        value(format!("{}1{}", "(".repeat(n), ")".repeat(n)))
    });
    limited(256, |n| value(format!("{}1", "~".repeat(n))));
    limited(256, |n| value(format!("{}1", "(int)".repeat(n))));
    limited(256, |n| value(format!("1{}", "|1".repeat(n))));
    limited(256, |n| {
        with_types(&typedef(&format!("char{} cl_deep", "*".repeat(n))))
    });
    limited(256, |n| {
        with_types(&typedef(&format!("char cl_deep{}", "[1]".repeat(n))))
    });
    limited(128, |n| {
        with_types(&typedef(&format!(
            "void (CL_CALLBACK* cl_deep)({}{}",
            "void (CL_CALLBACK*)(".repeat(n - 1),
            ")".repeat(n)
        )))
    });
    limited(255, |n| {
        edited(
            "defined(_WIN32)",
            &format!("{}defined(_WIN32)", "!".repeat(n)),
        )
    });
    limited(256, |n| {
        let links = (0..n).map(|link| constant(&format!("CL_{link}"), &format!("CL_{}", link + 1)));
        with_constants(&(links.collect::<String>() + &constant(&format!("CL_{n}"), "1")))
    });
}

#[test]
fn macros_that_double_at_each_step_are_cut_off() {
    let define = |name: usize, body: String| {
        format!("<type category='define'>#define F{name}(x) {body}</type>")
    };
    let steps: String = (1..60)
        .map(|step| define(step, format!("F{0}(x) + F{0}(x)", step - 1)))
        .collect();
    let xml = with_types(&(define(0, "x".to_owned()) + &steps));
    assert_eq!(registry(&xml).macros.len(), 63);
    refused(
        &xml.replace("0x10DF", "F59(1)"),
        "F59(1)",
        "more than the limit",
    );
}

#[test]
fn size_is_limited() {
    let error = read(vec![b' '; MAX_BYTES + 1]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "tiny.xml:1: the file is over the limit of 64 MiB"
    );
}
