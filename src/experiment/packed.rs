//! Samples and models as plain data, for the store and for worker processes.

use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::store::{Key, Store};
use crate::model::{FeatureScope, Lit, Model, ModelBuilder, Role, inverse};
use crate::sample::Sample;
use crate::support::bits::BitMatrix;
use crate::support::error::Result;

/// Work goes through a history in order, so few lists of features are in use at a time.
const FEATURE_LISTS_KEPT: usize = 16;

/// A sample with one bit per feature and configuration. Each row starts a new byte.
#[derive(Serialize, Deserialize)]
pub(super) struct PackedSample {
    features: Arc<[String]>,
    rows: ByteBuf,
}

impl PackedSample {
    pub fn new(sample: &Sample) -> Self {
        let stride = sample.features().len().div_ceil(8);
        let mut rows = Vec::with_capacity(sample.size() * stride + 8);
        for (done, row) in sample.rows().rows().enumerate() {
            row.iter().for_each(|word| rows.extend(word.to_le_bytes()));
            rows.truncate((done + 1) * stride);
        }
        Self { features: sample.features().clone(), rows: rows.into() }
    }

    pub fn unpack(self) -> Sample {
        let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        let rows = self.rows.chunks(self.features.len().div_ceil(8)).map(|row| row.chunks(8).map(word).collect_vec());
        let rows = BitMatrix::from_rows(self.features.len(), rows);
        Sample::new(self.features, rows)
    }
}

/// Names a stored sample by its content, so equal samples have equal ids and are stored once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SampleId {
    features: Key,
    rows: Key,
    /// The number of configurations.
    pub size: usize,
}

impl SampleId {
    pub(super) fn save(sample: &Sample, store: &Store) -> Result<Self> {
        let packed = PackedSample::new(sample);
        Ok(Self { features: store.intern(&packed.features)?, rows: store.intern(&packed.rows)?, size: sample.size() })
    }

    pub(super) fn is_in(self, store: &Store) -> bool {
        store.contains(self.features) && store.contains(self.rows)
    }
}

/// Reads samples back. Those of one version share their list of features.
#[derive(Default)]
pub(super) struct SampleReader(Mutex<FxHashMap<Key, Arc<[String]>>>);

impl SampleReader {
    pub fn read(&self, id: SampleId, store: &Store) -> Result<Sample> {
        let lists = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lists().get(&id.features).cloned();
        let features = known.map_or_else(|| store.require(id.features), Ok)?;
        let mut lists = lists();
        if lists.len() > FEATURE_LISTS_KEPT {
            lists.clear();
        }
        lists.insert(id.features, features.clone());
        drop(lists);
        Ok(PackedSample { features, rows: store.require(id.rows)? }.unpack())
    }
}

/// A model's variables and clauses, in the order of its declarations.
#[derive(Serialize, Deserialize)]
pub(super) struct PackedModel {
    source: String,
    /// Each variable's name, and whether it counts.
    variables: Vec<(String, bool)>,
    clauses: Vec<Vec<usize>>,
}

impl PackedModel {
    pub fn new(model: &Model) -> Self {
        let places = (0..model.cnf().variables()).map(|variable| model.declared_at(variable)).collect_vec();
        let describe = |variable| (model.name(variable).unwrap_or_default().into(), variable < model.features().len());
        let renumber = |literal: &Lit| Lit::new(places[literal.variable()], literal.is_selected()).index();
        Self {
            source: model.source().to_owned(),
            variables: inverse(&places).into_iter().map(describe).collect(),
            clauses: model.cnf().clauses().map(|clause| clause.iter().map(renumber).collect()).collect(),
        }
    }

    /// Covers what a sampler sees, so a comment or another line ending leaves it alone.
    pub fn key(&self) -> Key {
        Key::of(&(&self.variables, &self.clauses))
    }

    pub fn unpack(self) -> Result<Model> {
        let mut builder = ModelBuilder::default();
        for (name, counts) in &self.variables {
            builder.declare(name, if *counts { Role::Concrete } else { Role::Auxiliary })?;
        }
        for clause in self.clauses {
            builder.clause(clause.into_iter().map(Lit::from_index));
        }
        builder.finish(&self.source, FeatureScope::Concrete)
    }
}
