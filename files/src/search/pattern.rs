//! Compiles a query, and refuses one that would take too much time or memory.

use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use regex_syntax::{
    ParserBuilder,
    hir::{Hir, HirKind},
};
use transom_spec::{
    limits,
    wire::{ErrorCode, Refusal, search::Query},
};

/// The memory for a compiled pattern, and again for its cache. It allows about `\w{200}`.
const COMPILED_SIZE: usize = 10 << 20;

pub fn compile(query: &Query) -> Result<RegexMatcher, Refusal> {
    let Query { pattern, regex, match_case, .. } = query;
    check(pattern, *regex).map_err(refuse)?;
    let mut spellings = vec![pattern.clone()];
    if !regex {
        // "é" is one character as phones type it, and often two in text from a Mac.
        spellings.push(ComposingNormalizerBorrowed::new_nfc().normalize(pattern).into_owned());
        spellings.push(DecomposingNormalizerBorrowed::new_nfd().normalize(pattern).into_owned());
        spellings.sort();
        spellings.dedup();
    }
    let mut builder = RegexMatcherBuilder::new();
    builder.fixed_strings(!regex).case_insensitive(!match_case).multi_line(true).crlf(true);
    builder.size_limit(COMPILED_SIZE).dfa_size_limit(COMPILED_SIZE);
    builder.build_many(&spellings).map_err(|error| match error.kind() {
        grep_regex::ErrorKind::NotAllowed(_) => {
            refuse("The pattern holds a line end, and a match lies within one line.".into())
        }
        _ => refuse(format!("The pattern is too complex: {error}.")),
    })
}

fn check(pattern: &str, is_regex: bool) -> Result<(), String> {
    let limit = limits::SEARCH_PATTERN;
    if pattern.is_empty() {
        return Err("The pattern is empty.".into());
    }
    if pattern.len() > limit {
        return Err(format!("The pattern is longer than {limit} bytes."));
    }
    if !is_regex {
        return Ok(());
    }
    let parsed = ParserBuilder::new().utf8(false).build().parse(pattern).map_err(|error| {
        // The error's own text is a drawing of several lines.
        let cause = match &error {
            regex_syntax::Error::Parse(error) => error.kind().to_string(),
            regex_syntax::Error::Translate(error) => error.kind().to_string(),
            other => other.to_string(),
        };
        format!("The regular expression is not valid: {cause}.")
    })?;
    if unrolled_length(&parsed) > limit {
        let cause =
            format!("with its repetitions written out, it is longer than {limit} characters");
        return Err(format!("The pattern is too complex: {cause}."));
    }
    Ok(())
}

/// The length of a pattern in which `a{3}` is written `aaa`. At worst, the time for each byte of
/// text grows with it.
fn unrolled_length(pattern: &Hir) -> usize {
    let parts = pattern.kind().subs().iter().map(unrolled_length).fold(0, usize::saturating_add);
    match pattern.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Repetition(it) => parts.saturating_mul(it.max.unwrap_or(it.min).max(1) as usize),
        _ => parts.max(1),
    }
}

fn refuse(fault: String) -> Refusal {
    Refusal::new(ErrorCode::BadMessage, fault)
}
