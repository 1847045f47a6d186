"""Builds the files of a release into dist/, and seals them. `make dist` runs it."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from build import ProjectBuilder

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "build-dist"
TOOLS = WORK / "tools"
FILES = WORK / "files"
VERSION = (ROOT / "include/manylane/core.h").read_text().split('_VERSION "')[1].split('"')[0]

GLIBC = "2.28"
# The x86 kernels are tuned under GCC 12.
GCC = {
    "x86_64": ["gxx_impl_linux-64=12.4", f"sysroot_linux-64={GLIBC}"],
    "aarch64": ["gxx_impl_linux-aarch64=14.3", f"sysroot_linux-aarch64={GLIBC}"],
}
JAVA = ["openjdk=17", "maven=3.9"]
NVCC = "cuda-toolkit[nvcc,cudart,crt,nvvm,cccl]==13.0.*"
# Machine code also runs on the later GPUs of its major version, and 11.0 is only in Arm systems.
GPUS = "75-real;80-real;90-real;100-real;120"
# Each Python that builds a wheel, and the stable ABI that the wheel keeps to.
PYTHONS = {"3.10": "", "3.11": "", "3.12": "cp312"}

# A builder's own settings, such as -march=native, must not reach a release.
IGNORED = {"CC", "CXX", "CFLAGS", "CXXFLAGS", "CUDAFLAGS", "LDFLAGS", "CMAKE_ARGS", "PYTHONPATH"}
IGNORED |= {"CUDACXX", "CUDAHOSTCXX", "CMAKE_BUILD_TYPE", "CMAKE_TOOLCHAIN_FILE", "CPATH"}
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in IGNORED}
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]


def run(*command: str | Path, **settings: str) -> None:
    subprocess.run(command, cwd=ROOT, env=ENVIRONMENT | settings, check=True)


def fetch(name: str, *installer: str) -> Path:
    """Runs the installer on a folder of tools, unless the same command has filled it before."""
    folder, receipt = TOOLS / name, TOOLS / f"{name}.txt"
    command = " ".join(installer[1:])
    if not (folder.exists() and receipt.exists() and receipt.read_text() == command):
        receipt.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        run(*installer, folder)
        receipt.write_text(command)
    return folder


def from_conda(name: str, *packages: str) -> Path:
    return fetch(name, "micromamba", "create", "-qy", *packages, "-c", "conda-forge", "--prefix")


def python(version: str) -> Path:
    return from_conda(f"python{version}", f"python={version}") / "bin/python"


def gcc(machine: str, *more_tools: Path) -> dict[str, str]:
    """The environment for GCC with an old glibc. The C++ library is linked in, and hidden."""
    folder = from_conda(machine, *GCC[machine])
    # This file's one addition to GCC's own rules is a run path into the folder.
    for specs in folder.glob("lib/gcc/*/*/specs"):
        specs.unlink()
    return {
        "PATH": os.pathsep.join(map(str, [folder / "bin", *more_tools, ENVIRONMENT["PATH"]])),
        "CC": f"{machine}-conda-linux-gnu-gcc",
        "CXX": f"{machine}-conda-linux-gnu-g++",
        "LDFLAGS": "-static-libstdc++ -Wl,--exclude-libs,ALL -s",
    }


def cmake(name: str, target: str, *options: str, **settings: str) -> Path:
    """Builds a target without CUDA, and returns the build folder."""
    folder = WORK / name
    run("cmake", "-B", folder, "-GNinja", "-DMANYLANE_CUDA=OFF", *options, **settings)
    run("cmake", "--build", folder, "--target", target, **settings)
    return folder


def for_linux(machine: str, target: str, *options: str) -> Path:
    # AArch64's sysroot lacks the start-up code for a static program at a random address.
    static = "-static-pie" if machine == "x86_64" else "-static"
    system = ["-DCMAKE_SYSTEM_NAME=Linux", f"-DCMAKE_SYSTEM_PROCESSOR={machine}"]
    # GCC 12 links libc dynamically if -static-libstdc++ is given beside -static-pie.
    linking = [f"-DCMAKE_EXE_LINKER_FLAGS={static} -s", "-DMANYLANE_HAS_STATIC_RUNTIME=OFF"]
    return cmake(machine, target, *system, *linking, *options, **gcc(machine))


def for_windows(target: str, *options: str) -> Path:
    zig = ["--toolchain=cmake/zig.cmake", "-DZIG_TARGET=x86_64-windows-gnu"]
    return cmake("windows", target, *zig, *options, LDFLAGS="-s")


def sdist() -> None:
    run(sys.executable, "-m", "build", "--sdist", "--outdir", FILES)


def wheels() -> None:
    cuda = fetch("cuda", *PIP, "install", "-q", NVCC, "--target")
    settings = gcc("x86_64", cuda / "nvidia/cu13/bin")
    settings |= {"MANYLANE_CUDA": "ON", "CUDAARCHS": GPUS, "NVCC_CCBIN": settings["CXX"]}
    plain = WORK / "plain-wheels"
    shutil.rmtree(plain, ignore_errors=True)
    for version, stable_abi in PYTHONS.items():
        pip = [*PIP, f"--python={python(version)}"]
        run(*pip, "install", "-q", *ProjectBuilder(ROOT).build_system_requires)
        # With one build folder for all, only the extension is compiled again.
        options = [f"-Cbuild-dir={WORK / 'wheel'}", f"-Cwheel.py-api={stable_abi}"]
        run(*pip, "wheel", "-v", "--no-build-isolation", *options, "-w", plain, ".", **settings)
    # Here auditwheel has no library to add. It checks each wheel, and gives it the platform's tag.
    tag = f"manylinux_{GLIBC.replace('.', '_')}_x86_64"
    run("auditwheel", "repair", "--plat", tag, "--only-plat", "-w", FILES, *plain.iterdir())
    run("abi3audit", "--strict", *FILES.glob("*-abi3-*.whl"))


def commands() -> None:
    for machine in GCC:
        command = for_linux(machine, "manylane_cli") / "manylane"
        shutil.copy(command, FILES / f"manylane-{VERSION}-linux-{machine}")


def windows() -> None:
    built = for_windows("installable")
    members = {f"bin/{name}": built / name for name in ("manylane.exe", "manylane.dll")}
    members |= {"lib/manylane.lib": next(built.rglob("manylane.lib")), "LICENSE": ROOT / "LICENSE"}
    members |= {str(path.relative_to(ROOT)): path for path in ROOT.glob("include/manylane/*")}
    name = f"manylane-{VERSION}-windows-x86_64"
    with ZipFile(FILES / f"{name}.zip", "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for member, path in sorted(members.items()):
            archive.write(path, f"{name}/{member}")


def jar() -> None:
    java = from_conda("java", *JAVA)
    jdk, natives, output = java / "lib/jvm", WORK / "natives", WORK / "maven"
    options = ["-DMANYLANE_JAVA=ON", f"-DMANYLANE_JDK={jdk}", f"-DMANYLANE_JAVA_NATIVES={natives}"]
    for machine in GCC:
        for_linux(machine, "manylane_jni", *options)
    for_windows("manylane_jni", *options)
    shutil.rmtree(output, ignore_errors=True)
    maven = ["-B", "-q", "-f", "java/pom.xml", "-Dmaven.test.skip", "package"]
    folders = [f"-Dmanylane.natives={natives}", f"-Dmanylane.output={output}"]
    run(java / "bin/mvn", *maven, *folders, JAVA_HOME=str(jdk))
    shutil.copy(output / f"manylane-{VERSION}.jar", FILES)


def seal() -> None:
    command = for_linux("x86_64", "manylane_cli") / "manylane"
    manifest = FILES / f"manylane-{VERSION}.manifest"
    run(command, "seal", FILES, "-o", manifest)
    Path(f"{manifest}.state").unlink()  # it describes this copy alone


def main() -> None:
    parts = {part.__name__: part for part in (sdist, commands, windows, jar, wheels)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    chosen = parser.parse_args().parts
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        sys.exit("A release is built on Linux for x86-64.")
    if not shutil.which("micromamba"):
        sys.exit("micromamba is not on the PATH. It fetches the compilers from conda-forge.")

    shutil.rmtree(FILES, ignore_errors=True)
    FILES.mkdir(parents=True)
    TOOLS.mkdir(exist_ok=True)
    for name in chosen:
        parts[name]()
    seal()
    # Only now, so that a build that fails leaves the last release whole.
    shutil.rmtree(ROOT / "dist", ignore_errors=True)
    shutil.move(FILES, ROOT / "dist")


if __name__ == "__main__":
    main()
