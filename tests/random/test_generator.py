"""The generator against a model, with a scripted noise source and clock."""

import ctypes
import random
from ctypes import POINTER, byref, c_bool, c_size_t, c_uint16, c_uint32, c_uint64, c_void_p

import pytest
from k1core._abi import Status
from k1core._transports import Simulator

from tests import reference
from tests.random.model import Model

OK, ARGUMENT, NO_FREE_SLOT = Status.OK, Status.ERROR_ARGUMENT, Status.ERROR_NO_FREE_SLOT
NO_SEED, NOISE, SEED_STORE = Status.ERROR_NO_SEED, Status.ERROR_NOISE, Status.ERROR_SEED_STORE
SEED = bytes(range(32))


class Options(ctypes.Structure):
    Sample = ctypes.CFUNCTYPE(c_bool, c_void_p, POINTER(c_uint16))
    Clock = ctypes.CFUNCTYPE(c_uint64, c_void_p)
    _fields_ = (
        *(("context", c_void_p), ("sample", Sample), ("microseconds", Clock)),
        *(("credit_eighths", c_uint32), ("reseed_microseconds", c_uint64)),
        ("reseed_bytes", c_uint32),
    )


class Store(ctypes.Structure):
    Call = ctypes.CFUNCTYPE(c_bool, c_void_p, c_void_p)
    _fields_ = (("context", c_void_p), ("load", Call), ("replace", Call))


class Generator:
    """`source` gives the next sample, or None."""

    def __init__(self, library, **settings):
        self.library, self.now, self.samples = library, 5, []
        noise = random.Random(0)
        self.source = lambda: noise.getrandbits(16)
        callbacks = Options.Sample(self._sample), Options.Clock(lambda _: self.now)
        self.options = Options(None, *callbacks, **settings)
        self.memory = ctypes.create_string_buffer(library.generator_bytes())
        self.model = Model()

    def _sample(self, _, place):
        if (value := self.source()) is not None:
            place[0] = value
            self.samples.append(value)
        return value is not None

    def start(self, seed=SEED):
        return self.library.k1core_random_start(self.memory, byref(self.options), seed)

    def boot(self, stored, *, writable=True):
        """`stored` is a list, which holds the seed if there is one."""

        def load(_, place):
            return bool(stored and ctypes.memmove(place, stored[0], 32))

        def replace(_, seed):
            if writable:
                stored[:] = [ctypes.string_at(seed, 32)]
            return writable

        store = Store(None, Store.Call(load), Store.Call(replace))
        return self.library.k1core_random_boot(self.memory, byref(self.options), byref(store))

    def read(self, length, status=OK):
        output = ctypes.create_string_buffer(b"\xee" * length, length)
        assert self.library.k1core_random_read(self.memory, output, c_size_t(length)) == status
        return output.raw

    def expect_reseed(self, count, seed=b""):
        assert len(self.samples) >= count
        self.model.reseed(self.samples[:count], seed)
        del self.samples[:count]


@pytest.fixture
def started(library):
    def start(**settings):
        generator = Generator(library, **settings)
        assert generator.start() == OK
        generator.expect_reseed(1024, SEED)
        return generator

    return start


def test_it_gives_chacha20_and_forgets_each_key(started):
    generator = started()
    for length in (1, 31, 32, 33, 64, 1000):
        old_key = generator.model.key
        assert old_key in generator.memory.raw
        assert generator.read(length) == generator.model.read(length)
        assert old_key not in generator.memory.raw
    assert generator.samples == []
    generator.library.k1core_random_stop(generator.memory)
    assert not any(generator.memory.raw)
    assert generator.read(8, NO_SEED) == bytes(8)


@pytest.mark.parametrize(("settings", "limit"), [({}, 65536), ({"reseed_bytes": 100}, 100)])
def test_it_reseeds_by_volume_even_inside_one_read(started, settings, limit):
    generator = started(**settings)
    output, expected = generator.read(2 * limit + 1), generator.model.read(limit)
    for length in (limit, 1):
        generator.expect_reseed(512)
        expected += generator.model.read(length)
    assert output == expected and generator.samples == []


@pytest.mark.parametrize(("settings", "age"), [({}, 60 * 10**6), ({"reseed_microseconds": 9}, 9)])
def test_it_reseeds_by_time_and_when_the_clock_goes_back(started, settings, age):
    generator = started(**settings)
    for step, reseeds in ((age - 1, False), (1, True), (age - 1, False), (-age, True)):
        generator.now += step
        output = generator.read(16)
        if reseeds:
            generator.expect_reseed(512)
        assert output == generator.model.read(16) and generator.samples == []


