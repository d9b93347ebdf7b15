//! Rust source as indented lines, laid out as rustfmt lays them out.

/// Rustfmt's limits on a line, and on a list that stays on one line.
const MAX_LINE: usize = 100;
const MAX_LIST: usize = 60;

const INDENT: &str = "    ";

#[derive(Default)]
pub struct Code {
    text: String,
    depth: usize,
}

/// Adds lines, which are given as for `format!`.
macro_rules! lines {
    ($code:expr, $($format:tt)*) => {
        $code.lines(&format!($($format)*))
    };
}
pub(super) use lines;

impl Code {
    pub fn lines(&mut self, lines: &str) {
        for line in lines.lines() {
            if !line.is_empty() {
                self.text += &INDENT.repeat(self.depth);
            }
            self.text.extend([line, "\n"]);
        }
    }

    /// Sets what follows apart from what came before in the same block.
    pub fn gap(&mut self) {
        if !self.text.ends_with("{\n") && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// Writes what `inside` writes between two lines, one level further in.
    pub fn nest(&mut self, open: &str, close: &str, inside: impl FnOnce(&mut Self)) {
        self.lines(open);
        let start = self.text.len();
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        if self.text.len() == start {
            self.text.pop();
            self.text.extend([close, "\n"]);
        } else {
            self.lines(close);
        }
    }

    /// Writes `head`, and what `inside` writes between braces.
    pub fn block(&mut self, head: &str, inside: impl FnOnce(&mut Self)) {
        self.nest(&format!("{head} {{"), "}", inside);
    }

    /// Writes `items` between `open` and `close`: on one line if they are short, or else on one each.
    pub fn list(&mut self, open: &str, items: &[String], close: &str) {
        let joined = items.join(", ");
        let width = self.depth * INDENT.len() + open.len() + joined.len() + close.len();
        if width <= MAX_LINE && (joined.len() <= MAX_LIST || items.len() == 1) {
            lines!(self, "{open}{joined}{close}");
        } else {
            self.nest(open, close, |code| {
                items.iter().for_each(|item| lines!(code, "{item},"))
            });
        }
    }

    pub fn into_text(self) -> String {
        self.text
    }
}
