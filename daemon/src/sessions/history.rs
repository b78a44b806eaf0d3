//! Reads and searches a session's history: in its holder, or else in what the holder stored.

use bytes::Bytes;
use transom_holder::protocol::{HistoryQuery, Reply, Request};
use transom_spec::{
    limits,
    wire::{
        ErrorCode, Refusal, SessionId,
        terminal::{Matches, Page, PageRequest, Search},
    },
};

use super::{Sessions, holder_calls::too_old};

impl Sessions {
    /// Some rows of the history, and the output that draws them.
    pub async fn history_page(
        &self,
        id: &SessionId,
        page: PageRequest,
    ) -> Result<(Page, Bytes), Refusal> {
        if page.cols == 0 {
            return Err(Refusal::new(ErrorCode::BadMessage, "A page can't have 0 columns."));
        }
        match self.query_history(id, HistoryQuery::Page(page)).await? {
            (Reply::Page(page), output) => Ok((page, output)),
            _ => Err(too_old()),
        }
    }

    /// All of the history and the screen, as plain text.
    pub async fn history_text(&self, id: &SessionId) -> Result<Bytes, Refusal> {
        match self.query_history(id, HistoryQuery::Text).await? {
            (Reply::Text, text) => Ok(text),
            _ => Err(too_old()),
        }
    }

    pub async fn search_history(&self, id: &SessionId, search: Search) -> Result<Matches, Refusal> {
        if !(1..=limits::HISTORY_QUERY).contains(&search.query.len()) {
            let msg = "The text to find must have 1 to 1,024 bytes.";
            return Err(Refusal::new(ErrorCode::BadMessage, msg));
        }
        match self.query_history(id, HistoryQuery::Search(search)).await? {
            (Reply::Matches(matches), _) => Ok(matches),
            _ => Err(too_old()),
        }
    }

    async fn query_history(
        &self,
        id: &SessionId,
        query: HistoryQuery,
    ) -> Result<(Reply, Bytes), Refusal> {
        match self.call(id, &Request::History { query: query.clone() }, &[]).await? {
            Some(answered) => Ok((answered.reply, answered.bytes)),
            None => self.query_stored(id, query).await,
        }
    }
}
