//! A matrix of ggml's Q4_K blocks, laid out for products in AVX2 or AVX-512. `aish-model` tests it
//! against candle.

#![cfg(target_arch = "x86_64")]
#![allow(unsafe_code)]

mod tile;
mod wide;

use std::array::from_fn;
use std::ops::Range;

use tile::{Block, Inputs, Tile};
pub use tile::{HEIGHT, WIDTH};

/// Each group of inputs is fetched once for this many bands.
const BANDS_IN_SHARE: usize = wide::BANDS;
/// The rows of inputs for which weights are unpacked once. More would not fit in the registers.
const ROWS_IN_GROUP: usize = 4;

/// Exists only on a processor that has AVX2 and FMA.
pub struct Matrix {
    /// In bands: those of the first eight rows, from left to right, then those of the next eight.
    tiles: Vec<Tile>,
    /// The tiles in a band.
    columns: usize,
}

/// Rows of inputs, rounded for products.
pub struct Rounded(Vec<Inputs>);

impl Matrix {
    /// None if the processor lacks the instructions, or the blocks do not make whole bands.
    pub fn new(bytes: &[u8], width: usize) -> Option<Matrix> {
        let (blocks, columns): (&[Block], _) =
            (bytemuck::try_cast_slice(bytes).ok()?, width / WIDTH);
        let has_vectors = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
        let tiles = (0..blocks.len() / HEIGHT).map(|index| {
            let (band, column) = (index / columns, index % columns);
            Tile::new(from_fn(|row| &blocks[(band * HEIGHT + row) * columns + column]))
        });
        (has_vectors && blocks.len().checked_rem(HEIGHT * columns)? == 0)
            .then(|| Matrix { tiles: tiles.collect(), columns })
    }

    /// The pieces that threads may divide among them.
    pub fn shares(&self) -> usize {
        self.tiles.len().div_ceil(BANDS_IN_SHARE * self.columns)
    }

    pub fn bands_in(&self, shares: Range<usize>) -> Range<usize> {
        let bands = self.tiles.len() / self.columns;
        shares.start * BANDS_IN_SHARE..bands.min(shares.end * BANDS_IN_SHARE)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.tiles[..])
    }

    /// `inputs` are rows as wide as the matrix, end to end.
    pub fn round(&self, inputs: &[f32]) -> Rounded {
        // SAFETY: `new` found that the processor has the instructions.
        Rounded(inputs.as_chunks().0.iter().map(|part| unsafe { Inputs::new(part) }).collect())
    }

    /// For each row of the inputs in turn, its products with those bands.
    pub fn multiply(&self, bands: Range<usize>, inputs: &Rounded) -> Vec<[f32; HEIGHT]> {
        let (columns, count) = (self.columns, bands.len());
        let mut found = vec![[0.0; HEIGHT]; inputs.0.len() / columns * count];
        let is_wide = wide::is_supported();
        let tiles = &self.tiles[bands.start * columns..bands.end * columns];
        let shares = tiles.chunks(BANDS_IN_SHARE * columns).zip((0..).step_by(BANDS_IN_SHARE));
        for (share, first_band) in shares {
            let groups = inputs.0.chunks(ROWS_IN_GROUP * columns).zip((0..).step_by(ROWS_IN_GROUP));
            for (group, first_row) in groups {
                let is_whole = (share.len(), group.len())
                    == (BANDS_IN_SHARE * columns, ROWS_IN_GROUP * columns);
                if is_wide && is_whole {
                    // SAFETY: the processor has the instructions.
                    let products = unsafe { wide::multiply::<ROWS_IN_GROUP>(share, group) };
                    for (own, row) in products.iter().zip(first_row..) {
                        found[row * count + first_band..][..own.len()].copy_from_slice(own);
                    }
                    continue;
                }
                for (tiles, band) in share.chunks(columns).zip(first_band..) {
                    // SAFETY: `new` found that the processor has the instructions.
                    let products: &[_] = unsafe {
                        match group.len() / columns {
                            1 => &tile::multiply::<1>(tiles, group),
                            2 => &tile::multiply::<2>(tiles, group),
                            3 => &tile::multiply::<3>(tiles, group),
                            _ => &tile::multiply::<ROWS_IN_GROUP>(tiles, group),
                        }
                    };
                    for (eight, row) in products.iter().zip(first_row..) {
                        found[row * count + band] = *eight;
                    }
                }
            }
        }
        found
    }
}
