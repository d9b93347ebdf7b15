//! Wait lists, user events, callbacks and futures.

use std::panic::catch_unwind;
use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{self, Poll, Wake};

use clbind::*;
use clbind_tests::{DriverTest, TestResult, eventually, tests};

use crate::common::*;

pub const TESTS: &[DriverTest] = tests![
    a_command_waits_for_its_list,
    a_wait_list_takes_every_form,
    after_and_with_event_go_in_either_order,
    a_blocking_read_waits_for_another_thread: THREADS,
    a_failed_user_event_fails_its_waiters_which_still_run,
    a_dropped_user_event_fails_its_waiters_which_still_run,
    a_command_behind_an_event_that_has_failed_is_refused,
    a_map_that_fails_leaves_the_content: THREADS,
    a_user_event_needs_a_negative_code_to_fail,
    objects_may_be_dropped_while_a_user_event_is_unset,
    a_callback_runs_once_and_is_freed,
    a_callback_runs_on_failure_too,
    a_callback_may_block_and_may_panic,
    futures_resolve_on_a_minimal_executor: THREADS,
    futures_resolve_on_tokio: THREADS,
    a_panic_releases_each_event_of_a_list_once,
];

fn a_wait_list_takes_every_form() -> TestResult {
    let queue = CONTEXT.queue()?;
    let done = queue.marker()?;
    let failed = CONTEXT.user_event()?;
    let event = Event::clone(&failed);
    failed.fail(ErrorCode::OUT_OF_RESOURCES)?;
    let unset = CONTEXT.user_event()?;
    let owned = vec![done.clone(), event.clone()];
    let borrowed: Vec<&Event> = owned.iter().collect();
    let shared = Arc::new(event.clone());

    // A list that has the failed event refuses its command, which shows that the event was seen.
    for commands in [
        queue.after(&event),
        queue.after(&owned),
        queue.after(&owned[1..]),
        queue.after(&borrowed),
        queue.after(&[&unset, &event]),
        queue.after(&[&event, &unset]),
        queue.after(&[done.clone(), event.clone()]),
        queue.after(&[&shared]),
        queue.after(&Some(&event)),
    ] {
        let error = commands.barrier().unwrap_err();
        assert_eq!(error.code(), Some(ErrorCode::OUT_OF_RESOURCES));
    }
    queue.after(&[]).barrier()?;
    Event::wait_all(&[])?;
    Event::wait_all(&owned[..1])?;
    assert!(Event::wait_all(&owned).is_err());
    Ok(())
}

fn after_and_with_event_go_in_either_order() -> TestResult {
    let queue = CONTEXT.queue()?;
    let (mut data, _) = counting(2)?;
    let first = CONTEXT.user_event()?;
    let second = CONTEXT.user_event()?;
    let commands = queue.after(&first);
    let filled = commands
        .with_event()
        .after(&second)
        .fill(&mut data, .., 7)?;
    first.complete()?;
    second.fail(ErrorCode::OUT_OF_RESOURCES)?;
    assert_eq!(
        filled.wait().unwrap_err().code(),
        Some(ErrorCode::OUT_OF_RESOURCES)
    );

    let mut out = [0; 2];
    let done = queue.marker()?;
    scope(|scope| queue.within(scope).after(&done).read(&data, 0, &mut out))?;
    assert_eq!(out, [7; 2]);
    Ok(())
}

fn a_command_waits_for_its_list() -> TestResult {
    let (first, second, start) = (CONTEXT.queue()?, CONTEXT.queue()?, CONTEXT.user_event()?);
    let ((mut a, _), (mut b, _)) = (counting(2)?, counting(2)?);
    let filled = first.after(&[&start]).with_event().fill(&mut a, .., 4)?;
    let added = launch!(
        second.after(&[&filled, &filled]).with_event(),
        kernel("add"),
        2,
        (&mut b, 1u32)
    )?;
    assert_eq!(
        (start.command_type()?, start.command_queue()?),
        (CommandType::USER, None)
    );
    assert_eq!(
        (added.command_type()?, added.command_queue()?),
        (CommandType::NDRANGE_KERNEL, Some(second.clone()))
    );
    assert!(!added.is_complete()?);
    start.complete()?;
    Event::wait_all(&[&added, &filled])?;
    Event::wait_all(&[])?;
    assert_eq!(
        filled.command_execution_status()?,
        ExecutionStatus::COMPLETE
    );
    assert_eq!(
        (second.read_vec(&a)?, first.read_vec(&b)?),
        (vec![4, 4], vec![1, 2])
    );
    Ok(())
}

