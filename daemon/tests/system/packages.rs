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
    let at_boot = fs::read_to_string(root.join("usr/lib/modules-load.d/transom-relay.conf"));
    assert!(at_boot.unwrap().ends_with("\ntcp_bbr\n"));

    let listed = stdout_of(Command::new("tar").args(["-tzf", tarball]).output().unwrap());
    for file in [
        "man/man1/transom-export-app.1",
        "man/man1/transom-relay-serve.1",
        "bash-completion/completions/transom",
        "fish/vendor_completions.d/transom-relay.fish",
        "doc/transom/self-hosting.md",
    ] {
        assert!(listed.contains(&format!("/share/{file}\n")), "{file}");
        let packed = if file.starts_with("man/") { ".gz" } else { "" };
        assert!(root.join(format!("usr/share/{file}{packed}")).exists(), "{file}");
    }
    let zsh = fs::read_to_string(root.join("usr/share/zsh/vendor-completions/_transom")).unwrap();
    assert!(zsh.contains("export-app") && !zsh.contains("man-pages"));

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

#[test]
fn the_set_up_script_keeps_its_choice_of_no_app_until_it_is_undone() {
    if !is_available(&["unshare", "--mount", "mount", "-t", "tmpfs", "tmpfs", "/tmp"]) {
        return;
    }
    // With an /etc and a /run of its own, it finds no systemd and changes nothing outside.
    let script = r#"mount -t tmpfs tmpfs /etc && mount -t tmpfs tmpfs /run || exit
        for arguments in "relay.test --no-app" "other.test --behind-proxy" --app --no-app; do
            "$0" $arguments > /dev/null || exit
            grep -c NO_APP=true /etc/transom-relay/settings
        done
        grep PREVIEW /etc/transom-relay/settings"#;
    let setup = concat!(env!("CARGO_MANIFEST_DIR"), "/../deploy/debian/transom-relay-setup");
    let server = Computer::new();
    let output = server.program("unshare").args(["--mount", "sh", "-c", script, setup]).output();
    assert_eq!(stdout_of(output.unwrap()), "1\n1\n0\n1\nTRANSOM_RELAY_PREVIEW_PORT=8443\n");
}

#[test]
fn the_install_loads_bbr_and_succeeds_where_it_cannot() {
    if !is_available(&["unshare", "--mount", "mount", "-t", "tmpfs", "tmpfs", "/tmp"]) {
        return;
    }
    // Its PATH has first no modprobe, and then one that fails.
    let script = r#"mount -t tmpfs tmpfs /etc && mount -t tmpfs tmpfs /run || exit
        PATH=$PWD /bin/sh "$0" configure || exit
        printf '#!/bin/sh\necho "$@" >asked; exit 1' >modprobe && chmod +x modprobe
        PATH=$PWD /bin/sh "$0" configure"#;
    let postinst = concat!(env!("CARGO_MANIFEST_DIR"), "/../deploy/debian/postinst");
    let server = Computer::new();
    let output = server.program("unshare").args(["--mount", "sh", "-c", script, postinst]).output();
    assert_eq!(stdout_of(output.unwrap()).matches("BBR could not be loaded").count(), 2);
    assert_eq!(server.read("asked"), "tcp_bbr\n");
}
