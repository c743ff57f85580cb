//! Reviewing the draft: asking what is to become of its changes, and applying them.

use super::{Description, GatedCall, Halt};
use crate::decision::Decision;
use crate::review::{Review, cost, withheld};
use crate::wording;
use aish_protocol::front::{Answer, ApplyRequest, Choice, Event, Question, Subject};
use aish_protocol::{Outcome, ToolResult};
use aish_sandbox::{Changes, Error, Outlook, UndoHistory};

/// What came of a review.
pub enum Verdict {
    /// It changed nothing but caches.
    Unchanged,
    /// With what was left out, if anything was.
    Applied {
        summary: String,
        left_out: Vec<String>,
    },
    /// `yolo` applied what needs no question, and there was nobody to ask about the rest.
    AppliedUnflagged {
        summary: String,
    },
    /// With the answer, which is no yes.
    Refused {
        summary: String,
        answer: Answer,
    },
    Failed(Error),
}

impl GatedCall<'_, '_> {
    /// Nothing may be running in the draft. `command` is what `:undo list` will show.
    pub(super) fn review(
        &mut self,
        changes: Changes,
        command: &str,
        description: &Description,
    ) -> Verdict {
        if !changes.matter() {
            let first = changes.withheld.first();
            return first
                .map_or(Verdict::Unchanged, |withheld| Verdict::Failed(withheld.reason.clone()));
        }
        let Ok(history) = self.turn.home().map(|home| UndoHistory::in_home(home.root())) else {
            return Verdict::Failed(Error::Failed(crate::Error::NoHome.to_string()));
        };
        let (homes, command) =
            (self.turn.sandbox.places().homes.clone(), self.turn.redactor.redact(command));
        let is_free = |changes: &Changes| matches!(history.applying(changes, "", "").outlook(), Outlook::Kept(displaced) if displaced.is_empty());
        // No cache is worth the means of undoing.
        let has_caches = !changes.caches().is_empty();
        let changes = if has_caches && !is_free(&changes) {
            changes.without(&changes.caches())
        } else {
            changes
        };
        let review = Review::of(&changes, &homes);
        let mut outlook = history.applying(&changes, "", "").outlook();
        loop {
            let cost = cost(&outlook, &history, "undone");
            let is_whole = changes.withheld.is_empty() && !self.may_be_cut_short();
            let may_pass = self.turn.may_apply_unasked() && cost.is_none() && is_whole;
            let answer = self.ask_to_apply(&review, cost, may_pass, description);
            let unwanted = match &answer {
                Answer::Yes => Vec::new(),
                Answer::Only(chosen) => review.all_but(chosen),
                Answer::Nobody if may_pass => review.flagged_parts(),
                _ => return Verdict::Refused { summary: review.summary(), answer },
            };
            let part = (!unwanted.is_empty())
                .then(|| changes.without(&[&unwanted[..], &changes.caches()].concat()));
            let wanted = part.as_ref().unwrap_or(&changes);
            if !wanted.matter() {
                let answer = if answer == Answer::Nobody { answer } else { Answer::No };
                return Verdict::Refused { summary: review.summary(), answer };
            }
            self.decide(Decision::Applied);
            let apply = |changes: &Changes| {
                let summary = Review::of(changes, &homes).summary();
                let job = history.applying(changes, &command, &summary);
                // A part may fit where the whole did not.
                let now =
                    matches!(outlook, Outlook::TooBig | Outlook::NoRoom).then(|| job.outlook());
                job.run(now.as_ref().unwrap_or(&outlook)).map(|number| (summary, number))
            };
            // An editor may be at work in a cache.
            let applied = apply(wanted).or_else(|error| match has_caches && part.is_none() {
                true => apply(&changes.without(&changes.caches())),
                false => Err(error),
            });
            self.turn.sandbox.files_changed();
            let applied = applied.map(|(summary, number)| {
                self.turn.gate.undo = number;
                summary
            });
            match applied {
                Ok(summary) if answer == Answer::Nobody => {
                    return Verdict::AppliedUnflagged { summary };
                }
                Ok(summary) => {
                    let mut left_out = withheld(wanted);
                    left_out.extend(
                        wording::paths(unwanted.iter().map(|path| changes.name(path)))
                            .map(|names| format!("the user left out {names}")),
                    );
                    return Verdict::Applied { summary, left_out };
                }
                Err(error) => {
                    self.decide(Decision::NotApplied);
                    match error {
                        Error::CannotKeep(reason) if matches!(outlook, Outlook::Kept(_)) => {
                            self.note(format!("not applied: {reason}"));
                            outlook = Outlook::Failed(reason)
                        }
                        Error::CannotKeep(reason) => {
                            return Verdict::Failed(Error::NoPreview(reason));
                        }
                        Error::NoRoom(_)
                            if wanted.list.iter().any(|change| change.after.is_none()) =>
                        {
                            return Verdict::Failed(Error::NoPreview(Error::FULL_DISK.into()));
                        }
                        error => return Verdict::Failed(error),
                    }
                }
            }
        }
    }

