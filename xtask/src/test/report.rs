//! What ran, what failed and what was skipped, over all runs of `cargo test`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use fs_err as fs;

use crate::Checkout;
use crate::Result;

pub struct Report {
    /// The harness appends a line a test: its name, a tab, and what it lacked if it was skipped.
    record: PathBuf,
    root: PathBuf,
    tally: Tally,
}

#[derive(Default)]
struct Tally {
    lines: Vec<String>,
    failed_runs: usize,
    /// Runs that were skipped, or in which every test was.
    empty_runs: usize,
    ran: BTreeSet<String>,
    /// Each with what it lacked.
    skipped: BTreeMap<String, String>,
}

impl Report {
    pub fn new(checkout: &Checkout) -> Result<Self> {
        let folder = checkout.root.join("target");
        fs::create_dir_all(&folder)?;
        Ok(Self {
            record: folder.join("test-record.tsv"),
            root: checkout.root.clone(),
            tally: Tally::default(),
        })
    }

    pub fn run(&mut self, title: &str, cargo: &mut Command) -> Result {
        eprintln!("\n{title}");
        fs::write(&self.record, "")?;
        let start = Instant::now();
        cargo.current_dir(&self.root);
        let status = cargo.env("CLBIND_TEST_RECORD", &self.record).status()?;
        let title = format!("{title} ({} s)", start.elapsed().as_secs());
        let record = fs::read_to_string(&self.record)?;
        self.tally.add(&title, status.success(), &record);
        Ok(())
    }

    /// Runs `cargo`, unless there is a reason to skip it.
    pub fn run_unless(&mut self, reason: Option<&str>, title: &str, cargo: &mut Command) -> Result {
        let Some(reason) = reason else {
            return self.run(title, cargo);
        };
        self.tally.lines.push(format!("skipped  {title}: {reason}"));
        self.tally.empty_runs += 1;
        Ok(())
    }

    pub fn conclude(mut self, strict: bool) -> Result {
        let verdict = self.tally.verdict(strict);
        println!("\n{}", self.tally.lines.join("\n"));
        verdict
    }
}

impl Tally {
    fn add(&mut self, title: &str, passed: bool, record: &str) {
        // For each suite, how many tests ran and how many were skipped.
        let mut suites = BTreeMap::<&str, [usize; 2]>::new();
        for (test, lacked) in record.lines().filter_map(|line| line.split_once('\t')) {
            let suite = test.split("::").next().unwrap_or(test);
            suites.entry(suite).or_default()[usize::from(!lacked.is_empty())] += 1;
            if lacked.is_empty() {
                self.ran.insert(test.into());
            } else {
                self.skipped.insert(test.into(), lacked.into());
            }
        }
        self.failed_runs += usize::from(!passed);
        let empty = suites.values().filter(|[ran, _]| *ran == 0).count();
        self.empty_runs += empty;
        let outcome = match passed {
            false => "FAILED",
            true if empty > 0 && empty == suites.len() => "skipped",
            true => "passed",
        };
        self.lines.push(format!("{outcome:8} {title}"));
        for (suite, [ran, skipped]) in suites {
            self.lines
                .push(format!("{:11}{suite}: {ran} ran, {skipped} skipped", ""));
        }
    }

    fn verdict(&mut self, strict: bool) -> Result {
        self.skipped.retain(|test, _| !self.ran.contains(test));
        let mut by_need = BTreeMap::<&str, Vec<&str>>::new();
        for (test, lacked) in &self.skipped {
            by_need.entry(lacked).or_default().push(test);
        }
        for (need, tests) in by_need {
            let (count, first) = (tests.len(), tests[0]);
            self.lines.push(format!(
                "skipped  everywhere for want of {need}: {count}, such as {first}"
            ));
        }
        // No driver that can be installed makes up for missing hardware.
        let lacks_driver = self.skipped.values().any(|need| !need.starts_with("a GPU"));
        if self.failed_runs > 0 {
            Err("some tests failed".into())
        } else if strict && (self.empty_runs > 0 || lacks_driver) {
            Err("some tests were skipped, which --strict does not allow".into())
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Tally;

    fn passes(records: &[&str], strict: bool) -> bool {
        let mut tally = Tally::default();
        for record in records {
            tally.add("a run", true, record);
        }
        tally.verdict(strict).is_ok()
    }

    #[test]
    fn strict_mode_wants_every_test_to_run_on_some_driver() {
        let without_pipes = "drivers::copies\t\ndrivers::pipes\tpipes\n";
        let with_pipes = "drivers::copies\t\ndrivers::pipes\t\n";
        assert!(passes(&[without_pipes], false));
        assert!(!passes(&[without_pipes], true));
        assert!(passes(&[without_pipes, with_pipes], true));
    }

    #[test]
    fn strict_mode_excuses_a_test_that_needs_a_gpu() {
        assert!(passes(
            &["drivers::copies\t\ndrivers::large\ta GPU with 60 GiB\n"],
            true
        ));
    }

    #[test]
    fn strict_mode_refuses_a_driver_on_which_nothing_ran() {
        assert!(!passes(
            &["drivers::copies\t\n", "drivers::copies\ta device\n"],
            true
        ));
    }

    #[test]
    fn a_failed_run_fails_in_any_mode() {
        let mut tally = Tally::default();
        tally.add("a run", false, "");
        assert!(tally.verdict(false).is_err());
    }
}
