"""The one way in which harnesses and generators fill in a template."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from evidence import Json

if TYPE_CHECKING:
    import jinja2


@cache
def environment(folder: Path) -> "jinja2.Environment":
    import jinja2  # Not above, so that `make ip` can read the designs without any library.

    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )


def render(module_file: str, name: str, context: Json | None = None, /, **values: object) -> str:
    """The template is NAME.j2, in the folder `templates` beside the module."""
    folder = Path(module_file).with_name("templates")
    return environment(folder).get_template(f"{name}.j2").render(context or {}, **values)
