//! Unified diffs, as `git diff` and `diff -u` write them.

use std::ops::Range;

use itertools::Itertools;

use crate::support::error::{Result, bail};
use crate::support::files::without_bom;
use crate::support::text::excerpt;

/// The changes to one file.
#[derive(Debug)]
pub(super) struct FileChange {
    /// Without the prefix that tells the two versions apart.
    pub path: String,
    /// None if its lines do not tell the change, as for a new, renamed or binary file.
    pub edits: Option<Vec<Edit>>,
}

/// Adjacent lines that give way to others. Either may be none.
#[derive(Debug, Default)]
pub(super) struct Edit {
    /// The numbers of the old lines. If there are none, the new ones stand before its start.
    pub lines: Range<u32>,
    pub removed: Vec<String>,
    pub added: Vec<String>,
    /// The last line above that is not blank, if the diff shows it.
    pub above: Option<String>,
}

/// What git says of a file whose lines are not all that changed.
const BEYOND_LINES: [&str; 6] =
    ["old mode ", "rename from ", "copy from ", "new file mode ", "deleted file mode ", "GIT binary patch"];

pub(super) fn parse(text: &str) -> Result<Vec<FileChange>> {
    let mut files: Vec<FileChange> = Vec::new();
    let mut lines = (1..).zip(without_bom(text).lines()).peekable();
    // Git announces a file, and only then says whether there are lines to show.
    let (mut is_announced, mut is_beyond_lines) = (false, false);
    while let Some((number, line)) = lines.next() {
        if let Some(paths) = line.strip_prefix("diff --git ") {
            let path = paths.rsplit_once(" b/").or(paths.rsplit_once(' ')).map_or(paths, |(_, new)| new);
            files.push(FileChange { path: path.into(), edits: None });
            (is_announced, is_beyond_lines) = (true, false);
        } else if is_announced && BEYOND_LINES.iter().chain(&["Binary files "]).any(|start| line.starts_with(start)) {
            is_beyond_lines = true;
        } else if let Some(path) = unshown_path(line) {
            files.push(FileChange { path, edits: None });
            is_announced = false;
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some((_, new)) = lines.next_if(|(_, next)| next.starts_with("+++ "))
        {
            let [old, new] = [old, &new[4..]].map(|field| field.split('\t').next().unwrap_or(field).trim_end());
            let mut edits = Vec::new();
            while let Some((number, header)) = lines.next_if(|(_, next)| next.starts_with("@@")) {
                parse_hunk(number, header, &mut lines, &mut edits)?;
                while lines.next_if(|(_, next)| next.starts_with('\\') || next.trim().is_empty()).is_some() {}
            }
            // A mail ends in `-- `, and the next file starts with `--- `.
            if let Some((number, _)) =
                lines.peek().filter(|(_, next)| next.starts_with(['+', '-']) && !next.starts_with("--"))
            {
                bail!(at * number, "this change is outside any hunk; the counts in the `@@` line above are too small");
            }
            let is_untold = is_announced && is_beyond_lines || [old, new].contains(&"/dev/null") || edits.is_empty();
            files.truncate(files.len() - usize::from(is_announced));
            files.push(FileChange { path: shared_path(old, new), edits: (!is_untold).then_some(edits) });
            is_announced = false;
        } else if line.starts_with("@@ -") {
            bail!(at number, "this hunk belongs to no file; expected `---` and `+++` lines above it");
        }
    }
    if files.is_empty() && !without_bom(text).trim().is_empty() {
        bail!(at 1, "this is no unified diff; make one with `git diff --no-color` or `diff -ru`");
    }
    // In a series of patches, the later line numbers are not those of the covered version.
    let repeated = files.iter().map(|file| file.path.clone()).duplicates().collect::<std::collections::HashSet<_>>();
    files.iter_mut().filter(|file| repeated.contains(&file.path)).for_each(|file| file.edits = None);
    Ok(files)
}

/// The file that a line reports as changed without showing how.
fn unshown_path(line: &str) -> Option<String> {
    if let Some((folder, name)) = line.strip_prefix("Only in ").and_then(|rest| rest.split_once(": ")) {
        return Some(folder.split('/').skip(1).chain([name]).filter(|part| !part.is_empty()).join("/"));
    } else if let Some(rest) = line.strip_prefix("Submodule ") {
        return rest.split(' ').next().map(str::to_owned);
    }
    let (old, new) = line.strip_prefix("Binary files ")?.strip_suffix(" differ")?.split_once(" and ")?;
    Some(shared_path(old, new))
}

/// The end that both paths have in common, or else the one of the file that exists.
fn shared_path(old: &str, new: &str) -> String {
    let shared =
        old.rsplit('/').zip(new.rsplit('/')).take_while(|(old, new)| old == new).map(|(part, _)| part).collect_vec();
    match (&shared[..], new) {
        ([_, ..], _) => shared.iter().rev().join("/"),
        ([], "/dev/null") => old.strip_prefix("a/").unwrap_or(old).into(),
        ([], _) => new.strip_prefix("b/").unwrap_or(new).into(),
    }
}

fn parse_hunk<'a>(
    header_line: usize,
    header: &str,
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
    edits: &mut Vec<Edit>,
) -> Result<()> {
    let Some([(start, mut old_left), (_, mut new_left)]) = parse_ranges(header) else {
        bail!(at header_line, "expected `@@ -line,count +line,count @@`, but found `{}`", excerpt(header));
    };
    // An empty range names the line before it.
    let mut next = start + u32::from(old_left == 0);
    let (mut above, mut is_in_edit) = (None, false);
    while old_left > 0 || new_left > 0 {
        let Some((number, line)) = lines.next() else { bail!(at header_line, "the diff ends inside this hunk") };
        // Editors strip the space that marks an empty line of context.
        let (mark, content) = line.split_at_checked(1).unwrap_or((if line.is_empty() { " " } else { "?" }, ""));
        let (is_old, is_new) = (matches!(mark, " " | "-"), matches!(mark, " " | "+"));
        if mark == "\\" {
            continue;
        } else if !is_old && !is_new || is_old && old_left == 0 || is_new && new_left == 0 {
            bail!(at number, "this line does not fit the counts of the hunk that starts in line {header_line}");
        } else if mark == " " {
            above = Some(content).filter(|content| !content.trim().is_empty()).or(above);
        } else {
            if !is_in_edit {
                edits.push(Edit { lines: next..next, above: above.take().map(str::to_owned), ..Edit::default() });
            }
            if let Some(edit) = edits.last_mut() {
                (if is_old { &mut edit.removed } else { &mut edit.added }).push(content.to_owned());
                edit.lines.end += u32::from(is_old);
            }
        }
        is_in_edit = mark != " ";
        (next, old_left, new_left) =
            (next + u32::from(is_old), old_left - u32::from(is_old), new_left - u32::from(is_new));
    }
    Ok(())
}

/// The start and count on the old and on the new side.
fn parse_ranges(header: &str) -> Option<[(u32, u32); 2]> {
    let (old, new) = header.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    let range = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        let (start, count): (u32, u32) = (start.parse().ok()?, count.parse().ok()?);
        start.checked_add(count)?.checked_add(2).map(|_| (start, count))
    };
    Some([range(old)?, range(new)?])
}