    fn may_be_cut_short(&self) -> bool {
        self.turn.drafted_calls.iter().any(|call| call.ran_out_of_room)
    }

    /// Shows the changes and, unless they may pass and none runs later, asks about them.
    fn ask_to_apply(
        &mut self,
        review: &Review,
        cost: Option<String>,
        may_pass: bool,
        description: &Description,
    ) -> Answer {
        let changes = review.as_shown();
        if may_pass && changes.run_later.is_empty() {
            self.front.show(Event::Applying(changes));
            return Answer::Yes;
        }
        let mut choices = description.choices();
        choices.extend((changes.files.len() > 1).then_some(Choice::Only));
        let mut risks = description.risks();
        risks.extend(
            self.may_be_cut_short().then(|| "a disk filled up, so files may be cut short".into()),
        );
        let request = ApplyRequest { call: self.as_shown(), changes, risks, cost };
        Question::new(Subject::Apply(request), choices).put_to(self.front)
    }

    /// Reviews what this one command did, and ends the draft. Gives the remark for the model.
    pub(super) fn review_at_once(
        &mut self,
        changes: Changes,
        description: &Description,
    ) -> Result<ToolResult, Halt> {
        let verdict = self.review(changes, &self.title.clone(), description);
        let is_kept = matches!(
            verdict,
            Verdict::AppliedUnflagged { .. } | Verdict::Refused { answer: Answer::Stop, .. }
        );
        if is_kept && !self.is_typed_by_user {
            self.turn.keep_draft(self.front);
        } else {
            self.turn.discard_draft();
        }
        Ok(match verdict {
            Verdict::Unchanged => {
                if self.is_typed_by_user {
                    self.note("nothing changed");
                }
                ToolResult::succeeded("")
            }
            Verdict::AppliedUnflagged { summary } if !self.is_typed_by_user => {
                ToolResult::declined(format!("{}{summary}.", ToolResult::APPLIED_IN_PART))
            }
            Verdict::Applied { summary, .. } | Verdict::AppliedUnflagged { summary } => {
                ToolResult::remark(Outcome::Succeeded, format!("{}{summary}.", ToolResult::APPLIED))
            }
            Verdict::Refused { summary, answer } => match self.halt(answer) {
                Halt::Result(ToolResult { outcome, remark, .. }) => ToolResult::remark(
                    outcome,
                    format!("It ran only as a preview, and would have: {summary}. {remark}"),
                ),
                edited => return Err(edited),
            },
            Verdict::Failed(error @ (Error::NoPreview(_) | Error::ForeignOwner(_))) => {
                return Err(self.give_up_draft(&error));
            }
            Verdict::Failed(error) => {
                self.note(format!("not applied: {error}"));
                ToolResult::failed(format!("Its file changes were not applied: {error}."))
            }
        })
    }
}
