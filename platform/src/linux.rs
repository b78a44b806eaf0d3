//! The Linux side: mostly `/proc` and `prctl`.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use nix::{
    sys::{
        prctl,
        socket::MsgFlags,
        stat::{major, minor},
    },
    unistd::Pid,
};

use super::{Invocation, Process, power_supply, strings};

/// A UTF-8 locale that every installation has.
pub const UTF8_LOCALE: &str = "C.UTF-8";
/// The bytes of one line that the kernel keeps in line mode. It drops the rest.
pub const LONGEST_LINE: usize = 4095;
/// Keeps the computer awake while the command that follows runs. It doesn't inhibit `idle`, for
/// which KDE and others would keep the display on and unlocked.
pub const SLEEP_INHIBITOR: &[&str] = &[
    "systemd-inhibit",
    "--what=sleep",
    "--mode=block",
    "--who=Transom",
    "--why=Terminal sessions are in use",
];
/// The same for GNOME, whose idle timer looks only at its own locks. Before version 257, systemd
/// lets it suspend in spite of a lock that the same user holds.
pub const DESKTOP_SLEEP_INHIBITOR: Option<&[&str]> = Some(&[
    "gnome-session-inhibit",
    "--inhibit",
    "suspend",
    "--app-id",
    "Transom",
    "--reason",
    "Terminal sessions are in use",
]);
/// Flags for `recvmsg`, which make received descriptors close-on-exec.
pub(crate) const RECEIVE_FLAGS: MsgFlags = MsgFlags::MSG_CMSG_CLOEXEC;

/// Where programs keep their state: `XDG_STATE_HOME`, or `~/.local/state`.
pub fn state_directory(user_home: &Path) -> PathBuf {
    let configured = env::var_os("XDG_STATE_HOME").map(PathBuf::from);
    configured.filter(|path| path.is_absolute()).unwrap_or_else(|| user_home.join(".local/state"))
}

/// The program that opens a link in the user's browser, if there is a screen to open it on.
pub fn link_opener() -> Option<&'static str> {
    env::var_os("WAYLAND_DISPLAY").or_else(|| env::var_os("DISPLAY")).map(|_| "xdg-open")
}

/// False while the computer runs on a battery. It can block.
pub fn is_on_mains() -> bool {
    power_supply::is_on_mains("/sys/class/power_supply".as_ref())
}

/// A path that runs this very program, even after its file has been replaced.
pub fn own_executable() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// Names this process `transom-holder`, and makes it adopt its orphaned descendants, so that it can
/// still find and end them.
pub fn become_holder() {
    let _ = prctl::set_child_subreaper(true);
    let _ = prctl::set_name(c"transom-holder");
}

/// From now on, an allocation of 2 MiB or more goes back to the system when it is freed. glibc
/// would otherwise keep such memory, once for each thread, where even [`trim_heap`] leaves it.
pub fn release_large_allocations() {
    // SAFETY: it has no preconditions.
    #[cfg(target_env = "gnu")]
    unsafe {
        nix::libc::mallopt(nix::libc::M_MMAP_THRESHOLD, 2 << 20);
        nix::libc::mallopt(nix::libc::M_TRIM_THRESHOLD, 2 << 20);
    }
}

/// Returns freed memory to the system.
pub fn trim_heap() {
    // SAFETY: it has no preconditions.
    #[cfg(target_env = "gnu")]
    unsafe {
        nix::libc::malloc_trim(0);
    }
}

/// `None` if there is no such process, or it is a zombie.
pub fn process(pid: Pid) -> Option<Process> {
    let (name, fields) = status_of(pid)?;
    let [state, parent, group, session, _, foreground, ..] = &fields[..] else { return None };
    let id = |field: &str| field.parse().ok().map(Pid::from_raw);
    (state != "Z").then_some(Process {
        pid,
        parent: id(parent)?,
        group: id(group)?,
        session: id(session)?,
        foreground: id(foreground).filter(|group| group.as_raw() > 0),
        name,
    })
}

/// What the user calls the program.
pub(crate) fn program_name(process: Process) -> String {
    process.name
}

/// `None` for another user's process.
pub fn invocation(pid: Pid) -> Option<Invocation> {
    let read = |name| Some(strings(&fs::read(format!("/proc/{pid}/{name}")).ok()?).collect());
    Some(Invocation {
        arguments: read("cmdline")?,
        environment: read("environ").unwrap_or_default(),
    })
}

/// Every process that this user can see.
pub fn processes() -> Vec<Process> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter_map(|pid| process(Pid::from_raw(pid))).collect()
}

/// `None` for another user's process.
pub fn working_directory(pid: Pid) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

/// The children of the process's first 64 threads. A kernel without `CONFIG_PROC_CHILDREN` names
/// none.
pub(crate) fn children(pid: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists = threads.take(64).map(|thread| fs::read_to_string(thread.path().join("children")));
    let list: String = lists.flatten().collect();
    list.split(' ').filter_map(|child| child.parse().ok()).map(Pid::from_raw).collect()
}

/// Whether a child of the process may have come and gone.
pub fn has_reaped_children(pid: Pid) -> bool {
    // Every process causes page faults, and this field adds up those of the reaped children.
    const CHILDREN_S_FAULTS: usize = 8;
    status_of(pid).is_none_or(|(_, fields)| fields.get(CHILDREN_S_FAULTS).is_none_or(|n| n != "0"))
}

/// The device of the process's controlling terminal, if that is a pseudo-terminal.
pub fn terminal_of(pid: Pid) -> Option<PathBuf> {
    const PSEUDO_TERMINALS: u64 = 136;
    let device = status_of(pid)?.1.get(4)?.parse().ok()?;
    (major(device) == PSEUDO_TERMINALS).then(|| format!("/dev/pts/{}", minor(device)).into())
}

/// A process's name, and the nine fields that follow it in `/proc/PID/stat`.
fn status_of(pid: Pid) -> Option<(String, Vec<String>)> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The name is in parentheses, and may itself hold any character.
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
    Some((name.to_owned(), rest.split(' ').take(9).map(str::to_owned).collect()))
}