fn a_blocking_read_waits_for_another_thread() -> TestResult {
    let (queue, start, (mut buffer, _)) = (CONTEXT.queue()?, CONTEXT.user_event()?, counting(2)?);
    queue.after(&[&start]).fill(&mut buffer, .., 4)?;
    soon(|| start.complete());
    assert_eq!(queue.read_vec(&buffer)?, [4, 4]);
    Ok(())
}

fn waiters_fail(end: fn(UserEvent) -> Result<()>) -> TestResult {
    let context = new_context()?;
    let (queue, start, mut buffer) = (
        context.queue()?,
        context.user_event()?,
        context.buffer_from(&[1u32, 2])?,
    );
    let event = Event::clone(&start);
    let fill = queue
        .after(&[&start])
        .with_event()
        .fill(&mut buffer, .., 9)?;
    let read = queue.after(&[&fill]).read_async(&buffer, 0, vec![0; 2])?;
    end(start)?;
    assert!(event.wait().is_err() && fill.wait().is_err() && fill.is_complete().is_err());
    assert!(Event::wait_all(&[&fill]).is_err());
    assert!(read.wait().is_err(), "a failure travels along wait lists");
    assert!(queue.after(&[&fill]).marker().is_err());
    for queue in [context.queue()?, queue] {
        assert_eq!(queue.read_vec(&buffer)?, [9, 9], "the fill has still run");
        queue.fill(&mut buffer, .., 5)?;
        assert_eq!(*queue.map(&buffer, ..)?, [5, 5]);
        queue.write(&mut buffer, 0, &[9, 9])?;
        queue.finish()?;
    }
    Ok(())
}

fn a_failed_user_event_fails_its_waiters_which_still_run() -> TestResult {
    waiters_fail(|start| start.fail(ErrorCode::OUT_OF_RESOURCES))
}

fn a_dropped_user_event_fails_its_waiters_which_still_run() -> TestResult {
    waiters_fail(|_| Ok(()))
}

fn a_command_behind_an_event_that_has_failed_is_refused() -> TestResult {
    let context = new_context()?;
    let (queue, mut buffer) = (context.queue()?, context.buffer_from(&[1u32, 2])?);
    let failed = Event::clone(&*context.user_event()?);
    assert!(
        queue
            .after(&[&failed])
            .write(&mut buffer, 0, &[3, 4])
            .is_err()
    );
    assert!(queue.after(&[&failed]).map(&buffer, ..).is_err());
    assert!(queue.after(&[&failed]).marker().is_err());
    assert_eq!(queue.read_vec(&buffer)?, [1, 2]);
    Ok(())
}

fn a_map_that_fails_leaves_the_content() -> TestResult {
    let context = new_context()?;
    let (queue, mut buffer) = (context.queue()?, context.buffer_from(&[1u32, 2])?);

    let start = context.user_event()?;
    let fails_later = Event::clone(&start);
    soon(|| start.fail(ErrorCode::OUT_OF_RESOURCES));
    assert!(
        queue
            .after(&[&fails_later])
            .map_mut(&mut buffer, ..)
            .is_err()
    );
    assert_eq!(queue.read_vec(&buffer)?, [1, 2]);
    Ok(())
}

fn a_user_event_needs_a_negative_code_to_fail() -> TestResult {
    fails(
        CONTEXT.user_event()?.fail(ErrorCode::SUCCESS),
        ErrorKind::InvalidInput,
        &["negative"],
    );
    let user = CONTEXT.user_event()?;
    let event = Event::clone(&user);
    user.fail(ErrorCode::from_raw(-1234))?;
    assert_eq!(
        event.wait().unwrap_err().code(),
        Some(ErrorCode::from_raw(-1234))
    );
    Ok(())
}

fn objects_may_be_dropped_while_a_user_event_is_unset() -> TestResult {
    let (start, mut sums) = (CONTEXT.user_event()?, CONTEXT.buffer_from(&[10u32; 3])?);
    launch!(
        CONTEXT.queue()?.after(&[&start]),
        kernel("add_from"),
        3,
        (&mut sums, &counting(3)?.0)
    )?;
    start.complete()?;
    assert_eq!(CONTEXT.queue()?.read_vec(&sums)?, [10, 11, 12]);
    Ok(())
}

/// Every outcome that a callback gets, up to when it is dropped.
fn outcomes(event: &Event, status: ExecutionStatus) -> Result<impl Iterator<Item = bool> + use<>> {
    let (sender, outcomes) = mpsc::channel();
    event.on_status(status, move |outcome| sender.send(outcome.is_ok()).unwrap())?;
    Ok(outcomes.into_iter())
}

