from tests.extraction.conftest import extract, generated

__all__ = ["extract", "generated"]
