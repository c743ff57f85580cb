//! Products with 4-bit matrices on x86-64, where nearly all of the model's time goes.
//!
//! candle keeps such a matrix twice, the second time a third larger, and its AVX2 products are slower.

use std::sync::Mutex;

use aish_sys_tiles::{HEIGHT, Matrix, WIDTH};
use candle_core::quantized::{GgmlDType, QStorage, QTensor, QuantizedType};
use candle_core::{CpuStorage, Result, bail};
use half::f16;

const ONLY_PRODUCTS: &str = "this model reads a matrix that was loaded only to multiply by";

/// The same tensor. If it is a 4-bit matrix on this processor, it is now fit only to multiply by.
pub fn adopt(tensor: QTensor) -> Result<QTensor> {
    let is_suitable = tensor.device().is_cpu() && tensor.dtype() == GgmlDType::Q4K;
    let matrix = match *tensor.shape().dims() {
        [_, width] if is_suitable => Matrix::new(&tensor.data()?, width),
        _ => None,
    };
    match matrix {
        Some(matrix) => QTensor::new(QStorage::Cpu(Box::new(Storage(matrix))), tensor.shape()),
        None => Ok(tensor),
    }
}

struct Storage(Matrix);

impl QuantizedType for Storage {
    /// Any kind for which candle has no layout of its own, so that it leaves the products to us.
    fn dtype(&self) -> GgmlDType {
        GgmlDType::Q4_1
    }

    fn block_size(&self) -> usize {
        WIDTH
    }

    fn matmul_t(&self, sizes: (usize, usize, usize), left: &[f32], out: &mut [f32]) -> Result<()> {
        let ((_, _, height), inputs, out) = (sizes, self.0.round(left), Mutex::new(out));
        candle_core::utils::barrier_pool().execute_chunked(self.0.shares(), |shares| {
            let bands = self.0.bands_in(shares);
            let found = self.0.multiply(bands.clone(), &inputs);
            let mut out = out.lock().expect("no thread has panicked");
            for (row, own) in out.chunks_mut(height).zip(found.chunks(bands.len())) {
                row[bands.start * HEIGHT..bands.end * HEIGHT].copy_from_slice(own.as_flattened());
            }
        });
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
        self.0.bytes()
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

    /// With AVX-512, several rows take other code than one.
    #[test]
    fn a_row_has_the_same_products_alone_and_among_others() {
        let mut rng = fastrand::Rng::with_seed(2);
        let matrix = QTensor::quantize(&random((HEIGHT * 11, WIDTH * 3), &mut rng), GgmlDType::Q4K);
        let (matrix, inputs) = (adopt(matrix.unwrap()).unwrap(), random((9, WIDTH * 3), &mut rng));
        let products = |rows: &Tensor| rows.apply_op1_no_bwd(&matrix)?.to_vec2::<f32>();
        let alone = (0..9).flat_map(|row| products(&inputs.narrow(0, row, 1).unwrap()).unwrap());
        assert_eq!(Vec::from_iter(alone), products(&inputs).unwrap());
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
