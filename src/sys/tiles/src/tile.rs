//! The arithmetic: eight rows of 4-bit weights times a few rows of 8-bit inputs, in AVX2.

use std::arch::x86_64::*;
use std::array::from_fn;

use bytemuck::{Pod, Zeroable, cast};
use half::f16;

/// The columns that one block of ggml's Q4_K covers. It has eight parts, each with its own scale.
pub const WIDTH: usize = 256;
pub const HEIGHT: usize = 8;
pub const PART: usize = 32;
const CACHE_LINE: usize = 64;

/// A weight is `scale * its part's scale * its four bits - offset * its part's offset`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    scale: f16,
    offset: f16,
    /// The parts' scales and offsets, at six bits each.
    parts: [u8; 12],
    /// For each two parts: the first in the low halves of 32 bytes, and the second in the high.
    weights: [[u8; PART]; 4],
}

impl Block {
    fn part(&self, index: usize) -> (u8, u8) {
        let bytes = &self.parts;
        if index < 4 {
            return (bytes[index] & 63, bytes[index + 4] & 63);
        }
        let (low, [scale, offset]) = (bytes[index + 4], [bytes[index - 4], bytes[index]]);
        (low & 15 | scale >> 6 << 4, low >> 4 | offset >> 6 << 4)
    }
}

/// The blocks of eight rows, interleaved so that each 32-bit lane of a vector works on one row.
#[repr(C, align(32))]
pub struct Tile {
    pub scale: [f32; HEIGHT],
    pub offset: [f32; HEIGHT],
    pub pairs: [Pair; 4],
}

/// Two parts of each row.
#[repr(C)]
pub struct Pair {
    pub scales: [[u8; 2]; HEIGHT],
    pub offsets: [[u8; 2]; HEIGHT],
    pub weights: [[[u8; 4]; HEIGHT]; PART / 4],
}

impl Tile {
    pub fn new(rows: [&Block; HEIGHT]) -> Tile {
        let pair = |at: usize| Pair {
            scales: rows.map(|row| from_fn(|half| row.part(2 * at + half).0)),
            offsets: rows.map(|row| from_fn(|half| row.part(2 * at + half).1)),
            weights: from_fn(|step| rows.map(|row| row.weights[at].as_chunks().0[step])),
        };
        Tile {
            scale: rows.map(|row| row.scale.to_f32()),
            offset: rows.map(|row| row.offset.to_f32()),
            pairs: from_fn(pair),
        }
    }
}

/// As many inputs as a block has columns, each rounded to a multiple of `scale`.
pub struct Inputs {
    pub scale: f32,
    pub values: [[[i8; PART]; 2]; 4],
    pub sums: [[i16; 2]; 4],
}

impl Inputs {
    #[target_feature(enable = "avx2,fma")]
    pub fn new(inputs: &[f32; WIDTH]) -> Inputs {
        // Floats without their signs are in the order of their bits, and this has vector code.
        let largest = inputs.iter().fold(0, |most, one| one.abs().to_bits().max(most));
        let scale = f32::from_bits(largest) / 127.0;
        let factor = _mm256_set1_ps(if scale > 0.0 { scale.recip() } else { 0.0 });
        let mut values = [[0i8; 8]; WIDTH / 8];
        for (rounded, eight) in values.iter_mut().zip(inputs.as_chunks::<8>().0) {
            let whole: [i32; 8] = cast(_mm256_cvtps_epi32(_mm256_mul_ps(cast(*eight), factor)));
            *rounded = whole.map(|one| one as i8);
        }
        let values: [[[i8; PART]; 2]; 4] = cast(values);
        let sum = |part: &[i8; PART]| part.iter().map(|&one| i16::from(one)).sum();
        Inputs { scale, sums: from_fn(|at| values[at].each_ref().map(sum)), values }
    }
}

/// The products of a band of tiles with `ROWS` rows of inputs, which lie end to end.
#[target_feature(enable = "avx2,fma")]
pub fn multiply<const ROWS: usize>(band: &[Tile], inputs: &[Inputs]) -> [[f32; HEIGHT]; ROWS] {
    let rows: [&[Inputs]; ROWS] = from_fn(|row| &inputs[row * band.len()..][..band.len()]);
    let mut totals = [_mm256_setzero_ps(); ROWS];
    for (column, tile) in band.iter().enumerate() {
        // With one row, the time goes in waiting for memory.
        if ROWS == 1 {
            let ahead = std::ptr::from_ref(tile).wrapping_add(2).cast::<i8>();
            for byte in (0..size_of::<Tile>()).step_by(CACHE_LINE) {
                _mm_prefetch::<_MM_HINT_T0>(ahead.wrapping_add(byte));
            }
        }
        let inputs = rows.map(|row| &row[column]);
        let mut products = [_mm256_setzero_si256(); ROWS];
        for (at, pair) in tile.pairs.iter().enumerate() {
            add_part::<ROWS, 0>(&mut products, pair, inputs.map(|row| &row.values[at][0]));
            add_part::<ROWS, 4>(&mut products, pair, inputs.map(|row| &row.values[at][1]));
        }
        for row in 0..ROWS {
            let mut offsets = _mm256_setzero_si256();
            for (pair, sums) in tile.pairs.iter().zip(inputs[row].sums) {
                let own = _mm256_cvtepu8_epi16(cast(pair.offsets));
                let both = _mm256_madd_epi16(own, _mm256_set1_epi32(cast(sums)));
                offsets = _mm256_add_epi32(offsets, both);
            }
            let offset = _mm256_mul_ps(_mm256_cvtepi32_ps(offsets), cast(tile.offset));
            let sum = _mm256_fmsub_ps(_mm256_cvtepi32_ps(products[row]), cast(tile.scale), offset);
            totals[row] = _mm256_fmadd_ps(sum, _mm256_set1_ps(inputs[row].scale), totals[row]);
        }
    }
    totals.map(cast)
}

/// Adds the products of the part whose weights begin at bit `SHIFT` of each byte.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn add_part<const ROWS: usize, const SHIFT: i32>(
    products: &mut [__m256i; ROWS],
    pair: &Pair,
    inputs: [&[i8; PART]; ROWS],
) {
    // Sixteen products of 15 and 127 still fit in 16 bits.
    let mut sums = [_mm256_setzero_si256(); ROWS];
    for step in 0..PART / 4 {
        let shifted = _mm256_srli_epi16::<SHIFT>(cast(pair.weights[step]));
        let weights = _mm256_and_si256(shifted, _mm256_set1_epi8(15));
        for row in 0..ROWS {
            let four = _mm256_set1_epi32(cast(inputs[row].as_chunks::<4>().0[step]));
            sums[row] = _mm256_add_epi16(sums[row], _mm256_maddubs_epi16(weights, four));
        }
    }
    let both = _mm256_cvtepu8_epi16(cast(pair.scales));
    let scale = match SHIFT {
        0 => _mm256_blend_epi16::<0xaa>(both, _mm256_slli_epi32::<16>(both)),
        _ => _mm256_blend_epi16::<0x55>(both, _mm256_srli_epi32::<16>(both)),
    };
    for row in 0..ROWS {
        products[row] = _mm256_add_epi32(products[row], _mm256_madd_epi16(sums[row], scale));
    }
}
