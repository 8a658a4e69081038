"""The UIO and mapped-memory transports, with real processes and threads on the stand-in board."""

import os
import signal
import subprocess
import threading
from pathlib import Path

import pytest

from tests import reference
from tests.host.registers import DRIVER, R, command
from tests.host.standin.board import GATE, MANAGER, RESETS, SHIFTERS, TREE
from tests.reference import to_bytes

UIO, MEM = "uio:/dev/uio0", "mem:0x43c00000"


@pytest.fixture(autouse=True)
def design(board):
    board.start_design()


@pytest.fixture(scope="session")
def threads_program(tmp_path_factory):
    program = tmp_path_factory.mktemp("threads") / "threads"
    linux = DRIVER.with_name("linux")
    sources = [Path(__file__).parent / "standin/threads.c", *DRIVER.glob("*.c"), *linux.glob("*.c")]
    options = ["-O2", "-Wall", "-Wextra", "-Werror", "-pthread", f"-I{DRIVER}", f"-I{linux}"]
    subprocess.run(["gcc", *options, "-o", program, *sources], check=True)
    return program


def load(d, name="key"):
    return f"{name} = core.load_key({to_bytes(d)!r})"


def signature(name="key"):
    return f"tuple(vars({name}.sign((2).to_bytes(32))).values())"


def signal_at(board, victim, number, target, word=None):
    """Sends the signal while the victim waits for the end of that access."""
    sent = threading.Event()

    def on_access(process, offset, value):
        if (process, offset) == (victim, target) and word in (None, value) and not sent.is_set():
            os.kill(victim, number)
            sent.set()

    board.on_access = on_access
    return sent


@pytest.mark.parametrize("device", [UIO, MEM])
def test_the_command_signs_on_the_rtl(board, cli, openssl, device):
    openssl("ecparam -name secp256k1 -genkey -out key.pem")
    Path("message").write_text("on a board")
    cli(f"sign --device {device} --key key.pem -o sig message")
    openssl("dgst -sha256 -prverify key.pem -signature sig message")
    assert (board.interrupts > 0) == (device == UIO)
    assert board.loaded_slots() == 0


def test_a_lost_interrupt_only_costs_time(board, cli):
    board.wired = False
    (board.root / "dev/k1core").symlink_to("uio0")
    cli("selftest --device uio:/dev/k1core")


def test_processes_and_threads_on_both_transports_get_their_own_answers(board, user):
    users = [user(UIO), user(MEM)]
    for first, process in zip((1, 11), users, strict=True):
        process.start(f"""
from concurrent.futures import ThreadPoolExecutor
def work(d):
    with (core if d % 2 else k1core.open({MEM!r})).load_key(d.to_bytes(32)) as key:
        return [{signature()} for _ in range(4)]
result = list(ThreadPoolExecutor(2).map(work, [{first}, {first + 1}]))
""")
    for first, process in zip((1, 11), users, strict=True):
        assert process.finish() == [[reference.sign(d, 2)] * 4 for d in (first, first + 1)]
    assert board.loaded_slots() == 0


@pytest.mark.parametrize("device", [UIO, MEM])
def test_threads_and_a_fork_in_c(board, threads_program, device):
    lines = subprocess.check_output([threads_program, board.root, device, "0"], timeout=600).split()
    pairs = [b"".join(map(to_bytes, reference.sign(d, 2)[:2])) for d in range(1, 5)]
    assert [line.decode() for line in lines] == [pair.hex() for pair in pairs]


def test_a_stopped_process_keeps_its_turn_and_others_give_up(board, user, threads_program):
    holder = user(UIO)
    stopped = signal_at(board, holder.child.pid, signal.SIGSTOP, R.REG_SLOTS)
    holder.start("result = core.info().free_slots")
    assert stopped.wait(600)
    result = subprocess.run([threads_program, board.root, MEM, "20"], capture_output=True)
    assert (result.returncode, result.stderr) == (3, b"the core could not be locked\n")
    holder.child.send_signal(signal.SIGCONT)
    assert holder.finish() == 4


def test_only_a_dead_process_s_slots_are_wiped_and_reused(board, user):
    survivor, victim = user(UIO), user(MEM)
    survivor.do(load(1))
    victim.do("; ".join(load(d, f"key{d}") for d in (2, 3, 4)))
    assert "NoFreeSlotError" in survivor.value("core.load_key(b'5' * 32)")
    victim.kill()
    assert board.loaded_slots() == 0b1111
    survivor.do(load(5, "second"))
    assert board.loaded_slots() == 0b0011
    assert survivor.value(signature()) == reference.sign(1, 2)
    assert survivor.value(signature("second")) == reference.sign(5, 2)


