//! Writes commands in the Trace Event Format, which Perfetto and Chrome's tracing page open.
//!
//! A device is a process of the trace, and a queue a thread. The file is whole after every batch, so a
//! program that crashes leaves a trace that opens.

use super::{Span, Subject};
use crate::Result;
use crate::raw::error::refuse;
use std::collections::HashMap;
use std::fmt;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::PathBuf;

const END: &str = "\n]}\n";

/// The thread ids above this are those of the rows that follow a queue's first.
const FURTHER_ROW_IDS: usize = 1_000_000;

pub(super) struct TraceFile {
    path: PathBuf,
    /// The file, or why writing it has stopped.
    file: io::Result<File>,
    has_events: bool,
    /// Each track's rows. Viewers drop commands that overlap in one row, so a queue whose commands
    /// overlap gets more.
    rows: HashMap<usize, Vec<Row>>,
    further_rows: usize,
}

struct Row {
    thread_id: usize,
    busy_until: i128,
}

impl TraceFile {
    pub(super) fn create(path: PathBuf) -> Result<Self> {
        let created = File::create(&path).and_then(|mut file| {
            write!(
                file,
                r#"{{"otherData":{{"clbindTimelineVersion":1}},"traceEvents":[{END}"#
            )?;
            Ok(file)
        });
        match created {
            Ok(file) => Ok(Self {
                path,
                file: Ok(file),
                has_events: false,
                rows: HashMap::new(),
                further_rows: 0,
            }),
            Err(cause) => refuse!(
                System,
                "CLBIND_TIMELINE names {}, which cannot be written: {cause}",
                path.display()
            ),
        }
    }

    pub(super) fn append(&mut self, spans: &[Span]) {
        let mut events = Vec::new();
        for span in spans {
            let thread_id = self.row_for(span, &mut events);
            events.push(complete_event(span, thread_id));
        }
        let mut text = String::new();
        for event in events {
            let separator = if std::mem::replace(&mut self.has_events, true) {
                ","
            } else {
                ""
            };
            text += &format!("{separator}\n{event}");
        }
        if let Ok(file) = &mut self.file
            && !text.is_empty()
            && let Err(error) = file
                .seek(SeekFrom::End(-(END.len() as i64)))
                .and_then(|_| file.write_all((text + END).as_bytes()))
        {
            self.file = Err(error);
        }
    }

    /// The first row of its queue that is free for `span`. A new row is named by additions to `events`.
    fn row_for(&mut self, span: &Span, events: &mut Vec<String>) -> usize {
        let queue = &span.queue;
        let rows = self.rows.entry(queue.track).or_default();
        if let Some(row) = rows.iter_mut().find(|row| row.busy_until <= span.start) {
            row.busy_until = span.end;
            return row.thread_id;
        }
        // Perfetto shows a thread's id behind its name, so a queue's first row has the queue's number.
        let (name, thread_id) = if rows.is_empty() {
            (String::from("Queue"), queue.track + 1)
        } else {
            self.further_rows += 1;
            (
                format!("{}, further row", queue.name),
                FURTHER_ROW_IDS + self.further_rows,
            )
        };
        rows.push(Row {
            thread_id,
            busy_until: span.end,
        });
        let metadata = |kind: &str, argument: &dyn Fn(&mut write_json::Object<'_>)| {
            event("M", kind, span, thread_id, &|event| {
                argument(&mut event.object("args"))
            })
        };
        events.extend([
            metadata("process_name", &|args| {
                _ = args.string("name", &queue.device_name)
            }),
            metadata("thread_name", &|args| _ = args.string("name", &name)),
            metadata("thread_sort_index", &|args| {
                _ = args.number("sort_index", queue.track as f64)
            }),
        ]);
        thread_id
    }
}

/// An event of that phase in one row of `span`'s queue. `finish` adds its other fields.
fn event(
    phase: &str,
    name: &str,
    span: &Span,
    thread_id: usize,
    finish: &dyn Fn(&mut write_json::Object<'_>),
) -> String {
    let mut text = String::new();
    finish(
        write_json::object(&mut text)
            .string("ph", phase)
            .string("name", name)
            .number("pid", span.queue.device as f64)
            .number("tid", thread_id as f64),
    );
    text
}

fn complete_event(span: &Span, thread_id: usize) -> String {
    let microseconds = |nanoseconds: i128| nanoseconds as f64 / 1e3;
    event("X", &span.name(), span, thread_id, &|event| {
        let mut args = event
            .string("cat", &span.command.to_string())
            .number("ts", microseconds(span.start))
            .number("dur", microseconds(span.end - span.start))
            .object("args");
        args.string("queue", &span.queue.name);
        args.number(
            "microseconds in the queue",
            microseconds(span.start - span.queued),
        );
        if let Subject::Bytes(bytes) = span.subject {
            args.number("bytes", bytes as f64);
        }
    })
}

/// Says where the trace is, or why it is not whole.
impl fmt::Display for TraceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.display();
        match &self.file {
            Ok(_) => writeln!(f, "The timeline is in {path}. Perfetto opens it."),
            Err(error) => writeln!(f, "The timeline in {path} is not whole: {error}"),
        }
    }
}
