//! Targeted testing: the interactions of one product that no earlier product had.

use super::cumulative::carried;
use super::row_index::RowIndex;
use super::{Criterion, Judge};
use crate::model::{Lit, LiteralSet, row_to_literals};
use crate::sample::Sample;
use crate::support::bits::{Bits, Matrix, Row, RowSet, SetBuf, vectorized};
use crate::support::control::Control;
use crate::support::error::{Locate, Result};

/// How much of a product is new.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Novelty {
    /// The interactions that the product has.
    pub interactions: u64,
    /// Those that no earlier product had.
    pub new_interactions: u64,
}

/// Takes a new interaction, and says whether it wants more.
type Listener<'a> = dyn FnMut(&[Lit]) -> Result<bool> + 'a;

impl Judge {
    /// Counts the interactions of a valid `product`, with a bit per feature, that none of the
    /// `earlier` samples has. These may be of other versions, and are matched by name.
    ///
    /// `list` gets each such interaction until it returns `false`.
    pub fn novelty(
        &self,
        earlier: &[Sample],
        product: impl AsRef<Row>,
        criterion: &Criterion,
        control: &Control,
        mut list: impl FnMut(&[Lit]) -> Result<bool>,
    ) -> Result<Novelty> {
        let earlier = RowIndex::new(carried(earlier, &self.model));
        let features = self.model.features().len();
        let (mut novelty, mut list) = (Novelty::default(), Some(&mut list as &mut Listener));
        for demand in criterion.demands(&self.model).in_file(self.model.source())? {
            let strength = self.survey(&earlier, &demand).strength;
            let mut candidates = Matrix::<LiteralSet>::new(strength, 2 * features);
            candidates[0].unite(&row_to_literals(product.as_ref(), features));
            candidates[0].intersect(&demand.literals(2 * features));
            candidates[0].intersect(&self.values);
            let (prefix, within) = (Vec::new(), SetBuf::default());
            let mut walk = Walk { earlier: &earlier, strength, candidates, prefix, within, novelty, list, control };
            walk.extend()?;
            (novelty, list) = (walk.novelty, walk.list);
        }
        Ok(novelty)
    }
}

/// Goes through the interactions of one product. All of them are valid, so it needs no solver.
struct Walk<'a, 'list> {
    earlier: &'a RowIndex,
    strength: usize,
    /// Row `i` holds the literals that may follow the first `i` of the prefix.
    candidates: Matrix<LiteralSet>,
    prefix: Vec<Lit>,
    within: SetBuf<RowSet>,
    novelty: Novelty,
    list: Option<&'list mut Listener<'list>>,
    control: &'a Control,
}

impl Walk<'_, '_> {
    fn extend(&mut self) -> Result<()> {
        let depth = self.prefix.len();
        if depth + 1 == self.strength {
            return self.finish_prefix();
        }
        let nexts: Vec<Lit> = self.candidates[depth].ones().collect();
        for (done, &next) in nexts.iter().enumerate() {
            if depth == 0 {
                self.control.checkpoint("finding new interactions", done, nexts.len())?;
            }
            let (before, after) = self.candidates.row_and_next(depth);
            after.copy_from_slice(before);
            after.keep_below(2 * next.variable());
            self.prefix.push(next);
            self.extend()?;
            self.prefix.pop();
        }
        Ok(())
    }

    fn finish_prefix(&mut self) -> Result<()> {
        let lasts = &mut self.candidates[self.prefix.len()];
        vectorized(
            #[inline(always)]
            || {
                self.novelty.interactions += lasts.count() as u64;
                self.earlier.find(&self.prefix, &mut self.within);
                self.earlier.remove_held(&self.within, lasts);
                self.novelty.new_interactions += lasts.count() as u64;
            },
        );
        for last in lasts.ones() {
            let Some(list) = &mut self.list else { break };
            self.prefix.push(last);
            if !list(&self.prefix)? {
                self.list = None;
            }
            self.prefix.pop();
        }
        Ok(())
    }
}
