//! What `deploy/package` makes, unpacked outside the checkout.

use std::{fs, path::Path, process::Command};

use crate::harness::*;

#[test]
fn the_packaged_programs_pair_a_device_and_read_a_file() {
    if !is_available(&["dpkg-deb", "--version"]) {
        return;
    }
    let (desk, phone) = (Computer::new(), Computer::new());
    let root = desk.home().join("root");
    let mut package = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../deploy/package"));
    package.arg(desk.home()).arg(Relay::binary().parent().unwrap());
    // These are large debug builds, not worth compressing.
    let made = stdout_of(
        package.env("DPKG_DEB_COMPRESSOR_TYPE", "none").env("GZIP", "-1").output().unwrap(),
    );
    let [tarball, debs @ ..] = &made.lines().collect::<Vec<_>>()[..] else { panic!("{made}") };
    assert!(fs::metadata(tarball).unwrap().len() > 1 << 20);
    for deb in debs {
        stdout_of(Command::new("dpkg-deb").args(["--extract", deb]).arg(&root).output().unwrap());
    }
    for file in ["usr/sbin/transom-relay-setup", "usr/lib/systemd/system/transom-relay.service"] {
        assert!(Path::exists(&root.join(file)), "{file}");
    }

    let relay = Relay::start_from(root.join("usr/bin/transom-relay"));
    let run = |computer: &Computer, arguments: &[&str]| {
        let mut command = computer.program(root.join("usr/bin/transom"));
        stdout_of(
            command.args(arguments).env("SSL_CERT_FILE", relay.certificate()).output().unwrap(),
        )
    };
    run(&desk, &["join", &relay.invite()]);
    run(&desk, &["up"]);
    run(&phone, &["connect", &desk.pairing_link(), "--as", "desk"]);
    desk.write("notes.txt", "from the packages\n");
    assert_eq!(run(&phone, &["-m", "desk", "cat", "~/notes.txt"]), "from the packages\n");
}
