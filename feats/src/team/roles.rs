//! What each member is told, and how the captain's plan is read.

use aish_protocol::team::Brief;

use super::member::{Member, Report};

/// The share of the budget at which each stage stops, so that some is left for those after it.
const WORKERS_PERCENT: u64 = 70;
const CRITIC_PERCENT: u64 = 85;

pub fn planner(task: &str, workers: usize, material: Option<String>) -> Member {
    let role =
        "- You are the captain of a team. You plan the work, and do none of it yourself.\n".into();
    let question = format!(
        "Split the task below into at most {workers} parts that workers can do at the same time, without each \
         other's results and without changing the same files. A simple task needs one part. Reply with only a \
         numbered list, each part as one complete instruction.\n\nThe task: {task}"
    );
    Member::new("captain", WORKERS_PERCENT, Brief { question, role, material, has_tools: false })
}

pub fn worker(task: &str, number: usize, part: &str, material: Option<String>) -> Member {
    let role = format!(
        "- You are one worker in a team. Do only the part that you are asked, then report what you did and found. \
         The whole team's task is: {task}\n"
    );
    let brief = Brief { question: part.into(), role, material, has_tools: true };
    Member::new(&format!("worker {number}"), WORKERS_PERCENT, brief)
}

pub fn critic(task: &str, dossier: String) -> Member {
    let role =
        "- You are the critic of a team. You may check its claims, but you change nothing.\n"
            .into();
    let question = format!(
        "Say briefly what is wrong or missing in these reports, if anything. Their task was: {task}"
    );
    Member::new(
        "critic",
        CRITIC_PERCENT,
        Brief { question, role, material: Some(dossier), has_tools: true },
    )
}

pub fn summariser(task: &str, dossier: String) -> Member {
    let role =
        "- You are the captain of a team. Heed its critic, and say plainly what was not done.\n"
            .into();
    let question = format!("From these reports, give the final answer to this task: {task}");
    Member::new("captain", 100, Brief { question, role, material: Some(dossier), has_tools: false })
}

/// The items of the plan's list, if it has one. Parts beyond the number
/// of workers are dealt out among them, so that none is lost.
pub fn parts(plan: &str, workers: usize) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    for line in plan.lines() {
        match (list_item(line), items.last_mut()) {
            (Some(item), _) => items.push(item.into()),
            (None, Some(item)) if line.starts_with([' ', '\t']) => {
                *item += &format!(" {}", line.trim())
            }
            (None, _) => {}
        }
    }
    if items.is_empty() {
        items = serde_json::from_str(plan).unwrap_or_default();
    }
    let dealt = |worker| {
        items[worker..].iter().step_by(workers).cloned().collect::<Vec<_>>().join("; also: ")
    };
    (0..workers.min(items.len())).map(dealt).collect()
}

fn list_item(line: &str) -> Option<&str> {
    let after_number = line.trim_start_matches(|character: char| character.is_ascii_digit());
    let markers: &[char] =
        if after_number.len() < line.len() { &['.', ')', ':'] } else { &['-', '*', '•'] };
    Some(after_number.strip_prefix(markers)?.strip_prefix(' ')?.trim())
        .filter(|item| !item.is_empty())
}

/// The reports so far: one for each part, and then the critic's.
pub fn dossier(parts: &[String], reports: &[Report]) -> String {
    let section = |(index, report): (usize, &Report)| {
        let title = parts
            .get(index)
            .map_or("The critic".into(), |part| format!("Worker {}: {part}", index + 1));
        format!(
            "## {title}{}\n{}",
            if report.is_finished { "" } else { " (not finished)" },
            report.text
        )
    };
    reports.iter().enumerate().map(section).collect::<Vec<_>>().join("\n\n").trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::parts;

    #[test]
    fn a_plan_is_read_in_the_forms_that_models_write() {
        assert_eq!(
            parts("Here it is:\n\n1. a\n   - in detail\n2) b\nGood luck!", 4),
            ["a - in detail", "b"]
        );
        assert_eq!(parts("- a\n* b\n3.14 is pi", 4), ["a", "b"]);
        assert_eq!(parts(r#"["a", "b"]"#, 4), ["a", "b"]);
        assert!(parts("Just count them.", 4).is_empty());
    }

    #[test]
    fn surplus_parts_are_dealt_out() {
        assert_eq!(parts("1. a\n2. b\n3. c", 2), ["a; also: c", "b"]);
    }
}
