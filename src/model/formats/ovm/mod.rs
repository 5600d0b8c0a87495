//! Orthogonal Variability Models, as TOML.

mod factors;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use toml::Spanned;

use super::Surroundings;
use crate::model::{Formula, Lit, ModelBuilder, Role, name_key};
use crate::support::error::{Locate, Result, bail};
use crate::support::files::{Lines, content_lines, parse_toml};
use crate::support::text::excerpt;
use factors::Dependency;

/// The version of the format, which a file states as `ovm = 1`.
const VERSION: u32 = 1;

type Name = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    ovm: Option<Spanned<u32>>,
    #[serde(default)]
    point: Vec<Point>,
    #[serde(default)]
    constraint: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Point {
    name: Name,
    required: Option<bool>,
    #[serde(default)]
    mandatory: Vec<Name>,
    #[serde(default)]
    optional: Vec<Name>,
    #[serde(default)]
    choice: Vec<Choice>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Choice {
    name: Option<String>,
    variants: Spanned<Vec<Name>>,
    min: Option<usize>,
    max: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    #[serde(rename = "if")]
    subject: Name,
    requires: Option<Spanned<Targets>>,
    excludes: Option<Spanned<Targets>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a name in quotes, or a list of them")]
enum Targets {
    One(String),
    Many(Vec<String>),
}

pub(super) fn is_ovm(text: &str) -> bool {
    let starts = |line: &str| line.split(['=', ']']).next().unwrap_or_default().replace([' ', '\t'], "");
    content_lines(text).any(|(_, line)| ["ovm", "[[point"].contains(&&*starts(line).to_ascii_lowercase()))
}

pub(super) fn parse(text: &str, _: Surroundings) -> Result<ModelBuilder> {
    let file: File = parse_toml(text)?;
    let mut reader =
        Reader { builder: ModelBuilder::default(), lines: Lines::of(text), factor_names: FxHashSet::default() };
    match &file.ovm {
        Some(version) if *version.get_ref() == VERSION => {}
        Some(version) => {
            bail!(Unsupported at reader.line(version), "this Sampline reads only `ovm = {VERSION}`; update it")
        }
        None => bail!(at 1, "an Orthogonal Variability Model must start with `ovm = {VERSION}`"),
    }
    file.point.iter().try_for_each(|point| reader.point(point))?;
    file.constraint.iter().try_for_each(|rule| reader.rule(rule))?;
    Ok(reader.builder)
}

struct Reader {
    builder: ModelBuilder,
    lines: Lines,
    /// In lower case, since tables are read in any.
    factor_names: FxHashSet<String>,
}

impl Reader {
    fn line<T>(&self, item: &Spanned<T>) -> usize {
        self.lines.at(item.span().start)
    }

    fn declare(&mut self, name: &Name, role: Role) -> Result<Lit> {
        let line = self.line(name);
        self.builder.at_line(line).declare(name.get_ref().trim(), role)
    }

    fn point(&mut self, point: &Point) -> Result<()> {
        let (name, line) = (point.name.get_ref().trim(), self.line(&point.name));
        let is_required = point.required.unwrap_or(true);
        let bound = self.declare(&point.name, Role::Abstract)?;
        // What every product has is no factor.
        let (constant, varying) = point.mandatory.split_at(if is_required { point.mandatory.len() } else { 0 });
        let dependencies = point.choice.len() + point.optional.len() + varying.len();
        let mut titles = (0..).map(|at| if dependencies == 1 { name.to_owned() } else { lettered(name, at) });
        let mut variants = Vec::new();
        for (choice, title) in point.choice.iter().zip(&mut titles) {
            let title = choice.name.as_deref().map_or(&*title, str::trim);
            let line = self.line(&choice.variants);
            variants.extend(self.choice(point, choice, title, bound).at_line(line)?);
        }
        for (at, variant) in point.optional.iter().chain(varying).enumerate() {
            let literal = self.declare(variant, Role::Concrete)?;
            self.builder.child(bound, literal, at >= point.optional.len());
            let (factors, names) = (titles.next().into_iter().collect(), vec![variant.get_ref().trim().to_owned()]);
            let line = self.line(variant);
            self.record(&Dependency {
                point: name.to_owned(),
                factors,
                variants: names,
                filled: 0,
                blanks: vec![None],
            })
            .at_line(line)?;
            variants.push(literal);
        }
        for variant in constant {
            let literal = self.declare(variant, Role::Abstract)?;
            self.builder.child(bound, literal, true);
            variants.push(literal);
        }
        if variants.is_empty() {
            bail!(at line, "`{}` has no variants; give it `mandatory`, `optional` or a choice", excerpt(name));
        }
        self.builder.at_line(line).group(bound, &variants, 1..=usize::MAX)?;
        let needs_variant = !constant.is_empty() || point.choice.iter().any(|choice| choice.min != Some(0));
        if is_required && needs_variant {
            self.builder.root(bound);
        }
        Ok(())
    }

    /// Declares the variants of a choice, and a feature for each way in which its factors can be empty.
    fn choice(&mut self, point: &Point, choice: &Choice, title: &str, bound: Lit) -> Result<Vec<Lit>> {
        let names = choice.variants.get_ref();
        let least = choice.min.unwrap_or(1);
        let most = choice.max.unwrap_or(least.max(1)).min(names.len());
        if most < least.max(1) {
            bail!(
                "no product can take a variant of this choice; it needs min <= max, 1 <= max, and at least min variants"
            );
        }
        let mut members = Vec::new();
        for name in names {
            let member = self.declare(name, Role::Concrete)?;
            self.builder.child(bound, member, false);
            members.push(member);
        }
        let line = self.line(&choice.variants);
        self.builder.at_line(line).group(bound, &members, least..=most)?;

        let factors = (1..=most).map(|at| if most == 1 { title.to_owned() } else { format!("{title} {at}") });
        let filled = if point.required == Some(false) { 0 } else { least };
        // The first `least` factors are empty together, and a lone variant's absence needs no name.
        let has_blank = |at: usize| names.len() > 1 && at >= filled && (at == 0 || at >= least);
        let blanks = factors.clone().enumerate().map(|(at, factor)| has_blank(at).then(|| format!("{factor}: none")));
        let dependency = Dependency {
            point: point.name.get_ref().trim().to_owned(),
            factors: factors.clone().collect(),
            variants: names.iter().map(|name| name.get_ref().trim().to_owned()).collect(),
            filled,
            blanks: blanks.collect(),
        };
        if filled < most {
            self.define_blanks(&dependency.blanks, &members)?;
        }
        self.record(&dependency)?;
        Ok(members)
    }

    /// Makes blank number `i` hold exactly when at most `i` of `members` do.
    fn define_blanks(&mut self, blanks: &[Option<String>], members: &[Lit]) -> Result<()> {
        let builder = &mut self.builder;
        builder.ensure_room(2 * members.len() * (blanks.len() - 1))?;
        builder.begin(format!("{} follows from the variants", blanks.iter().flatten().join(", ")), true);
        let mut more_than = Vec::new();
        if blanks.len() == 1 {
            more_than.push(builder.define_any(members));
        } else {
            for &member in members {
                for count in (0..blanks.len().min(more_than.len() + 1)).rev() {
                    let passes =
                        if count == 0 { member } else { !builder.define_any(&[!member, !more_than[count - 1]]) };
                    match more_than.get_mut(count) {
                        Some(before) => *before = builder.define_any(&[*before, passes]),
                        None => more_than.push(passes),
                    }
                }
            }
        }
        for (name, is_filled) in blanks.iter().zip(more_than) {
            if let Some(name) = name {
                let blank = builder.declare(name, Role::Concrete)?;
                builder.emit([blank, is_filled]);
                builder.emit([!blank, !is_filled]);
            }
        }
        Ok(())
    }

    fn record(&mut self, dependency: &Dependency) -> Result<()> {
        for factor in &dependency.factors {
            if !self.factor_names.insert(name_key(factor).to_lowercase()) {
                bail!("two factors would be named `{}`; rename a variation point or a choice", excerpt(factor));
            }
        }
        let can_be_empty = dependency.filled < dependency.factors.len();
        if can_be_empty && dependency.variants.iter().any(|name| name.eq_ignore_ascii_case("none")) {
            bail!("`None` stands for an empty factor, so it cannot also be its variant; rename or remove the variant");
        }
        dependency.record(&mut self.builder)
    }

    fn rule(&mut self, rule: &Rule) -> Result<()> {
        let (name, line) = (rule.subject.get_ref().trim(), self.line(&rule.subject));
        let subject = self.builder.at_line(line).feature(name)?;
        if rule.requires.is_none() && rule.excludes.is_none() {
            bail!(at line, "this constraint says nothing; add `requires` or `excludes`");
        }
        for (verb, targets, is_bound) in [("requires", &rule.requires, true), ("excludes", &rule.excludes, false)] {
            let Some(targets) = targets else { continue };
            let line = self.line(targets);
            let targets = match targets.get_ref() {
                Targets::One(target) => std::slice::from_ref(target),
                Targets::Many(targets) => targets,
            };
            for target in targets {
                let consequence = Formula::Literal(self.builder.at_line(line).feature(target)?.signed(is_bound));
                let text = format!("{name} {verb} {}", target.trim());
                self.builder.require_as(&Formula::Literal(subject).implies(consequence), text);
            }
        }
        Ok(())
    }
}

/// A name with the letters of a spreadsheet's column: `A` to `Z`, then `AA`.
fn lettered(name: &str, number: usize) -> String {
    let digits = std::iter::successors(Some(number), |rest| (rest / 26).checked_sub(1)).collect_vec();
    format!("{name} {}", digits.iter().rev().map(|digit| char::from(b'A' + (digit % 26) as u8)).join(""))
}
