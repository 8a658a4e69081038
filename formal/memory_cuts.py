"""Yosys's commands that show a harness a memory's word, or make it arbitrary."""


def naming_words(memory: str) -> list[str]:
    """The output of a memory's one read port is then called `word`."""
    output = "t:$memrd* %co:+[DATA] w:* %i"
    return [f"cd {memory}", f"rename -enumerate -pattern word% {output}", "rename word0 word", "cd"]


def any_contents(*memories: str) -> list[str]:
    """The cuts after which they start with arbitrary words."""
    return [f"delete {memory}/t:$meminit*" for memory in memories]


def any_words(*memories: str) -> list[str]:
    """The cuts after which each read of them is arbitrary."""
    return [*any_contents(*memories), *(f"cutpoint {memory}/t:$memrd*" for memory in memories)]
