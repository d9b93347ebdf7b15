//! Other projects' kernels, against tables that were computed apart from the generator.
//!
//! `CLBIND_KERNEL_CORPUS` names a folder with one folder for each project, and these tables:
//!
//! | Table | A row for each | Columns that are read |
//! |---|---|---|
//! | `manifest.tsv` | file | `project`, `file`, `options`, `kernels` |
//! | `kernels.tsv` | kernel | `file`, `kernel`, `parameters`, `reqd_work_group_size` |
//! | `truth.tsv` | parameter | `file`, `kernel`, `index`, `name`, `address_space`, `resolved_type`, `const`, `access`, `size`, `align` |
//! | `layouts.tsv` | field | `file`, `type`, `size`, `align`, `field`, `offset`, `field_type` |
//!
//! The rows become Rust that compiles only if the output agrees with them. The preferred device then
//! builds each program, and so confirms it too. `CLBIND_OTHER_LIBCLANG` names the folder of a second
//! libclang, which must give the same output.

use super::compiled::Package;
use crate::folder::printed_by;
use heck::{ToSnakeCase, ToUpperCamelCase};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

type Row = HashMap<String, String>;

fn table(corpus: &Path, name: &str) -> Vec<Row> {
    let text = std::fs::read_to_string(corpus.join(name)).unwrap();
    let mut lines = text.lines().map(|line| line.split('\t').map(String::from));
    let columns = lines.next().unwrap();
    lines
        .map(|cells| columns.clone().zip(cells).collect())
        .collect()
}

#[test]
#[ignore = "needs CLBIND_KERNEL_CORPUS"]
fn every_file_compiles_and_agrees_with_the_tables() {
    let corpus = PathBuf::from(std::env::var_os("CLBIND_KERNEL_CORPUS").unwrap());
    let other_libclang = std::env::var_os("CLBIND_OTHER_LIBCLANG").unwrap();
    let [files, kernels, parameters, fields] =
        ["manifest.tsv", "kernels.tsv", "truth.tsv", "layouts.tsv"]
            .map(|name| table(&corpus, name));
    let package = Package::new("corpus", "'cl31'");
    let mut modules = String::new();
    let mut builds = String::new();
    let mut checked_rows = 0;
    for (index, file) in files.iter().enumerate() {
        let out = format!("src/file_{index}.rs");
        let generate = |flags: &[&str]| {
            let mut command = package.0.command("kernels");
            command
                .current_dir(corpus.join(&file["project"]))
                .arg(&file["file"])
                .args(flags);
            command
                .arg("--out")
                .arg(package.0.path(&out))
                .arg("--")
                .args(file["options"].split(' '));
            command
        };
        assert_eq!(printed_by(&mut generate(&[]), true), "");
        printed_by(
            generate(&["--check"]).env("LIBCLANG_PATH", &other_libclang),
            true,
        );

        let text = package.0.read(&out);
        assert_eq!(
            text.matches("Kernel(pub clbind::Kernel);")
                .count()
                .to_string(),
            file["kernels"]
        );
        let module = format!("file_{index}::{}", between(&text, "pub mod ", " "));
        let path = format!("{}/{}", file["project"], file["file"]);
        let mut checks = String::new();
        for (rows, check) in [
            (&kernels, kernel as fn(&Row, &str) -> String),
            (&parameters, parameter),
            (&fields, field),
        ] {
            for row in rows.iter().filter(|row| row["file"] == path) {
                checks += &format!("    {}\n", check(row, &text));
                checked_rows += 1;
            }
        }
        modules +=
            &format!("mod file_{index};\nconst _: () = {{\n    use {module}::*;\n{checks}}};\n");
        builds += &format!("    build({path:?}, {module}::Kernels::build(&context));\n");
    }
    assert_eq!(
        checked_rows,
        kernels.len() + parameters.len() + fields.len()
    );

    package
        .0
        .write("src/main.rs", format!("{modules}{MAIN}{builds}}}\n"));
    package.cargo(
        "clippy --no-deps -- -D warnings -D clippy::undocumented_unsafe_blocks",
        true,
    );
    for index in 0..files.len() {
        let mut rustfmt = std::process::Command::new("rustfmt");
        printed_by(
            rustfmt
                .arg("--check")
                .arg(package.0.path(format!("src/file_{index}.rs"))),
            true,
        );
    }
    let printed = package.cargo("run", true);
    println!(
        "{}",
        Vec::from_iter(
            printed
                .lines()
                .filter(|line| line.starts_with("The device"))
        )
        .join("\n")
    );
    println!("{} files agree with {checked_rows} rows", files.len());
}

/// A program may need what the device lacks, but the checks must never be the reason that it fails.
const MAIN: &str = r#"
fn build<T>(path: &str, built: clbind::Result<T>) {
    if let Err(error) = built {
        let error = error.to_string();
        let lacks_kernel = error.contains("the program has no kernel");
        assert!(lacks_kernel || !error.contains("clbind-gen"), "{path}: {error}");
        println!("The device cannot build {path}: {:?}", error.lines().find(|line| line.contains("error") || line.contains("no kernel")));
    }
}

fn main() {
    let context = clbind::Queue::preferred().unwrap().context().unwrap();
"#;

#[track_caller]
fn between<'t>(text: &'t str, start: &str, end: &str) -> &'t str {
    let (_, rest) = text
        .split_once(start)
        .unwrap_or_else(|| panic!("no `{start}` in\n{text}"));
    rest.split_once(end).unwrap().0
}

