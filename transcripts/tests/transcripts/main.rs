//! The crate through its public items, on files with rows in the shapes that the agents write.

#![allow(clippy::unwrap_used, reason = "a test's helpers may panic too")]

mod claude;
mod codex;
mod edits;
mod listing;
mod paging;
mod rows;
mod scripts;

use transom_transcripts::plain_line;

#[test]
fn markdown_becomes_one_line_of_plain_text() {
    let markdown = "## Done\n\nThe **to**tal is in [`cart.js`](src/cart.js), a Vec<String>:\n\n\
        - one\n  - two_or_more\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```js\nx * y\n```";
    let plain = "Done The total is in cart.js, a Vec<String>: one two_or_more a b 1 2 x * y";
    assert_eq!(plain_line(markdown), plain);
    assert_eq!(plain_line(&"é".repeat(100_000)), "é".repeat(199) + "…");
}
