//! A feature tree that is written by indentation, as in UVL and SXFM.

use std::ops::RangeInclusive;

use crate::model::limits::deeper;
use crate::model::{Lit, ModelBuilder};
use crate::support::error::{Locate, Result, bail};

/// The width of the blanks that a line starts with. A tab reaches the next multiple of 8, as in
/// UVL's own parser.
pub(super) fn indentation(line: &str) -> usize {
    let blanks = line.chars().take_while(|&c| c.is_whitespace() && c != '\n' && c != '\r');
    blanks.fold(0, |width, blank| if blank == '\t' { (width / 8 + 1) * 8 } else { width + 1 })
}

/// What a group demands of its members.
#[derive(Clone)]
pub(super) enum Demand {
    All,
    Between(RangeInclusive<usize>),
}

/// What a line stands below.
#[derive(Clone, Copy)]
pub(super) enum Above {
    Nothing,
    Feature(Lit),
    Group,
}

struct Level {
    indentation: usize,
    /// The features from the root down to here.
    depth: usize,
    /// For a group, its parent.
    feature: Lit,
    group: Option<Group>,
}

struct Group {
    demand: Demand,
    members: Vec<Lit>,
    line: usize,
}

/// The features and groups that further lines may still add to.
#[derive(Default)]
pub(super) struct Outline {
    levels: Vec<Level>,
    indentation: usize,
    root: Option<Lit>,
}

impl Outline {
    /// Moves to a line with this indentation, and ends the groups that it is no part of.
    pub fn enter(&mut self, builder: &mut ModelBuilder, indentation: usize) -> Result<Above> {
        let mut sibling = indentation;
        while let Some(level) = self.levels.pop_if(|level| level.indentation >= indentation) {
            sibling = level.indentation;
            level.end(builder)?;
        }
        if sibling != indentation {
            bail!("the indentation matches no line above; indent with tabs or with spaces throughout");
        }
        self.indentation = indentation;
        Ok(match self.levels.last() {
            None if self.root.is_some() => bail!("a model has one root; indent this line below it"),
            None => Above::Nothing,
            Some(Level { group: Some(_), .. }) => Above::Group,
            Some(level) => Above::Feature(level.feature),
        })
    }

    /// Puts a feature on the current line. `mandatory` matters only directly below a feature.
    pub fn add_feature(&mut self, builder: &mut ModelBuilder, feature: Lit, mandatory: bool) -> Result<()> {
        let depth = deeper(self.levels.last().map_or(0, |level| level.depth))?;
        match self.levels.last_mut() {
            None => self.root = Some(feature),
            Some(Level { feature: parent, group: None, .. }) => builder.child(*parent, feature, mandatory),
            Some(Level { feature: parent, group: Some(group), .. }) => {
                builder.child(*parent, feature, matches!(group.demand, Demand::All));
                group.members.push(feature);
            }
        }
        self.levels.push(Level { indentation: self.indentation, depth, feature, group: None });
        Ok(())
    }

    /// Puts a group of `parent` on the current line.
    pub fn add_group(&mut self, parent: Lit, demand: Demand, line: usize) -> Result<()> {
        if matches!(&demand, Demand::Between(allowed) if allowed.is_empty()) {
            bail!("the lower bound of the group is above its upper bound; exchange them");
        }
        let depth = self.levels.last().map_or(0, |level| level.depth);
        let group = Some(Group { demand, members: Vec::new(), line });
        self.levels.push(Level { indentation: self.indentation, depth, feature: parent, group });
        Ok(())
    }

    /// Ends all groups, and returns the root.
    pub fn finish(self, builder: &mut ModelBuilder) -> Result<Lit> {
        self.levels.into_iter().rev().try_for_each(|level| level.end(builder))?;
        match self.root {
            Some(root) => Ok(root),
            None => bail!("the model has no features; check the export that wrote it"),
        }
    }
}

impl Level {
    fn end(self, builder: &mut ModelBuilder) -> Result<()> {
        match self.group {
            Some(Group { members, line, .. }) if members.is_empty() => {
                bail!(at line, "the group has no features; indent them below it, or remove it")
            }
            Some(Group { demand: Demand::Between(allowed), members, line }) => {
                builder.at_line(line).group(self.feature, &members, allowed).at_line(line)
            }
            _ => Ok(()),
        }
    }
}
