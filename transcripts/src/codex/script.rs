//! Tells which tools a script of Codex will call, without running it.
//!
//! While a script's call waits for approval, the rollout has only the script. A search of its text
//! would be fooled by a harmless command in a comment, next to one that is put together at run
//! time. So this parses a small part of JavaScript, in which every call and its input are certain,
//! and gives up on anything else:
//!
//! ```js
//! const patch = "…";
//! const [a, b] = await Promise.all([tools.exec_command({cmd: "ls"}), tools.apply_patch(patch)]);
//! text(a.output);
//! ```

use std::collections::HashMap;

use serde_json::{Map, Value};

/// The functions that a script may call besides tools. None of them can reach a tool.
const FUNCTIONS: &[&str] =
    &["text", "image", "notify", "JSON.stringify", "Promise.all", "Promise.allSettled"];
/// The fields of results that it may read. Others, such as `constructor`, lead to `eval`.
const FIELDS: &[&str] = &["output", "exit_code", "session_id", "value", "status", "content"];
/// Names that a variable may not have, since they would then mean something else.
const RESERVED: &[&str] = &["tools", "text", "image", "notify", "JSON", "Promise", "await"];
const DEPTH: usize = 32;
/// The longest script, and the most that uses of its variables may add up to.
const BYTES: usize = 1024 * 1024;

/// The name and input of each tool that `source` calls, in order, if those are certain.
pub fn calls(source: &str) -> Option<Vec<(String, Value)>> {
    let mut parser = Parser { rest: source, ..Parser::default() };
    while source.len() <= BYTES && !parser.skip_space().is_empty() {
        parser.statement()?;
    }
    parser.rest.is_empty().then_some(parser.calls)
}

/// An expression's value, or `None` if only running the script would tell.
type Constant = Option<Value>;

#[derive(Default)]
struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    copied_bytes: usize,
    variables: HashMap<&'a str, Constant>,
    calls: Vec<(String, Value)>,
}

impl<'a> Parser<'a> {
    fn statement(&mut self) -> Option<()> {
        let start = self.rest;
        let keyword = self.name();
        if keyword == Some("for") {
            return self.loop_over_results();
        } else if matches!(keyword, Some("const" | "let")) {
            let is_list = self.eat("[");
            let names = if is_list { self.list("]", Self::name)? } else { vec![self.name()?] };
            self.expect("=")?;
            // Only texts are kept: lists that are built from each other could nest without bound.
            let value = self.expression()?.filter(|value| value.is_string() && !is_list);
            for name in names {
                self.declare(name, value.clone())?;
            }
        } else {
            self.rest = start;
            self.expression()?;
        }
        self.end_of_statement()
    }

    /// `for (const result of results) …`, which may call no tool.
    fn loop_over_results(&mut self) -> Option<()> {
        self.expect("(")?;
        let [keyword, name, of] = [self.name()?, self.name()?, self.name()?];
        (matches!(keyword, "const" | "let") && of == "of").then_some(())?;
        self.expression()?;
        self.expect(")")?;
        self.declare(name, None)?;
        let (count, is_block) = (self.calls.len(), self.eat("{"));
        loop {
            self.expression()?;
            self.end_of_statement()?;
            if !is_block || self.eat("}") {
                break;
            }
        }
        self.variables.remove(name);
        (self.calls.len() == count).then_some(())
    }

    fn declare(&mut self, name: &'a str, value: Constant) -> Option<()> {
        self.count_copy(&value)?;
        let is_new = self.variables.insert(name, value).is_none();
        (is_new && !RESERVED.contains(&name)).then_some(())
    }

    fn count_copy(&mut self, value: &Constant) -> Option<()> {
        self.copied_bytes += value.as_ref().and_then(Value::as_str).map_or(0, str::len);
        (self.copied_bytes <= BYTES).then_some(())
    }

    fn end_of_statement(&mut self) -> Option<()> {
        // Without a semicolon, JavaScript reads a bracket or a backtick as more of the statement.
        (self.eat(";") || !self.rest.starts_with(['[', '`'])).then_some(())
    }

