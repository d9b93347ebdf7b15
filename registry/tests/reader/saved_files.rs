//! A file gives the same registry however it was saved.

use crate::{edited, lock_of, read, registry, tiny};

#[test]
fn every_way_of_saving_gives_the_same_lock() {
    let clean = tiny();
    let utf16 = |encode: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}")
            .encode_utf16()
            .flat_map(encode)
            .collect()
    };
    let latin1 = edited("An invented", "An é")
        .chars()
        .map(|character| character as u8)
        .collect();
    let texts = [
        ("byte order mark", format!("\u{feff}{clean}")),
        ("CRLF", clean.replace('\n', "\r\n")),
        ("CR", clean.replace('\n', "\r")),
        ("tabs", clean.replace("  ", "\t")),
        ("no indentation", clean.replace("  ", "")),
        ("no space between tags", clean.replace("> <", "><")),
        (
            "a tag a line",
            clean
                .replace("<name>", "\n<name>\n")
                .replace("</name>", "\n</name>"),
        ),
        ("single quotes", clean.replace('"', "'")),
        (
            "no declaration",
            clean.split_once('\n').unwrap().1.to_owned(),
        ),
        (
            "doctype",
            edited("<registry>", "<!DOCTYPE registry><?editor mode?><registry>"),
        ),
        (
            "attribute order",
            edited(
                r#"name="CL_SUCCESS" value="0""#,
                r#"value = "0"  name="CL_SUCCESS""#,
            ),
        ),
        (
            "end tags",
            edited(r#"value="16"/>"#, r#"value="16"></enum>"#),
        ),
        (
            "comments",
            clean.replace("<name>cl", "<!-- <name>x</name> --><name>c<!---->l"),
        ),
        (
            "comment elements",
            clean.replace("</param>", "<comment>long * x</comment></param>"),
        ),
        (
            "CDATA",
            clean
                .replace("&lt;&lt;", "<![CDATA[<<]]>")
                .replace("cl_yarn<", "<![CDATA[cl_]]>yarn<"),
        ),
        (
            "character references",
            clean
                .replace("CL_YARN", "&#67;L&#x5F;YARN")
                .replace('*', "&#42;"),
        ),
    ];
    let others = [
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
        ("Latin-1", latin1),
    ];
    let expected = lock_of(&clean).to_string();
    for (way, bytes) in texts
        .map(|(way, text)| (way, text.into_bytes()))
        .into_iter()
        .chain(others)
    {
        assert_ne!(bytes, clean.as_bytes(), "{way} changes nothing");
        assert_eq!(
            read(&bytes).map(|parsed| parsed.warnings),
            Ok(Vec::new()),
            "{way}"
        );
        assert_eq!(lock_of(bytes).to_string(), expected, "{way}");
    }
}

#[test]
fn what_is_unknown_but_harmless_is_reported_and_passed_over() {
    for (from, to, warning) in [
        (
            "<types>",
            "<platforms/><types>",
            "element <platforms> in <registry>",
        ),
        (
            "<require>",
            "<note/><require>",
            "element <note> in <extension>",
        ),
        (
            "experimental=",
            r#"contact="x" experimental="#,
            "attribute `contact` of <extension>",
        ),
        (
            "<command>",
            r#"<command threadsafe="yes">"#,
            "attribute `threadsafe` of <command>",
        ),
        (
            "<param>",
            r#"<param optional="true">"#,
            "attribute `optional` of <param>",
        ),
        (
            "<member>",
            r#"<member len="n">"#,
            "attribute `len` of <member>",
        ),
        (
            "<unused",
            r#"<enum name="Kept for later" value="-2"/><unused"#,
            "`Kept for later` is left out",
        ),
        (
            "</extensions>",
            r#"<extension name="cl_off" supported="disabled"/></extensions>"#,
            "`cl_off` is left out",
        ),
    ] {
        let xml = edited(from, to);
        let parsed = read(&xml).unwrap();
        assert_eq!(parsed.registry, registry(tiny()));
        let [only] = &parsed.warnings[..] else {
            panic!("{:?}", parsed.warnings)
        };
        assert!(only.cause.contains(warning), "{only}");
        assert_eq!(only.line, crate::line_of(&xml, to));
    }
}

#[test]
fn a_name_defined_twice_alike_is_defined_once() {
    let xml = crate::with_constants(r#"<enum name="CL_SUCCESS" value="0"/>"#);
    assert_eq!(registry(xml), registry(tiny()));
}

#[test]
fn a_blocks_name_cannot_add_lines_to_the_lock() {
    let registry = registry(edited("enums.1000", "x&#10;end */ &quot;"));
    assert_eq!(registry.constants["CL_YARN_LENGTH"].block, "x_end_____");
}
