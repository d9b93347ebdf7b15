//! Takes out of one doc comment what it says about items that the crate lacks.

use super::links::{is_in_code, is_in_path, links};

/// Says whether the crate lacks the item at a path.
type Lacks<'a> = &'a dyn Fn(&str) -> bool;

/// `markdown` without the sentences, table rows, list items and examples that name an absent item.
///
/// The summary and a `# Safety` section lose only their links, since an item needs all of both.
pub fn without_absent_items(markdown: &str, lacks: Lacks) -> String {
    let mut kept: Vec<String> = Vec::new();
    let mut in_safety = false;
    for (index, block) in blocks(markdown).iter().enumerate() {
        if block.starts_with('#') {
            in_safety = block.starts_with("# Safety");
        }
        let new = if block.starts_with("```") {
            example(block, lacks)
        } else if index == 0 || in_safety || block.starts_with('#') {
            unlinked(block, lacks)
        } else if block.starts_with('|') {
            table(block, lacks)
        } else if block.starts_with("- ") {
            let items = block
                .split("\n- ")
                .map(|item| item.trim_start_matches("- "));
            let items = items.filter(|item| !has_dead_link(item, lacks));
            Vec::from_iter(items.map(|item| format!("- {item}"))).join("\n")
        } else {
            retain_sentences(block, |sentence| !has_dead_link(sentence, lacks))
        };
        if new.is_empty()
            && let [_summary, .., introduction] = &mut kept[..]
        {
            *introduction = retain_sentences(introduction, |sentence| !sentence.ends_with(':'));
        }
        kept.push(new);
    }
    kept.retain(|block| !block.is_empty());
    kept.join("\n\n")
}

/// The parts between blank lines. An example is one part, whatever it holds.
fn blocks(markdown: &str) -> Vec<String> {
    let mut blocks: Vec<String> = Vec::new();
    for part in markdown.split("\n\n") {
        match blocks.last_mut() {
            Some(open) if open.matches("```").count() % 2 == 1 => open.extend(["\n\n", part]),
            _ => blocks.push(part.to_owned()),
        }
    }
    blocks
}

fn has_dead_link(markdown: &str, lacks: Lacks) -> bool {
    links(markdown).any(|link| lacks(link.path))
}

fn example(block: &str, lacks: Lacks) -> String {
    let words = block.split(|character| !is_in_path(character));
    let mut paths = words.filter_map(|word| word.strip_prefix("clbind::"));
    if paths.any(lacks) {
        String::new()
    } else {
        block.to_owned()
    }
}

fn unlinked(block: &str, lacks: Lacks) -> String {
    let mut new = block.to_owned();
    let dead = Vec::from_iter(links(block).filter(|link| lacks(link.path)));
    for link in dead.into_iter().rev() {
        new.replace_range(link.range, link.text);
    }
    new
}

fn table(block: &str, lacks: Lacks) -> String {
    let rows = block.lines().map(|row| shorten_lists(row, lacks));
    let rows = Vec::from_iter(rows.filter(|row| !has_dead_link(row, lacks)));
    // The first two lines are the header.
    if rows.len() > 2 {
        rows.join("\n")
    } else {
        String::new()
    }
}

/// `row` without each dead link that stands in a list of links, where the rest still reads well.
fn shorten_lists(row: &str, lacks: Lacks) -> String {
    let links = Vec::from_iter(links(row));
    for pair in links.windows(2) {
        let (first, second) = (&pair[0].range, &pair[1].range);
        let cut = match &row[first.end..second.start] {
            ", " if lacks(pair[0].path) => first.start..second.start,
            ", " if lacks(pair[1].path) => first.end..second.end,
            _ => continue,
        };
        return shorten_lists(&[&row[..cut.start], &row[cut.end..]].concat(), lacks);
    }
    row.to_owned()
}

fn retain_sentences(paragraph: &str, keep: impl Fn(&str) -> bool) -> String {
    let ends = paragraph.match_indices([' ', '\n']).map(|(at, _)| at);
    let ends = ends.filter(|at| paragraph[..*at].ends_with('.') && !is_in_code(paragraph, *at));
    let (mut kept, mut start) = (String::new(), 0);
    for end in ends.map(|at| at + 1).chain([paragraph.len()]) {
        let sentence = &paragraph[start..end];
        if keep(sentence) {
            kept += sentence;
        } else if sentence.contains('\n') && kept.ends_with(' ') {
            // The line break stays, so that no line grows longer.
            kept.pop();
            kept.push('\n');
        }
        start = end;
    }
    kept.trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    /// The comment for a crate that lacks everything called `Svm`.
    fn cut(lines: &[&str]) -> Vec<String> {
        let lacks = |path: &str| path.split("::").any(|name| name == "Svm");
        let new = super::without_absent_items(&lines.join("\n"), &lacks);
        new.lines().map(String::from).collect()
    }

    #[test]
    fn a_sentence_goes_but_the_summary_and_the_contract_only_lose_their_links() {
        let comment = [
            "Like an [`Svm<T>`].",
            "",
            "Use `a[Svm]. b` or [this](https://example.org/Svm). See [the",
            "map](crate::Svm::map) too. A [`Buffer`] stays.",
            "",
            "- An [`Svm`] goes,",
            "  with its second line.",
            "- A [`Buffer`] stays.",
            "",
            "# Safety",
            "No [`Buffer`] or [`Svm`](crate::Svm) may be mapped.",
        ];
        let expected = [
            "Like an `Svm<T>`.",
            "",
            "Use `a[Svm]. b` or [this](https://example.org/Svm).",
            "A [`Buffer`] stays.",
            "",
            "- A [`Buffer`] stays.",
            "",
            "# Safety",
            "No [`Buffer`] or `Svm` may be mapped.",
        ];
        assert_eq!(cut(&comment), expected);
    }

    #[test]
    fn a_row_goes_unless_its_list_of_links_can_be_shortened() {
        let header = ["Memory.", "", "| To | Use |", "|---|---|"];
        let rows = [
            "| Hold | [`Svm`], [`Buffer`], [`map`](Svm::map); others |",
            "| Share | [`Svm`], [`Svm::map`] |",
            "| Map an [`Svm`] | [`Queue`] |",
        ];
        assert_eq!(
            cut(&[&header[..], &rows].concat()),
            [&header[..], &["| Hold | [`Buffer`]; others |"]].concat()
        );
        assert_eq!(cut(&[&header[..], &rows[1..]].concat()), ["Memory."]);
    }

    #[test]
    fn an_example_goes_with_the_sentence_that_introduces_it() {
        let comment = |name| {
            let lines = [
                "Memory.",
                "",
                "It is fast. For example:",
                "",
                "```",
                "a[0];",
                "",
                name,
                "```",
            ];
            (cut(&lines), lines)
        };
        assert_eq!(
            comment("clbind::Svm::new();").0,
            ["Memory.", "", "It is fast."]
        );
        let (after, before) = comment("clbind::Buffer::new();");
        assert_eq!(after, before);
    }
}
