//! Makes a failing batch as small as it can.

use crate::Result;
use crate::child::{Batch, Failure, Symptom};
use crate::model::Model;
use crate::operation::Operation;
use std::time::{Duration, Instant};

/// A program that fails only now and then runs this often in each child.
const REPEATS: [usize; 7] = [1, 1, 1, 1, 1, 30, 300];
/// Many candidates hang, so they get only a part of the time that the first failure had.
const HANG_LIMIT_DIVISOR: u32 = 10;

/// Programs that fail if a child runs them `repeat` times over.
pub struct Case {
    pub programs: Vec<Vec<Operation>>,
    pub repeat: usize,
    pub failure: Failure,
    /// Whether the failure came again. If not, the programs are those of the whole batch.
    pub is_reproduced: bool,
}

struct Shrinker<'a> {
    batch: &'a Batch,
    case: Case,
    deadline: Instant,
}

pub fn shrink(batch: &Batch, failure: Failure, time_limit: Duration) -> Result<Case> {
    let suspect = vec![batch.programs[failure.program].clone()];
    let programs = batch.programs[..=failure.program].to_vec();
    let mut shrinker = Shrinker {
        batch,
        case: Case {
            programs: programs.clone(),
            repeat: 1,
            failure,
            is_reproduced: false,
        },
        deadline: Instant::now() + time_limit,
    };
    let alone = REPEATS.map(|repeat| (&suspect, repeat));
    for (candidate, repeat) in alone.into_iter().chain([(&programs, 1), (&programs, 5)]) {
        if shrinker.try_repeated(candidate.clone(), repeat)? {
            shrinker.case.is_reproduced = true;
            shrinker.minimize()?;
            break;
        }
    }
    Ok(shrinker.case)
}

impl Shrinker<'_> {
    fn minimize(&mut self) -> Result {
        loop {
            let before = self.case.programs.clone();
            self.remove_runs(|programs| programs)?;
            for index in 0..self.case.programs.len() {
                self.remove_runs(|programs| &mut programs[index])?;
                self.simplify_operations(index)?;
            }
            if self.case.programs == before {
                return Ok(());
            }
        }
    }

    /// Removes ever shorter runs from the list that `select` finds in the programs.
    fn remove_runs<T>(
        &mut self,
        select: impl Fn(&mut Vec<Vec<Operation>>) -> &mut Vec<T>,
    ) -> Result {
        let mut run = select(&mut self.case.programs).len();
        while run > 1 {
            run = run.div_ceil(2);
            // Later operations need earlier ones, so the end goes first.
            let mut end = select(&mut self.case.programs).len();
            while end > 0 {
                let start = end.saturating_sub(run);
                let mut candidate = self.case.programs.clone();
                select(&mut candidate).drain(start..end);
                self.try_repeated(candidate, self.case.repeat)?;
                end = start.min(select(&mut self.case.programs).len());
            }
        }
        Ok(())
    }

    fn simplify_operations(&mut self, program: usize) -> Result {
        for index in (0..self.case.programs[program].len()).rev() {
            while let Some(operation) = self.case.programs[program].get(index).cloned() {
                let mut has_shrunk = false;
                for simpler in operation.simpler() {
                    let mut candidate = self.case.programs.clone();
                    candidate[program][index] = simpler;
                    has_shrunk = self.try_repeated(candidate, self.case.repeat)?;
                    if has_shrunk {
                        break;
                    }
                }
                if !has_shrunk {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Makes `candidate` the case, if it fails with the same symptom.
    fn try_repeated(&mut self, candidate: Vec<Vec<Operation>>, repeat: usize) -> Result<bool> {
        let capabilities = &self.batch.capabilities;
        let fit_to_run = |program: &Vec<_>| Model::of(program, capabilities).into_program();
        let programs: Vec<_> = candidate.iter().map(fit_to_run).collect();
        // The model puts back the `End` of a block, and the drops that it needs.
        let is_smaller = programs != self.case.programs
            && programs.concat().len() <= self.case.programs.concat().len();
        if Instant::now() > self.deadline || self.case.is_reproduced && !is_smaller {
            return Ok(false);
        }
        let symptom = self.case.failure.symptom;
        let batch = Batch {
            capabilities: capabilities.clone(),
            programs: vec![&programs[..]; repeat].concat(),
            hang_limit: match symptom {
                Symptom::Hang => self.batch.hang_limit / HANG_LIMIT_DIVISOR,
                _ => self.batch.hang_limit,
            },
        };
        let Some(failure) = batch.run()?.filter(|failure| failure.symptom == symptom) else {
            return Ok(false);
        };
        self.case.programs = programs;
        self.case.repeat = repeat;
        self.case.failure = failure;
        Ok(true)
    }
}
