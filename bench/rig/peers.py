"""Servers on the desk's side of a `link`, and the commands that reach them from the phone's."""
import os
import secrets
import shlex
import shutil
import subprocess

from .probe import SHELL
from .system import Computer, environment, until

RELAY_PORT = 8443
# What a version manager or two cost a login shell.
PROFILE = "sleep 0.15\n"


def inside(side):
    return ["ip", "netns", "exec", os.environ[f"LINK_{side}_NS"]]


class Peer:
    """Has `shell` and, unless it moves no files, `fetch`. The link ends whatever is left running."""

    def __init__(self, directory):
        self.directory, self.env = directory, environment(directory)

    def serve(self, side, port, command, **env):
        with open(self.directory / f"{port}.log", "w") as log:
            process = subprocess.Popen(inside(side) + command, env=self.env | env,
                                       stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        listening = inside(side) + ["ss", "-Hltn", f"sport = {port}"]
        until(lambda: subprocess.check_output(listening), f"a server on port {port}")
        return process


class Ssh(Peer):
    def __init__(self, directory):
        super().__init__(directory)
        self.address = os.environ["LINK_DESK_ADDR"]
        for key in ("host", "user"):
            subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", directory / key], check=True)
        (directory / ".profile").write_text(PROFILE)
        (directory / "known_hosts").write_text(f"{self.address} " + (directory / "host.pub").read_text())
        (directory / "sshd_config").write_text(f"""
            ListenAddress {self.address}
            HostKey {directory}/host
            AuthorizedKeysFile {directory}/user.pub
            SetEnv HOME={directory} LC_ALL=C.UTF-8 HISTFILE={os.devnull}
            PasswordAuthentication no
            KbdInteractiveAuthentication no
            PermitUserRC no
            StrictModes no
            PidFile none
        """)
        (directory / "ssh_config").write_text(f"""
            IdentityFile {directory}/user
            IdentitiesOnly yes
            IdentityAgent none
            UserKnownHostsFile {directory}/known_hosts
            BatchMode yes
            LogLevel ERROR
        """)
        # Private mounts keep sshd's run directory and login records off the host.
        script = 'mount -t tmpfs none /run && mount -t tmpfs none /var/log && mkdir /run/sshd && exec "$@"'
        sshd = [shutil.which("sshd"), "-De", "-f", str(directory / "sshd_config")]
        self.serve("DESK", 22, ["unshare", "--mount", "sh", "-c", script, "sh", *sshd])
        self.ssh = ["ssh", "-F", str(directory / "ssh_config")]

    def shell(self):
        return inside("PHONE") + self.ssh + ["-t", self.address, *SHELL]

    def fetch(self, path):
        return inside("PHONE") + self.ssh + ["-C", self.address, "cat", shlex.quote(str(path))]


class Mosh(Ssh):
    fetch = None

    def shell(self):
        options = ["--predict=never", "--ssh", shlex.join(self.ssh)]
        return inside("PHONE") + ["mosh", *options, self.address, "--", *SHELL]


class Transom(Peer):
    """A relay, a daemon with a QUIC uplink to it, and a paired device that uses `transport`."""

    def __init__(self, directory, binaries, transport, device_side="PHONE"):
        super().__init__(directory)
        address, cert, key = os.environ["LINK_SERVER_ADDR"], directory / "cert.pem", directory / "key.pem"
        subprocess.run(
            [*"openssl req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1".split(),
             "-subj", "/CN=relay", "-addext", f"subjectAltName=IP:{address}",
             "-addext", "basicConstraints=critical,CA:FALSE", "-keyout", key, "-out", cert],
            check=True, stderr=subprocess.DEVNULL)
        relay, url = str(binaries / "transom-relay"), f"https://{address}:{RELAY_PORT}"
        secret = dict(TRANSOM_RELAY_SECRET=secrets.token_hex(16))
        options = ["--url", url, "--listen", f"{address}:{RELAY_PORT}", "--cert", cert, "--key", key]
        self.relay = self.serve("SERVER", RELAY_PORT, [relay, "serve", *options], **secret)
        invitation = subprocess.check_output([relay, "invite", "--url", url], env=secret, text=True)

        def computer(name, side, transport):
            return Computer(binaries, directory / name, inside(side), SSL_CERT_FILE=str(cert),
                            TRANSOM_TRANSPORT=transport)

        self.desk, device = computer("desk", "DESK", "quic"), computer("phone", device_side, transport)
        (self.desk.home / ".profile").write_text(PROFILE)
        self.desk.run("join", invitation.strip())
        self.desk.run("up")
        device.run("connect", self.desk.json("pair")["url"], "--as", "desk")
        self.env, self.remote = device.env, device.command + ["-m", "desk"]

    def shell(self):
        return self.remote + ["run", "--", *SHELL]

    def fetch(self, path):
        return self.remote + ["cat", str(path)]
