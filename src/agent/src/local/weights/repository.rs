//! The Hugging Face hub: which files a model has, and which of them are needed.

use super::{Failure, hub_home, variable};
use crate::{Result, http};
use reqwest::header::RANGE;
use reqwest::{Client, Response, StatusCode};
use serde::Deserialize;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

const LISTING_LIMIT: usize = 4 << 20;
const DEFAULT_QUANTISATION: &str = "Q4_K_M";
const DEFAULT_TIMEOUT_SECONDS: u64 = 60;
const BESIDE_WEIGHTS: &[&str] = &[
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
];

/// `owner/name`, with `:Q8_0` or the like to choose among its GGUF files.
pub struct Repository {
    id: String,
    quantisation: Option<String>,
}

#[derive(Deserialize)]
pub struct HubFile {
    pub path: String,
    #[serde(default)]
    pub size: u64,
    /// Git's hash of the file, or of its pointer if it has `lfs`.
    pub oid: String,
    pub lfs: Option<Large>,
}

#[derive(Deserialize)]
pub struct Large {
    /// The SHA-256 of the contents.
    pub oid: String,
}

impl Repository {
    pub fn parse(name: &str) -> Option<Repository> {
        let (id, quantisation) =
            name.split_once(':').map_or((name, None), |(id, rest)| (id, Some(rest)));
        let (owner, model) = id.split_once('/')?;
        let valid =
            [owner, model].into_iter().chain(quantisation).all(is_plain) && !id.ends_with(".gguf");
        valid.then(|| Repository {
            id: id.into(),
            quantisation: quantisation.map(str::to_uppercase),
        })
    }

    /// One GGUF file, or else the safetensors and what goes with them.
    pub fn select(&self, mut files: Vec<HubFile>) -> Result<Vec<HubFile>> {
        files.retain(|file| is_plain(&file.path));
        let wanted = self.quantisation.as_deref().unwrap_or(DEFAULT_QUANTISATION);
        let is_gguf =
            |file: &HubFile| file.path.ends_with(".gguf") && !file.path.starts_with("mmproj");
        let is_wanted =
            |file: &HubFile| file.path.to_uppercase().ends_with(&format!("{wanted}.GGUF"));
        let ggufs: Vec<_> = (0..files.len()).filter(|&index| is_gguf(&files[index])).collect();
        let only = ggufs.first().filter(|_| ggufs.len() == 1 && self.quantisation.is_none());
        if let Some(&index) = ggufs.iter().find(|&&index| is_wanted(&files[index])).or(only) {
            return Ok(vec![files.swap_remove(index)]);
        }
        let is_weights =
            |file: &HubFile| file.path.starts_with("model") && file.path.ends_with(".safetensors");
        if self.quantisation.is_some() || !files.iter().any(is_weights) {
            let id = &self.id;
            return Err(
                format!("{id} has neither safetensors weights nor a {wanted} GGUF file").into()
            );
        }
        files.retain(|file| is_weights(file) || BESIDE_WEIGHTS.contains(&file.path.as_str()));
        Ok(files)
    }

    /// Where Hugging Face's own tools would have put this file.
    pub fn cached(&self, file: &HubFile) -> Option<PathBuf> {
        let cache = variable("HF_HUB_CACHE")
            .map(PathBuf::from)
            .or_else(|| Some(hub_home().ok()?.join("hub")))?;
        let hash = Some(file.hash()).filter(|hash| is_plain(hash))?;
        Some(cache.join(format!("models--{}", self.id.replace('/', "--"))).join("blobs").join(hash))
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.id)?;
        self.quantisation.iter().try_for_each(|quantisation| write!(formatter, ":{quantisation}"))
    }
}

impl HubFile {
    pub fn hash(&self) -> &str {
        self.lfs.as_ref().map_or(&self.oid, |large| &large.oid)
    }
}

/// Whether a name is safe as one part of a path or an address.
fn is_plain(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|one| one.is_ascii_alphanumeric() || "-_.".contains(one))
}

