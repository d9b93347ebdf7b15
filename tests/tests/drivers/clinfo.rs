//! The `clinfo` example, and the getters behind it, against Debian's program of that name.

use std::collections::BTreeMap;
use std::process::Command;

use clbind::{DeviceType, ErrorKind, Platform, Version, sys};
use clbind_tests::needs::Need;
use clbind_tests::{DriverTest, TestResult, tests};

#[allow(dead_code)]
#[path = "../../../generated-bindings/examples/clinfo.rs"]
mod example;

pub const TESTS: &[DriverTest] =
    tests![every_reply_has_its_type, agrees_with_debians_clinfo: POCL_AND_CLINFO];

const POCL_AND_CLINFO: Need = Need::new("PoCL and the clinfo program", |driver| {
    driver.text(sys::CL_DEVICE_VERSION).contains("PoCL")
        && Command::new("clinfo").arg("--version").output().is_ok()
});

fn every_reply_has_its_type() -> TestResult {
    for platform in Platform::all()? {
        for device in platform.devices(DeviceType::ALL)? {
            let answers = platform.describe().into_iter().chain(device.describe());
            let (good, bad): (Vec<_>, Vec<_>) = answers.partition(|(_, answer)| answer.is_ok());
            let malformed = bad.iter().filter(|(_, answer)| {
                answer
                    .as_ref()
                    .is_err_and(|error| error.kind() != ErrorKind::Driver)
            });
            assert_eq!(format!("{:?}", Vec::from_iter(malformed)), "[]");
            assert!(good.len() > 70, "only {} queries were answered", good.len());
        }
    }
    Ok(())
}

fn agrees_with_debians_clinfo() -> TestResult {
    let mut ours = Vec::new();
    example::list(true, &mut ours).map_err(|error| error.to_string())?;
    let ours = String::from_utf8(ours)?;
    let theirs = String::from_utf8(Command::new("clinfo").arg("--raw").output()?.stdout)?;
    let (ours, mut theirs) = (first_values(&ours), first_values(&theirs));
    theirs.retain(|name, _| {
        ["CL_PLATFORM_", "CL_DEVICE_", "CL_DRIVER_"]
            .iter()
            .any(|prefix| name.starts_with(prefix))
    });
    assert!(
        theirs.len() > 100,
        "clinfo printed only {} queries",
        theirs.len()
    );
    for (name, theirs) in theirs {
        let mut ours = words(ours.get(name).ok_or(format!("the example lacks {name}"))?);
        let mut theirs = words(theirs);
        match name {
            // clinfo prints this bit only for single precision.
            "CL_DEVICE_DOUBLE_FP_CONFIG" | "CL_DEVICE_HALF_FP_CONFIG" => {
                ours.retain(|word| word != "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT")
            }
            // clinfo knows an older draft, which named bit 3 and not bit 4.
            "CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR" => {
                let renamed = theirs
                    .join(" ")
                    .replace("CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR", "8");
                theirs = words(
                    &renamed.replace("16", "CL_COMMAND_BUFFER_CAPABILITY_MULTIPLE_QUEUE_KHR"),
                );
            }
            _ => {}
        }
        assert_eq!(ours, theirs, "{name}");
    }
    Ok(())
}

/// The first value of each query, which is that of the first platform or device.
fn first_values(listing: &str) -> BTreeMap<&str, &str> {
    let lines = listing
        .lines()
        .rev()
        .filter_map(|line| Some(&line[line.find("CL_")?..]));
    lines
        .map(|line| line.split_once(char::is_whitespace).unwrap_or((line, "")))
        .collect()
}

/// The sorted names and numbers in a value, however it is punctuated. An empty set is no word.
fn words(value: &str) -> Vec<String> {
    let words = value
        .split([' ', '\t', ',', '|', ':', '{', '}'])
        .filter(|word| !["", "0", "name", "version"].contains(word));
    let mut words: Vec<_> = words
        .map(|word| number(word).map_or(word.into(), |number| number.to_string()))
        .collect();
    words.sort();
    words
}

fn number(word: &str) -> Option<u64> {
    if let Some(digits) = word.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok();
    }
    let parts: Option<Vec<u32>> = word.split('.').map(|part| part.parse().ok()).collect();
    let [major, minor, patch] = parts?.try_into().ok()?;
    Some(Version::new(major, minor, patch).as_raw().into())
}
