//! Requests that read or search a session's history.

use transom_spec::wire::{
    SessionId,
    terminal::{Answer, PageRequest, Search},
};

use super::reply::{Handled, Reply};
use crate::{channel::streams::Streams, sessions::Sessions};

/// `readHistory`: opens a stream of one page.
pub fn page(
    sessions: &Sessions,
    streams: &mut Streams,
    id: SessionId,
    page: PageRequest,
    reply: Reply,
) -> Handled {
    let sessions = sessions.clone();
    streams.history(reply.req_id, async move {
        sessions.history_page(&id, page).await.map(|(page, output)| (Some(page), output))
    })
}

/// `readHistoryText`: opens a stream of the whole text.
pub fn text(sessions: &Sessions, streams: &mut Streams, id: SessionId, reply: Reply) -> Handled {
    let sessions = sessions.clone();
    streams.history(reply.req_id, async move { Ok((None, sessions.history_text(&id).await?)) })
}

/// `searchHistory`.
pub fn search(sessions: &Sessions, id: SessionId, search: Search, reply: Reply) -> Handled {
    let sessions = sessions.clone();
    reply.later(
        async move { sessions.search_history(&id, search).await.map(Answer::HistoryMatches) },
    )
}