pub struct Hub {
    client: Client,
    endpoint: String,
    token: Option<String>,
}

impl Hub {
    pub fn from_environment() -> Result<Hub> {
        let offline = variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        if ["1", "on", "yes", "true"].contains(&offline.as_str()) {
            return Err("the local model is not downloaded, and HF_HUB_OFFLINE is set".into());
        }
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok());
        let patience = Duration::from_secs(seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS));
        let saved = || std::fs::read_to_string(hub_home().ok()?.join("token")).ok();
        let local = endpoint.starts_with("http:") && aish_store::is_on_this_machine(&endpoint);
        let builder = if local { http::local_builder() } else { http::builder() };
        Ok(Hub {
            client: http::build(builder.read_timeout(patience))?,
            endpoint: endpoint.trim_end_matches('/').into(),
            token: variable("HF_TOKEN").or_else(saved).map(|token| token.trim().to_owned()),
        })
    }

    /// The files at the top of the repository.
    pub async fn list(
        &self,
        repository: &Repository,
    ) -> std::result::Result<Vec<HubFile>, Failure> {
        let path = format!("api/models/{}/tree/main", repository.id);
        let mut response = self.get(repository, &path, 0).await?;
        let (body, _) = http::read_up_to(&mut response, LISTING_LIMIT).await?;
        let malformed =
            |error| format!("the hub's list of {repository}'s files is malformed: {error}");
        Ok(serde_json::from_slice(&body).map_err(malformed)?)
    }

    /// The file from `offset` on, if the status is 206, and otherwise from its start.
    pub async fn file(
        &self,
        repository: &Repository,
        file: &HubFile,
        offset: u64,
    ) -> std::result::Result<Response, Failure> {
        self.get(repository, &format!("{}/resolve/main/{}", repository.id, file.path), offset).await
    }

    async fn get(
        &self,
        repository: &Repository,
        path: &str,
        offset: u64,
    ) -> std::result::Result<Response, Failure> {
        let mut request = self.client.get(format!("{}/{path}", self.endpoint));
        if offset > 0 {
            request = request.header(RANGE, format!("bytes={offset}-"));
        }
        // reqwest drops this header on a redirect to another host.
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        let host = aish_store::host_and_port(&self.endpoint);
        let unreachable =
            |error| format!("cannot download {repository} from {host}: {}", http::cause(&error));
        let response = request.send().await.map_err(unreachable)?;
        match response.status() {
            status if status.is_success() => Ok(response),
            status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND) => {
                Err(Failure::Refused(format!(
                    "the hub refuses {repository} (HTTP {})",
                    status.as_u16()
                )))
            }
            status => {
                Err(format!("cannot download {repository} from {host}: HTTP {status}").into())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn select(name: &str, paths: &[&str]) -> Result<Vec<String>> {
        let file =
            |path: &&str| HubFile { path: (*path).into(), size: 1, oid: String::new(), lfs: None };
        let chosen = Repository::parse(name).unwrap().select(paths.iter().map(file).collect())?;
        Ok(chosen.into_iter().map(|file| file.path).collect())
    }

    #[test]
    fn only_what_is_loaded_is_selected() {
        let ggufs = ["m-Q8_0.gguf", "m-q4_k_m.gguf", "README.md"];
        assert_eq!(select("a/b", &ggufs).unwrap(), ["m-q4_k_m.gguf"]);
        assert_eq!(select("a/b:q8_0", &ggufs).unwrap(), ["m-Q8_0.gguf"]);
        assert!(select("a/b:Q2_K", &ggufs).is_err());
        let plain =
            ["config.json", "model.safetensors", "pytorch_model.bin", "model/../x.safetensors"];
        assert_eq!(select("a/b", &plain).unwrap(), plain[..2]);
    }

    #[test]
    fn a_path_is_no_hub_id() {
        for name in ["../b", "./b", "/a/b", "a/b/c", "a", "models/gone.gguf", "a/b?x", "a/b:"] {
            assert!(Repository::parse(name).is_none(), "{name}");
        }
    }
}
