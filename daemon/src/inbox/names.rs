//! File names that need no quoting in a shell and can't pass for an option.

const STEM_BYTES: usize = 120;
const EXTENSION_BYTES: usize = 16;

/// The names to try for a file that its sender calls `hint`: `a.png`, `a-2.png`, and so on.
pub fn candidates(hint: &str) -> impl Iterator<Item = String> + use<> {
    let last = hint.rsplit(['/', '\\']).next().unwrap_or_default().trim();
    let (stem, extension) = match last.split_once(".tar.") {
        Some((stem, _)) => (stem, &last[stem.len() + 1..]),
        None => last.rsplit_once('.').unwrap_or((last, "")),
    };
    let stem = Some(tidy(stem, STEM_BYTES)).filter(|stem| !stem.is_empty());
    let stem = stem.unwrap_or_else(|| "upload".into());
    let extension = tidy(extension, EXTENSION_BYTES);
    let dot = if extension.is_empty() { "" } else { "." };
    (1..).map(move |number: u64| match number {
        1 => format!("{stem}{dot}{extension}"),
        _ => format!("{stem}-{number}{dot}{extension}"),
    })
}

/// Joins the plain words of `text` with dashes, and cuts the result to `max_bytes`.
fn tidy(text: &str, max_bytes: usize) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '.' | '_');
    let words: Vec<_> = text.split(|c| !is_plain(c)).filter(|word| !word.is_empty()).collect();
    let joined = words.join("-");
    let fitting = joined.char_indices().take_while(|(at, c)| at + c.len_utf8() <= max_bytes);
    fitting.map(|(_, c)| c).collect::<String>().trim_matches(['.', '-']).to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_name_keeps_its_words_and_its_extension() {
        for (hint, first, second) in [
            ("IMG_0042.JPG", "IMG_0042.JPG", "IMG_0042-2.JPG"),
            ("Screen Shot (café).png ", "Screen-Shot-café.png", "Screen-Shot-café-2.png"),
            ("C:\\fakepath\\logs.tar.gz", "logs.tar.gz", "logs-2.tar.gz"),
            ("../../.bashrc", "upload.bashrc", "upload-2.bashrc"),
            ("-rf $(x)", "rf-x", "rf-x-2"),
            ("..", "upload", "upload-2"),
        ] {
            assert_eq!(candidates(hint).take(2).collect::<Vec<_>>(), [first, second]);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_hint_gives_one_plain_visible_component(hint in "(?s)([./ -]|.){0,300}") {
            let name = candidates(&hint).next().unwrap();
            prop_assert!((1..200).contains(&name.len()) && !name.starts_with(['.', '-']));
            prop_assert!(name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)));
        }
    }
}
