//! What must hold of every registry that a reader accepts.

use clbind_registry::Lock;
use clbind_registry::diff::Diff;

/// It reads back from its lock unchanged, and does not differ from itself.
pub fn check(lock: &Lock) {
    let again = Lock::parse("cl.lock", lock.to_string().as_bytes()).unwrap();
    assert_eq!(&again, lock);
    assert_eq!(Diff::between(&lock.registry, &again.registry).changes, []);
}
