//! Queries are answered here, once, and never reach a viewer.

use crate::{effects_of, feed, screen, text};

#[test]
fn each_query_gets_its_answer() {
    let version = concat!("\x1bP>|Transom ", env!("CARGO_PKG_VERSION"), "\x1b\\");
    for (query, answer) in [
        ("\x1b[c", "\x1b[?62;22c"),
        ("\x1bZ", "\x1b[?62;22c"),
        ("\x1b[>c", "\x1b[>1;10;0c"),
        ("\x1b[=c", "\x1bP!|00000000\x1b\\"),
        ("\x1b[>0q", version),
        ("\x1b[5n", "\x1b[0n"),
        ("\x1b[6n", "\x1b[1;1R"),
        ("\x1b[?6n", "\x1b[?1;1R"),
        ("\x1b[?996n", "\x1b[?997;1n"),
        ("\x1b[?4m", "\x1b[>4;0m"),
        ("\x1b[18t", "\x1b[8;24;80t"),
        ("\x1b[?2026$p", "\x1b[?2026;2$y"),
        ("\x1b[?7$p", "\x1b[?7;1$y"),
        ("\x1b[?2048$p", "\x1b[?2048;0$y"),
        ("\x1b[4$p", "\x1b[4;2$y"),
        ("\x1bP$qr\x1b\\", "\x1bP1$r1;24r\x1b\\"),
        ("\x1bP$qrm -rf\x1b\\", "\x1bP0$r\x1b\\"),
        ("\x1bP+q436f;78\x1b\\", "\x1bP1+r436F=323536\x1b\\\x1bP0+r\x1b\\"),
        ("\x1b]4;196;?\x07", "\x1b]4;196;rgb:ffff/0000/0000\x07"),
        ("\x1b]52;c;?\x1b\\", "\x1b]52;c;\x1b\\"),
        ("\x1b]99;i=a:p=?;\x1b\\", "\x1b]99;i=a:p=?;o=always:p=title,body\x1b\\"),
    ] {
        let effects = effects_of(query);
        assert_eq!((text(&effects.replies), text(&effects.output)), (answer, ""), "{query:?}");
    }
}

#[test]
fn queries_with_no_true_answer_are_only_taken_out() {
    for query in [
        "\x05",
        "\x1b[?u",
        "\x1b[14t",
        "\x1b[16t",
        "\x1b[21t",
        "\x1b[x",
        "\x1b[?1;1;0S",
        "\x1b[1;1;1;1;1;1*y",
        "\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\",
        "\x1b]17;?\x07",
        "\x1b]21;foreground=?\x07",
        "\x1b]50;?\x07",
        "\x1b]1337;ReportCellSize\x07",
        "\x1bPtmux;\x1b\\",
    ] {
        assert_eq!(effects_of(query), Default::default(), "{query:?}");
    }
}

#[test]
fn answers_describe_the_state_at_that_point_of_the_stream() {
    let input = "ab\x1b[6n\x1b[5;10r\x1b[?6h\x1b[2;80Hx\x1b[6n\x1b[1;38;2;1;2;3m\x1bP$qm\x1b\\";
    assert_eq!(
        text(&effects_of(input).replies),
        "\x1b[1;3R\x1b[2;80R\x1bP1$r0;1;38;2;1;2;3m\x1b\\"
    );
}

#[test]
fn a_colour_is_set_for_viewers_and_reported_to_the_program() {
    let effects = effects_of("\x1b]10;#123456;rgb:f/0/8\x07\x1b]10;?;?\x07");
    let set = "\x1b]10;rgb:1212/3434/5656\x1b\\\x1b]11;rgb:ffff/0000/8888\x1b\\";
    assert_eq!(text(&effects.output), set);
    assert_eq!(text(&effects.replies), set.replace("\x1b\\", "\x07"));
}

#[test]
fn a_query_that_arrives_byte_by_byte_is_answered_once() {
    let mut screen = screen(80, 24);
    let replies: Vec<_> = b"\x1b[6n".iter().flat_map(|b| feed(&mut screen, [*b]).replies).collect();
    assert_eq!(replies, b"\x1b[1;1R");
}
