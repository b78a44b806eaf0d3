//! How a handler answers its request: at once, or from a task when slow work is done.

use tokio::task::JoinSet;
use transom_spec::wire::{DaemonMessage, ErrorCode, Refusal, ReqId};

use crate::channel::outbox::{ControlMessage, Outbox};

/// What a handler returns. The dispatcher sends a refusal to the client.
pub type Handled = Result<(), Refusal>;

/// The means to answer one request.
pub struct Reply<'a> {
    /// For a handler that opens a stream, which sends the answer itself.
    pub req_id: Option<ReqId>,
    outbox: &'a Outbox,
    tasks: &'a mut Tasks,
}

/// A bounded set of tasks, each working on one request. Dropping it aborts them.
pub struct Tasks {
    running: JoinSet<()>,
    limit: usize,
    /// What the client is told at the limit.
    busy: &'static str,
}

impl<'a> Reply<'a> {
    /// For the request `req_id`, whose slow work would run among `tasks`.
    pub fn new(req_id: Option<ReqId>, outbox: &'a Outbox, tasks: &'a mut Tasks) -> Self {
        Self { req_id, outbox, tasks }
    }

    /// The same reply, with its slow work counted against another limit.
    pub fn among(self, tasks: &'a mut Tasks) -> Self {
        Self { tasks, ..self }
    }

    /// Answers at once.
    pub fn now(self, answer: impl ControlMessage) -> Handled {
        self.outbox.message(self.req_id, answer);
        Ok(())
    }

    /// Answers `ok` at once.
    pub fn ok(self) -> Handled {
        self.now(DaemonMessage::Ok)
    }

    /// Runs `work` in a task, and answers with its result.
    pub fn later<A: ControlMessage>(
        mut self,
        work: impl Future<Output = Result<A, Refusal>> + Send + 'static,
    ) -> Handled {
        self.check_room()?;
        let (outbox, req_id) = (self.outbox.clone(), self.req_id);
        self.tasks.running.spawn(async move {
            match work.await {
                Ok(answer) => outbox.message(req_id, answer),
                Err(refusal) => outbox.refuse(req_id, refusal),
            }
        });
        Ok(())
    }

    /// Runs `work` in a task, and answers `ok` if it succeeds.
    pub fn ok_later(
        self,
        work: impl Future<Output = Result<(), Refusal>> + Send + 'static,
    ) -> Handled {
        self.later(async move { work.await.map(|()| DaemonMessage::Ok) })
    }

    /// Fails if [`Self::later`] would, because too many requests are unanswered.
    pub fn check_room(&mut self) -> Handled {
        let Tasks { running, limit, busy } = self.tasks;
        while running.try_join_next().is_some() {}
        if running.len() < *limit { Ok(()) } else { Err(Refusal::new(ErrorCode::Busy, *busy)) }
    }
}

impl Tasks {
    /// With `limit` tasks running, further requests are refused with the sentence `busy`.
    pub fn new(limit: usize, busy: &'static str) -> Self {
        Self { running: JoinSet::new(), limit, busy }
    }
}
