//! Setting a user event twice.

fn misuse(event: clbind::UserEvent) {
    let _ = event.complete();
    let _ = event.complete();
}

fn main() {}