/// The Rust for a type of the tables.
fn rust_type(c_type: &str) -> String {
    if let Some((element, len)) = c_type
        .strip_suffix(']')
        .and_then(|array| array.split_once('['))
    {
        return format!("[{}; {len}]", rust_type(element));
    }
    let scalar = match c_type {
        "char" => "i8",
        "uchar" | "bool" => "u8",
        "short" => "i16",
        "ushort" => "u16",
        "int" => "i32",
        "uint" => "u32",
        "long" => "i64",
        "ulong" | "pointer" => "u64",
        "half" => "clbind::typed::Half",
        "float" => "f32",
        "double" => "f64",
        _ => match c_type.strip_prefix("struct ") {
            Some(name) => return name.to_upper_camel_case(),
            None => return format!("clbind::{}", c_type.to_upper_camel_case()),
        },
    };
    scalar.to_owned()
}

/// The names of the fields of a kernel's arguments.
fn arguments<'t>(row: &Row, text: &'t str) -> (String, Vec<&'t str>) {
    let name = format!("{}_args", row["kernel"].to_snake_case()).to_upper_camel_case();
    let lines = between(text, &format!("pub struct {name}"), "\n    }").lines();
    let fields =
        lines.filter_map(|line| Some(line.trim().strip_prefix("pub ")?.split_once(':')?.0));
    (name, fields.collect())
}

fn kernel(row: &Row, text: &str) -> String {
    let (name, fields) = arguments(row, text);
    assert_eq!(fields.len().to_string(), row["parameters"], "{row:?}");
    let handle = name.strip_suffix("Args").unwrap().to_owned() + "Kernel";
    let has_field = format!(
        "let _: fn(Kernels) -> {handle} = |all| all.r#{};",
        row["kernel"].to_snake_case()
    );
    match &*row["reqd_work_group_size"] {
        "" => {
            assert!(!text.contains(&format!("impl {handle} {{")), "{row:?}");
            has_field
        }
        size => format!("{has_field} assert!(matches!({handle}::WORK_GROUP_SIZE, [{size}]));"),
    }
}

fn parameter(row: &Row, text: &str) -> String {
    let (name, fields) = arguments(row, text);
    let field = fields[row["index"].parse::<usize>().unwrap()];
    // Of two names that differ only in case, one gets a number.
    let plain = field.trim_start_matches("r#");
    assert!(
        [plain, plain.trim_end_matches("_2")].contains(&&*row["name"].to_snake_case()),
        "{row:?}"
    );

    let element = rust_type(row["resolved_type"].trim_end_matches('*'));
    let ty = match (&*row["access"], &*row["address_space"], &*row["const"]) {
        ("read_only", ..) => "&clbind::Image".to_owned(),
        ("write_only" | "read_write", ..) => "&mut clbind::Image".to_owned(),
        (_, "private", _) => element.clone(),
        (_, "local", _) => format!("clbind::Local<{element}>"),
        (_, "global", "0") => format!("&mut dyn clbind::typed::Global<{element}>"),
        _ => format!("&dyn clbind::typed::Global<{element}>"),
    };
    // A raw pointer keeps `&mut` from passing for `&`.
    let has_type =
        format!("let _ = |all: {name}| {{ let _: *const {ty} = &raw const all.{field}; }};");
    match &*row["access"] {
        "" => has_type + &has_layout(&element, row),
        _ => has_type,
    }
}

fn has_layout(ty: &str, row: &Row) -> String {
    format!(
        " assert!(size_of::<{ty}>() == {} && align_of::<{ty}>() == {});",
        row["size"], row["align"]
    )
}

fn field(row: &Row, text: &str) -> String {
    const ANONYMOUS: &str = "union (anonymous)";
    let name = row["field"].to_snake_case();
    let offset = &row["offset"];
    if row["type"] == ANONYMOUS {
        // The tables do not say which union it is, so any with such a method will do.
        let getter = format!(
            "pub fn {name}(&self) -> {} {{",
            rust_type(&row["field_type"])
        );
        assert_eq!(
            between(between(text, &getter, "}"), "self.0[", ".."),
            offset,
            "{row:?}"
        );
        let (before, _) = text.split_once(&getter).unwrap();
        return has_layout(
            before
                .rsplit_once("impl ")
                .unwrap()
                .1
                .split(' ')
                .next()
                .unwrap(),
            row,
        );
    }
    let owner = rust_type(&row["type"]);
    let has_field = if row["field_type"] == ANONYMOUS {
        let definition = text
            .split_once(&format!("pub type {owner} = "))
            .map_or(&*owner, |(_, rest)| between(rest, "", ";"));
        let is_there = |line: &str| {
            line.contains(&format!("offset_of!({definition}, "))
                && line.ends_with(&format!("== {offset});"))
        };
        assert!(text.lines().any(is_there), "{row:?}");
        String::new()
    } else {
        format!(
            "let _: fn({owner}) -> {} = |all| all.r#{name}; assert!(std::mem::offset_of!({owner}, r#{name}) == {offset});",
            rust_type(&row["field_type"])
        )
    };
    has_field + &has_layout(&owner, row)
}
