//! The crate with other features than the tests have.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::thread;

use clbind_tests::UserProject;

#[test]
#[ignore = "thorough: it checks the crate some 200 times"]
fn every_feature_compiles_without_a_warning() {
    let root = root();
    let manifest = std::fs::read_to_string(root.join("Cargo.toml")).unwrap();
    let table = manifest
        .split("\n[")
        .find(|table| table.starts_with("features]"))
        .unwrap();
    let features: Vec<_> = table
        .lines()
        .filter_map(|line| line.split_once(" = "))
        .collect();
    assert!(
        features.len() > 150,
        "only {} features were found",
        features.len()
    );

    let all: Vec<_> = features.iter().map(|(name, _)| *name).collect();
    let mut sets = vec![String::new(), all.join(",")];
    for (name, implied) in features {
        sets.push(name.into());
        // An extension's getters and tables are compiled only along with the objects.
        let has_objects = ["getters", "ext", "structs", "lists"].iter().any(|topic| {
            root.join(format!("src/generated/{topic}/{}.rs", name.to_lowercase()))
                .exists()
        });
        if name.starts_with("cl_") && implied == "[]" && has_objects {
            sets.push(format!("cl11,{name}"));
        }
    }

    let (sets, failures) = (Mutex::new(sets), Mutex::new(Vec::new()));
    let next = || sets.lock().unwrap().pop();
    thread::scope(|scope| {
        for worker in 0..thread::available_parallelism()
            .map_or(1, usize::from)
            .min(8)
        {
            let (root, failures) = (&root, &failures);
            scope.spawn(move || {
                for failure in std::iter::from_fn(next)
                    .filter_map(|set| check(root, &worker.to_string(), &set))
                {
                    failures.lock().unwrap().push(failure);
                }
            });
        }
    });
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "thorough: it builds the crate twice"]
fn the_tests_that_need_other_features_pass() {
    for (features, test) in [("cl11", "names"), ("cl20,trace", "trace")] {
        let output = cargo(&root(), "test", "tests", features)
            .args(["--test", test])
            .output()
            .unwrap();
        let said =
            String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success() && !said.contains("running 0 tests"),
            "{said}"
        );
    }
}

#[test]
#[ignore = "thorough: it checks the crate twice"]
fn cl12_has_its_items_and_cl11_none_of_them() {
    let groups = [
        ("ChannelDataType", "UNORM_INT24"),
        ("ChannelOrder", "DEPTH DEPTH_STENCIL"),
        ("MemFlags", "HOST_WRITE_ONLY HOST_READ_ONLY HOST_NO_ACCESS"),
        (
            "MemObjectType",
            "IMAGE1D IMAGE1D_ARRAY IMAGE1D_BUFFER IMAGE2D_ARRAY",
        ),
        ("MapFlags", "WRITE_INVALIDATE_REGION"),
        (
            "ErrorCode",
            "COMPILE_PROGRAM_FAILURE LINKER_NOT_AVAILABLE LINK_PROGRAM_FAILURE DEVICE_PARTITION_FAILED KERNEL_ARG_INFO_NOT_AVAILABLE",
        ),
        (
            "ErrorCode",
            "INVALID_IMAGE_DESCRIPTOR INVALID_COMPILER_OPTIONS INVALID_LINKER_OPTIONS INVALID_DEVICE_PARTITION_COUNT",
        ),
        ("ImageDescription", "default"),
        ("sys", "CL_DEPTH CL_DEPTH_STENCIL CL_UNORM_INT24"),
    ];
    let lines = groups.iter().flat_map(|(group, names)| {
        names
            .split(' ')
            .map(move |name| format!("let _ = clbind::{group}::{name};"))
    });
    let lines: Vec<_> = lines.collect();
    let clbind = UserProject::path_to_clbind() + ", default-features = false";
    let source = format!("pub fn mention() {{\n{}\n}}", lines.join("\n"));
    let user = UserProject::new(&clbind, "src/lib.rs", &source).unwrap();

    assert_eq!(check(user.path(), "user", "clbind/cl12"), None);
    let said = check(user.path(), "user", "clbind/cl11").unwrap();
    for (index, line) in lines.iter().enumerate() {
        assert!(
            said.contains(&format!("--> src/lib.rs:{}:", index + 2)),
            "cl11 accepts {line}\n{said}"
        );
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../generated-bindings")
}

/// Cargo locks the folder that it builds in, so each of several at once names its own.
fn cargo(package: &Path, action: &str, folder: &str, features: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        action,
        "--quiet",
        "--no-default-features",
        "--features",
        features,
    ]);
    cargo
        .arg("--target-dir")
        .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("features-{folder}")));
    cargo.env("CARGO_INCREMENTAL", "0").current_dir(package);
    cargo
}

/// What the compiler says about one set of features, if anything.
fn check(package: &Path, folder: &str, features: &str) -> Option<String> {
    let output = cargo(package, "check", folder, features).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    (!output.status.success() || said.contains("warning"))
        .then(|| format!("with [{features}]:\n{said}"))
}
