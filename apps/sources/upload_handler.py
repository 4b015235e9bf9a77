"""Every uploaded file is encrypted as it arrives. Django's own handlers would spool it to disk in the clear."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler, SkipFile
from django.http import HttpRequest

from apps.core.middleware import is_api_request
from apps.sources.encrypted_files import EncryptingWriter, open_encrypted
from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.snapshot import new_key

_FORM_OVERHEAD_BYTES = 2**20  # what a form adds around its files


class ReceivedFile(UploadedFile):
    """An upload spooled to disk encrypted. It is deleted when the request ends, unless `keep_as` was called."""

    name: str
    size: int

    def __init__(self, name: str) -> None:
        super().__init__(name=name, size=0)
        self.key, self.hash = new_key(), hashlib.sha256()
        self._spool = tempfile.NamedTemporaryFile(dir=settings.UPLOAD_FOLDER, prefix="arriving-")  # noqa: SIM115
        self._writer = EncryptingWriter(self._spool, self.key)
        self.refusal: InputError | None = None

    @classmethod
    def of(cls, name: str, chunks: Iterable[bytes]) -> "ReceivedFile":
        received = cls(name)
        for chunk in chunks:
            received.append(chunk)
        return received.complete()

    def append(self, chunk: bytes) -> None:
        self.size += len(chunk)
        if not self.refusal:
            with self._storing_errors():
                limits.FILE_BYTES.check(self.size, self.name)
                self._writer.write(chunk)
                self.hash.update(chunk)

    def complete(self) -> "ReceivedFile":
        if not self.refusal:
            with self._storing_errors():
                self._writer.finish()
        self.file = open_encrypted(Path(self._spool.name), self.key, self.size)
        return self

    def keep_as(self, path: Path) -> None:
        os.fsync(self._spool.fileno())
        path.hardlink_to(self._spool.name)

    def close(self) -> None:
        if self.file:
            self.file.close()
        with suppress(OSError):  # a full disk refuses the last flush too
            self._spool.close()

    @contextmanager
    def _storing_errors(self) -> Iterator[None]:
        """Stores an error and discards the rest of the file: a browser shows no reply until it has sent it all."""
        try:
            yield
        except InputError as refusal:
            self.refusal = refusal
        except OSError as error:
            self.refusal = InputError(f"Could not store {self.name}: {error.strerror}. Tell whoever runs the app.")
        if self.refusal:
            os.truncate(self._spool.name, 0)  # the rest may take long to arrive, and the disk may be full


class EncryptOnArrival(FileUploadHandler):
    def __init__(self, request: HttpRequest | None = None) -> None:
        super().__init__(request)
        self._arrived: list[ReceivedFile] = []

    def handle_raw_input(self, *args: Any, **kwargs: Any) -> None:
        """Refuses an oversized API upload before reading it. Unlike a browser, a script sees the reply at once."""
        if self.request and is_api_request(self.request):
            limits.FILE_BYTES.check(int(self.request.META["CONTENT_LENGTH"]) - _FORM_OVERHEAD_BYTES, "This upload")

    def new_file(self, field_name: str, file_name: str, *args: Any, **kwargs: Any) -> None:
        super().new_file(field_name, file_name, *args, **kwargs)
        if not (self.request and self.request.user.is_authenticated):
            raise SkipFile  # the body is parsed before sign-in is checked, and strangers may not fill the disk
        self.file = ReceivedFile(file_name)
        self._arrived.append(self.file)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.file.append(raw_data)

    def file_complete(self, file_size: int) -> ReceivedFile:
        return self.file.complete()

    def upload_interrupted(self) -> None:
        """Refuses every file. Django passes on those that did arrive, which would look like a complete upload."""
        for file in self._arrived:
            file.refusal = InputError("The upload broke off before every file had arrived. Send them again.")
        if self._arrived:
            self.file.close()
