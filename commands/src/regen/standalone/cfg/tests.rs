//! `cfg`s in a crate that has the features `old` and `other`, and lacks `new`.

use clbind_generator::Files;

fn evaluated(files: &[(&str, &str)]) -> Files {
    let files = files
        .iter()
        .map(|(path, text)| (path.to_string(), text.to_string()));
    let mut files = Files::from_iter(files);
    super::evaluate(&mut files, |_, feature| feature != "new").unwrap();
    files
}

/// Checks a diff: a line that starts with `-` must go, and one that starts with `+` must come.
#[track_caller]
fn check(diff: &str) {
    let without = |mark| -> String {
        let lines = diff.lines().skip(1).filter(|line| !line.starts_with(mark));
        lines
            .map(|line| format!("{}\n", line.get(1..).unwrap_or("")))
            .collect()
    };
    let after = evaluated(&[("src/lib.rs", &without('+'))]);
    assert_eq!(after["src/lib.rs"], without('-'));
}

#[test]
fn items_go_with_their_comments_and_leave_no_blank_lines() {
    check(
        r#"
 //! Crème brûlée, so that bytes and characters differ.
-#[cfg(feature = "new")]
-use a::{b, c};
 use d;

-// Why it is here.
-/// What it does.
-#[inline]
-#[cfg(feature = "new")]
-pub fn new<A, B>() -> Result<A, B> where A: Copy, B: Copy { "}" } // Beside it.
-
 impl Thing {
-    #[cfg(feature = "new")]
-    const A: Thing = Thing { a: 1 };
-
     // SAFETY:   this stays as it is.
     fn kept(&self) {}
-
-    #[cfg(feature="new")]
-    fn last(&self) {}
 }
 trait Trait {
-    #[cfg(feature = "new")]
-    fn declared(&self);
-    #[cfg(feature = "new")]
-    type Bounded: Copy;
 }
-
-#[cfg(test)]
-mod tests {}"#,
    );
}

#[test]
fn statements_and_the_elements_of_lists_go() {
    check(
        r#"
 struct Named {
-    #[cfg(feature = "new")]
-    pub map: Map<A, B>,
     kept: u8,
 }
-struct Tuple(#[cfg(feature = "new")] pub Map<A, B>, u8);
+struct Tuple(u8);
 enum Kind {
-    #[cfg(feature = "new")]
-    New { a: u8, b: u8 },
-    #[cfg(feature = "new")]
-    Newer(u8) = 3,
     Kept,
 }
-fn run(#[cfg(feature = "new")] mut map: &Map<A, B>, kept: u8) -> u8 {
+fn run(kept: u8) -> u8 {
-    // SAFETY: this is about the next statement.
-    #[cfg(feature = "new")]
-    let Some(a) = (unsafe { b() }) else { return 0 };
-    #[cfg(feature = "new")]
-    if a { b } else { c }
     *kept = Named {
-        #[cfg(feature = "new")]
-        map: a < b,
         kept: c > d,
     };
     let Named {
-        #[cfg(feature = "new")]
-        ref map,
         kept,
     } = [
-        #[cfg(feature = "new")]
-        |a, b| a + b,
         kept,
     ];
     match kept {
-        #[cfg(feature = "new")]
-        Kind::New { a, .. } if a > 1 => {}
-        #[cfg(feature = "new")]
-        Kind::Newer(_) | Kind::Newest => run::<A, B>(),
         _ => {}
     }
-    #[cfg(not(feature = "new"))]
     return 1;
-    #[cfg(feature = "new")]
-    2
 }"#,
    );
}

#[test]
fn a_condition_that_stays_names_nothing_that_is_absent() {
    check(
        r#"
-#![cfg_attr(not(feature = "new"), allow(unused), deny(missing_docs))]
+#![allow(unused)]
+#![deny(missing_docs)]
-#[cfg_attr(
-    not(feature = "new"),
-    allow(
-        dead_code,
-    )
-)]
+#[allow(
+    dead_code,
+)]
 #[cfg(any(
     feature = "old",
     target_feature = "new",
 ))]
-#[cfg(any(feature = "new", feature = "old", feature = "other"))]
+#[cfg(any(feature = "old", feature = "other"))]
-#[cfg(all(unix, not(any(feature = "new", feature = "old"))))]
+#[cfg(all(unix, not(feature = "old")))]
-#[cfg(not(all(test, loom)))]
-#[cfg_attr(feature = "new", derive(Clone, Copy))]
-#[cfg_attr(any(test, windows), repr(C), derive(Debug))]
+#[cfg_attr(windows, repr(C), derive(Debug))]
-const A: [bool; 2] = [cfg!(feature = "new"), cfg!(any(unix, feature = "new"))];
+const A: [bool; 2] = [false, cfg!(unix)];"#,
    );
}

#[test]
fn code_in_a_macro_goes_if_its_end_is_clear_and_is_disabled_if_not() {
    check(
        r#"
 thread_local! {
-    #[cfg(feature = "new")]
-    static A: u8 = 0;
 }
 scalars! {
-    #[cfg(feature = "new")]
-    Half, f16 => Half2 Half4;
     Float, f32 => Float2 Float4;
 }
-words! { #[cfg(feature = "new")] Half Float }
+words! { #[cfg(false)] Half Float }
 macro_rules! gated {
-    ($gate:meta, $item:item) => { #[cfg($gate)] #[cfg(feature = "new")] $item };
+    ($gate:meta, $item:item) => { #[cfg($gate)] #[cfg(false)] $item };
 }"#,
    );
}

#[test]
fn a_module_takes_its_files_with_it() {
    let root = r#"
        #[cfg(feature = "new")] pub(crate) mod new;
        mod newer;
        mod inline { #[cfg(feature = "new")] mod inner; }
        #[cfg(feature = "new")] pub mod twice;
        #[cfg(not(feature = "new"))] mod twice;"#;
    let newer = r#"
        #[cfg(all(test, loom))] mod model;
        #[cfg(test)] #[path = "checks.rs"] mod tests;"#;
    let files = evaluated(&[
        ("src/checks.rs", ""),
        ("src/inline/inner.rs", ""),
        ("src/inner.rs", ""),
        ("src/lib.rs", root),
        ("src/new/deep/kernel.cl", ""),
        ("src/new/mod.rs", ""),
        ("src/newer.rs", newer),
        ("src/newer/model.rs", ""),
        ("src/twice.rs", ""),
    ]);
    assert_eq!(
        Vec::from_iter(files.keys()),
        ["src/inner.rs", "src/lib.rs", "src/newer.rs", "src/twice.rs"]
    );
}
