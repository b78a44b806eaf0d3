use proptest::{collection::vec, prelude::*};
use transom_screen::Event;
use transom_spec::wire::{Exit, ExitReason};

use super::*;
use crate::viewers::{ViewerId, Viewers};

/// A tracker on a virtual clock, which is woken only when it asks to be.
struct Session {
    tracker: ActivityTracker,
    now: Instant,
    viewer: ViewerId,
}

impl Session {
    fn new() -> Self {
        let now = Instant::now();
        Self {
            tracker: ActivityTracker::new(now),
            now,
            viewer: Viewers::default().join(None, None, 0),
        }
    }

    fn pass(&mut self, seconds: f64) -> &mut Self {
        let end = self.now + Duration::from_secs_f64(seconds);
        while let Some(due) = self.tracker.advance(self.now).filter(|&due| due <= end) {
            assert!(due > self.now, "a deadline in the past would spin");
            self.now = due;
        }
        self.now = end;
        self
    }

    fn with(&mut self, act: impl FnOnce(&mut ActivityTracker, Instant, ViewerId)) -> &mut Self {
        act(&mut self.tracker, self.now, self.viewer);
        self.pass(0.0)
    }

    fn prints(&mut self, text: &str, seconds: u32) -> &mut Self {
        for _ in 0..seconds {
            self.pass(1.0).with(|tracker, now, _| tracker.output(now, text.as_bytes()));
        }
        self
    }

    fn types(&mut self, keys: &str) -> &mut Self {
        self.with(|tracker, now, id| tracker.input(now, Some(id), InputKind::of(keys.as_bytes())))
    }

    fn watches(&mut self, visible: bool) -> &mut Self {
        self.with(|tracker, now, viewer| tracker.watch(now, viewer, visible))
    }

    fn emits(&mut self, event: Event) -> &mut Self {
        self.with(|tracker, now, _| tracker.event(now, &event))
    }

    fn asks(&mut self, message: &str) -> &mut Self {
        self.with(|tracker, now, _| tracker.notify_command(now, message))
    }

    fn runs(&mut self, job: Option<&str>, reads_keys: bool) -> &mut Self {
        self.with(|tracker, now, _| tracker.foreground(now, &ForegroundState { job, reads_keys }))
    }

    fn reports(&mut self, state: AgentState, event: &str, notice: &str) -> &mut Self {
        let (event, title, notice) = (event.into(), String::new(), notice.into());
        let report = AgentReport { state, event, title, notice };
        self.with(|tracker, now, _| tracker.agent(now, Some(&report)))
    }

    fn exits(&mut self, code: u8, reason: ExitReason) -> &mut Self {
        self.with(|tracker, now, _| tracker.exit(now, Exit { code, signal: None, reason }, false))
    }

    #[track_caller]
    fn is(&mut self, activity: Activity, alerts: u32) -> &mut Self {
        assert_eq!((self.tracker.activity(), self.tracker.alerts), (activity, alerts));
        self
    }

    #[track_caller]
    fn waits(&mut self, notice: &str, alerts: u32) -> &mut Self {
        assert_eq!(self.tracker.notice(), Some(notice));
        self.is(Activity::Waiting, alerts)
    }
}

fn notification(body: &str) -> Event {
    Event::Notification { title: String::new(), body: body.into() }
}

use Activity::{Idle, Working};

#[test]
fn output_is_work_and_an_echo_is_not() {
    let mut session = Session::new();
    session.types("l").with(|tracker, now, _| tracker.output(now, b"l")).is(Idle, 0);
    session.prints("$ ", 3).is(Working, 0).pass(3.0).is(Idle, 0).pass(99.0).is(Idle, 0);
}

#[test]
fn one_wait_gives_one_alert_with_the_most_exact_words() {
    let mut session = Session::new();
    session.prints("thinking", 20).emits(Event::Bell).waits("The bell rang", 1);
    session.asks("Allow\nthis?").emits(Event::Bell).prints("> ", 1).pass(99.0);
    session.waits("Allow this?", 1).asks("Allow this?").waits("Allow this?", 1);
    session.types("y").is(Idle, 1).pass(31.0).asks("").waits("Waiting for you", 2);
}

