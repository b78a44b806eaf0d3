//! macOS.

use std::{
    env,
    ffi::{OsString, c_char, c_int},
    io,
    mem::MaybeUninit,
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
};

use nix::{
    libc,
    sys::socket::MsgFlags,
    unistd::{Pid, getsid},
};

use super::Process;

pub const UTF8_LOCALE: &str = "en_US.UTF-8";
pub const RECEIVE_FLAGS: MsgFlags = MsgFlags::empty();

pub fn state_directory(user_home: &Path) -> PathBuf {
    user_home.join("Library/Application Support")
}

/// The program that opens a link in the user's browser, if there is a screen to open it on.
pub fn link_opener() -> Option<&'static str> {
    env::var_os("SSH_CONNECTION").is_none().then_some("open")
}

/// After an upgrade this is the new program, so a holder must read an older daemon's launch.
pub fn own_executable() -> io::Result<PathBuf> {
    env::current_exe()
}

/// macOS has no subreaper: an orphan that also leaves the terminal's session can't be found.
pub fn become_holder() {}

/// The allocator here returns freed memory by itself.
pub fn trim_heap() {}

pub fn process(pid: Pid) -> Option<Process> {
    // SAFETY: this flavour fills a `proc_bsdinfo`.
    let info: libc::proc_bsdinfo = unsafe { pid_info(pid, libc::PROC_PIDTBSDINFO) }?;
    (info.pbi_status != libc::SZOMB).then_some(Process {
        pid,
        parent: Pid::from_raw(info.pbi_ppid as i32),
        session: getsid(Some(pid)).ok()?,
        foreground: Some(Pid::from_raw(info.e_tpgid as i32)).filter(|group| group.as_raw() > 0),
        name: until_nul(&info.pbi_comm).to_string_lossy().into_owned(),
    })
}

pub fn processes() -> Vec<Process> {
    // Process ids stay below 100,000.
    let mut pids = vec![0; 100_000];
    let bytes = size_of_val::<[c_int]>(&pids) as c_int;
    // SAFETY: the buffer is as long as stated.
    let count = unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), bytes) };
    pids.truncate(count.max(0) as usize);
    pids.into_iter().filter_map(|pid| process(Pid::from_raw(pid))).collect()
}

pub fn working_directory(pid: Pid) -> Option<PathBuf> {
    // SAFETY: this flavour fills a `proc_vnodepathinfo`.
    let info: libc::proc_vnodepathinfo = unsafe { pid_info(pid, libc::PROC_PIDVNODEPATHINFO) }?;
    Some(until_nul(info.pvi_cdir.vip_path.as_flattened()).into())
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
