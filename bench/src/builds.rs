//! How long a user's build takes, and how long the generator does.

use crate::measure::{Way, compare, way};
use crate::{Result, output, table};
use std::fs;
use std::path::Path;
use std::process::Command;

pub fn cargo(folder: &Path) -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(folder).env("CARGO_TARGET_DIR", "target");
    cargo
}

pub fn build(checkout: &Path) -> Result {
    let clbind = checkout.join("generated-bindings");
    let peers = checkout.join("bench/examples");
    let with = |features| format!("clbind = {{ path = {clbind:?}, features = [{features}] }}");
    let projects = [
        ("clbind", with(""), clbind.join("examples/saxpy.rs")),
        (
            "clbind with `all-extensions`",
            with("'all-extensions'"),
            clbind.join("examples/saxpy.rs"),
        ),
        (
            "opencl3",
            "opencl3 = '*'".into(),
            peers.join("saxpy_opencl3.rs"),
        ),
        ("ocl", "ocl = '*'".into(), peers.join("saxpy_ocl.rs")),
    ];
    let ways = projects
        .iter()
        .map(|(_, dependency, source)| clean_build(checkout, dependency, source));
    let times = compare(ways.collect::<Result<Vec<_>>>()?)?;
    let columns = [
        "Binding",
        "Wall",
        "CPU",
        "Wall against opencl3",
        "CPU against opencl3",
    ];
    table::start("A clean debug build of the saxpy program", &columns);
    for ((name, ..), time) in projects.iter().zip(&times) {
        let ratios = [
            table::ratio(times[2].wall, time.wall),
            table::ratio(times[2].cpu, time.cpu),
        ];
        table::row(
            name,
            [time.wall, time.cpu]
                .map(table::seconds)
                .into_iter()
                .chain(ratios),
        );
    }
    Ok(())
}

fn clean_build(checkout: &Path, dependency: &str, source: &Path) -> Result<Way<'static>> {
    let project = tempfile::tempdir()?;
    // A dependency from a registry is built without lints and not incrementally, so clbind is too.
    let manifest = format!(
        "package = {{ name = 'saxpy', edition = '2024' }}\nbin = [{{ name = 'saxpy', path = {source:?} }}]\n\
         profile.dev.package.'*'.incremental = false\n[dependencies]\n{dependency}\n"
    );
    fs::write(project.path().join("Cargo.toml"), manifest)?;
    fs::copy(
        checkout.join("bench/Cargo.lock"),
        project.path().join("Cargo.lock"),
    )?;
    // Nothing may be downloaded while the build is timed.
    output(cargo(project.path()).arg("fetch"))?;
    Ok(way(move || {
        let target = tempfile::tempdir()?;
        let mut build = cargo(project.path());
        build
            .env("CARGO_TARGET_DIR", target.path())
            .env("RUSTFLAGS", "--cap-lints=allow");
        output(build.args(["build", "--offline"]))
    }))
}

pub fn generate(checkout: &Path, registry: &Path) -> Result {
    let bench = checkout.join("bench");
    output(cargo(checkout).args(["build", "--release", "-p", "xtask"]))?;
    output(cargo(&bench).args(["build", "--release", "-p", "clbind-bench-bindgen"]))?;
    let times = compare([
        way(|| {
            let folder = tempfile::tempdir()?;
            let mut regen = Command::new(checkout.join("target/release/xtask"));
            regen.env("CARGO_MANIFEST_DIR", checkout.join("xtask"));
            regen.args(["regen", "--registry"]).arg(registry);
            output(regen.arg("--out").arg(folder.path()))
        }),
        way(|| {
            let folder = tempfile::tempdir()?;
            let mut bindgen = Command::new(bench.join("target/release/clbind-bench-bindgen"));
            output(bindgen.arg(folder.path().join("opencl.rs")))
        }),
    ])?;
    let columns = [
        "Work",
        "`regen --out` on `cl.xml`",
        "bindgen on `opencl.h`",
        "Against bindgen",
    ];
    table::start("Generating", &columns);
    table::race("All files, release build", &times, &times[1..]);
    Ok(())
}
