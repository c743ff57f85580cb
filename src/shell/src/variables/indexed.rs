//! Indexed arrays: a vector while they are mostly full, a tree once they are mostly holes.

use super::Scalar;
use std::collections::BTreeMap;

/// Holes that a vector may always have, however few elements it holds.
const FREE_HOLES: usize = 256;
/// Beyond those, the places that it may have for each element.
const PLACES_PER_ELEMENT: usize = 8;

#[derive(Clone)]
pub enum Indexed {
    /// The last place is never a hole.
    Dense {
        places: Vec<Option<Scalar>>,
        count: usize,
    },
    Sparse(BTreeMap<i64, Scalar>),
}

impl Default for Indexed {
    fn default() -> Self {
        Indexed::Dense { places: Vec::new(), count: 0 }
    }
}

impl FromIterator<Scalar> for Indexed {
    fn from_iter<T: IntoIterator<Item = Scalar>>(items: T) -> Self {
        let places: Vec<_> = items.into_iter().map(Some).collect();
        Indexed::Dense { count: places.len(), places }
    }
}

fn fits_vector(last_index: usize, count: usize) -> bool {
    last_index < FREE_HOLES + count * PLACES_PER_ELEMENT
}

impl Indexed {
    pub fn count(&self) -> usize {
        match self {
            Indexed::Dense { count, .. } => *count,
            Indexed::Sparse(map) => map.len(),
        }
    }

    /// One more than the highest index.
    #[inline]
    pub fn next_index(&self) -> i64 {
        match self {
            Indexed::Dense { places, .. } => places.len() as i64,
            Indexed::Sparse(map) => map.last_key_value().map_or(0, |(at, _)| at.saturating_add(1)),
        }
    }

    #[inline]
    pub fn get(&self, index: i64) -> Option<&Scalar> {
        match self {
            Indexed::Dense { places, .. } => places.get(index as usize)?.as_ref(),
            Indexed::Sparse(map) => map.get(&index),
        }
    }

    /// The element at a non-negative index, made empty if there was none.
    #[inline]
    pub fn entry(&mut self, index: i64) -> &mut Scalar {
        let at = index as usize;
        if matches!(self, Indexed::Dense { places, count } if at > places.len() && !fits_vector(at, *count))
        {
            self.make_sparse();
        }
        match self {
            Indexed::Dense { places, count } => {
                if at >= places.len() {
                    places.resize_with(at + 1, || None);
                }
                places[at].get_or_insert_with(|| {
                    *count += 1;
                    Scalar::EMPTY
                })
            }
            Indexed::Sparse(map) => map.entry(index).or_insert(Scalar::EMPTY),
        }
    }

    pub fn remove(&mut self, index: i64) {
        match self {
            Indexed::Dense { places, count } => {
                if places.get_mut(index as usize).and_then(Option::take).is_some() {
                    *count -= 1;
                }
                while places.pop_if(|place| place.is_none()).is_some() {}
                if !fits_vector(places.len() / 2, *count) {
                    self.make_sparse();
                }
            }
            Indexed::Sparse(map) => drop(map.remove(&index)),
        }
    }

    #[cold]
    fn make_sparse(&mut self) {
        if let Indexed::Dense { places, .. } = self {
            let filled = (0..).zip(places.drain(..)).filter_map(|(at, place)| Some((at, place?)));
            *self = Indexed::Sparse(filled.collect());
        }
    }

    /// The elements whose index is `start` or more, in order.
    pub fn iter_from(&self, start: i64) -> impl Iterator<Item = (i64, &Scalar)> {
        let (places, map) = match self {
            Indexed::Dense { places, .. } => (places.get(start as usize..), None),
            Indexed::Sparse(map) => (None, Some(map.range(start..))),
        };
        let dense = places.unwrap_or_default().iter().enumerate();
        let dense = dense.filter_map(move |(at, place)| Some((start + at as i64, place.as_ref()?)));
        dense.chain(map.into_iter().flatten().map(|(at, value)| (*at, value)))
    }
}
