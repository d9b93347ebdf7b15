//! The process that runs programs, and what its parent learns from it.

use crate::Result;
use crate::capabilities::Capabilities;
use crate::execute::{self, PRINTED_LINE, Setup};
use crate::model::Model;
use crate::operation::Operation;
use serde::{Deserialize, Serialize};
use std::io::{Read, Seek, Write};
use std::process::{self, Command};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, fmt, io, thread};

const STARTS_PROGRAM: &str = "starting program ";
const LAUNCHED_PRINT: &str = "a kernel has been launched";
const WRONG_RESULT: &str = "wrong result: ";
const HANG: &str = "hang: ";
/// How many lines of a child's other output go with its failure.
const LINES_SHOWN: usize = 12;

/// The latest call that has begun in any thread, until the check for a hang takes it.
static PROGRESS: Mutex<String> = Mutex::new(String::new());

/// What a child is given on its standard input. Its programs run one after another, in one context.
#[derive(Clone, Serialize, Deserialize)]
pub struct Batch {
    pub capabilities: Capabilities,
    pub programs: Vec<Vec<Operation>>,
    /// How long a call may take.
    pub hang_limit: Duration,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Symptom {
    Crash,
    Hang,
    WrongResult,
}

pub struct Failure {
    pub symptom: Symptom,
    /// The index of the program that was running.
    pub program: usize,
    message: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Batch {
    /// Runs it in a new process.
    pub fn run(&self) -> Result<Option<Failure>> {
        let mut input = tempfile::tempfile()?;
        input.write_all(ron::to_string(self)?.as_bytes())?;
        input.rewind()?;
        let mut output = tempfile::tempfile()?;
        let mut child = Command::new(env::current_exe()?);
        child.arg("--child").stdin(input);
        let status = child
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?)
            .status()?;
        let mut bytes = Vec::new();
        output.rewind()?;
        output.read_to_end(&mut bytes)?;
        Ok(Self::failure(status, &String::from_utf8_lossy(&bytes)))
    }

    fn failure(status: process::ExitStatus, output: &str) -> Option<Failure> {
        let printed = output.matches(PRINTED_LINE).count();
        let launched = output.matches(LAUNCHED_PRINT).count();

        let lines = output.lines().filter(|line| {
            ![STARTS_PROGRAM, LAUNCHED_PRINT, PRINTED_LINE]
                .iter()
                .any(|known| line.contains(known))
        });
        let mut lines: Vec<_> = lines.map(String::from).collect();
        lines.drain(..lines.len().saturating_sub(LINES_SHOWN));
        let symptom = if output.contains(WRONG_RESULT) {
            Symptom::WrongResult
        } else if output.contains(HANG) {
            Symptom::Hang
        } else if !status.success() {
            lines.push(format!("crash: the process ended with {status}"));
            Symptom::Crash
        } else if printed != launched {
            lines.push(format!(
                "{WRONG_RESULT}{printed} of {launched} launches had printed by the exit"
            ));
            Symptom::WrongResult
        } else {
            return None;
        };
        let program = output.matches(STARTS_PROGRAM).count().saturating_sub(1);
        Some(Failure {
            symptom,
            program,
            message: lines.join("\n"),
        })
    }
}

/// The child's side of [`Batch::run`].
pub fn main() -> Result {
    let batch: Batch = ron::from_str(&io::read_to_string(io::stdin())?)?;
    thread::spawn(move || watch_for_hang(batch.hang_limit));
    // A panic on the callback thread or under a scope must end the run too.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        process::abort();
    }));
    note_progress("making the context".into());
    let setup = Arc::new(Setup::new(&batch.capabilities)?);
    let setups = std::iter::repeat_n(setup, batch.programs.len());
    for (index, (program, setup)) in std::iter::zip(&batch.programs, setups).enumerate() {
        println!("{STARTS_PROGRAM}{index}");
        let model = Model::of(program, &batch.capabilities);
        print!(
            "{}",
            format!("{LAUNCHED_PRINT}\n").repeat(model.printed_lines)
        );
        execute::run(setup, &model.steps);
    }
    note_progress("the exit".into());
    Ok(())
}

pub fn note_progress(call: String) {
    *PROGRESS.lock().unwrap() = call;
}

pub fn report_wrong_result(message: &str) -> ! {
    println!("{WRONG_RESULT}{message}");
    process::exit(1);
}

fn watch_for_hang(limit: Duration) {
    const CHECKS: u32 = 10;
    let mut latest = String::new();
    let mut idle_checks = 0;
    while idle_checks < CHECKS {
        thread::sleep(limit / CHECKS);
        let call = std::mem::take(&mut *PROGRESS.lock().unwrap());
        idle_checks += 1;
        if !call.is_empty() {
            latest = call;
            idle_checks = 0;
        }
    }
    println!("{HANG}no call has begun for {limit:?}, since {latest}");
    process::abort();
}
