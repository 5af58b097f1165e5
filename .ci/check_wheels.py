"""Check that every pinned dependency has a wheel wherever the manual says no compiler is needed."""

import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

REQUIREMENTS = Path(__file__).resolve().parents[1] / "requirements.txt"
PYTHONS = ["3.11", "3.12", "3.13", "3.14"]
SYSTEMS = {"linux": "Linux", "darwin": "Darwin"}


def manylinux(machine: str) -> list[str]:
    """Up to glibc 2.28. Unlike for macOS, pip does not add the older tags itself."""
    return [f"manylinux{tag}_{machine}" for tag in ["2014", *(f"_2_{n}" for n in range(17, 29))]]


PLATFORMS = {
    ("linux", "x86_64"): manylinux("x86_64"),
    ("linux", "aarch64"): manylinux("aarch64"),
    ("darwin", "arm64"): ["macosx_15_0_arm64"],
    ("darwin", "x86_64"): ["macosx_15_0_x86_64"],
}


def pins_for(system: str, machine: str, python: str) -> list[Requirement]:
    """`pip download` would evaluate the markers for this machine, whatever `--platform` says."""
    environment = {
        "sys_platform": system,
        "platform_system": SYSTEMS[system],
        "platform_machine": machine,
        "python_version": python,
        "python_full_version": f"{python}.0",
    }
    pins = map(Requirement, REQUIREMENTS.read_text().splitlines())
    return [pin for pin in pins if not pin.marker or pin.marker.evaluate(environment)]


def has_wheels(system: str, machine: str, python: str, pure: set[str]) -> bool:
    """`pure` gathers the pins whose one wheel serves every platform, to fetch each only once."""
    pins = {f"{pin.name}{pin.specifier}" for pin in pins_for(system, machine, python)} - pure
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", folder]
        command += ["--only-binary", ":all:", "--no-deps", "--python-version", python]
        command += [f"--platform={tag}" for tag in PLATFORMS[system, machine]]
        if subprocess.run([*command, *sorted(pins)]).returncode:
            return False
        for wheel in Path(folder).glob("*-none-any.whl"):
            name, version, *_ = parse_wheel_filename(wheel.name)
            pure.add(f"{name}=={version}")
    return True


def main() -> None:
    pure: set[str] = set()
    lacking = [
        f"Python {python} on {system} {machine}"
        for (system, machine), python in product(PLATFORMS, PYTHONS)
        if not has_wheels(system, machine, python, pure)
    ]
    if lacking:
        sys.exit(f"A wheel is missing for: {', '.join(lacking)}.")
    print(f"No compiler is needed on any of {len(PLATFORMS) * len(PYTHONS)} platforms and Pythons.")


if __name__ == "__main__":
    main()
