//! Products with 4-bit matrices on x86-64, where nearly all of the model's time goes.
//!
//! candle keeps such a matrix twice, the second time a third larger, and without AVX-512 its
//! products take twice as long as these.

mod tile;

use std::array::from_fn;
use std::sync::Mutex;

use candle_core::quantized::{GgmlDType, QStorage, QTensor, QuantizedType};
use candle_core::{CpuStorage, Result, bail};
use half::f16;

use tile::{Block, HEIGHT, Inputs, Tile, WIDTH};

/// A thread takes this many bands at a time, so that each group of inputs is fetched once for them all.
const BANDS_IN_SHARE: usize = 4;
/// The rows of inputs for which weights are unpacked once. More would not fit in the registers.
const ROWS_IN_GROUP: usize = 4;
const ONLY_PRODUCTS: &str = "this model reads a matrix that was loaded only to multiply by";

/// The same tensor. If it is a 4-bit matrix on this processor, it is now fit only to multiply by.
pub fn adopt(tensor: QTensor) -> Result<QTensor> {
    let has_vectors = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    let is_suitable = has_vectors && tensor.device().is_cpu() && tensor.dtype() == GgmlDType::Q4K;
    let (height, width) = match *tensor.shape().dims() {
        [height, width @ (1..)] if is_suitable && height % HEIGHT == 0 => (height, width),
        _ => return Ok(tensor),
    };
    let (bytes, columns) = (tensor.data()?, width / WIDTH);
    let blocks: &[Block] = bytemuck::cast_slice(&bytes);
    let tiles = (0..blocks.len() / HEIGHT).map(|index| {
        let (band, column) = (index / columns, index % columns);
        Tile::new(from_fn(|row| &blocks[(band * HEIGHT + row) * columns + column]))
    });
    QTensor::new(QStorage::Cpu(Box::new(Matrix { tiles: tiles.collect() })), (height, width))
}

/// Exists only on a processor that has AVX2 and FMA.
struct Matrix {
    /// In bands: those of the first eight rows, from left to right, then those of the next eight.
    tiles: Vec<Tile>,
}

impl Matrix {
    /// Each row of `products` is the matrix times that row of `inputs`.
    #[target_feature(enable = "avx2,fma")]
    fn multiply(&self, (height, width): (usize, usize), inputs: &[f32], products: &mut [f32]) {
        let inputs = Vec::from_iter(inputs.as_chunks().0.iter().map(|part| Inputs::new(part)));
        let (columns, products) = (width / WIDTH, Mutex::new(products));
        let shares = Vec::from_iter(self.tiles.chunks(BANDS_IN_SHARE * columns));
        candle_core::utils::barrier_pool().execute_chunked(shares.len(), |taken| {
            let (top, shares) = (taken.start * BANDS_IN_SHARE * HEIGHT, &shares[taken]);
            let bands = shares.iter().map(|share| share.len() / columns).sum();
            let mut found = vec![[0.0; HEIGHT]; inputs.len() / columns * bands];
            for (index, share) in shares.iter().enumerate() {
                multiply_share(share, &inputs, columns, |row, band, eight| {
                    found[row * bands + index * BANDS_IN_SHARE + band] = eight;
                });
            }
            let mut products = products.lock().expect("no thread has panicked");
            for (row, own) in products.chunks_mut(height).zip(found.chunks(bands)) {
                row[top..][..bands * HEIGHT].copy_from_slice(own.as_flattened());
            }
        });
    }
}

/// Gives `put` each row of the inputs, each band of the share, and their products.
#[target_feature(enable = "avx2,fma")]
fn multiply_share(
    share: &[Tile],
    inputs: &[Inputs],
    columns: usize,
    mut put: impl FnMut(usize, usize, [f32; HEIGHT]),
) {
    for (group, first) in inputs.chunks(ROWS_IN_GROUP * columns).zip((0..).step_by(ROWS_IN_GROUP)) {
        for (band, tiles) in share.chunks(columns).enumerate() {
            let products: &[_] = match group.len() / columns {
                1 => &tile::multiply::<1>(tiles, group),
                2 => &tile::multiply::<2>(tiles, group),
                3 => &tile::multiply::<3>(tiles, group),
                _ => &tile::multiply::<ROWS_IN_GROUP>(tiles, group),
            };
            products.iter().zip(first..).for_each(|(eight, row)| put(row, band, *eight));
        }
    }
}

