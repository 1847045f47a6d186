"""Arguments that take what a file holds, and are easily given its name."""

import os
import re

from ._errors import FormatError
from ._types import Buffer

_PATH_MAX = 4096
# One line, which is neither hex nor the start of JSON or PEM.
_FILE_NAME = re.compile(r'(?![0-9a-fA-F]+$|.*-----)[^\n{\["]+')


def file_contents(text: str | Buffer, kind: str) -> Buffer:
    advice = "give the file's contents, not its name, as with Path(name).read_bytes()"
    if isinstance(text, os.PathLike):
        raise TypeError(advice)
    if not isinstance(text, str):
        return text
    if len(text) < _PATH_MAX and _FILE_NAME.fullmatch(text):
        raise FormatError(f"this is not {kind}: {advice}")
    return text.encode(errors="surrogatepass")
