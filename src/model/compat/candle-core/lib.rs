//! candle-core 0.11, with a say in how the matrices that mistralrs loads are kept.

pub use newer::*;
use quantized::QTensor;
use std::sync::OnceLock;

/// Gives what is to stand for each tensor that is loaded, embeddings apart.
pub static ON_LOAD: OnceLock<fn(QTensor) -> Result<QTensor>> = OnceLock::new();

fn loaded(tensor: QTensor) -> Result<QTensor> {
    match ON_LOAD.get() {
        Some(replace) => replace(tensor),
        None => Ok(tensor),
    }
}

pub mod quantized {
    pub use newer::quantized::*;

    /// How mistralrs loads the matrices of a UQFF file.
    pub mod ggml_file {
        pub use newer::quantized::ggml_file::*;
        use newer::quantized::{GgmlDType, QTensor, ggml_file};
        use newer::{Device, Result};

        pub fn qtensor_from_ggml(
            kind: GgmlDType,
            bytes: &[u8],
            shape: Vec<usize>,
            device: &Device,
        ) -> Result<QTensor> {
            crate::loaded(ggml_file::qtensor_from_ggml(kind, bytes, shape, device)?)
        }
    }

    /// How it loads those of a GGUF file.
    pub mod gguf_file {
        pub use newer::quantized::gguf_file::*;
        use newer::quantized::{QTensor, gguf_file};
        use newer::{Device, Result};
        use std::collections::HashMap;
        use std::io::{Read, Seek};

        #[derive(Debug)]
        pub struct Content {
            pub metadata: HashMap<String, Value>,
            pub tensor_infos: HashMap<String, TensorInfo>,
            pub tensor_data_offset: u64,
        }

        #[derive(Debug)]
        pub struct TensorInfo {
            inner: gguf_file::TensorInfo,
            /// Its rows are read, where any other matrix is multiplied by.
            is_embedding: bool,
        }

        impl Content {
            pub fn read<R: Read + Seek>(reader: &mut R) -> Result<Self> {
                let gguf_file::Content { metadata, tensor_infos, tensor_data_offset, .. } =
                    gguf_file::Content::read(reader)?;
                let infos = tensor_infos.into_iter().map(|(name, inner)| {
                    let is_embedding = name.contains("_embd");
                    (name, TensorInfo { inner, is_embedding })
                });
                Ok(Self { metadata, tensor_infos: infos.collect(), tensor_data_offset })
            }
        }

        impl TensorInfo {
            pub fn read<R: Read + Seek>(
                &self,
                reader: &mut R,
                offset: u64,
                device: &Device,
            ) -> Result<QTensor> {
                let tensor = self.inner.read(reader, offset, device)?;
                if self.is_embedding { Ok(tensor) } else { crate::loaded(tensor) }
            }
        }

        impl std::ops::Deref for TensorInfo {
            type Target = gguf_file::TensorInfo;

            fn deref(&self) -> &Self::Target {
                &self.inner
            }
        }
    }
}
