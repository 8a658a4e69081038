"""The C tree and the verifier's, against RFC 6962 built another way: level by level."""

import ctypes
import hashlib
import json
from ctypes import c_char, c_char_p, c_uint64, c_void_p

import pytest
from k1core import _abi
from k1core._log import chain, records, tree
from k1core._log.seals import Extent


def leaf(data):
    return hashlib.sha256(b"\0" + data).digest()


def by_levels(nodes):
    while len(nodes) > 1:
        pairs = zip(nodes[::2], nodes[1::2], strict=False)
        odd = nodes[-1:] if len(nodes) % 2 else []
        nodes = [hashlib.sha256(b"\1" + left + right).digest() for left, right in pairs] + odd
    return nodes[0] if nodes else hashlib.sha256().digest()


class CTree:
    GUARD = b"\xa5" * 64

    def __init__(self):
        self.library = chain.library()
        self.library.k1core_tree_add.restype = ctypes.c_bool
        # A pointer, the count and sixteen peaks; what follows must stay as it is.
        self.memory = ctypes.create_string_buffer(bytes(8 + 4 + 16 * 32) + self.GUARD)
        self.library.k1core_tree_start(self.memory, chain.sha256_callback)

    def add(self, node):
        return self.library.k1core_tree_add(self.memory, node)

    def root(self):
        root = ctypes.create_string_buffer(32)
        self.library.k1core_tree_root(self.memory, root)
        assert self.GUARD in self.memory.raw
        return root.raw


LEAVES = [leaf(number.to_bytes(4)) for number in range(records.MAX_BATCH_FRAMES)]


def test_every_small_tree_has_the_root_of_the_rfc():
    built = CTree()
    assert built.root() == by_levels([]) == records.EMPTY_ROOT
    for count in range(1, 131):
        assert built.add(LEAVES[count - 1])
        assert built.root() == tree.root(LEAVES[:count]) == by_levels(LEAVES[:count])


def test_an_odd_leaf_is_not_repeated():
    built = CTree()
    for name in (b"A", b"B", b"C"):
        built.add(leaf(name))
    three = built.root()
    built.add(leaf(b"C"))
    assert built.root() != three


def test_a_full_tree_refuses_more():
    built = CTree()
    assert all(map(built.add, LEAVES[:-1]))
    assert built.root() == by_levels(LEAVES[:-1])  # It has the most peaks.
    assert built.add(LEAVES[-1]) and not built.add(LEAVES[0])
    assert built.root() == by_levels(LEAVES)


@pytest.mark.parametrize("count", [1, 2, 3, 5, 7, 8, 13])
def test_a_path_holds_for_its_own_leaf_and_place_alone(count):
    leaves, root = LEAVES[:count], by_levels(LEAVES[:count])
    for index in range(count):
        path = tree.path(leaves, index)
        places = range(-2, count + 2)
        good = [at for at in places if tree.root_from_path(leaves[index], at, count, path) == root]
        assert good == [index]
        assert tree.root_from_path(LEAVES[-1], index, count, path) != root
        assert tree.root_from_path(leaves[index], index, count, [*path, root]) is None
        assert not path or tree.root_from_path(leaves[index], index, count, path[1:]) is None


class Writer(ctypes.Structure):
    Put = ctypes.CFUNCTYPE(None, c_void_p, c_char)
    _fields_ = (("context", c_void_p), ("put", Put))


def written_by_c(function, *arguments):
    text = bytearray()
    writer = Writer(None, Writer.Put(lambda _, byte: text.extend(byte)))
    getattr(chain.library(), f"k1core_log_write_{function}")(ctypes.byref(writer), *arguments)
    return bytes(text)


@pytest.mark.parametrize("number", [0, 9, 10, 999, 2**32, 10**15, records.MAX_NUMBER])
@pytest.mark.parametrize("name", ["a", 'q"uo\\te', "new\nline\x1f", "café/雪"])
def test_c_writes_a_frame_that_is_read_back(number, name):
    size = number % 1000
    frame = records.Frame(number, name, records.MAX_NUMBER - 2 * number, LEAVES[0], size)
    header = records.Header(2, bytes(16), "lines" if size else "files", 0, b"")
    hashed = (ctypes.c_uint8 * 32)(*frame.sha256)
    native = _abi.Frame(number, frame.time_us, name.encode(), len(name.encode()), hashed, size)
    line = written_by_c("frame", ctypes.byref(native))
    assert line.count(b"\n") == 1 and records.parse_record(json.loads(line), header) == frame


@pytest.mark.parametrize("framing", records.FRAMINGS)
@pytest.mark.parametrize("place", [(False, 0, 0), (True, 0, 0), (True, 7, 2**40)])
def test_c_writes_the_header_that_python_does(framing, place):
    size, key = 12 * (framing == "fixed"), bytes(range(65))
    header = records.Header(2, bytes(range(16)), framing, size, key, *place)
    log = chain.Chain(header, Extent())._log
    assert written_by_c("header", log, key) == records.line_of(header)


@pytest.mark.parametrize("version", [1, 2])
def test_c_resumes_a_log_in_the_format_of_its_last_seal(version):
    header, library = records.Header(version, bytes(16), "files", 0, b""), chain.library()
    last = records.Seal(3, 8, 4, LEAVES[0], LEAVES[1], b"")
    hashes = map(chain._Hash.from_buffer_copy, (last.root, last.previous, last.digest(header)))
    log, seal = (c_uint64 * library.k1core_log_size())(), _abi.Seal()
    library.k1core_log_start(log, chain.sha256_callback, header.id, 0)
    library.k1core_log_resume(log, _abi.Seal(3, 8, 4, *hashes))
    library.k1core_log_seal(log, seal)
    closing = records.Seal(4, 12, 0, records.EMPTY_ROOT, last.digest(header), b"")
    assert bytes(seal.digest) == closing.digest(header)


@pytest.mark.parametrize(
    ("length", "time", "fits"),
    [
        *[(0, 0, False), (4096, records.MAX_NUMBER, True), (4097, 0, False), (1, 2**53, False)],
        *[(1, -records.MAX_NUMBER, True), (1, -(2**53), False)],
    ],
)
def test_c_refuses_a_frame_that_no_verifier_would_read(length, time, fits):
    library = chain.library()
    log = (c_uint64 * library.k1core_log_size())()
    library.k1core_log_start(log, chain.sha256_callback, c_char_p(bytes(16)), 0)
    assert library.k1core_log_add(log, _abi.Frame(0, time, b"n" * length, length)) == fits
    seal = _abi.Seal()
    library.k1core_log_seal(log, seal)
    assert seal.count == fits