    fn expression(&mut self) -> Option<Constant> {
        self.depth += 1;
        (self.depth <= DEPTH).then_some(())?;
        let value = match self.skip_space().chars().next()? {
            '"' | '\'' | '`' => Some(self.string()?.into()),
            '0'..='9' => Some(self.word().parse::<u32>().ok()?.into()),
            '[' => {
                self.expect("[")?;
                self.list("]", Self::expression)?.into_iter().collect()
            }
            '{' => {
                self.expect("{")?;
                let fields = self.list("}", Self::field)?.into_iter();
                let fields = fields.map(|(key, value)| Some((key, value?)));
                fields.collect::<Option<Map<_, _>>>().map(Value::Object)
            }
            _ => self.named()?,
        };
        self.depth -= 1;
        Some(value)
    }

    /// An expression that starts with a name.
    fn named(&mut self) -> Option<Constant> {
        let mut path = vec![self.name()?];
        if path == ["await"] {
            return self.expression();
        }
        while self.eat(".") {
            path.push(self.name()?);
        }
        if matches!(path[..], [list, "forEach"] if self.variables.contains_key(list)) {
            return (self.eat("(") && self.name()? == "text" && self.eat(")")).then_some(None);
        }
        if self.eat("(") {
            let mut arguments = self.list(")", Self::expression)?;
            match path[..] {
                ["tools", tool] if arguments.len() <= 1 => {
                    let input = arguments.pop().unwrap_or(Some(Value::Null))?;
                    self.calls.push((tool.to_owned(), input));
                }
                _ => FUNCTIONS.contains(&path.join(".").as_str()).then_some(())?,
            }
            return Some(None);
        }
        match path[..] {
            [word @ ("true" | "false" | "null")] => Some(word.parse().ok()),
            [name] => self.variable(name),
            [name, ref fields @ ..] if fields.iter().all(|field| FIELDS.contains(field)) => {
                self.variables.contains_key(name).then_some(None)
            }
            _ => None,
        }
    }

    fn variable(&mut self, name: &str) -> Option<Constant> {
        let value = self.variables.get(name)?.clone();
        self.count_copy(&value).map(|()| value)
    }

    fn field(&mut self) -> Option<(String, Constant)> {
        let is_quoted = self.skip_space().starts_with(['"', '\'']);
        let key = if is_quoted { self.string()? } else { self.name()?.to_owned() };
        let value = if self.eat(":") { self.expression()? } else { self.variable(&key)? };
        (key != "__proto__").then_some((key, value))
    }

    /// Items with commas between them, up to `close`.
    fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            (self.eat(",") || self.rest.starts_with(close)).then_some(())?;
        }
        Some(items)
    }

    fn string(&mut self) -> Option<String> {
        let mut chars = self.rest.chars();
        let quote = chars.next()?;
        let mut text = String::new();
        loop {
            match chars.next()? {
                end if end == quote => break,
                '$' if quote == '`' && chars.as_str().starts_with('{') => return None,
                '\r' => return None,
                '\\' => text.push(match chars.next()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'u' => {
                        let digits: String = chars.by_ref().take(4).collect();
                        char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                    }
                    other => Some(other).filter(char::is_ascii_punctuation)?,
                }),
                other => text.push(other),
            }
        }
        self.rest = chars.as_str();
        Some(text)
    }

    fn name(&mut self) -> Option<&'a str> {
        Some(self.word()).filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
    }

    fn word(&mut self) -> &'a str {
        let text = self.skip_space();
        self.rest = text.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == '_');
        &text[..text.len() - self.rest.len()]
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.rest = self.skip_space().strip_prefix(token)?;
        Some(())
    }

    fn eat(&mut self, token: &str) -> bool {
        self.expect(token).is_some()
    }

    fn skip_space(&mut self) -> &'a str {
        loop {
            self.rest = self.rest.trim_ascii_start();
            let Some(comment) = self.rest.strip_prefix("//") else { return self.rest };
            let is_line_end = |it| matches!(it, '\n' | '\r' | '\u{2028}' | '\u{2029}');
            self.rest = comment.trim_start_matches(|it| !is_line_end(it));
        }
    }
}
