"""Taking a process's freedoms away, for good, before it runs a student's code. Linux only.

Landlock decides which files it may touch. A seccomp filter refuses other system calls, and asks the
warden before each signal and each new process. Newer kernels could guard signals with Landlock, but
one way for all means that a grade doesn't depend on the kernel.
"""

import contextlib
import ctypes
import errno
import os
import struct
import subprocess
import sys
from functools import cache
from pathlib import Path

from workshop.sandbox.readable import READ_DIR, READ_FILE, Rule

if sys.platform == "linux":
    import resource

NOBODY = 65534
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 36, 38

# Landlock's system calls have these numbers on every architecture.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
WRITE_FILE, TRUNCATE = 2, 1 << 14

ALLOW, ASK_WARDEN, FAIL_WITH = 0x7FFF0000, 0x7FC00000, 0x00050000
NOT_EQUAL, MASKED_EQUAL = 1, 7
REFUSED_CALLS = """
    socket connect bind listen io_uring_setup
    setsid setpgid unshare setns
    shmget shmat shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl
    mq_open mq_unlink add_key keyctl request_key memfd_create
    ptrace process_vm_readv process_vm_writev pidfd_getfd perf_event_open bpf userfaultfd syslog
    setpriority ioprio_set sched_setscheduler sched_setparam sched_setattr
    truncate fallocate inotify_add_watch fanotify_init"""
SIGNAL_CALLS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"  # each names its target first
# Landlock doesn't guard a file's mode, owner or times. These do nothing, so that copying works.
IGNORED_CALLS = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"""
# By number, as libseccomp may not know them yet: pidfd_send_signal, openat2, fchmodat2, setxattrat,
# removexattrat and file_setattr. Callers fall back on the older calls.
UNAVAILABLE_CALLS = [424, 437, 452, 463, 466, 469]


class Comparison(ctypes.Structure):
    _fields_ = [
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("first", ctypes.c_uint64),
        ("second", ctypes.c_uint64),
    ]


def obstacle() -> str:
    """Say why this system can't confine student code, or return "" if it can."""
    if sys.platform != "linux":
        return "confinement needs Linux"
    if not landlock_version():
        return "this kernel has no Landlock (it came with Linux 5.13), or a container blocks it"
    if not _libseccomp():
        return "the library libseccomp2 is not installed"
    return _trial()


@cache
def _trial() -> str:
    """Confine a throwaway process: some kernels have the parts, and still refuse."""
    trial = subprocess.run([sys.executable, "-P", "-m", __name__], capture_output=True, text=True)
    return (trial.stderr.splitlines() or ["a trial failed"])[-1] if trial.returncode else ""


def landlock_version() -> int:
    return max(0, _libc().syscall(CREATE_RULESET, None, 0, 1))


def prctl(option: int, value: int) -> None:
    _checked(_libc().prctl(option, value, 0, 0, 0))


def limit_resources(memory: int, disk: int) -> None:
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for kind, most in [
        (resource.RLIMIT_AS, in_use + memory),
        (resource.RLIMIT_FSIZE, disk),
        (resource.RLIMIT_NOFILE, 256),
        (resource.RLIMIT_CORE, 0),
    ]:
        hard = resource.getrlimit(kind)[1]
        most = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(kind, (most, most))


def confine(scratch: Path, readable: list[Rule], landlock: int) -> int:
    """Confine this process. Returns the descriptor on which the kernel asks the warden."""
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    _restrict_files(scratch, readable, landlock)
    no_capabilities = struct.pack("Ii", 0x20080522, 0), bytes(24)
    _checked(_libc().capset(*no_capabilities))  # root is now an ordinary user
    return _filter_calls()


def become_nobody(scratch: Path, readable: list[Rule], landlock: int, tasks: int) -> int | None:
    """In a container that is ours alone, rely on file modes, and add what else the kernel has."""
    for path in [scratch, *scratch.rglob("*")]:
        os.lchown(path, NOBODY, NOBODY)
    resource.setrlimit(resource.RLIMIT_NPROC, (4 * tasks, 4 * tasks))
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    if landlock:
        _restrict_files(scratch, readable, landlock)
    with contextlib.suppress(OSError):
        return _filter_calls() if _libseccomp() else None
    return None


@cache
def call_numbers(calls: str) -> list[int]:
    seccomp = _libseccomp()
    assert seccomp is not None
    return [seccomp.seccomp_syscall_resolve_name(name) for name in calls.encode().split()]


def _restrict_files(scratch: Path, readable: list[Rule], version: int) -> None:
    everything = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(version, 16)) - 1
    handled = struct.pack("Q", everything)
    ruleset = _checked(_libc().syscall(CREATE_RULESET, handled, len(handled), 0))
    own = [
        *((str(folder), everything) for folder in scratch.iterdir()),
        (os.devnull, (READ_FILE | WRITE_FILE | TRUNCATE) & everything),
        ("/proc/self", READ_FILE | READ_DIR),
    ]
    for path, rights in readable + own:
        with contextlib.suppress(FileNotFoundError, PermissionError):
            descriptor = os.open(path, os.O_PATH)
            _checked(
                _libc().syscall(ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0)
            )
            os.close(descriptor)
    _checked(_libc().syscall(RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def _filter_calls() -> int:
    seccomp = _libseccomp()
    assert seccomp is not None
    rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))

    def add(action: int, calls: str | int, *conditions: tuple[int, int, int, int]) -> None:
        array = (Comparison * len(conditions))(*(Comparison(*each) for each in conditions))
        for call in call_numbers(calls) if isinstance(calls, str) else [calls]:
            if seccomp.seccomp_rule_add_array(rules, action, call, len(conditions), array) < 0:
                raise OSError(f"seccomp can't filter {calls}")

    refuse, low_bits = FAIL_WITH | errno.EPERM, 0xFFFFFFFF
    add(refuse, REFUSED_CALLS)
    add(FAIL_WITH | 0, IGNORED_CALLS)
    for number in UNAVAILABLE_CALLS:
        add(FAIL_WITH | errno.ENOSYS, number)
    add(ASK_WARDEN, "clone clone3 fork vfork")
    add(refuse, "prlimit64 sched_setaffinity", (0, NOT_EQUAL, 0, 0))  # on other processes
    for datagrams in (2, 3):  # a pair of these could still write to any socket's path
        add(refuse, "socketpair", (1, MASKED_EQUAL, 0xF, datagrams))
    for call, flags in [("open", 1), ("openat", 2)]:  # before Linux 6.2, this empties any file
        add(refuse, call, (flags, MASKED_EQUAL, os.O_ACCMODE | os.O_TRUNC, os.O_TRUNC))
    add(ASK_WARDEN, SIGNAL_CALLS, (0, NOT_EQUAL, os.getpid(), 0))
    for call, command in [("fcntl", 8), ("fcntl", 15), ("ioctl", 0x8901), ("ioctl", 0x8902)]:
        add(refuse, call, (1, MASKED_EQUAL, low_bits, command))  # each names SIGIO's target
    if seccomp.seccomp_load(rules) < 0:
        raise OSError(
            "the kernel refused the seccomp filter. Under WSL 2, set networkingMode=NAT in "
            ".wslconfig: mirrored networking holds the one seccomp listener"
        )
    return seccomp.seccomp_notify_fd(rules)


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


@cache
def _libseccomp() -> ctypes.CDLL | None:
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        return None
    library.seccomp_init.restype = ctypes.c_void_p
    return library


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


if __name__ == "__main__":
    confine(Path("/usr"), [], landlock_version())
