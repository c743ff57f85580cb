//! Weights on disk to a mistralrs pipeline.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use mistralrs_core::{
    DeviceMapSetting, GGUFLoaderBuilder, GGUFSpecificConfig, IsqType, Loader, ModelDType,
    NormalLoaderBuilder, NormalSpecificConfig, Pipeline, TokenSource, Topology,
};

pub type SharedPipeline = Arc<tokio::sync::Mutex<dyn Pipeline + Send + Sync>>;

/// Loads a GGUF file, a folder that [`quantise`] wrote, or a folder of safetensors.
pub fn load(path: &Path) -> Result<SharedPipeline> {
    #[cfg(target_arch = "x86_64")]
    stand_in_core::ON_LOAD.get_or_init(|| crate::matrix::adopt);
    // mistralrs takes a path that does not exist for a name on the hub.
    let loader = if fs::metadata(path)?.is_dir() {
        let shards = uqff_shards(path)?;
        let from_uqff = (!shards.is_empty()).then_some(shards);
        folder_loader(path, NormalSpecificConfig { from_uqff, ..Default::default() })?
    } else {
        gguf_loader(path)?
    };
    open(&*loader, None)
}

/// Writes the model in `source`, at four bits a weight, as the self-contained folder `target`.
pub fn quantise(source: &Path, target: &Path) -> Result<()> {
    fs::create_dir_all(target).with_context(|| target.display().to_string())?;
    let write_uqff = Some(target.join("model.uqff"));
    // The last matrix, which scores the tokens, gets six. At four it causes a third of the whole error.
    let topology = Some(Topology::from_str("/layers/: {isq: Q4K}")?);
    let config = NormalSpecificConfig { write_uqff, topology, ..Default::default() };
    open(&*folder_loader(source, config)?, Some(IsqType::Q6K)).map(drop)
}

fn open(loader: &dyn Loader, quantisation: Option<IsqType>) -> Result<SharedPipeline> {
    // A build for a GPU must still work where there is none.
    let device = mistralrs::best_device(false).unwrap_or(candle_core::Device::Cpu);
    // Half floats are converted one at a time on a CPU, which is slower than reading twice as much.
    let dtype = if device.is_cpu() { ModelDType::F32 } else { ModelDType::Auto };
    let silent = true;
    let one_device = DeviceMapSetting::dummy();
    loader.load_model_from_hf(
        None,
        TokenSource::None,
        &dtype,
        &device,
        silent,
        one_device,
        quantisation,
        None,
    )
}

fn folder_loader(folder: &Path, config: NormalSpecificConfig) -> Result<Box<dyn Loader>> {
    if !folder.join("config.json").is_file() {
        bail!("{} has no config.json", folder.display());
    }
    NormalLoaderBuilder::new(config, None, None, Some(text(folder)?), false, None).build(None)
}

fn gguf_loader(file: &Path) -> Result<Box<dyn Loader>> {
    let folder = text(file.parent().context("the file is in no folder")?)?;
    let name = text(file.file_name().context("the file has no name")?.as_ref())?;
    Ok(GGUFLoaderBuilder::new(
        None,
        None,
        folder,
        vec![name],
        GGUFSpecificConfig::default(),
        false,
        None,
    )
    .build())
}

fn uqff_shards(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut shards = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = PathBuf::from(entry?.file_name());
        if name.extension().is_some_and(|extension| extension == "uqff") {
            shards.push(name);
        }
    }
    shards.sort();
    Ok(shards)
}

fn text(path: &Path) -> Result<String> {
    let text = path.to_str().with_context(|| format!("{} is not UTF-8", path.display()))?;
    Ok(text.to_owned())
}
