//! The `timeline` feature, in a child process that knows nothing of it.

use std::fs;

use clbind::*;
use clbind_tests::{DriverTest, TestResult, needs::*, tests};
use tinyjson::JsonValue;

use crate::common::*;

pub const TESTS: &[DriverTest] = tests![
    every_command_is_in_the_trace_and_the_table: CL12,
    a_file_that_cannot_be_written_is_an_error,
];

/// More than the profiler holds before it first writes the file.
const LAUNCHES: usize = 300;

fn program() -> TestResult {
    let first = CONTEXT.queue()?;
    let second = CONTEXT.queue()?;
    let add = kernel("add");
    let (mut data, numbers) = counting(1000)?;
    first.write(&mut data, 0, &numbers)?;
    for _ in 0..LAUNCHES {
        launch!(second, add, 1000, (&mut data, 1u32))?;
    }
    let mut out = [0; 10];
    first.with_event().read(&data, 0, &mut out)?.wait()?;
    assert_eq!(out[0], LAUNCHES as u32);
    // Nothing waits for this one.
    first.fill(&mut data, ..3, 0)?;
    Ok(())
}

fn every_command_is_in_the_trace_and_the_table() -> TestResult {
    if is_child() {
        return program();
    }
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("a trace.json");
    let variables = [("CLBIND_TIMELINE", path.to_str().ok_or("a path")?)];
    let said = output_of_child(
        "timeline::every_command_is_in_the_trace_and_the_table",
        &variables,
    )?;
    let row = said
        .lines()
        .find_map(|line| line.strip_prefix("kernel add "));
    assert_eq!(
        row.and_then(|row| row.split_whitespace().next()),
        Some("300"),
        "{said}"
    );

    let trace: JsonValue = fs::read_to_string(&path)?.parse()?;
    let events: &Vec<JsonValue> = trace["traceEvents"].get().ok_or("a list of events")?;
    let named = |name: &str| {
        Vec::from_iter(
            events
                .iter()
                .filter(|event| event["name"] == JsonValue::String(name.into())),
        )
    };
    let number = |value: &JsonValue| *value.get::<f64>().unwrap();
    let [write, read, fill] =
        ["WriteBuffer", "ReadBuffer", "FillBuffer"].map(|name| named(name)[0]);
    assert_eq!(
        [write, read, fill].map(|event| number(&event["args"]["bytes"])),
        [4000.0, 40.0, 12.0]
    );

    let launches = named("add");
    assert_eq!(launches.len(), LAUNCHES);
    assert!(
        launches
            .iter()
            .all(|launch| launch["args"]["queue"] == JsonValue::String("Queue 2".into()))
    );
    assert_ne!(launches[0]["tid"], write["tid"]);
    assert!(number(&write["ts"]) <= number(&launches[0]["ts"]));
    assert!(number(&launches[0]["ts"]) < number(&read["ts"]));
    assert_eq!(
        named("process_name")[0]["args"]["name"],
        JsonValue::String(DEVICE.name()?)
    );
    Ok(())
}

fn a_file_that_cannot_be_written_is_an_error() -> TestResult {
    let variables = [("CLBIND_TIMELINE", "no such folder/trace.json")];
    in_new_process(
        "timeline::a_file_that_cannot_be_written_is_an_error",
        &variables,
        || {
            fails(
                CONTEXT.queue(),
                ErrorKind::System,
                &["CLBIND_TIMELINE", "no such folder"],
            );
            Ok(())
        },
    )
}
