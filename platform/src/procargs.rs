//! The block in which macOS gives a process's arguments (`KERN_PROCARGS2`).
//!
//! It holds their number, the executable's path, padding of NULs, the arguments and the
//! environment.

use transom_spec::text;

use super::{Invocation, strings};

/// The arguments and the environment.
pub fn invocation(block: &[u8]) -> Option<Invocation> {
    let (count, block) = block.split_first_chunk()?;
    let count = usize::try_from(i32::from_ne_bytes(*count)).ok()?;
    let mut strings = strings(block).skip(1).skip_while(String::is_empty);
    let arguments = strings.by_ref().take(count).collect();
    Some(Invocation { arguments, environment: strings.filter(|it| it.contains('=')).collect() })
}

/// The name in `argv[0]`, without its directory or a login shell's dash.
pub fn program_name(block: &[u8]) -> Option<String> {
    let (count, strings) = block.split_first_chunk()?;
    let mut strings = strings.split(|&byte| byte == 0).filter(|string| !string.is_empty());
    let first = String::from_utf8_lossy(strings.nth(1).filter(|_| i32::from_ne_bytes(*count) > 0)?);
    let first = first.trim_start_matches('-');
    // A program may replace it with a title, such as `npm run src/build`.
    let path = if first.starts_with('/') { first } else { first.split(' ').next()? };
    // An empty `argv[0]` looks like padding, so what follows it may be from the environment.
    let name = path.rsplit('/').next().filter(|_| !path.contains('='))?;
    Some(text::label(name)).filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn block(count: i32, strings: &str) -> Vec<u8> {
        [&count.to_ne_bytes(), &b"/opt/versions/2.1.7\0\0\0"[..], strings.as_bytes()].concat()
    }

    #[test]
    fn the_name_is_the_one_that_was_typed() {
        for (first, name) in [
            ("claude", "claude"),
            ("-zsh", "zsh"),
            ("/Applications/My Tools/run it", "run it"),
            ("./build/server", "server"),
            ("npm run src/build", "npm"),
        ] {
            assert_eq!(program_name(&block(2, &format!("{first}\0-v\0HOME=/\0"))).unwrap(), name);
        }
        assert_eq!(program_name(&block(0, "")), None);
        assert_eq!(program_name(&block(1, "\0KEY=secret\0")), None);
    }

    #[test]
    fn a_script_is_the_program_and_the_environment_follows_the_arguments() {
        let started = invocation(&block(4, "node\0--x=1\0/bin/codex\0\0HOME=/h\0")).unwrap();
        assert_eq!(started.program(), Some(("codex", &[String::new()][..])));
        assert_eq!((started.variable("HOME"), started.variable("HO")), (Some("/h"), None));
        let inline = invocation(&block(3, "node\0-e\0run()\0")).unwrap();
        assert_eq!(inline.program().unwrap().0, "node");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_block_gives_a_printable_name_or_none(strings in "(?s)([\0/ -]|.){0,200}") {
            let name = program_name(&block(1, &strings));
            prop_assert!(name.is_none_or(|it| !it.is_empty() && !it.contains(char::is_control)));
        }
    }
}