impl QuantizedType for Matrix {
    /// Any kind for which candle has no layout of its own, so that it leaves the products to us.
    fn dtype(&self) -> GgmlDType {
        GgmlDType::Q4_1
    }

    fn block_size(&self) -> usize {
        WIDTH
    }

    #[allow(unsafe_code)]
    fn matmul_t(&self, sizes: (usize, usize, usize), left: &[f32], out: &mut [f32]) -> Result<()> {
        let (_, width, height) = sizes;
        // SAFETY: `adopt` found that the processor has AVX2 and FMA.
        unsafe { self.multiply((height, width), left, out) };
        Ok(())
    }

    fn matmul_t_f16(&self, _: (usize, usize, usize), _: &[f16], _: &mut [f16]) -> Result<()> {
        bail!("a processor computes in f32")
    }

    fn embedding(&self, _: &[u32], _: usize, _: usize) -> Result<CpuStorage> {
        bail!("{ONLY_PRODUCTS}")
    }

    fn dequantize(&self, _: usize) -> Result<CpuStorage> {
        bail!("{ONLY_PRODUCTS}")
    }

    fn size(&self) -> usize {
        size_of_val(&self.tiles[..])
    }

    fn storage_size_in_bytes(&self) -> usize {
        self.size()
    }

    fn as_ptr(&self) -> *const u8 {
        panic!("{ONLY_PRODUCTS}")
    }

    fn from_float(&mut self, _: &[f32]) {
        unreachable!("candle quantises only into storage of its own")
    }

    fn from_float_imatrix(&mut self, _: &[f32], _: &[f32], _: usize) {
        unreachable!("candle quantises only into storage of its own")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use candle_core::{Device, Tensor};

    fn random(shape: (usize, usize), rng: &mut fastrand::Rng) -> Tensor {
        // Parts differ in size, so that their scales and offsets use all six bits.
        let values = (0..shape.0 * shape.1).map(|at| (rng.f32() - 0.5) * (1 + at / 32 % 11) as f32);
        Tensor::from_iter(values, &Device::Cpu).unwrap().reshape(shape).unwrap()
    }

    /// As a share of the largest product.
    fn error(weights: &Tensor, inputs: &Tensor) -> f32 {
        let matrix = QTensor::quantize(weights, GgmlDType::Q4K).unwrap();
        let exact = inputs.matmul(&matrix.dequantize(&Device::Cpu).unwrap().t().unwrap()).unwrap();
        let matrix = adopt(matrix).unwrap();
        assert_eq!(matrix.dtype() != GgmlDType::Q4K, is_x86_feature_detected!("avx2"));
        let largest = |all: &Tensor| all.abs()?.max_all()?.to_scalar::<f32>();
        let difference = (inputs.apply_op1_no_bwd(&matrix).unwrap() - &exact).unwrap();
        largest(&difference).unwrap() / largest(&exact).unwrap().max(f32::MIN_POSITIVE)
    }

    #[test]
    fn products_are_those_of_floats_but_for_the_rounding_of_inputs() {
        let mut rng = fastrand::Rng::with_seed(1);
        for rows in (1..10).chain([33]) {
            let (height, width) = (HEIGHT * rng.usize(1..150), WIDTH * rng.usize(1..5));
            let error = error(&random((height, width), &mut rng), &random((rows, width), &mut rng));
            assert!(error < 0.02, "{error} for {rows} rows by {height} x {width}");
        }
    }

    #[test]
    fn the_largest_sums_do_not_overflow_and_zeros_give_zeros() {
        let weights = (0..HEIGHT * WIDTH).map(|at| if at % 32 == 0 { 0.0f32 } else { 1.0 });
        let weights = Tensor::from_iter(weights, &Device::Cpu).unwrap();
        for input in [1.0f32, -1.0, 0.0] {
            let inputs = Tensor::from_vec(vec![input; WIDTH], (1, WIDTH), &Device::Cpu).unwrap();
            assert!(error(&weights.reshape((HEIGHT, WIDTH)).unwrap(), &inputs) < 1e-4);
        }
    }
}
