//! FeatureIDE's files of one configuration: a list of the selected features, or XML.

use itertools::Itertools;
use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::complete::selected;
use super::folder::TextFile;
use super::partial::{PartialRow, Resolver};
use super::{PartialSample, Sample};
use crate::model::{ARTIFICIAL_ROOT, Lit, Model, Role, name_key};
use crate::solver::Propagator;
use crate::support::bits::{BitMatrix, Bits, Row, SetBuf};
use crate::support::error::{Result, bail};
use crate::support::files::{Xml, content_lines, escape_xml};
use crate::support::text::excerpt;

pub(super) fn is_xml(text: &str) -> bool {
    ["<?xml", "<!--", "<configuration", "<extendedConfiguration"]
        .iter()
        .any(|start| text.trim_start().starts_with(start))
}

/// Parses `.config` files.
pub(super) fn parse_lists(files: &[TextFile], model: &Model) -> Result<PartialSample> {
    let (names, width) = (Resolver::new(model), model.features().len());
    let selection = |text: &str| {
        let mut selected = Row::empty(width);
        for (line, content) in content_lines(text).filter(|(_, content)| !content.starts_with('#')) {
            let name = content.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(content);
            let variable = names.require(name).map_err(|error| error.at_line(line))?;
            variable.into_iter().filter(|&variable| variable < width).for_each(|feature| selected.add(feature));
        }
        Ok(selected)
    };
    let selections: Vec<SetBuf<Row>> = files.iter().map(|file| file.parse(selection)).try_collect()?;

    // Most writers omit abstract features, and then their absence says nothing.
    let is_abstract = |&feature: &usize| model.role(feature) == Role::Abstract;
    let tells_of_writer = |feature: usize| is_abstract(&feature) && model.features()[feature] != ARTIFICIAL_ROOT;
    let mut decided = Row::full(width);
    if !selections.iter().any(|selected| selected.ones().any(tells_of_writer)) {
        (0..width).filter(is_abstract).for_each(|feature| decided.discard(feature));
    }
    let mut rows = PartialSample::new(model.features().clone());
    for (file, selected) in files.iter().zip(selections) {
        let mut decided = decided.clone();
        decided.unite(&selected);
        rows.push(&PartialRow { selected, decided }, file.place())?;
    }
    rows.fill_in_consequences(model);
    Ok(rows)
}

pub(super) fn list_writer(sample: &Sample) -> Result<impl Fn(&Row) -> String + use<>> {
    let line = |name: &String| match name {
        _ if name.contains(['\n', '\r']) => {
            bail!(Unsupported, "a .config file cannot hold the name {name:?}; choose another format")
        }
        _ if name.contains(char::is_whitespace) || name.starts_with(['#', '"', '<']) => Ok(format!("\"{name}\"\n")),
        _ => Ok(format!("{name}\n")),
    };
    let lines: Vec<String> = sample.features().iter().map(line).try_collect()?;
    Ok(move |row: &Row| selected(&lines, row).collect())
}

pub(super) fn parse_xml(files: &[TextFile]) -> Result<PartialSample> {
    let mut features = Vec::new();
    let mut columns: FxHashMap<String, usize> = FxHashMap::default();
    let mut row_of = |text: &str| {
        let xml = Xml::parse(text)?;
        let root = xml.root().tag_name().name();
        if !matches!(root, "configuration" | "extendedConfiguration") {
            bail!(at xml.line(xml.root()), "expected FeatureIDE's <configuration>, found <{}>", excerpt(root));
        }
        let mut row = PartialRow::undecided(features.len());
        for node in xml.root().children().filter(|node| node.has_tag_name("feature")) {
            let line = xml.line(node);
            let Some(name) = node.attribute("name").filter(|name| !name.trim().is_empty()) else {
                bail!(at line, "a <feature> has no name; give it one");
            };
            let column = *columns.entry(name_key(name).into_owned()).or_insert_with(|| {
                features.push(name.to_owned());
                features.len() - 1
            });
            for cells in [&mut row.selected, &mut row.decided] {
                cells.grow(features.len());
            }
            for attribute in ["manual", "automatic"] {
                let Some(selected) = selection(node, attribute).map_err(|error| error.at_line(line))? else { continue };
                if row.decided.has(column) && row.selected.has(column) != selected {
                    bail!(at line, "`{}` is both selected and unselected; keep one", excerpt(name));
                }
                row.set(column, selected);
            }
        }
        Ok(row)
    };
    let configurations: Vec<PartialRow> = files.iter().map(|file| file.parse(&mut row_of)).try_collect()?;
    let mut rows = PartialSample::new(features.into());
    files.iter().zip(&configurations).try_for_each(|(file, row)| rows.push(row, file.place()))?;
    if rows.is_blank() {
        bail!("no configuration decides a feature");
    }
    Ok(rows)
}

/// The products that FeatureIDE builds from saved configurations: what is selected, and what follows
/// from the choices made. The files leave the rest undefined, or omit it.
pub(super) fn as_built(rows: PartialSample, model: Option<&Model>) -> Result<Sample> {
    let Some(model) = model else { return Ok(rows.into_selected()) };
    let (width, propagator) = (model.features().len(), Propagator::new(model.cnf()));
    let product = |choices: Vec<Lit>| {
        let (counted, others): (Vec<Lit>, Vec<Lit>) = choices.iter().partition(|choice| choice.variable() < width);
        let mut row = PartialRow::undecided(width);
        counted.iter().for_each(|choice| row.set(choice.variable(), choice.is_selected()));
        row.derive(width, &propagator, &others, &[]);
        row.selected
    };
    let products = BitMatrix::from_rows(width, rows.literals(model)?.into_iter().map(product));
    Ok(Sample::new(model.features().clone(), products))
}

fn selection(feature: Node, attribute: &str) -> Result<Option<bool>> {
    match feature.attribute(attribute).unwrap_or("undefined").trim().to_ascii_lowercase().as_str() {
        "selected" => Ok(Some(true)),
        "unselected" => Ok(Some(false)),
        "undefined" => Ok(None),
        other => bail!("`{attribute}` must be selected, unselected or undefined, not `{}`", excerpt(other)),
    }
}

pub(super) fn xml_writer(sample: &Sample) -> Result<impl Fn(&Row) -> String + use<>> {
    let names: Vec<String> = sample.features().iter().map(|name| escape_xml(name)).try_collect()?;
    Ok(move |row: &Row| {
        let mut text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<configuration>\n".to_owned();
        for (feature, name) in names.iter().enumerate() {
            let selection = if row.has(feature) { "selected" } else { "unselected" };
            text.extend(["\t<feature manual=\"", selection, "\" name=\"", name, "\"/>\n"]);
        }
        text + "</configuration>\n"
    })
}
