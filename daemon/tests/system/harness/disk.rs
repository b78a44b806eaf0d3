//! A small file system for a computer's state directory, which a test can fill or make read-only.

use std::{fs, process::Stdio};

use super::{Computer, Host, is_available};

/// A tmpfs that only the computer's own commands see. Declare it after the computer: dropping it
/// makes it usable again, so that the computer can end its sessions.
pub struct Disk {
    host: Host,
    path: String,
}

impl Disk {
    /// `None` where nothing can be mounted, which takes Linux and root.
    pub fn for_state_of(computer: &mut Computer) -> Option<Self> {
        is_available(&["unshare", "--mount", "mount", "-t", "tmpfs", "tmpfs", "/tmp"]).then(|| {
            fs::create_dir(computer.state()).unwrap();
            let host = computer.host.insert(Host::with_own_mounts()).clone();
            let disk = Self { host, path: computer.state().display().to_string() };
            disk.sh("mount -t tmpfs -o size=2m,nr_inodes=200,mode=700 tmpfs .");
            disk
        })
    }

    /// Runs a script in the state directory.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.host.sh(&format!("cd {}; {script}", self.path))
    }

    /// Takes every free block, and what is left of the log's last one.
    pub fn fill(&self) {
        self.sh("! cat /dev/zero >> filler; ! yes >> daemon.log");
    }

    /// After this not even an empty file can be made.
    pub fn use_up_inodes(&self) {
        self.sh("n=0; while true > filler-$n; do n=$((n + 1)); done");
    }

    /// Linux won't remount a disk with files open for writing, so a read-only view covers it.
    pub fn make_read_only(&self) {
        self.sh(&format!("mount --bind -o ro {0} {0}", self.path));
    }

    /// Makes it writable, with room.
    pub fn repair(&self) {
        let script = r#"[ -w "$0" ] || umount --lazy "$0"; rm -f "$0"/filler*"#;
        let mut command = self.host.command_in("/".as_ref(), "sh".as_ref());
        command.args(["-c", script, &self.path]).stdin(Stdio::null()).status().unwrap();
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        self.repair();
    }
}
