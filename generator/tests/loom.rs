//! The generator on a small invented registry. `UPDATE_EXPECT=1` rewrites the snapshot.

use clbind_generator::{Exports, Generator, Options, Output};
use clbind_registry::{Api, Error, Overlay, Registry, Strictness};

const XML: &str = include_str!("fixtures/loom.xml");
const OVERLAY: &str = include_str!("fixtures/loom.toml");

/// Resolves `xml` with the invented overlay and one more file.
fn resolve(xml: &str, more: &str) -> Result<Api, Error> {
    let mut overlay = Overlay::default();
    overlay.add("loom.toml", OVERLAY)?;
    overlay.add("more.toml", more)?;
    Api::resolve(
        &Registry::from_xml("loom.xml", xml.as_bytes())?.registry,
        &overlay,
        Strictness::Other,
    )
}

fn loom() -> Api {
    resolve(XML, "format = 1").unwrap()
}

fn generate(api: &Api, options: &Options) -> Result<Output, String> {
    Generator::new(api, &Exports::default()).bindings(options)
}

#[test]
fn the_output_is_as_recorded() {
    let output = generate(&loom(), &Options::default()).unwrap();
    let files = output
        .files
        .iter()
        .map(|(path, text)| format!("==== {path}\n{text}\n"));
    let text: String = files
        .chain([format!("==== features\n{}", output.features)])
        .collect();
    expect_test::expect_file!["fixtures/loom.snapshot"].assert_eq(&text);
}

#[test]
fn raw_only_is_the_same_files_less_the_objects() {
    let whole = generate(&loom(), &Options::default()).unwrap().files;
    let raw = generate(&loom(), &Options { raw_only: true })
        .unwrap()
        .files;
    let changed: Vec<_> = raw
        .keys()
        .filter(|path| raw[*path] != whole[*path])
        .collect();
    assert_eq!(changed, ["generated-bindings/src/generated/mod.rs"]);
    assert!(raw.values().all(|text| !text.contains("marshal")));
}

#[test]
fn what_the_overlay_does_not_describe_is_listed_until_a_vendor_does() {
    let gaps: Vec<_> = loom().gaps.iter().map(ToString::to_string).collect();
    assert_eq!(
        gaps,
        [
            "CL_YARN_ORIGIN_ACME has no typed getter",
            "clUnravelACME has no typed wrapper"
        ]
    );
    let more = "format = 1\ncommands.clUnravelACME = {}\nqueries.clGetYarnInfo.results.CL_YARN_ORIGIN_ACME = 'char[]'";
    let api = resolve(XML, more).unwrap();
    assert_eq!(api.gaps, []);
    let files = generate(&api, &Options::default()).unwrap().files;
    assert!(
        files
            .values()
            .any(|text| text.contains("pub fn origin_acme(&self) -> Result<String>"))
    );
}

#[test]
fn the_built_in_overlay_must_fit_only_the_pinned_registry() {
    let (registry, overlay) = (
        Registry::from_xml("loom.xml", XML.as_bytes())
            .unwrap()
            .registry,
        Overlay::built_in().unwrap(),
    );
    assert!(Api::resolve(&registry, &overlay, Strictness::Pinned).is_err());
    generate(
        &Api::resolve(&registry, &overlay, Strictness::Other).unwrap(),
        &Options::default(),
    )
    .unwrap();
}

#[test]
fn a_bad_overlay_entry_is_refused_with_its_line_and_cause() {
    let query = "queries.clGetYarnInfo.results.CL_YARN_ORIGIN_ACME";
    for (entry, cause) in [
        ("handels.cl_yarn = {}", "unknown field `handels`"),
        (
            "commands.clKnitACME = { save = 'yes' }",
            "unknown field `save`",
        ),
        ("commands.clPurl = {}", "no command `clPurl`"),
        (
            "commands.clKnitACME.optional = ['needle']",
            "no parameter `needle`",
        ),
        (
            "commands.clKnitACME.optional = ['match']",
            "cannot be optional",
        ),
        ("commands.clKnitACME.name = 'a(); b'", "not an identifier"),
        (
            "commands.clUnravelACME.safe = 'trust me'",
            "`done` is passed on unchecked",
        ),
        ("groups.cl_ply.members = ['CL_PLY_2']", "restates"),
        (
            "groups.cl_ply.members = ['CL_YARN_DYED_ACME']",
            "does not fit",
        ),
        ("groups.cl_ply.prefix = 'CL_PLY_'", "restates"),
        ("types.cl_ply = {}", "restates"),
        ("types.Knot = { alias = 'Knot*' }", "no type `Knot`"),
        (
            "abi.cl_acme_knit = { from = '0.9.2' }",
            "leaves out the registry's own revision",
        ),
        ("handles.cl_ply = {}", "must be a pointer"),
        (&format!("{query} = 'cl_wool'"), "no type `cl_wool`"),
        (&format!("{query} = 'void*[]'"), "needs a getter `by_hand`"),
        (
            &format!("{query} = {{ type = 'cl_uint', nullable = true }}"),
            "`nullable` does not apply",
        ),
    ] {
        let error = resolve(XML, &format!("format = 1\n\n{entry}"))
            .map(drop)
            .unwrap_err();
        assert_eq!(
            (error.file.as_str(), error.line),
            ("more.toml", 3),
            "{entry}: {error}"
        );
        assert!(error.cause.contains(cause), "{entry}: {error}");
    }
    for text in ["", "format = 2"] {
        assert!(
            resolve(XML, text)
                .map(drop)
                .unwrap_err()
                .cause
                .contains("format")
        );
    }
}

#[test]
fn a_value_of_unknown_size_is_refused_until_the_overlay_defines_it() {
    let xml = XML
        .replace(
            "<types>",
            r#"<types><type category="include" name="Needle" requires="needle.h"/>"#,
        )
        .replace(
            "<type>cl_yarn_flags</type> <name>match",
            "<type>Needle</type> <name>match",
        );
    let error = resolve(&xml, "format = 1").map(drop).unwrap_err();
    assert!(
        error
            .cause
            .contains("`clKnitACME`: the size of `Needle` is unknown"),
        "{error}"
    );
    resolve(&xml, "format = 1\ntypes.Needle.alias = 'unsigned int'").unwrap();
}
