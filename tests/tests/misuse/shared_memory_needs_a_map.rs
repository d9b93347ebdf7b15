//! Touching coarse-grained shared memory without mapping it.

fn misuse(svm: clbind::Svm<u8>) -> u8 {
    svm[0]
}

fn main() {}
