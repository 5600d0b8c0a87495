//! Unified diffs, as `git diff` and `diff -u` write them.

use std::collections::{BTreeMap, HashSet};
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
    pub patch: Option<Patch>,
}

/// The hunks of one file.
#[derive(Debug, Default)]
pub(super) struct Patch {
    pub edits: Vec<Edit>,
    /// The old lines that the hunks show, changed or not, by their number.
    pub shown: BTreeMap<u32, String>,
}

/// Adjacent lines that give way to others. Either may be none.
#[derive(Debug, Default)]
pub(super) struct Edit {
    /// The numbers of the old lines. If there are none, the new ones stand before its start.
    pub lines: Range<u32>,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

/// What git says of a file whose lines are not all that changed.
const BEYOND_LINES: [&str; 6] =
    ["old mode ", "rename from ", "copy from ", "new file mode ", "deleted file mode ", "GIT binary patch"];

/// How the lines start that report no change of their own. Indented ones are messages or statistics.
const HEADINGS: [&str; 10] = [
    " ",
    "diff ",
    "index ",
    "Index: ",
    "====",
    "new mode ",
    "rename to ",
    "copy to ",
    "similarity index ",
    "dissimilarity index ",
];

/// How a commit's message, a mail's signature and binary data start. Any text follows, up to the next file.
const FREE_TEXT: [&str; 6] = ["commit ", "tag ", "From ", "From: ", "# HG changeset patch", "GIT binary patch"];

pub(super) fn parse(text: &str) -> Result<Vec<FileChange>> {
    let mut files: Vec<FileChange> = Vec::new();
    let mut lines = (1..).zip(without_bom(text).lines()).peekable();
    // Git announces a file, and only then says whether there are lines to show.
    let (mut is_announced, mut is_beyond_lines) = (false, false);
    let (mut is_free_text, mut stray) = (false, None);
    while let Some((number, line)) = lines.next() {
        is_free_text = is_free_text && !line.starts_with("diff -")
            || line.trim_end() == "--"
            || FREE_TEXT.iter().any(|start| line.starts_with(start));
        if let Some(paths) = line.strip_prefix("diff --git ") {
            let path = paths.rsplit_once(" b/").or(paths.rsplit_once(' ')).map_or(paths, |(_, new)| new);
            files.push(FileChange { path: path.into(), patch: None });
            (is_announced, is_beyond_lines) = (true, false);
        } else if line.starts_with("diff --cc ") || line.starts_with("diff --combined ") {
            bail!(Unsupported at number, "this is the diff of a merge; compare with the one commit that was covered");
        } else if is_announced && BEYOND_LINES.iter().chain(&["Binary files "]).any(|start| line.starts_with(start)) {
            is_beyond_lines = true;
        } else if let Some(path) = unshown_path(line) {
            files.push(FileChange { path, patch: None });
            is_announced = false;
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some((_, new)) = lines.next_if(|(_, next)| next.starts_with("+++ "))
        {
            let [old, new] = [old, &new[4..]].map(|field| field.split('\t').next().unwrap_or(field).trim_end());
            let mut patch = Patch::default();
            while let Some((number, header)) = lines.next_if(|(_, next)| next.starts_with("@@")) {
                parse_hunk(number, header, &mut lines, &mut patch)?;
                while lines.next_if(|(_, next)| next.starts_with('\\') || next.trim().is_empty()).is_some() {}
            }
            // A mail ends in `-- `, and the next file starts with `--- `.
            if let Some((number, _)) =
                lines.peek().filter(|(_, next)| next.starts_with(['+', '-']) && !next.starts_with("--"))
            {
                bail!(at * number, "this change is outside any hunk; the counts in the `@@` line above are too small");
            }
            let is_untold =
                is_announced && is_beyond_lines || [old, new].contains(&"/dev/null") || patch.edits.is_empty();
            files.truncate(files.len() - usize::from(is_announced));
            files.push(FileChange { path: shared_path(old, new), patch: (!is_untold).then_some(patch) });
            (is_announced, is_free_text) = (false, false);
        } else if line.starts_with("@@ -") {
            bail!(at number, "this hunk belongs to no file; expected `---` and `+++` lines above it");
        } else if !is_free_text && !line.trim().is_empty() && !HEADINGS.iter().any(|start| line.starts_with(start)) {
            // It may report a changed file, as diff does in the user's language.
            stray = stray.or(Some((number, line)));
        }
    }
    if files.is_empty() && !without_bom(text).trim().is_empty() {
        bail!(at 1, "this is no unified diff; make one with `git diff --no-color` or `diff -ru`");
    } else if let Some((number, line)) = stray {
        bail!(
            at number,
            "`{}` is no line of a unified diff, and may hide a change; make the diff with `git diff` or `LC_ALL=C diff -ru`",
            excerpt(line)
        );
    }
    // In a series of patches, the later line numbers are not those of the covered version.
    let repeated = files.iter().map(|file| file.path.clone()).duplicates().collect::<HashSet<_>>();
    files.iter_mut().filter(|file| repeated.contains(&file.path)).for_each(|file| file.patch = None);
    Ok(files)
}

/// The file that a line reports as changed without showing how.
fn unshown_path(line: &str) -> Option<String> {
    if let Some((folder, name)) = line.strip_prefix("Only in ").and_then(|rest| rest.split_once(": ")) {
        return Some(folder.split('/').skip(1).chain([name]).filter(|part| !part.is_empty()).join("/"));
    } else if let Some(rest) = line.strip_prefix("Submodule ") {
        return rest.split(' ').next().map(str::to_owned);
    }
    let differing = ["Binary files ", "Files ", "Symbolic links "].iter().find_map(|start| line.strip_prefix(start));
    // Without `-r`, diff names the folders that it did not compare.
    let both = differing.and_then(|rest| rest.strip_suffix(" differ")).or(line.strip_prefix("Common subdirectories: "));
    both?.split_once(" and ").map(|(old, new)| shared_path(old, new))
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
    Patch { edits, shown }: &mut Patch,
) -> Result<()> {
    let Some([(start, mut old_left), (_, mut new_left)]) = parse_ranges(header) else {
        bail!(at header_line, "expected `@@ -line,count +line,count @@`, but found `{}`", excerpt(header));
    };
    // An empty range names the line before it.
    let mut next = start + u32::from(old_left == 0);
    let mut is_in_edit = false;
    while old_left > 0 || new_left > 0 {
        let Some((number, line)) = lines.next() else { bail!(at header_line, "the diff ends inside this hunk") };
        // Editors strip the space that marks an empty line of context.
        let (mark, content) = line.split_at_checked(1).unwrap_or((if line.is_empty() { " " } else { "?" }, ""));
        let (is_old, is_new) = (matches!(mark, " " | "-"), matches!(mark, " " | "+"));
        if mark == "\\" {
            continue;
        } else if !is_old && !is_new || is_old && old_left == 0 || is_new && new_left == 0 {
            bail!(at number, "this line does not fit the counts of the hunk that starts in line {header_line}");
        } else if mark != " " {
            if !is_in_edit {
                edits.push(Edit { lines: next..next, ..Edit::default() });
            }
            if let Some(edit) = edits.last_mut() {
                (if is_old { &mut edit.removed } else { &mut edit.added }).push(content.to_owned());
                edit.lines.end += u32::from(is_old);
            }
        }
        shown.extend(is_old.then(|| (next, content.to_owned())));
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
