//! The macOS side: mostly `libproc` and `sysctl`.

use std::{
    env,
    ffi::{OsString, c_char, c_int},
    io,
    mem::MaybeUninit,
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
    process::Command,
    ptr,
};

use nix::{
    libc,
    sys::socket::MsgFlags,
    unistd::{Pid, getsid},
};

use super::{Invocation, Process, procargs};

/// A UTF-8 locale that every installation has.
pub const UTF8_LOCALE: &str = "en_US.UTF-8";
/// The bytes of one line that the kernel keeps in line mode. It drops the rest.
pub const LONGEST_LINE: usize = 1021;
/// Keeps the computer awake while the command that follows runs. The display may sleep.
pub const SLEEP_INHIBITOR: &[&str] = &["caffeinate", "-i"];
/// The desktop has no lock of its own.
pub const DESKTOP_SLEEP_INHIBITOR: Option<&[&str]> = None;
/// Flags for `recvmsg`. macOS has none that makes received descriptors close-on-exec.
pub(crate) const RECEIVE_FLAGS: MsgFlags = MsgFlags::empty();

/// Where programs keep their state.
pub fn state_directory(user_home: &Path) -> PathBuf {
    user_home.join("Library/Application Support")
}

/// The program that opens a link in the user's browser, if there is a screen to open it on.
pub fn link_opener() -> Option<&'static str> {
    env::var_os("SSH_CONNECTION").is_none().then_some("open")
}

/// False while the computer runs on a battery. It can block.
pub fn is_on_mains() -> bool {
    let report = Command::new("/usr/bin/pmset").args(["-g", "ps"]).output();
    let report = report.map(|it| String::from_utf8_lossy(&it.stdout).into_owned());
    !report.is_ok_and(|it| it.contains("'Battery Power'") || it.contains("'UPS Power'"))
}

/// The path of this program. After an upgrade it leads to the new one, so a holder must understand
/// the `Launch` of an older daemon.
pub fn own_executable() -> io::Result<PathBuf> {
    env::current_exe()
}

/// Does nothing. macOS can't adopt orphans, so one that also leaves the terminal's session is lost.
pub fn become_holder() {}

/// Does nothing, since the allocator here returns freed memory by itself.
pub fn trim_heap() {}

/// Does nothing, for the same reason as [`trim_heap`].
pub fn release_large_allocations() {}

/// `None` if there is no such process, or it is a zombie.
pub fn process(pid: Pid) -> Option<Process> {
    // Only the short form is given for another user's process, such as `sudo`.
    // SAFETY: this flavour fills a `proc_bsdshortinfo`.
    let info: libc::proc_bsdshortinfo = unsafe { pid_info(pid, libc::PROC_PIDT_SHORTBSDINFO) }?;
    // SAFETY: this flavour fills a `proc_bsdinfo`.
    let full: Option<libc::proc_bsdinfo> = unsafe { pid_info(pid, libc::PROC_PIDTBSDINFO) };
    let foreground = full.map(|full| Pid::from_raw(full.e_tpgid as i32));
    (info.pbsi_status != libc::SZOMB).then_some(Process {
        pid,
        parent: Pid::from_raw(info.pbsi_ppid as i32),
        group: Pid::from_raw(info.pbsi_pgid as i32),
        session: getsid(Some(pid)).ok()?,
        foreground: foreground.filter(|group| group.as_raw() > 0),
        name: until_nul(&info.pbsi_comm).to_string_lossy().into_owned(),
    })
}

/// What the user calls the program. The kernel's name is that of a symbolic link's target, which
/// for some programs is only a version number.
pub(crate) fn program_name(process: Process) -> String {
    let name = arguments(process.pid).and_then(|block| procargs::program_name(&block));
    name.unwrap_or(process.name)
}

/// `None` for another user's process.
pub fn invocation(pid: Pid) -> Option<Invocation> {
    procargs::invocation(&arguments(pid)?)
}

/// Every process that this user can see.
pub fn processes() -> Vec<Process> {
    // Process ids stay below 100,000.
    let mut pids = vec![0; 100_000];
    let bytes = size_of_val::<[c_int]>(&pids) as c_int;
    // SAFETY: the buffer is as long as stated.
    let count = unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), bytes) };
    pids.truncate(count.max(0) as usize);
    pids.into_iter().filter_map(|pid| process(Pid::from_raw(pid))).collect()
}

/// `None` for another user's process.
pub fn working_directory(pid: Pid) -> Option<PathBuf> {
    // SAFETY: this flavour fills a `proc_vnodepathinfo`.
    let info: libc::proc_vnodepathinfo = unsafe { pid_info(pid, libc::PROC_PIDVNODEPATHINFO) }?;
    Some(until_nul(info.pvi_cdir.vip_path.as_flattened()).into())
}

/// The process's first 64 children.
pub(crate) fn children(pid: Pid) -> Vec<Pid> {
    let mut pids: [c_int; 64] = [0; 64];
    let bytes = size_of_val(&pids) as c_int;
    // SAFETY: the buffer is as long as stated.
    unsafe { libc::proc_listchildpids(pid.as_raw(), pids.as_mut_ptr().cast(), bytes) };
    pids.into_iter().take_while(|&child| child > 0).map(Pid::from_raw).collect()
}

/// Whether a child of the process may have come and gone. That is never ruled out here.
pub fn has_reaped_children(_: Pid) -> bool {
    true
}

/// The process's `KERN_PROCARGS2` block. `None` for another user's process.
fn arguments(pid: Pid) -> Option<Vec<u8>> {
    // A buffer that is too small gets the block's end, and the name is at its start.
    // SAFETY: it has no preconditions.
    let mut size = usize::try_from(unsafe { libc::sysconf(libc::_SC_ARG_MAX) }).ok()?;
    let mut block = vec![0_u8; size];
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.as_raw()];
    // SAFETY: the name and the buffer are as long as stated, and no new value is given.
    let status = unsafe {
        libc::sysctl(name.as_mut_ptr(), 3, block.as_mut_ptr().cast(), &mut size, ptr::null_mut(), 0)
    };
    block.truncate(size);
    (status == 0).then_some(block)
}

/// The device of the process's controlling terminal, if that is a pseudo-terminal.
pub fn terminal_of(pid: Pid) -> Option<PathBuf> {
    // SAFETY: this flavour fills a `proc_bsdinfo`.
    let info: libc::proc_bsdinfo = unsafe { pid_info(pid, libc::PROC_PIDTBSDINFO) }?;
    let path = PathBuf::from(format!("/dev/ttys{:03}", libc::minor(info.e_tdev as libc::dev_t)));
    let device = nix::sys::stat::stat(&path).ok()?.st_rdev;
    (device as u32 == info.e_tdev).then_some(path)
}

/// # Safety
/// `T` must be the structure that `flavour` fills.
unsafe fn pid_info<T>(pid: Pid, flavour: c_int) -> Option<T> {
    let (mut info, size) = (MaybeUninit::<T>::uninit(), size_of::<T>() as c_int);
    // SAFETY: the buffer is as long as stated, and is read only if all of it was filled.
    unsafe {
        let filled = libc::proc_pidinfo(pid.as_raw(), flavour, 0, info.as_mut_ptr().cast(), size);
        (filled == size).then(|| info.assume_init())
    }
}

fn until_nul(text: &[c_char]) -> OsString {
    OsString::from_vec(text.iter().map(|&c| c as u8).take_while(|&byte| byte != 0).collect())
}
