//! Flags, secrets and links, right and wrong.

use tokio::process::Command;
use transom_spec::relay::JoinLink;

use crate::rig::*;

const INVITE: [&str; 3] = ["invite", "--url", "https://relay.test:8443"];

async fn printed(command: &mut Command) -> String {
    let output = soon(command.output()).await.unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

async fn assert_refused(command: &mut Command, complaint: &str) {
    let output = soon(command.output()).await.unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(matches!(output.status.code(), Some(1 | 2)) && output.stdout.is_empty(), "{said}");
    assert!(said.contains(complaint), "{command:?} said {said:?}");
}

#[tokio::test]
async fn invite_prints_the_link_of_the_vectors_and_nothing_else() {
    let vectors: serde_json::Value =
        serde_json::from_str(include_str!("../../../spec/vectors.json")).unwrap();
    let text = |key: &str| vectors["relay"][key].as_str().unwrap();
    let link = printed(command(&INVITE).env("TRANSOM_RELAY_SECRET", text("secret"))).await;
    assert_eq!(link, format!("{}\n", text("joinLink")));
    let link = printed(command(&INVITE).args(["--quic-port", "4433"])).await;
    assert_eq!(link.parse::<JoinLink>().unwrap().quic_port, 4433);
}

#[tokio::test]
async fn a_secret_file_means_the_same_however_it_was_saved() {
    let expected = printed(&mut command(&INVITE)).await;
    let file = tempfile::NamedTempFile::new().unwrap();
    for text in [format!("{SECRET}\n"), format!("\u{feff}{SECRET}\r\n"), format!(" {SECRET} \n\n")]
    {
        std::fs::write(&file, text).unwrap();
        let mut invite = command(&INVITE);
        invite.env("TRANSOM_RELAY_SECRET", "the file comes before this");
        assert_eq!(printed(invite.arg("--secret-file").arg(file.path())).await, expected);
    }
}

#[tokio::test]
async fn without_a_good_secret_the_relay_says_how_to_make_one_and_does_not_run() {
    let serve =
        ["serve", "--url", "https://relay.test", "--behind-proxy", "--listen", "127.0.0.1:0"];
    for arguments in [&INVITE[..], &serve] {
        assert_refused(command(arguments).env_clear(), "openssl rand -hex 32").await;
        for secret in ["", "hunter2"] {
            assert_refused(command(arguments).env("TRANSOM_RELAY_SECRET", secret), "too short")
                .await;
        }
        assert_refused(command(arguments).args(["--secret-file", "/no/such"]), "/no/such").await;
    }
}

#[tokio::test]
async fn a_bad_flag_is_named() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = format!(
        "serve --url https://a.test --behind-proxy --listen {}",
        taken.local_addr().unwrap()
    );
    for (line, complaint) in [
        ("invite", "--url"),
        ("invite --url relay.test", "expected something like https://"),
        ("invite --url https://relay.test/app", "no path"),
        ("invite --url https://relay.test --quic-port 0", "--quic-port"),
        ("invite --url https://relay.test --quic-port 65536", "--quic-port"),
        ("serve --url https://a.test --behind-proxy --listen 8080", "--listen"),
        ("serve --url https://a.test --behind-proxy --pairings-per-minute 0", "--pairings"),
        ("serve --url https://a.test --cert a", "--key"),
        ("serve --url https://a.test --cert a --key b --behind-proxy", "can't be used with"),
        ("serve --url http://a.test", "must begin with https://"),
        ("serve --url https://a.test --listen 127.0.0.1:0 --cert /no/such --key b", "/no/such"),
        (
            "serve --url https://a.test --listen 127.0.0.1:0 --cert /dev/null --key /dev/null",
            "no PEM",
        ),
        ("serve --url https://a.test --listen 127.0.0.1:0 --acme-directory ca", "https://"),
        (&taken, "can't listen on TCP"),
    ] {
        let mut command = command(&line.split(' ').collect::<Vec<_>>());
        assert_refused(command.env("TRANSOM_RELAY_QUIC_LISTEN", "127.0.0.1:0"), complaint).await;
    }
}