@pytest.mark.parametrize(
    ("statement", "offset", "word"),
    [
        (load(7), R.REG_KEY + 12, None),
        (load(7), R.REG_COMMAND, None),
        ("key.sign(bytes(32))", R.REG_COMMAND, command("SIGN")),
        (f"key.exchange({reference.G!r})", R.REG_RESULT_0, None),
    ],
    ids=["half a key", "loading", "signing", "reading a secret"],
)
def test_opening_the_core_wipes_what_a_killed_process_left(board, user, statement, offset, word):
    victim = user(UIO)
    victim.do(load(6))
    signal_at(board, victim.child.pid, signal.SIGKILL, offset, word)
    victim.start(statement)
    assert victim.child.wait(600) == -signal.SIGKILL
    heir = user(MEM)
    with board.lock:
        bus = board.core.bus
        assert (bus.read(R.REG_SLOTS), bus.read(R.REG_STATUS), *bus.results()) == (0, 0, 0, 0)
        for at in range(16, 32, 4):
            bus.write(R.REG_KEY + at, 1)
        assert bus.run(command("LOAD_KEY")) == R.OUTCOME_KEY_INCOMPLETE
    assert heir.value("core.info().free_slots") == 4


def test_a_key_that_was_loaded_some_other_way_is_left_alone(board, user):
    board.core.bus.load(9, slot=2)
    assert user(MEM).value("core.info().free_slots") == 3


def test_a_child_can_neither_use_nor_erase_its_parent_s_key(board, user):
    parent = user(UIO)
    parent.do(load(1))
    parent.start(f"""
if os.fork() == 0:
    try:
        key.sign(bytes(32))
    except k1core.ClosedError:
        key.erase()
        core.close()
        sys.exit(k1core.open({MEM!r}).info().free_slots)
result = os.waitstatus_to_exitcode(os.wait()[1])
""")
    assert parent.finish() == 3
    assert parent.value(signature()) == reference.sign(1, 2)


def test_a_child_that_outlives_its_parent_keeps_no_lock_alive(board, user):
    parent = user(UIO)
    parent.do(load(1))
    parent.do("import signal\nif (child := os.fork()) == 0: signal.pause()")
    child = parent.value("child")
    try:
        signal_at(board, parent.child.pid, signal.SIGKILL, R.REG_COMMAND)
        parent.start("key.sign(bytes(32))")
        parent.child.wait(600)
        assert user(MEM).value("core.info().free_slots") == 4
    finally:
        os.kill(child, signal.SIGKILL)


def test_a_handle_that_outlives_a_reset_names_no_other_key(board, user):
    old, new = user(UIO), user(MEM)
    old.do(load(1))
    board.reset_core()
    new.do(load(2))
    old.do(load(3, "second"))
    assert "core was reset" in old.value(signature())
    old.do("key.erase()")
    assert new.value(signature()) == reference.sign(2, 2)
    assert old.value(signature("second")) == reference.sign(3, 2)
    assert old.value("core.info().free_slots") == 2


def test_a_core_that_was_reset_is_tested_again(board, user):
    process = user(UIO)
    process.do(load(1))
    board.reset_core()
    board.on_access = lambda _, offset, value: value ^ (offset == R.REG_RESULT_1)
    assert "wrong answer" in process.value("core.load_key(b'5' * 32)")


def test_a_deleted_lock_file_stops_those_who_held_it(board, user):
    process = user(MEM)
    (board.root / "run/k1core/43c00000.lock").unlink()
    assert "could not be locked" in process.value("core.info()")


@pytest.mark.parametrize(
    ("device", "files", "registers", "cause"),
    [
        (MEM, {f"{TREE}/compatible": b"another,chip\0"}, {}, "not a Zynq-7000"),
        (MEM, {f"{MANAGER}/state": b"unknown\n"}, {}, "no design is loaded"),
        (UIO, {f"{MANAGER}/state": b"write error\n"}, {}, "'write error'"),
        (MEM, {}, {GATE: 1}, "clock is stopped"),
        (MEM, {}, {RESETS: 1}, "held in reset"),
        (MEM, {}, {SHIFTERS: 0xA}, "level shifters"),
        (UIO, {"sys/class/uio/uio0/maps/map0/size": b"0x100\n"}, {}, "under 4096 bytes"),
        (UIO, {"run/k1core": b""}, {}, "/run/k1core/fabric.lock: Not a directory"),
        ("uio:/dev/uio1", {}, {}, "No such file"),
        ("uio:/dev/mem", {}, {}, "not a UIO device"),
    ],
)
def test_a_core_that_might_not_answer_is_not_touched(board, cli, device, files, registers, cause):
    for name, content in files.items():
        board.put(name, content)
    board.slcr |= registers
    assert cause in cli(f"info --device {device}", status=3).stderr.decode()
    assert board.accesses == 0


@pytest.mark.parametrize(
    "device",
    ["uio:", "mem:", "mem:0x", "mem:43c00000", "mem:0x43c00004", "mem:0x1000", "mem:0x143c00000"],
)
def test_malformed_names(cli, device):
    assert device in cli(f"info --device {device}", status=2).stderr.decode()
