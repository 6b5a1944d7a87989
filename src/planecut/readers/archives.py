"""ZIP archives, which hold 3MF packages and packed IFC files."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from planecut.base.files import check_unpacked, read_bytes
from planecut.errors import ReadError


@contextmanager
def open_archive(path: Path, what: str) -> Iterator[zipfile.ZipFile]:
    """Damage may show only when a member is read, so that is caught too."""
    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(path))) as archive:
            check_unpacked(sum(member.file_size for member in archive.infolist()), path)
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError, OSError) as error:
        raise ReadError(f"not a {what} archive, or a truncated or damaged one: {error}") from None


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ReadError("it is encrypted, or packed by another method than deflate")
    if not 0 <= member.header_offset < archive.start_dir:
        raise ReadError("the archive's directory is damaged")
    return archive.open(member)
