//! The embedding that `compat/candle-nn` gives mistralrs.

use candle_core::{DType, Device, Module, Tensor};

#[test]
fn only_a_large_embedding_is_halved_and_its_rows_are_still_f32() {
    for (height, kept_as) in [(1000, DType::F32), (100_000, DType::BF16)] {
        let table = Tensor::full(1.5f32, (height, 2000), &Device::Cpu).unwrap();
        let embedding = stand_in_nn::Embedding::new(table, 2000);
        assert_eq!(embedding.embeddings().dtype(), kept_as);
        let rows = embedding.forward(&Tensor::new(&[7u32], &Device::Cpu).unwrap()).unwrap();
        assert_eq!(rows.to_vec2::<f32>().unwrap(), [[1.5; 2000]]);
    }
}