#[test]
fn an_end_that_follows_a_message_is_a_new_event() {
    let mut session = Session::new();
    session.asks("Deploying").pass(15.0).exits(3, ExitReason::Exited);
    session.waits("Failed with status 3", 2);
    let mut session = Session::new();
    session.asks("Deploying").exits(3, ExitReason::Exited);
    session.waits("Failed with status 3, after: Deploying", 2);
    let mut session = Session::new();
    session.emits(Event::CommandStarted).pass(12.0).asks("Deploying");
    session.emits(Event::CommandFinished { status: Some(1) });
    session.waits("The command failed with status 1, after: Deploying", 2);

    let mut session = Session::new();
    session.asks("Building").runs(Some("make"), false).pass(15.0).runs(None, true);
    session.waits("make has finished", 2).asks("Built").waits("Built", 2).pass(1.0);
    session.exits(0, ExitReason::Exited).waits("Built", 2);
}

#[test]
fn other_words_are_news_and_the_same_words_are_not() {
    let mut session = Session::new();
    session.asks("One").asks("Two").waits("Two", 2).pass(99.0).asks("Two").waits("Two", 2);
    session.emits(notification("Three")).waits("Three", 3).pass(99.0).emits(Event::Bell);
    session.emits(notification("Three")).waits("Three", 3);
}

#[test]
fn one_event_that_an_agent_reports_in_several_ways_is_one_alert() {
    let mut session = Session::new();
    session.emits(Event::Bell).pass(6.0).emits(notification("Approval requested")).pass(0.5);
    session.asks("Allow Bash?").emits(notification("Approval requested")).waits("Allow Bash?", 1);
    Session::new().emits(Event::Bell).pass(99.0).asks("Tests failed").waits("Tests failed", 2);
}

#[test]
fn a_signal_after_more_long_work_is_a_new_wait() {
    let mut session = Session::new();
    session.asks("Built").prints("test\n", 12).waits("Built", 1).asks("Tested").waits("Tested", 2);
    session.pass(99.0).waits("Tested", 2);
}

#[test]
fn a_bell_at_a_key_is_feedback_unless_the_key_was_enter() {
    Session::new().types("\t").emits(Event::Bell).pass(99.0).is(Idle, 0);
    Session::new().types("\r").emits(Event::Bell).waits("The bell rang", 0);
}

#[test]
fn a_long_command_is_announced_and_a_short_one_or_a_quit_editor_is_not() {
    let mut session = Session::new();
    session.runs(Some("make"), false).pass(5.0).is(Working, 0).runs(None, true).is(Idle, 0);
    session.runs(Some("vim"), true).pass(600.0).is(Idle, 0).types(":q\r").runs(None, true);
    session.pass(99.0).is(Idle, 0).runs(Some("make"), false).pass(11.0).runs(None, true);
    session.waits("make has finished", 1);
}

#[test]
fn shell_marks_give_the_status_even_of_a_builtin() {
    let mut session = Session::new();
    session.emits(Event::CommandStarted).runs(None, false).pass(11.0).is(Working, 0);
    session.emits(Event::CommandFinished { status: Some(2) }).runs(None, true).pass(99.0);
    session.waits("The command failed with status 2", 1);
}

#[test]
fn long_output_going_quiet_is_a_guess_that_more_output_withdraws() {
    let mut session = Session::new();
    session.prints("Continue? ", 12).pass(6.0).waits("Output has stopped", 1);
    session.prints("Compiling\n", 12).is(Working, 1).pass(20.0).is(Idle, 1);
    session.pass(11.0).waits("Output has stopped", 2);
}

#[test]
fn a_watcher_is_not_alerted_and_a_look_settles_news_but_not_a_question() {
    let mut session = Session::new();
    session.watches(true).emits(Event::Bell).pass(5.0).watches(false).pass(99.0).is(Idle, 0);
    session.watches(true).asks("Allow?").pass(10.0).watches(true).pass(99.0).waits("Allow?", 0);
    session.asks("Allow?").waits("Allow?", 0).asks("And this?").waits("And this?", 1);
}

#[test]
fn watching_expires_and_what_went_unseen_is_then_announced() {
    Session::new()
        .watches(true)
        .asks("Done")
        .pass(29.0)
        .waits("Done", 0)
        .pass(2.0)
        .waits("Done", 1);
    Session::new().types("\r").pass(5.0).asks("Done").pass(26.0).waits("Done", 1);
    Session::new().watches(true).asks("Done").with(|all, _, id| all.leave(id)).waits("Done", 1);
}

