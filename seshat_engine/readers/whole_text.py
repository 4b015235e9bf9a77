"""Text whose lines mean nothing, as in JSON and HTML, which may be one line from start to end."""

from collections.abc import Generator

from seshat_engine.readers.text import TextFile


class WholeText(TextFile):
    def chunks(self) -> Generator[bytes, None, None]:
        """In UTF-8. A chunk may end in the middle of a character."""
        self._nul_bytes, self._line = 0, 1
        with self._file.opened() as stream:
            yield from self._chunks(stream)
