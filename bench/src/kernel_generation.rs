//! How long `clbind-gen kernels` takes, from its start to its end.

use crate::builds::cargo;
use crate::measure::{compare, way};
use crate::{Result, output, table};
use std::path::Path;
use std::process::Command;

const KERNELS: [usize; 4] = [10, 100, 1000, 10_000];

/// A program in which each kernel has a comment, a macro, a struct and a body of its own.
fn program(kernels: usize) -> String {
    let kernel = |i| {
        format!(
            "#define SCALE_{i} {i}.5f
typedef struct {{ float3 position; float mass; int ids[4]; }} Body{i};
/// Pulls each body towards the centre.
kernel void pull_{i}(global Body{i} *bodies, global const float *weights, float3 centre, uint count) {{
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0))
        bodies[i].position += SCALE_{i} * weights[i] * normalize(centre - bodies[i].position);
}}
"
        )
    };
    (0..kernels).map(kernel).collect()
}

pub fn run(checkout: &Path) -> Result {
    output(cargo(checkout).args(["build", "--release", "-p", "clbind-gen"]))?;
    let ways = KERNELS.map(|kernels| {
        let source = program(kernels);
        way(move || {
            let folder = tempfile::tempdir()?;
            std::fs::write(folder.path().join("bodies.cl"), &source)?;
            let mut generate = Command::new(checkout.join("target/release/clbind-gen"));
            generate.args(["kernels", "bodies.cl", "--out", "kernels.rs"]);
            output(generate.current_dir(&folder))
        })
    });
    table::start("Generating typed kernels", &["Kernels", "Wall", "CPU"]);
    for (kernels, time) in KERNELS.iter().zip(compare(ways)?) {
        table::row(
            &kernels.to_string(),
            [time.wall, time.cpu].map(table::seconds),
        );
    }
    Ok(())
}
