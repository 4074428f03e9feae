#!/usr/bin/env python3
"""pack.py DIR makes DIR/archives, with checksums, and DIR/npm from the wheels in DIR/pypi."""

import hashlib
import io
import json
import sys
import tarfile
import zipfile
from dataclasses import dataclass
from email import message_from_bytes
from email.message import Message
from pathlib import Path

NAME = "git-codex-budget"
PROJECT = Path(__file__).resolve().parent.parent


@dataclass
class Platform:
    wheel_tag: str
    rust_target: str
    node_os: str
    node_cpu: str


# Of two builds for one Node.js platform, npm gets the later. The static one runs on any Linux.
PLATFORMS = [
    Platform("manylinux*_x86_64", "x86_64-unknown-linux-gnu", "linux", "x64"),
    Platform("manylinux*_aarch64", "aarch64-unknown-linux-gnu", "linux", "arm64"),
    Platform("musllinux*_x86_64", "x86_64-unknown-linux-musl", "linux", "x64"),
    Platform("musllinux*_aarch64", "aarch64-unknown-linux-musl", "linux", "arm64"),
    Platform("macosx*_x86_64", "x86_64-apple-darwin", "darwin", "x64"),
    Platform("macosx*_arm64", "aarch64-apple-darwin", "darwin", "arm64"),
    Platform("win_amd64", "x86_64-pc-windows-msvc", "win32", "x64"),
]


@dataclass
class File:
    name: str
    content: bytes
    mode: int = 0o644


@dataclass
class Build:
    platform: Platform
    program: File
    metadata: Message


def read_wheel(path: Path) -> Build:
    platforms = [platform for platform in PLATFORMS if path.match(f"*-{platform.wheel_tag}.whl")]
    if not platforms:
        sys.exit(f"error: {path} is for a platform that {__file__} does not list")
    with zipfile.ZipFile(path) as wheel:
        [program] = [name for name in wheel.namelist() if f".data/scripts/{NAME}" in name]
        [metadata] = [name for name in wheel.namelist() if name.endswith(".dist-info/METADATA")]
        return Build(
            platforms[0],
            File(Path(program).name, wheel.read(program), 0o755),
            message_from_bytes(wheel.read(metadata)),
        )


def project_file(path: str, mode: int = 0o644) -> File:
    return File(Path(path).name, (PROJECT / path).read_bytes(), mode)


def write_tar(path: Path, folder: str, files: list[File]) -> None:
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for file in files:
            entry = tarfile.TarInfo(f"{folder}/{file.name}")
            entry.size, entry.mode = len(file.content), file.mode
            archive.addfile(entry, io.BytesIO(file.content))


def write_archive(directory: Path, build: Build) -> None:
    folder = f"{NAME}-{build.platform.rust_target}"
    files = [build.program, project_file("LICENSE"), project_file("README.md")]
    if build.platform.node_os == "win32":
        with zipfile.ZipFile(directory / f"{folder}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for file in files:
                archive.writestr(f"{folder}/{file.name}", file.content)
    else:
        write_tar(directory / f"{folder}.tar.gz", folder, files)


def write_npm_package(path: Path, metadata: Message, fields: dict[str, object], files: list[File]) -> None:
    address = metadata["Project-URL"].split(", ")[1]
    manifest = fields | {
        "version": metadata["Version"],
        "description": metadata["Summary"],
        "license": metadata["License"],
        "repository": {"type": "git", "url": f"git+{address}.git"},
        "publishConfig": {"access": "public"},
    }
    manifest_file = File("package.json", json.dumps(manifest, indent=2).encode())
    path.parent.mkdir(parents=True, exist_ok=True)
    write_tar(path, "package", [manifest_file, project_file("LICENSE"), *files])


def write_npm_packages(directory: Path, builds: list[Build]) -> None:
    by_platform = {f"{build.platform.node_os}-{build.platform.node_cpu}": build for build in builds}
    for key, build in by_platform.items():
        fields: dict[str, object] = {
            "name": f"@{NAME}/{key}",
            "os": [build.platform.node_os],
            "cpu": [build.platform.node_cpu],
            # Otherwise Yarn keeps the program in a zip file, where it cannot run.
            "preferUnplugged": True,
        }
        write_npm_package(directory / "platforms" / f"{key}.tgz", build.metadata, fields, [build.program])

    metadata, launcher = builds[0].metadata, project_file("npm/launcher.js", 0o755)
    fields = {
        "name": NAME,
        "bin": {NAME: launcher.name},
        "engines": {"node": ">=18"},
        "optionalDependencies": {f"@{NAME}/{key}": metadata["Version"] for key in by_platform},
    }
    write_npm_package(directory / f"{NAME}.tgz", metadata, fields, [launcher, project_file("README.md")])


def write_checksums(directory: Path) -> None:
    paths = sorted(directory.glob(f"{NAME}-*"))
    lines = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in paths]
    (directory / "SHA256SUMS").write_text("".join(lines))


def main(directory: Path) -> None:
    builds = [read_wheel(path) for path in (directory / "pypi").glob("*.whl")]
    if not builds:
        sys.exit(f"error: there are no wheels in {directory / 'pypi'}")
    builds.sort(key=lambda build: PLATFORMS.index(build.platform))
    archives = directory / "archives"
    archives.mkdir(exist_ok=True)
    for build in builds:
        write_archive(archives, build)
    write_checksums(archives)
    write_npm_packages(directory / "npm", builds)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
