//! The arithmetic of `tile.rs` for four bands at once, in AVX-512. It gives the same bits.

use std::arch::x86_64::*;
use std::array::from_fn;

use bytemuck::{Pod, cast};

use crate::tile::{HEIGHT, Inputs, PART, Tile};

/// A vector works on two of them, and two vectors share each input that is fetched.
pub const BANDS: usize = 4;

pub fn is_supported() -> bool {
    is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vnni")
}

/// The products of the bands with `ROWS` rows of inputs. Both lie end to end.
#[target_feature(enable = "avx512bw,avx512vnni")]
pub fn multiply<const ROWS: usize>(
    bands: &[Tile],
    inputs: &[Inputs],
) -> [[[f32; HEIGHT]; BANDS]; ROWS] {
    let (columns, zero) = (bands.len() / BANDS, _mm512_setzero_si512());
    let mut totals = [[_mm512_setzero_ps(); 2]; ROWS];
    for column in 0..columns {
        let tile = |band: usize| &bands[band * columns + column];
        let tiles = [[tile(0), tile(1)], [tile(2), tile(3)]];
        let inputs: [&Inputs; ROWS] = from_fn(|row| &inputs[row * columns + column]);
        let (mut products, mut offsets) = ([[zero; 2]; ROWS], [[zero; 2]; ROWS]);
        for at in 0..4 {
            let mut sums = [[[zero; 2]; 2]; ROWS];
            for step in 0..PART / 4 {
                for (side, [upper, lower]) in tiles.into_iter().enumerate() {
                    let bytes = join(upper.pairs[at].weights[step], lower.pairs[at].weights[step]);
                    for (part, bytes) in [bytes, _mm512_srli_epi16::<4>(bytes)].iter().enumerate() {
                        let weights = _mm512_and_si512(*bytes, _mm512_set1_epi8(15));
                        for (sums, inputs) in sums.iter_mut().zip(inputs) {
                            let four = cast(inputs.values[at][part].as_chunks::<4>().0[step]);
                            let sum = &mut sums[side][part];
                            *sum = _mm512_dpbusd_epi32(*sum, weights, _mm512_set1_epi32(four));
                        }
                    }
                }
            }
            for (side, [upper, lower]) in tiles.into_iter().enumerate() {
                let (upper, lower) = (&upper.pairs[at], &lower.pairs[at]);
                let both = _mm512_cvtepu8_epi16(cast([upper.scales, lower.scales]));
                let first = _mm512_and_si512(both, _mm512_set1_epi32(0xffff));
                let second = _mm512_srli_epi32::<16>(both);
                let own = _mm512_cvtepu8_epi16(cast([upper.offsets, lower.offsets]));
                for row in 0..ROWS {
                    let [one, other] = sums[row][side];
                    let (one, other) =
                        (_mm512_mullo_epi32(one, first), _mm512_mullo_epi32(other, second));
                    products[row][side] =
                        _mm512_add_epi32(products[row][side], _mm512_add_epi32(one, other));
                    let sums = _mm512_set1_epi32(cast(inputs[row].sums[at]));
                    offsets[row][side] = _mm512_dpwssd_epi32(offsets[row][side], own, sums);
                }
            }
        }
        for (side, [upper, lower]) in tiles.into_iter().enumerate() {
            let scale = _mm512_castsi512_ps(join(upper.scale, lower.scale));
            let offset = _mm512_castsi512_ps(join(upper.offset, lower.offset));
            for row in 0..ROWS {
                let offset = _mm512_mul_ps(_mm512_cvtepi32_ps(offsets[row][side]), offset);
                let sum = _mm512_fmsub_ps(_mm512_cvtepi32_ps(products[row][side]), scale, offset);
                let total = &mut totals[row][side];
                *total = _mm512_fmadd_ps(sum, _mm512_set1_ps(inputs[row].scale), *total);
            }
        }
    }
    // SAFETY: both are 32 floats for each row.
    totals.map(|row| unsafe { std::mem::transmute::<[__m512; 2], _>(row) })
}

#[inline]
#[target_feature(enable = "avx512bw")]
fn join<Half: Pod>(first: Half, second: Half) -> __m512i {
    _mm512_inserti64x4::<1>(_mm512_castsi256_si512(cast(first)), cast(second))
}