def test_a_later_seed_is_mixed_in(started):
    generator = started()
    assert generator.library.k1core_random_reseed(generator.memory, SEED[::-1]) == OK
    generator.expect_reseed(512, SEED[::-1])
    assert generator.read(32) == generator.model.read(32)


def test_samples_have_no_credit_by_default(library):
    generator = Generator(library)
    assert generator.start(seed=None) == NO_SEED
    assert generator.read(8, NO_SEED) == bytes(8)
    assert Generator(library, credit_eighths=3).start() == ARGUMENT


@pytest.mark.parametrize(("eighths", "count"), [(1, 2560), (8, 1024)])
def test_credited_samples_can_stand_for_the_seed(library, eighths, count):
    generator = Generator(library, credit_eighths=eighths)
    assert generator.start(seed=None) == OK
    generator.expect_reseed(count)
    assert generator.read(32) == generator.model.read(32) and generator.samples == []


def mostly_one_value():
    count = iter(range(10**6))
    return lambda: 9 if (at := next(count)) % 10 != 9 else 100 + at


@pytest.mark.parametrize("broken", [lambda: lambda: 0x9C40, lambda: lambda: None, mostly_one_value])
def test_a_broken_source_gives_nothing_until_it_passes_the_start_up_test(library, started, broken):
    at_start, later = Generator(library), started(reseed_bytes=10)
    for generator in (at_start, later):
        healthy, generator.source = generator.source, broken()
        assert generator is later or generator.start() == NOISE
        for _ in range(2):
            assert generator.read(30, NOISE) == bytes(30)
        assert library.k1core_random_reseed(generator.memory, SEED) == NOISE
        generator.source, generator.samples = healthy, []
        assert any(generator.read(8)) and len(generator.samples) == 1024


def test_a_generator_that_recovers_still_depends_on_its_seed(library):
    outputs = set()
    for seed in (SEED, SEED[::-1]):
        generator = Generator(library)
        healthy, generator.source = generator.source, lambda: None
        assert generator.start(seed) == NOISE
        generator.source = healthy
        outputs.add(generator.read(32))
    assert len(outputs) == 2


def test_a_wiped_key_gives_no_output_even_if_all_else_is_intact(started):
    generator = started()
    at = generator.memory.raw.index(generator.model.key)
    generator.memory[at : at + 32] = bytes(32)
    assert generator.read(32, NO_SEED) == bytes(32)
    assert generator.library.k1core_random_reseed(generator.memory, None) == NO_SEED


@pytest.mark.parametrize("blank", [b"\0", b"\xff"])
def test_blank_memory_is_no_seed(library, blank):
    assert Generator(library).start(blank * 32) == NO_SEED


def test_each_boot_replaces_the_seed_before_it_gives_anything(library):
    stored, outputs = [SEED], set()
    for _ in range(3):
        generator, (seed,) = Generator(library), stored
        assert generator.boot(stored) == OK
        generator.expect_reseed(1024, seed)
        assert stored == [generator.model.read(32)]
        outputs.add(generator.read(32))
    assert len(outputs) == 3


def test_a_boot_that_fails_never_recovers(library):
    empty, read_only, silent = (Generator(library) for _ in range(3))
    healthy, silent.source = silent.source, lambda: None
    assert empty.boot([]) == NO_SEED
    assert read_only.boot([SEED], writable=False) == SEED_STORE
    assert silent.boot([SEED]) == NOISE
    silent.source = healthy
    for generator in (empty, read_only, silent):
        assert generator.read(8, NO_SEED) == bytes(8) and not any(generator.memory.raw)


def test_it_makes_keys_in_the_core(library, started):
    generator, simulator = started(), Simulator()
    device = (c_uint64 * library.k1core_device_size())()
    assert library.k1core_init(device, c_void_p(simulator.address)) == OK
    key, point, secret = (ctypes.create_string_buffer(size) for size in (8, 65, 32))
    for wanted in (secret, None, secret, None):
        assert library.k1core_random_load_key(generator.memory, device, key, wanted, 1) == OK
        expected = generator.model.read(32)
        assert library.k1core_public_key(device, point, key) == OK
        assert point.raw == reference.public_key(int.from_bytes(expected))
        assert wanted is None or secret.raw == expected
    assert library.k1core_random_load_key(generator.memory, device, key, secret, 1) == NO_FREE_SLOT
    assert secret.raw == bytes(32)
    simulator.close()
