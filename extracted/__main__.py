"""Write the extracted C: Fiat-Crypto's functions for p and n, and the datapath kernels."""

from pathlib import Path

import click

from extracted.fiat import FiatError
from extracted.fiat.release import fetch_crate, import_release
from extracted.fiat.user_c import import_folder
from extracted.kernels.print_c import c_source
from tools.files import write_if_changed


@click.command(help=__doc__)
@click.argument("output", type=click.Path(path_type=Path))
@click.option(
    "--fiat-c",
    envvar="FIAT_C",
    type=click.Path(path_type=Path),
    help="A folder of C from Fiat-Crypto's generator, to use instead of the pinned release.",
)
def main(output: Path, fiat_c: Path | None) -> None:
    try:
        fiat = import_folder(fiat_c) if fiat_c else import_release(fetch_crate())
    except FiatError as error:
        raise click.ClickException(str(error)) from error
    for modulus, text in fiat.items():
        write_if_changed(output / f"fiat_{modulus}.c", text)
    write_if_changed(output / "kernels.c", c_source())
    write_if_changed(
        output / "k1_types.h", Path(__file__).with_name("k1_types.h").read_text(encoding="utf-8")
    )


if __name__ == "__main__":
    main()
