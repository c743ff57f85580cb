//! `run_command`.

use super::{Arguments, Reply};
use crate::call::{Description, GatedCall, Halt, Task, TaskResult};
use crate::child::Work;
use crate::need::Need;
use crate::reading::{Script, is_block_device};
use aish_protocol::{ToolCall, ToolResult};
use serde_json::Value;
use std::time::Duration;

const LONGEST_COMMAND: usize = 1 << 20;
const LONGEST_TIME_LIMIT: usize = 24 * 3600;

pub fn run_command(call: &mut GatedCall, arguments: Arguments) -> Reply {
    let command = unfenced(arguments.text("command")?);
    (call.title, call.is_trial) = (command.into(), arguments.flag("trial"));
    call.watched = serde_json::from_value(arguments.0["watched"].clone()).unwrap_or_default();
    call.is_reviewed_at_once = arguments.flag(ToolCall::REVIEW_AT_ONCE);
    let needs = requested_needs(call, &arguments.0["needs"])?;
    let limit = arguments
        .number("timeout")?
        .map(|seconds| Duration::from_secs(seconds.min(LONGEST_TIME_LIMIT) as u64));
    let done = run(call, &needs, limit)?;
    Ok(call.present(done))
}

/// The command within Markdown's marks for code. The shell would take them for a substitution, and
/// run what the command printed.
fn unfenced(text: &str) -> &str {
    let trimmed = text.trim();
    let mark = if trimmed.starts_with('~') { '~' } else { '`' };
    let (fence, rest) = trimmed.split_at(trimmed.len() - trimmed.trim_start_matches(mark).len());
    let inside = rest.strip_suffix(fence);
    let is_language =
        |line: &str| line.trim().chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    match (fence.len(), inside) {
        (3.., _) => {
            let code = inside.unwrap_or(rest);
            let block = code.split_once('\n').filter(|(first, _)| is_language(first));
            let code = block.map_or(code, |(_, code)| code).trim();
            code.strip_prefix("$ ").unwrap_or(code)
        }
        (1.., Some(code)) if mark == '`' && !code.contains(mark) => code.trim(),
        _ => text,
    }
}

/// Runs the call's title, or whatever the user edits it into.
pub fn run(
    call: &mut GatedCall,
    needs: &[Need],
    limit: Option<Duration>,
) -> Result<TaskResult, ToolResult> {
    let proposed = call.title.clone();
    loop {
        call.turn.commands.extend((!call.is_trial).then(|| call.title.clone()));
        match attempt(call, needs, limit) {
            Err(Halt::Edited(command)) => {
                // The harness takes a trial that the user edits for the whole task.
                call.is_reviewed_at_once |= std::mem::take(&mut call.is_trial);
                call.title = command;
            }
            Err(halt) => return Err(halt.into()),
            Ok(mut done) => {
                if call.title != proposed {
                    call.turn.redactor.learn_command(&call.title);
                    let edited = call.turn.redactor.redact_command(&call.title);
                    done.remarks.insert(0, format!("{}`{edited}`.", ToolResult::EDITED));
                }
                return Ok(done);
            }
        }
    }
}

fn attempt(
    call: &mut GatedCall,
    needs: &[Need],
    time_limit: Option<Duration>,
) -> Result<TaskResult, Halt> {
    let command = call.title.clone();
    if command.len() > LONGEST_COMMAND {
        return Err(ToolResult::failed("The command is longer than 1 MiB.").into());
    }
    let script = Script::read(&command, call.shell).map_err(|error| call.reject(&error.message))?;
    call.needs.clear();
    if let Some(reason) = script.refusal() {
        return Err(call.refuse(reason).into());
    }
    call.obey_restrictions(Some(&command))?;
    script.reason_to_ask().inspect(|reason| call.require_approval(reason));
    if needs.iter().filter_map(Need::path).any(|path| is_block_device(path) || path == "/dev") {
        return Err(call.refuse("it asks for a block device").into());
    }
    for path in script.named_paths() {
        call.turn.sandbox.mention(&path);
    }
    call.turn.learn_secrets_behind(call.shell, &script);
    needs.iter().for_each(|need| call.want(need.clone()));
    if !call.is_typed_by_user {
        let offers = script.offers();
        offers.iter().for_each(|offer| call.want_offered(offer));
        call.check_loopback(&offers)?;
        call.turn.has_served_offline |=
            script.starts_job && call.needs.is_empty() && call.turn.sandbox.check_draft().is_ok();
    }
    let words = script.plain_words().map(<[_]>::to_vec);
    let description = Description { risks: script.risks(), detail: None, words, is_command: true };
    let only_reads = script.only_reads() && !call.is_typed_by_user;
    let task = Task { time_limit, description, ..Task::new(Work::Shell(&command), only_reads) };
    let mut done = call.perform(&task)?;
    super::misleading::add_corrections(call, &script, &mut done);
    Ok(done)
}

fn requested_needs(call: &GatedCall, needs: &Value) -> Result<Vec<Need>, ToolResult> {
    let texts = match needs {
        Value::Null => Some(Vec::new()),
        Value::String(text) => Some(text.split(',').collect()),
        Value::Array(items) => items.iter().map(Value::as_str).collect(),
        _ => None,
    };
    let texts = texts
        .ok_or_else(|| ToolResult::failed("`needs` must be a list of strings."))?
        .into_iter()
        .filter(|text| !["", "none"].contains(&text.trim()));
    let needs = texts.map(|text| Need::parse(text, |path| call.locate(path)));
    needs.collect::<Result<_, _>>().map_err(|error| ToolResult::failed(error.to_string()))
}