fn a_callback_runs_once_and_is_freed() -> TestResult {
    let (queue, start) = (CONTEXT.queue()?, CONTEXT.user_event()?);
    let event = queue
        .after(&[&start])
        .with_event()
        .fill(&mut counting(2)?.0, .., 1)?;
    let early = [
        ExecutionStatus::SUBMITTED,
        ExecutionStatus::RUNNING,
        ExecutionStatus::COMPLETE,
    ]
    .map(|status| outcomes(&event, status));
    start.complete()?;
    for outcomes in early {
        assert_eq!(Vec::from_iter(outcomes?), [true]);
    }
    assert_eq!(
        Vec::from_iter(outcomes(&event, ExecutionStatus::COMPLETE)?),
        [true]
    );
    Ok(())
}

fn a_callback_runs_on_failure_too() -> TestResult {
    let context = new_context()?;
    let (queue, start) = (context.queue()?, context.user_event()?);
    let marker = queue.after(&[&start]).marker()?;
    let early = [&*start, &marker].map(|event| outcomes(event, ExecutionStatus::COMPLETE));
    drop(start);
    for outcomes in early {
        assert_eq!(Vec::from_iter(outcomes?), [false]);
    }
    assert_eq!(
        Vec::from_iter(outcomes(&marker, ExecutionStatus::COMPLETE)?),
        [false]
    );
    Ok(())
}

fn a_callback_may_block_and_may_panic() -> TestResult {
    let (queue, (buffer, numbers), (sender, read)) =
        (CONTEXT.queue()?, counting(3)?, mpsc::channel());
    let marker = queue.marker()?;
    marker.on_complete(|_| std::panic::resume_unwind(Box::new(())))?;
    marker.on_complete(move |_| sender.send(queue.read_vec(&buffer)).unwrap())?;
    assert_eq!(read.recv_timeout(PATIENCE)??, numbers);
    Ok(())
}

/// Polls only when woken, so that a lost wake-up shows.
fn block_on<T>(future: impl Future<Output = T>) -> T {
    struct Signal(mpsc::Sender<()>);
    impl Wake for Signal {
        fn wake(self: Arc<Self>) {
            let _ = self.0.send(());
        }
    }
    let (sender, woken) = mpsc::channel();
    let (waker, mut future) = (Arc::new(Signal(sender)).into(), pin!(future));
    loop {
        match future.as_mut().poll(&mut task::Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => woken.recv_timeout(PATIENCE).unwrap(),
        }
    }
}

async fn transfer_and_fail() -> TestResult {
    let context = new_context()?;
    let (queue, start, mut buffer) = (
        context.queue()?,
        context.user_event()?,
        context.buffer_zeroed::<u32>(3)?,
    );
    let written = queue
        .after(&[&start])
        .write_async(&mut buffer, 1, vec![7, 8])?;
    soon(|| start.complete());
    assert_eq!(written.await?, [7, 8]);
    queue.with_event().fill(&mut buffer, ..1, 6)?.await?;
    assert_eq!(queue.read_async(&buffer, 0, vec![0; 3])?.await?, [6, 7, 8]);

    let start = context.user_event()?;
    let marker = queue.after(&[&start]).marker()?;
    soon(|| start.fail(ErrorCode::OUT_OF_RESOURCES));
    assert!(marker.await.is_err());
    Ok(())
}

fn futures_resolve_on_a_minimal_executor() -> TestResult {
    block_on(transfer_and_fail())
}

fn futures_resolve_on_tokio() -> TestResult {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .build()?;
    let tasks = [(); 3].map(|()| runtime.spawn(transfer_and_fail()));
    tasks
        .into_iter()
        .try_for_each(|task| runtime.block_on(task)?)
}

fn a_panic_releases_each_event_of_a_list_once() -> TestResult {
    let user = CONTEXT.user_event()?;
    let (platform, raw, before) = (CONTEXT.platform(), user.as_raw(), user.reference_count()?);
    let panicked = catch_unwind(|| {
        // SAFETY: the event is live.
        let list = [(); 3].map(|()| unsafe { Event::from_raw(platform, raw) }.unwrap());
        assert_eq!(list[0].reference_count().unwrap(), before + 3);
        std::panic::resume_unwind(Box::new("planned"))
    });
    assert_eq!(panicked.unwrap_err().downcast_ref(), Some(&"planned"));
    assert!(eventually(|| user
        .reference_count()
        .is_ok_and(|count| count == before)));
    Ok(user.complete()?)
}
