"""Ways for Linux to touch the isolated signer, each with the rule that must notice."""

from evidence.bugs import Bug

_MAILBOX = [
    (
        "a reset opens the lock",
        r"locked <= locked",
        "locked <= aresetn && locked",
        "the_lock_stays*",
    ),
    ("a reset reaches the enclave", r"aresetn \|\| locked", "aresetn", "reset_n_is_fixed*"),
    ("a second provisioning", r"writes && !locked", "writes", "provision*_is_fixed*"),
    ("any write locks", " && word == LOCK_WORD", "", "only_the_code_locks"),
    ("any number acknowledges", " && word == oldest", "", "only_an_acknowledgement_frees"),
    ("the key reads back", "default: rdata <= 32'd0", "default: rdata <= word", "reads_show_only*"),
    ("an unposted message shows", r"(araddr\[11\]) && irq", r"\1", "reads_show_only*"),
    (
        "the ARM writes a message",
        r"\(message_write &&",
        "((message_write || writes) &&",
        "only_the_e*",
    ),
]
MAILBOX = [Bug(text, "k1_mailbox.v", *edit) for text, *edit in _MAILBOX] + [
    Bug(
        "the ARM as the source",
        "k1_isolated.v",
        r"\.stream_tdata\(stream_tdata",
        ".stream_tdata(s_axi_wdata[7:0]",
        "stream_tdata_comes_from_its_pin",
    )
]

_ENCLAVE = [
    ("a path to the core", r"\.s_axi_wdata\(wdata", r"\g<0> | provision_data", "*signing core:*"),
    (
        "a path to the memory",
        r"\.write\(writes && region == RAM",
        r"\g<0> || provision",
        "*memory:*",
    ),
    ("a full mailbox stalls", r"ready <= reset_n && ends", r"\g<0> && has_room", "*its bus:*"),
    ("the key in the state", r"\{trap, told", r"\g<0> | provision_word[15:0]", "*mailbox:*"),
    ("the ARM restarts a frame", r"is_streaming <= locked", r"\g<0> && reset_n", "*are hashed:*"),
    ("a frame for the firmware", r"rdata <= digest_word", r"\g<0> ^ stream_tdata", "*their hash:*"),
]
ENCLAVE = [Bug(text, "k1_enclave.v", *edit) for text, *edit in _ENCLAVE] + [
    Bug(
        "a full queue stops the stream",
        "k1_frames.v",
        r"\.restart\(frame_ends",
        r"\g<0> && writes",
        "*pace is its own:*",
    )
]