#[test]
fn an_agents_question_waits_through_keys_and_output_and_is_pushed_once() {
    let mut session = Session::new();
    session.reports(AgentState::Working, "", "").pass(60.0).is(Working, 0);
    session.reports(AgentState::NeedsDecision, "1", "Allow?").waits("Allow?", 1);
    session.reports(AgentState::NeedsDecision, "1", "Run: ls").waits("Run: ls", 1);
    session.emits(Event::Bell).emits(notification("Look")).prints("blink", 20).pass(60.0);
    session.waits("Run: ls", 1).types("\x1b[B").pass(60.0).waits("Run: ls", 1);
    session.reports(AgentState::NeedsDecision, "2", "Run: rm").waits("Run: rm", 2);
    session.reports(AgentState::Idle, "", "").prints("clock", 20).pass(60.0).is(Idle, 2);
}

#[test]
fn an_agents_finished_turn_waits_until_it_is_read() {
    let mut session = Session::new();
    session.reports(AgentState::Finished, "1", "Done").prints("clock", 20).waits("Done", 1);
    session.watches(true).watches(false).is(Idle, 1);
    session.reports(AgentState::Finished, "1", "All done").is(Idle, 1);
    session.asks("Deployed").reports(AgentState::Finished, "2", "Done").waits("Deployed", 2);
}

#[test]
fn an_agents_question_goes_with_the_agent() {
    let asking = || {
        let mut session = Session::new();
        session.runs(Some("claude"), true).pass(20.0);
        session.reports(AgentState::NeedsDecision, "1", "Allow?");
        session
    };
    asking().exits(1, ExitReason::Exited).waits("Failed with status 1", 2);
    asking().types("\x1a").runs(None, true).is(Idle, 1);
}

#[test]
fn scrolling_answers_nothing() {
    Session::new().asks("Allow?").types("\x1b[<64;3;4M").types("\x1b[I").waits("Allow?", 1);
}

#[test]
fn an_exit_is_announced_unless_it_was_asked_for_watched_or_immediate() {
    Session::new().pass(5.0).exits(3, ExitReason::Exited).waits("Failed with status 3", 1);
    Session::new().pass(5.0).asks("Done").exits(0, ExitReason::Exited).waits("Done", 1);
    Session::new().pass(5.0).exits(129, ExitReason::Closed).is(Idle, 0);
    Session::new().pass(5.0).types("exit\r").exits(0, ExitReason::Exited).pass(99.0).is(Idle, 0);
    Session::new().exits(0, ExitReason::Exited).waits("Finished", 0);
}

#[test]
fn focus_is_reported_once_for_each_change_and_only_on_request() {
    let mut session = Session::new();
    assert_eq!(session.tracker.focus_report(false), b"");
    assert_eq!(session.tracker.focus_report(true), b"\x1b[O");
    assert_eq!(session.tracker.focus_report(true), b"");
    assert_eq!(session.watches(true).tracker.focus_report(true), b"\x1b[I");
    assert_eq!(session.pass(31.0).tracker.focus_report(true), b"\x1b[O");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_alert_reaches_a_watcher_and_every_history_comes_to_rest(
        steps in vec((0..10_u8, any::<bool>()), 0..40),
    ) {
        let mut session = Session::new();
        for (step, flag) in steps {
            let before = session.tracker.alerts;
            match step {
                0 => session.prints(if flag { "line\n" } else { "> " }, 1),
                1 => session.types(if flag { "\r" } else { "a" }),
                2 => session.watches(flag),
                3 => session.emits(Event::Bell),
                4 => session.asks("Look"),
                5 => session.runs(flag.then_some("job"), !flag),
                6 => session.emits(Event::CommandStarted),
                7 => session.emits(Event::CommandFinished { status: None }),
                _ => session.pass(if flag { 4.0 } else { 12.0 }),
            };
            let allowed = u32::from(session.tracker.presence.present_until().is_none());
            prop_assert!(session.tracker.alerts - before <= allowed || step >= 8);
        }
        let now = session.pass(61.0).now;
        prop_assert_eq!(session.tracker.advance(now), None);
    }
}
