//! The files that a UVL file imports.

use std::path::{Path, PathBuf};

use super::lexer::{Cursor, Lexer};
use super::{Section, section_started};
use crate::support::error::{Result, bail};
use crate::support::files::without_bom;
use crate::support::text::excerpt;

/// Reads a line of the section `imports` in the file `importer`, and returns its alias and path.
pub(super) fn parse(cursor: &mut Cursor, importer: &Path) -> Result<(String, PathBuf)> {
    let parts = cursor.reference()?;
    let alias = if cursor.eat("as") { cursor.reference()? } else { parts.clone() }.join(".");
    cursor.expect_end("`as` or the end of the line")?;
    if let Some(part) = parts.iter().find(|part| part.trim().is_empty() || part.contains(['/', '\\', ':', '.', '\0'])) {
        bail!(
            "`{}` is no plain name; an import such as `parts.Engine` lies in or below the model's folder",
            excerpt(part)
        );
    }
    Ok((alias, importer.with_file_name(parts.iter().collect::<PathBuf>()).with_extension("uvl")))
}

/// The paths that the text of the file `importer` imports. Its faults are left for the reader to report.
pub(in crate::model) fn imported_paths(text: &str, importer: &Path) -> Vec<PathBuf> {
    // Most models import nothing, and need not be read for that.
    let mut lexer = Lexer::new(if text.contains("imports") { without_bom(text) } else { "" });
    let (mut paths, mut section, mut margin) = (Vec::new(), Section::Namespace, None);
    while let Ok(Some(statement)) = lexer.next_statement() {
        if let Some(next) = section_started(&statement, &mut margin) {
            section = next;
        } else if section == Section::Imports {
            paths.extend(parse(&mut Cursor::new(&statement.tokens, statement.line), importer).map(|(_, path)| path));
        }
    }
    paths
}
