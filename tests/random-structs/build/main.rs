//! Invents structs from a seed, and writes three files: a kernel that fills each field of each, the
//! generator's output for that, and Rust that reads each field back.

mod fill;
mod types;

use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rustc-check-cfg=cfg(lacks_libclang)");
    println!("cargo::rerun-if-env-changed=LIBCLANG_PATH");
    let seed = setting("CLBIND_STRUCTS_SEED", 1)?;
    let count = setting("CLBIND_STRUCTS_COUNT", 60)?;
    println!("cargo::rustc-env=SEED={seed}");

    let mut random = fastrand::Rng::with_seed(seed);
    let structs = types::invent(&mut random, count as usize);
    let (kernels, checks) = fill::programs(&mut random, &structs);
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo sets OUT_DIR")?);
    fs::write(
        folder.join("structs.cl"),
        types::declarations(&structs) + &kernels,
    )?;
    fs::write(folder.join("checks.rs"), checks)?;

    let generator = clbind_kernels::Generator::new(folder.join("kernels.rs"));
    match generator.file(folder.join("structs.cl")).generate() {
        Err(error) if error.is_for_want_of_libclang() => {
            println!("cargo::rustc-cfg=lacks_libclang");
            // A file that is missing makes Cargo run this again next time.
            println!("cargo::rerun-if-changed=libclang-is-missing");
        }
        output => output?.write()?,
    }
    Ok(())
}

fn setting(variable: &str, default: u64) -> Result<u64, std::num::ParseIntError> {
    println!("cargo::rerun-if-env-changed={variable}");
    env::var(variable).map_or(Ok(default), |text| text.parse())
}
