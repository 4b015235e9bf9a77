"""Folds the rows of several files into one table, by matching their headers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import pyarrow as pa

from seshat_engine import limits
from seshat_engine.errors import InputError
from seshat_engine.plurals import join_names
from seshat_engine.progress import Progress
from seshat_engine.readers.batching import even_batches, text_batch
from seshat_engine.source import DELIVERY_COLUMN, FILE_COLUMN, SourceColumn, SourceInfo, SourcePart

_FILES_NAMED = 3
_MOST_NOTICES = 200


@dataclass(frozen=True)
class FileRows:
    name: str
    header: list[str]
    batches: Callable[[], Generator[pa.RecordBatch, None, None]]
    info: Callable[[], SourceInfo]  # of this file alone, once its batches have been read
    delivery: int = 1


class FoldedFiles:
    """A source whose rows are those of the files, in order. `notices` and `warnings` are about no one file."""

    def __init__(
        self,
        files: Sequence[FileRows],
        label: str,
        *,
        added: Sequence[str] = (),
        notices: Sequence[str] = (),
        warnings: Sequence[str] = (),
    ) -> None:
        self.files, self._label, self._added, self._notices, self._warnings = files, label, added, notices, warnings
        self._names, self._layouts = fold_headers([(file.name, file.header) for file in files], added)
        limits.COLUMNS.check(len(self._names) + len(added), label)
        self._parts: list[SourcePart] = []

    @property
    def names(self) -> list[str]:
        return [*self._names, *self._added]

    def batches(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        return even_batches(self._aligned(progress), self._label)

    def _aligned(self, progress: Progress) -> Iterator[pa.RecordBatch]:
        self._parts, done = [], 0
        for file, layout in zip(self.files, self._layouts, strict=True):
            start, origin = done, {FILE_COLUMN: own_name(file.name), DELIVERY_COLUMN: str(file.delivery)}
            with closing(file.batches()) as batches:
                for batch in batches:
                    done += batch.num_rows
                    progress.report("Reading rows", done)
                    columns, absent = dict(zip(layout, batch.columns, strict=True)), pa.nulls(len(batch), pa.string())
                    added = [pa.repeat(origin[name], len(batch)) for name in self._added]
                    yield text_batch([*(columns.get(name, absent) for name in self._names), *added])
            own = set(layout)
            missing = [name for name in self._names if name not in own]
            self._parts.append(
                SourcePart(name=file.name, row_count=done - start, absent_columns=missing, delivery=file.delivery)
            )

    @property
    def info(self) -> SourceInfo:
        infos = [file.info() for file in self.files]
        written_as_text = {
            name
            for info, layout in zip(infos, self._layouts, strict=True)
            for column, name in zip(info.columns, layout, strict=True)
            if column.name not in info.number_columns
        }
        notices = [
            [*info.notices, *_folding_notices(file.header, layout, part)]
            for file, layout, info, part in zip(self.files, self._layouts, infos, self._parts, strict=True)
        ]
        return SourceInfo(
            label=self._label,
            kind=infos[0].kind,
            columns=[SourceColumn(name=name) for name in self.names],
            parts=self._parts,
            number_columns=[name for name in self._names if name not in written_as_text],
            rows_set_aside=sum(info.rows_set_aside for info in infos),
            notices=self._by_file(self._notices, notices),
            warnings=self._by_file(self._warnings, [info.warnings for info in infos]),
        )

    def _by_file(self, general: Iterable[str], of_each: Sequence[Sequence[str]]) -> list[str]:
        """Puts the file's name before each text. One that many files share is said once, and the newest are kept."""
        if len(self.files) == 1:
            return [*general, *of_each[0]]
        names: dict[str, list[str]] = defaultdict(list)
        for file, texts in zip(self.files, of_each, strict=True):
            for text in texts:
                names[text].append(file.name)
        said = (
            f"{file.name if len(names[text]) <= _FILES_NAMED else join_names(names[text], _FILES_NAMED)}: {text}"
            for file, texts in zip(self.files, of_each, strict=True)
            for text in texts
            if len(names[text]) <= _FILES_NAMED or file.name == names[text][-1]
        )
        lines = list(dict.fromkeys([*general, *said]))
        earlier = len(lines) - _MOST_NOTICES
        return lines if earlier <= 0 else [f"{earlier:,} more are about earlier files.", *lines[earlier:]]


def own_name(file_name: str) -> str:
    """Without the name of the archive that the file came in, which tends to change each month."""
    return file_name.partition("/")[2] or file_name


def label_of(file_names: Sequence[str]) -> str:
    return file_names[0] + (f" and {len(file_names) - 1} more" if len(file_names) > 1 else "")


def fold_headers(
    headers: Iterable[tuple[str, list[str]]], added: Sequence[str] = ()
) -> tuple[list[str], list[list[str]]]:
    """From files' names and headers: all columns in order of first appearance, and each file's under those names."""
    names: list[str] = []
    layouts = []
    for file_name, header in headers:
        layout = header if header == names else match_names(header, names)
        if names and set(names).isdisjoint(layout):
            raise InputError(f"{file_name} has no column in common with the files before it. Add it as its own table.")
        if taken := [name for name in added if name in layout]:
            raise InputError(
                f"{file_name} has a column named {taken[0]} already. Rename it, or do not add that column."
            )
        names = list(dict.fromkeys(names + layout))
        layouts.append(layout)
    return names, layouts


def match_names(own: Sequence[str], known: Sequence[str]) -> list[str]:
    """`QTY` joins an earlier file's `Qty`, unless either side has two names that it could be."""

    def loose(name: str) -> str:
        return "".join(name.casefold().split())

    uses = Counter(map(loose, own)) + Counter(map(loose, known))
    earlier = {loose(name): name for name in known if uses[loose(name)] == 2}
    return [earlier.get(loose(name), name) for name in own]


def after_renames(header: Sequence[str], renames: Iterable[tuple[str, str]]) -> list[str]:
    """Each rename in turn applies to a header that has the old name and lacks the new one."""
    names = list(header)
    for old, new in renames:
        matched = match_names(names, [old, new])
        if old in matched and new not in matched:
            names[matched.index(old)] = new
    return names


def _folding_notices(header: list[str], layout: list[str], part: SourcePart) -> Iterator[str]:
    if respelled := [own for own, name in zip(header, layout, strict=True) if own != name]:
        yield f"Matched despite letter case or spacing: {', '.join(respelled)}."
    if part.absent_columns:
        yield f"These columns are absent, so its rows are blank there: {', '.join(part.absent_columns)}."
