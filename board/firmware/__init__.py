"""Cross-compile the bare-metal example, and what it uses of host/, for the Zynq's Cortex-A9."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bluespec.regmap import WINDOW_BYTES
from board.design import CORE_ADDRESS

HERE = Path(__file__).parent
PARTS = [HERE.parents[1] / "host" / part for part in ("driver", "log", "random")]

# The last 64 KiB of on-chip memory. The rest lies low after reset, and high under U-Boot.
ON_CHIP_MEMORY = 0xFFFF_0000
GP_PORTS = range(0x4000_0000, 0xC000_0000)
# Where the seed's two sectors may begin: after the boot header's, within three bytes of address.
SEED_ADDRESSES = range(0x4_0000, 0xFC_0000, 0x4_0000)

# The floating-point unit may be off, and with the MMU off an unaligned access faults. Thumb is
# for the size. With -meabi gnu the compiler calls memcpy and memset, and no variants of them.
TARGET = [
    *("--target=armv7a-none-eabi", "-mcpu=cortex-a9", "-mthumb"),
    *("-mfloat-abi=soft", "-mno-unaligned-access", "-meabi", "gnu"),
]
WARNINGS = [
    *("-Werror", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion"),
    *("-Wshadow", "-Wcast-qual", "-Wundef", "-Wvla"),
]
C_OPTIONS = ["-std=c99", "-ffreestanding", *WARNINGS, "-Wmissing-prototypes", "-Wstrict-prototypes"]


def mbedtls_source() -> Path:
    """tools/toolchain/run.sh names it."""
    return Path(os.environ["K1CORE_MBEDTLS"])


@dataclass(frozen=True)
class Settings:
    uart: int = 0
    load_address: int = ON_CHIP_MEMORY
    core_address: int = CORE_ADDRESS
    seed_address: int = SEED_ADDRESSES[-1]

    def __post_init__(self) -> None:
        if self.uart not in (0, 1):
            raise ValueError("the UART must be 0 or 1")
        if self.load_address not in range(0, 2**32, 32) or self.load_address in GP_PORTS:
            raise ValueError("the load address must be in memory, at a multiple of 32")
        if self.core_address not in GP_PORTS[::WINDOW_BYTES]:
            raise ValueError(
                f"the core's address must be a multiple of {WINDOW_BYTES:#x}, "
                f"from {GP_PORTS.start:#x} and below {GP_PORTS.stop:#x}"
            )
        if self.seed_address not in SEED_ADDRESSES:
            raise ValueError(
                f"the seed's address must be a multiple of {SEED_ADDRESSES.step:#x}, "
                f"from {SEED_ADDRESSES[0]:#x} to {SEED_ADDRESSES[-1]:#x}"
            )

    @property
    def preprocessor_options(self) -> list[str]:
        return [
            *(f"-I{folder}" for folder in (*PARTS, HERE / "library")),
            f"-isystem{mbedtls_source() / 'include'}",
            '-DMBEDTLS_CONFIG_FILE="firmware_mbedtls_config.h"',
            "-DK1CORE_MINIMAL",
            "-DK1CORE_TREE_HEIGHT=2u",
            f"-DFIRMWARE_UART={self.uart}u",
            f"-DFIRMWARE_CORE_ADDRESS={self.core_address:#x}u",
            f"-DFIRMWARE_SEED_ADDRESS={self.seed_address:#x}u",
        ]


def build(folder: Path, settings: Settings, source: Path = HERE) -> tuple[Path, Path]:
    """Gives the ELF file and the raw image, which is to be loaded and entered at one address."""
    folder.mkdir(parents=True, exist_ok=True)
    elf, image = folder / "firmware.elf", folder / "firmware.bin"
    for stale in (elf, image):
        stale.unlink(missing_ok=True)
    compiler = [
        *("clang", *TARGET, *settings.preprocessor_options, "-Oz", "-g", "-nostdlibinc"),
        *("-flto", "-fomit-frame-pointer", "-moutline", "-ffunction-sections", "-fdata-sections"),
    ]
    # Mbed TLS is not held to this project's warnings.
    borrowed = [folder / "chacha20.o", folder / "sha256.o"]
    for product in borrowed:
        theirs = mbedtls_source() / "library" / f"{product.stem}.c"
        subprocess.run([*compiler, "-ffreestanding", "-c", theirs, "-o", product], check=True)
    own = [path for part in (source, *PARTS) for path in sorted(part.glob("*.c"))]
    subprocess.run(
        [
            *(*compiler, *C_OPTIONS, "-nostdlib"),
            *("-fuse-ld=lld", "-Wl,--gc-sections,--fatal-warnings,--nmagic,-O2,-mllvm,-meabi=gnu"),
            # What is lifted out of a loop needs registers, and saving those takes room.
            "-Wl,-mllvm,-disable-licm-promotion,-mllvm,-disable-machine-licm",
            f"-Wl,--defsym=load_address={settings.load_address:#x}",
            f"-T{source / 'firmware.ld'}",
            *map(str, (source / "start.S", *own, *borrowed, "-o", elf)),
        ],
        check=True,
    )
    subprocess.run(["llvm-objcopy", "--output-target=binary", elf, image], check=True)
    return elf, image
