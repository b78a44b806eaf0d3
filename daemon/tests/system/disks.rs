//! Pairing, connecting, revoking, sessions and uploads, on a disk that is full or read-only.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::harness::*;

const FULL: &str = "No space left on device";
const READ_ONLY: &str = "Read-only file system";

/// A running daemon with one device, and its state on a disk of its own.
struct Scene {
    disk: Disk,
    phone: Computer,
    phone_id: String,
    desk: Computer,
    relay: Relay,
}

impl Scene {
    fn new() -> Option<Self> {
        let relay = Relay::start();
        let (mut desk, phone) = (Computer::trusting(&relay), Computer::trusting(&relay));
        let disk = Disk::for_state_of(&mut desk)?;
        relay.introduce(&desk, &phone);
        let phone_id = desk.json(&["devices"])[0]["id"].as_str().unwrap().to_owned();
        Some(Self { disk, phone, phone_id, desk, relay })
    }

    /// Runs `test` once for each way in which a disk stops taking writes, with the system's words.
    fn on_each_bad_disk(test: impl Fn(&Self, &dyn Fn(), &str)) {
        for (spoil, cause) in [(Disk::fill as fn(&Disk), FULL), (Disk::make_read_only, READ_ONLY)] {
            let Some(scene) = Self::new() else { return };
            test(&scene, &|| spoil(&scene.disk), cause);
        }
    }

    #[track_caller]
    fn assert_names_cause_and_path(&self, complaint: &str, cause: &str) {
        let path = self.desk.state().display().to_string();
        assert!(complaint.contains(cause) && complaint.contains(&path), "{complaint}");
    }

    /// The daemon gets no chance to store anything on its way out.
    fn kill_daemon(&self) {
        let pid = self.desk.daemon_pid();
        signal(pid, Signal::SIGKILL);
        eventually("the daemon's end", || (!is_alive(pid)).then_some(()));
    }

    /// Starts the daemon, if need be, and checks what it says to the phone.
    #[track_caller]
    fn assert_phone_is_revoked(&self) {
        self.desk.pairing_link();
        assert!(self.phone.fail(&["-m", "desk", "ls"]).contains("revoked"));
    }

    fn wait_until_the_list_holds_a_revocation(&self) {
        let is_saved = || self.disk.sh("cat devices.json").contains("\"revokedAt\": 1");
        eventually("a saved revocation", || is_saved().then_some(()));
    }
}

fn message(error: &Value) -> &str {
    error["msg"].as_str().unwrap_or_else(|| panic!("{error}"))
}

#[test]
fn devices_connect_and_commands_work_or_name_the_cause() {
    Scene::on_each_bad_disk(|scene, spoil, cause| {
        let Scene { desk, phone, .. } = scene;
        spoil();
        assert_eq!(phone.json(&["-m", "desk", "ls"]), json!([]));
        for command in ["status", "devices", "ls", "config", "up"] {
            desk.run(&[command]);
        }
        for command in [&["leave"][..], &["config", "set", "historyLines", "5"]] {
            scene.assert_names_cause_and_path(&desk.fail(command), cause);
        }
        let rename = json!({"type": "renameDevice", "id": scene.phone_id, "label": "New"});
        scene.assert_names_cause_and_path(message(&desk.wire().request(rename)), cause);
        assert_ne!(desk.json(&["devices"])[0]["label"], "New");

        assert!(desk.run(&["down"]).contains("has stopped"));
        assert!(desk.fail(&["status"]).contains("isn't running"));
        assert!(desk.run(&["down"]).contains("wasn't running"));
        if cause == FULL {
            desk.pairing_link();
            assert_eq!(phone.json(&["-m", "desk", "ls"]), json!([]));
        } else {
            scene.assert_names_cause_and_path(&desk.fail(&["up"]), cause);
        }
    });
}

#[test]
fn a_pairing_that_cannot_be_stored_names_the_cause_at_both_ends_and_keeps_its_link() {
    Scene::on_each_bad_disk(|scene, spoil, cause| {
        spoil();
        let mut pairing = Terminal::start(scene.desk.command(&["pair"]), 400, 60);
        let screen = pairing.wait_for("Waiting");
        let link = screen.lines().find(|line| line.starts_with("https://")).unwrap();
        let (tablet, connect) =
            (Computer::trusting(&scene.relay), ["connect", link, "--as", "desk"]);
        scene.assert_names_cause_and_path(&tablet.fail(&connect), cause);
        pairing.wait_for(cause);
        assert_eq!(scene.desk.json(&["devices"]).as_array().unwrap().len(), 1);

        scene.disk.repair();
        tablet.run(&connect);
        assert_eq!(pairing.exit_code(), Some(0));
    });
}

#[test]
fn a_device_that_could_not_keep_its_key_leaves_the_link_unspent() {
    let (relay, desk, _phone) = paired();
    let mut laptop = Computer::trusting(&relay);
    let Some(disk) = Disk::for_state_of(&mut laptop) else { return };
    let link = desk.pairing_link();
    disk.fill();
    assert!(laptop.fail(&["connect", &link, "--as", "desk"]).contains(FULL));
    disk.repair();
    laptop.run(&["connect", &link, "--as", "desk"]);
    assert_eq!(desk.json(&["devices"]).as_array().unwrap().len(), 2);
}

#[test]
fn a_revocation_on_a_disk_that_stays_full_outlasts_a_crash() {
    let Some(scene) = Scene::new() else { return };
    let mut wire = scene.phone.wire_to_desk();
    wire.request(json!({"type": "ping"}));
    scene.disk.fill();
    scene.desk.run(&["revoke", &scene.phone_id]);
    wire.until_closed();
    scene.kill_daemon();
    assert_eq!(scene.desk.json(&["devices"]), json!([]));
    scene.assert_phone_is_revoked();

    scene.disk.repair();
    scene.wait_until_the_list_holds_a_revocation();
    eventually("no marker", || (!scene.disk.sh("ls").contains("revoked-")).then_some(()));
}

