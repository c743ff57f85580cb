//! The one point through which text passes on its way to a model, the audit log or the trace.

mod shapes;

pub use aish_store::is_secret_variable;

use std::ops::Range;

/// What stands where a secret stood.
pub const MARK: &str = "[redacted]";

/// A shorter value, such as `true`, would be found all over ordinary text.
const SHORTEST_VALUE: usize = 6;

#[derive(Clone, Debug, Default)]
pub struct Redactor {
    values: Vec<String>,
}

impl Redactor {
    /// Knows these values, besides all text that has the shape of a secret.
    pub fn of_values(values: impl IntoIterator<Item = String>) -> Redactor {
        let values = values.into_iter().map(|value| value.trim().to_owned());
        Redactor { values: values.filter(|value| value.len() >= SHORTEST_VALUE).collect() }
    }

    pub fn redact(&self, text: &str) -> String {
        let mut secrets = self.find(text);
        secrets.sort_by_key(|secret| secret.start);
        let (mut redacted, mut done) = (String::with_capacity(text.len()), 0);
        for secret in secrets {
            if secret.start >= done {
                redacted.extend([&text[done..secret.start], MARK]);
            }
            done = done.max(secret.end);
        }
        redacted + &text[done..]
    }

    /// Whether a variable must be kept from the agent's commands.
    pub fn hides_variable(&self, name: &[u8], value: &[u8]) -> bool {
        let holds_key = || {
            let value = String::from_utf8_lossy(value);
            // A password can be a word that is also in HOME or USER; a key cannot.
            !shapes::find(&value).is_empty()
                || self.values.iter().any(|key| key.len() >= 16 && value.contains(key))
        };
        is_secret_variable(name) || !matches!(name, b"PATH" | b"HOME" | b"PWD") && holds_key()
    }

    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let known = self.values.iter().flat_map(|value| text.match_indices(value));
        known.map(|(start, value)| start..start + value.len()).chain(shapes::find(text)).collect()
    }
}

/// The values of the secret variables that this process was started with.
pub fn inherited_secrets() -> impl Iterator<Item = String> {
    let secrets =
        std::env::vars_os().filter(|(name, _)| is_secret_variable(name.as_encoded_bytes()));
    secrets.map(|(_, value)| value.to_string_lossy().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_values_go_wherever_they_stand_even_overlapping() {
        let redactor =
            Redactor::of_values(["correct horse", "horse battery", "true"].map(String::from));
        assert_eq!(redactor.redact("a correct horse battery, true"), "a [redacted], true");
    }

    #[test]
    fn shapes_are_found() {
        let filler = "a1B2c3D4".repeat(5);
        for (text, expected) in [
            (format!("use sk-ant-{filler}."), "use [redacted]."),
            (format!("(ghp_{filler})"), "([redacted])"),
            (format!("AKIA{} é", "A2".repeat(8)), "[redacted] é"),
            (format!("eyJ{filler}.{filler}.{filler}"), "[redacted]"),
            (format!("Authorization: Bearer {filler}"), "Authorization: Bearer [redacted]"),
            ("postgres://me:p%40ss@db/app".into(), "postgres://me:[redacted]@db/app"),
            ("DB_PASSWORD=swordfish\n".into(), "DB_PASSWORD=[redacted]\n"),
            ("\"api_key\": \"0f9e8d7c6b\",".into(), "\"api_key\": \"[redacted]\","),
            (
                "a\n-----BEGIN RSA PRIVATE KEY-----\nxyz\n-----END RSA PRIVATE KEY-----\nb".into(),
                "a\n[redacted]\nb",
            ),
            ("-----BEGIN PRIVATE KEY-----\ncutShort".into(), "[redacted]"),
            (
                format!(
                    "k:1:-----BEGIN PRIVATE KEY-----\nk:2:{filler}\nk:3:-----END PRIVATE KEY-----"
                ),
                "k:1:-----BEGIN PRIVATE KEY-----\nk:2:[redacted]\nk:3:-----END PRIVATE KEY-----",
            ),
        ] {
            assert_eq!(Redactor::default().redact(&text), expected);
        }
    }

    #[test]
    fn code_and_prose_are_left_alone() {
        for text in [
            "let token = next_token2(input);",
            "password = os.environ[\"DB_PASSWORD\"]",
            "API_KEY=$OTHER_KEY task-runner sk-learn-is-a-python-library",
            "sort_key: \"created_at_2024\"",
            "https://example.org:8080/a@b git@host:repo.git",
            "commit 267c036f8a9b0c1d2e3f4a5b6c7d8e9f0a1b2c3d",
            "-----BEGIN CERTIFICATE-----",
            "if line == '-----BEGIN PRIVATE KEY-----':\n    return parse_the_rest_of_the_key(line)",
            ": -----BEGIN PRIVATE KEY-----; rm x; : -----END PRIVATE KEY-----",
            "hf_model_v2_checkpoint.bin ASIA_PACIFIC_REGION_NAME",
        ] {
            assert_eq!(Redactor::default().redact(text), text);
        }
    }
}
