use super::{Command, Context, Outcome, print};

pub const NEW: Command =
    Command { name: "new", usage: "", summary: "start a new chat", choices: &[], run };

fn run(context: &mut Context, _: &str) -> Outcome {
    context.session.new_chat();
    print("The next question starts a new chat.")
}
