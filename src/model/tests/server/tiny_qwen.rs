//! A GGUF file of the Qwen3 architecture, with one layer of meaningless weights.

use std::io::Cursor;

use candle_core::quantized::gguf_file::{self, Value};
use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::{Device, Tensor};

const WIDTH: usize = 256;
const HEAD: usize = 64;
const MARKERS: [&str; 3] = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"];

/// Behaves as Qwen3's does for plain messages.
const TEMPLATE: &str = "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n\
    {% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n\
    {% if enable_thinking is defined and enable_thinking is false %}<think>\n\n</think>\n\n{% endif %}{% endif %}";

pub fn gguf() -> Vec<u8> {
    let (metadata, tensors) = (metadata(), tensors());
    let metadata: Vec<_> = metadata.iter().map(|(name, value)| (*name, value)).collect();
    let tensors: Vec<_> = tensors.iter().map(|(name, tensor)| (*name, tensor)).collect();
    let mut file = Cursor::new(Vec::new());
    gguf_file::write(&mut file, &metadata, &tensors).unwrap();
    file.into_inner()
}

/// Every byte, as a byte-level tokenizer spells it, and then the markers.
fn tokens() -> Vec<String> {
    let printable = (33..=126).chain(161..=172).chain(174..=255);
    let bytes = printable.chain(256..324).filter_map(char::from_u32).map(String::from);
    bytes.chain(MARKERS.map(String::from)).collect()
}

fn metadata() -> Vec<(&'static str, Value)> {
    let text = |text: &str| Value::String(text.into());
    let number = |number: usize| Value::U32(number as u32);
    let tokens = tokens();
    let (ordinary, control) = (1, 3);
    let kinds = tokens.iter().map(|token| {
        Value::I32(if MARKERS.contains(&token.as_str()) { control } else { ordinary })
    });
    vec![
        ("general.architecture", text("qwen3")),
        ("qwen3.block_count", number(1)),
        ("qwen3.context_length", number(4096)),
        ("qwen3.embedding_length", number(WIDTH)),
        ("qwen3.feed_forward_length", number(WIDTH)),
        ("qwen3.attention.head_count", number(WIDTH / HEAD)),
        ("qwen3.attention.head_count_kv", number(2)),
        ("qwen3.attention.key_length", number(HEAD)),
        ("qwen3.attention.value_length", number(HEAD)),
        ("qwen3.attention.layer_norm_rms_epsilon", Value::F32(1e-6)),
        ("qwen3.rope.freq_base", Value::F32(1e6)),
        ("tokenizer.ggml.model", text("gpt2")),
        ("tokenizer.ggml.pre", text("qwen2")),
        ("tokenizer.ggml.token_type", Value::Array(kinds.collect())),
        ("tokenizer.ggml.tokens", Value::Array(tokens.iter().map(|token| text(token)).collect())),
        ("tokenizer.ggml.merges", Value::Array(Vec::new())),
        // Like the real file, it names no opening token.
        ("tokenizer.ggml.eos_token_id", number(tokens.len() - 1)),
        ("tokenizer.chat_template", text(TEMPLATE)),
    ]
}

fn tensors() -> Vec<(&'static str, QTensor)> {
    let filled = |shape: &[usize], kind| {
        let values = (0..shape.iter().product()).map(|index: usize| (index as f32).sin() / 10.0);
        let tensor = Tensor::from_iter(values, &Device::Cpu).unwrap().reshape(shape).unwrap();
        QTensor::quantize(&tensor, kind).unwrap()
    };
    let matrix = |rows| filled(&[rows, WIDTH], GgmlDType::Q4K);
    let norm = |length| filled(&[length], GgmlDType::F32);
    vec![
        ("token_embd.weight", filled(&[tokens().len(), WIDTH], GgmlDType::Q6K)),
        ("output_norm.weight", norm(WIDTH)),
        ("blk.0.attn_norm.weight", norm(WIDTH)),
        ("blk.0.attn_q.weight", matrix(WIDTH)),
        ("blk.0.attn_k.weight", matrix(2 * HEAD)),
        ("blk.0.attn_v.weight", matrix(2 * HEAD)),
        ("blk.0.attn_q_norm.weight", norm(HEAD)),
        ("blk.0.attn_k_norm.weight", norm(HEAD)),
        ("blk.0.attn_output.weight", matrix(WIDTH)),
        ("blk.0.ffn_norm.weight", norm(WIDTH)),
        ("blk.0.ffn_gate.weight", matrix(WIDTH)),
        ("blk.0.ffn_up.weight", matrix(WIDTH)),
        ("blk.0.ffn_down.weight", matrix(WIDTH)),
    ]
}
