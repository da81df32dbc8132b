"""A seccomp filter for the few system calls that would get around the sandbox's limits."""

import errno
import platform
import struct

from playproof.sandbox.refusal import refusal

# Each call's number on x86_64 and on aarch64.
_DENIED = {
    # These hold memory that belongs to no process and no mounted folder, which the watch would miss.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    "io_uring_setup": (425, 425),
    # The user's kernel keyring is inherited across namespaces.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
}
_PRLIMIT = (302, 261)
_AUDIT_ARCH = (0xC000003E, 0xC00000B7)
_MACHINES = ("x86_64", "aarch64")
_X32_CALLS = 0x40000000

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCH, _FIRST_ARGUMENT = 0, 4, 16
_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)
_DENY = (_RETURN, 0, 0, 0x00050000 | errno.ENOSYS)


def seccomp_filter() -> bytes:
    """A classic BPF program. An instruction is an operation, two counts to skip (if true, if false) and a value."""
    if platform.machine() not in _MACHINES:
        raise refusal(f"it doesn't support {platform.machine()}", "Use an x86_64 or aarch64 machine")
    machine = _MACHINES.index(platform.machine())
    program = [(_LOAD, 0, 0, _ARCH), (_IF_EQUAL, 1, 0, _AUDIT_ARCH[machine]), _DENY]
    program += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _X32_CALLS), _DENY]
    for numbers in _DENIED.values():
        program += [(_IF_EQUAL, 0, 1, numbers[machine]), _DENY]
    # A command may lower its own limits, but not those of the supervisor, which is process 1.
    program += [(_IF_EQUAL, 0, 3, _PRLIMIT[machine]), (_LOAD, 0, 0, _FIRST_ARGUMENT), (_IF_EQUAL, 0, 1, 1), _DENY]
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in [*program, _ALLOW])