#[test]
fn with_the_daemon_down_a_revocation_holds_or_is_refused_with_the_cause() {
    Scene::on_each_bad_disk(|scene, spoil, cause| {
        scene.desk.run(&["down"]);
        spoil();
        if cause == READ_ONLY {
            let complaint = scene.desk.fail(&["revoke", &scene.phone_id]);
            scene.assert_names_cause_and_path(&complaint, cause);
            assert!(complaint.contains("not revoked"));
            scene.disk.repair();
        }
        scene.desk.run(&["revoke", &scene.phone_id]);
        scene.assert_phone_is_revoked();
    });
}

#[test]
fn a_revocation_that_cannot_be_stored_cuts_off_says_so_and_is_retried() {
    let no_inodes = Disk::use_up_inodes as fn(&Disk);
    for (spoil, cause) in [(no_inodes, FULL), (Disk::make_read_only, READ_ONLY)] {
        let Some(scene) = Scene::new() else { return };
        let mut wire = scene.phone.wire_to_desk();
        wire.request(json!({"type": "ping"}));
        spoil(&scene.disk);
        for _ in 0..2 {
            scene
                .assert_names_cause_and_path(&scene.desk.fail(&["revoke", &scene.phone_id]), cause);
        }
        wire.until_closed();
        scene.assert_phone_is_revoked();
        let warning = scene.desk.command(&["status"]).output().unwrap().stderr;
        assert!(String::from_utf8_lossy(&warning).contains("isn't stored yet"));

        scene.disk.repair();
        scene.wait_until_the_list_holds_a_revocation();
        scene.desk.run(&["revoke", &scene.phone_id]);
        scene.kill_daemon();
        scene.assert_phone_is_revoked();
    }
}

#[test]
fn down_says_which_revocation_it_loses() {
    let Some(scene) = Scene::new() else { return };
    scene.disk.make_read_only();
    scene.desk.fail(&["revoke", &scene.phone_id]);
    let warning =
        String::from_utf8(scene.desk.command(&["down"]).output().unwrap().stderr).unwrap();
    assert!(warning.contains(&scene.phone_id) && warning.contains("paired again"), "{warning}");
}

#[test]
fn an_upload_is_refused_with_the_cause_and_leaves_nothing() {
    Scene::on_each_bad_disk(|scene, spoil, cause| {
        let mut wire = scene.phone.wire_to_desk();
        scene.disk.sh("mkdir inbox");
        spoil();
        let refusal = wire.request(json!({"type": "upload", "name": "a.txt", "size": 5}));
        let (code, cause) =
            if cause == FULL { ("no_space", "disk is full") } else { ("failed", cause) };
        assert_eq!(refusal["code"], code);
        scene.assert_names_cause_and_path(message(&refusal), cause);
        assert_eq!(scene.disk.sh("ls -A inbox"), "");
    });
}

#[test]
fn a_session_that_exits_keeps_its_status_and_screen() {
    Scene::on_each_bad_disk(|scene, spoil, _| {
        let Scene { desk, phone, .. } = scene;
        let id = desk.start("until [ -e ~/go ]; do sleep 0.05; done; echo the result; exit 3");
        spoil();
        desk.write("go", "");
        let ended =
            eventually("an exit", || Some(desk.session(&id)).filter(|it| it["state"] != "running"));
        assert_eq!(
            (&ended["exit"]["code"], &ended["exit"]["reason"]),
            (&json!(3), &json!("exited")),
            "{ended}"
        );
        assert!(phone.run(&["-m", "desk", "peek", &id]).contains("the result"));
        scene.disk.repair();
        let is_stored = || scene.disk.sh("ls sessions").contains(&format!("{id}.screen"));
        eventually("a stored screen", || is_stored().then_some(()));
    });
}

#[test]
fn a_session_starts_on_a_full_disk_and_is_refused_with_the_cause_on_a_read_only_one() {
    Scene::on_each_bad_disk(|scene, spoil, cause| {
        spoil();
        let run = ["run", "-d", "--", "sh", "-c", "echo started; read _"];
        if cause == READ_ONLY {
            return scene.assert_names_cause_and_path(&scene.desk.fail(&run), cause);
        }
        let id = scene.desk.run(&run);
        eventually("its output", || {
            scene.desk.run(&["peek", &id]).contains("started").then_some(())
        });
    });
}

#[test]
fn a_new_name_that_cannot_be_stored_holds_and_says_so() {
    Scene::on_each_bad_disk(|scene, spoil, cause| {
        let id = scene.desk.start("sleep 600");
        spoil();
        let complaint = scene.desk.fail(&["rename", &id, "build"]);
        scene.assert_names_cause_and_path(&complaint, cause);
        assert!(complaint.contains("Changed, but only for now"), "{complaint}");
        assert_eq!(scene.desk.session(&id)["name"], "build");
    });
}

#[test]
fn a_first_start_names_the_cause() {
    for (spoil, cause) in [(Disk::fill as fn(&Disk), FULL), (Disk::make_read_only, READ_ONLY)] {
        let mut desk = Computer::new();
        let Some(disk) = Disk::for_state_of(&mut desk) else { return };
        spoil(&disk);
        let complaint = desk.fail(&["up"]);
        assert!(complaint.contains(cause), "{complaint}");
        assert!(complaint.contains(desk.state().to_str().unwrap()), "{complaint}");
        disk.repair();
        desk.run(&["up"]);
    }
}
