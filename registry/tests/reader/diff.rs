use crate::{edited, registry, tiny, with_constants};
use clbind_registry::diff::{Breaks, Diff};
use expect_test::expect;

fn diff_to(xml: &str) -> Diff {
    Diff::between(&registry(tiny()), &registry(xml))
}

const ROWS: &str = "<type>cl_uint</type> <name>rows</name>";

#[test]
fn each_change_is_marked_with_what_it_breaks() {
    let swapped = tiny()
        .replace("<name>rows", "<name>@")
        .replace("<name>columns", "<name>rows")
        .replace("<name>@", "<name>columns");
    for (xml, name, breaks) in [
        (
            edited(ROWS, "<type>cl_uint</type> <name>height</name>"),
            "clKnitACME",
            Breaks::Nothing,
        ),
        (
            edited(ROWS, "<type>cl_yarn_info</type> <name>rows</name>"),
            "clKnitACME",
            Breaks::Nothing,
        ),
        (
            edited(ROWS, "<type>cl_int</type> <name>rows</name>"),
            "clKnitACME",
            Breaks::Source,
        ),
        (
            edited(ROWS, "<type>size_t</type> <name>rows</name>"),
            "clKnitACME",
            Breaks::Abi,
        ),
        (
            edited(ROWS, "<type>float</type> <name>rows</name>"),
            "clKnitACME",
            Breaks::Abi,
        ),
        (swapped, "clKnitACME", Breaks::Abi),
        (
            edited("cl_yarn yarn, void*", "void*"),
            "clSpinYarn",
            Breaks::Abi,
        ),
        (
            edited(
                "cl_int</type>* <name>errcode_ret",
                "int64_t</type>* <name>errcode_ret",
            ),
            "clSpinYarn",
            Breaks::Abi,
        ),
        (
            edited("<name>stitch_kind", "<name>kind"),
            "cl_stitch",
            Breaks::Source,
        ),
        (
            edited(r#"value="16""#, r#"value="32""#),
            "cl_stitch",
            Breaks::Abi,
        ),
        (edited("uint64_t", "uint32_t"), "cl_bitfield", Breaks::Abi),
        (edited("0x10DF", "0x10E0"), "CL_YARN_LENGTH", Breaks::Abi),
        (
            edited(r#"<enum name="CL_YARN_LENGTH"/>"#, ""),
            "CL_YARN_LENGTH",
            Breaks::Source,
        ),
    ] {
        let diff = diff_to(&xml);
        let change = diff.changes.iter().find(|change| change.name == name);
        assert_eq!(change.map(|change| change.breaks), Some(breaks), "{diff}");
    }
}

#[test]
fn another_spelling_of_a_value_is_no_change() {
    assert_eq!(
        diff_to(&edited("0x10DF", "4319")).to_string(),
        "No changes.\n"
    );
    let nan = registry(with_constants(
        r#"<enum name="CL_NAN" value="1e500 - 1e500"/>"#,
    ));
    assert_eq!(Diff::between(&nan, &nan).changes, []);
}

#[test]
fn a_changed_layout_breaks_whatever_uses_it() {
    let old = registry(tiny());
    let diff = diff_to(&edited(r#"value="16""#, r#"value="32""#));
    assert_eq!(
        diff.abi_breaks(&old),
        [("cl_acme_knit", ["clKnitACME", "cl_stitch"].into())].into()
    );
}

#[test]
fn the_markdown_is_fit_for_a_changelog() {
    let xml = edited(
        ROWS,
        &format!("<type>cl_yarn_flags</type> <name>flags</name></param><param>{ROWS}"),
    )
    .replace("CL_TANGLED", "CL_KNOTTED")
    .replace(
        r#"revision="0.9.1" experimental="true""#,
        r#"revision="1.0.0""#,
    )
    .replace("0x10ff", "0x1100");
    expect![[r#"
        1 added, 1 removed, 3 changed. Breaking the ABI: 2. Breaking only source: 1.

        ### Extensions

        - Changed `cl_acme_knit`: revision `1.0.0`, was `0.9.1`; no longer experimental.

        ### Commands

        - Changed `clKnitACME` (`cl_acme_knit`): gained parameter 2, `cl_yarn_flags flags`. **Breaks ABI.**

        ### Constants

        - Changed `CL_YARN_WEIGHT` (`CL_VERSION_1_0`): was `0x10ff`, now `0x1100`. **Breaks ABI.**
        - Removed `CL_TANGLED` (`CL_VERSION_1_0`). **Breaks source.**
        - Added `CL_KNOTTED` (`CL_VERSION_1_0`).
    "#]].assert_eq(&diff_to(&xml).to_string());
}
