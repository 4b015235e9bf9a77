"""The tables to read from one file. A zip archive may give several, and offers its files as sheets."""

from collections import defaultdict
from dataclasses import dataclass, field

from seshat_engine.errors import InputError
from seshat_engine.plurals import join_names
from seshat_engine.progress import Progress
from seshat_engine.readers import unpacking
from seshat_engine.readers.formats import FileTable, open_table
from seshat_engine.readers.inputs import InputFile, ReadOptions
from seshat_engine.readers.unpacking import DamagedPacking, ZipMember

# Stored uploads have these on record as their sheet.
_MATCHING_FILES, _ALL_FILES = "Matching files", "All files"
_NAMED = 20

_Opened = list[tuple[ZipMember, FileTable]]


@dataclass
class FileContents:
    tables: list[tuple[InputFile, FileTable]]  # the parts of one table
    given: ReadOptions
    sheets: list[str]
    choice: str | None = None  # among an archive's files
    notices: list[str] = field(default_factory=list)  # about that choice
    warnings: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # an archive's files that nobody chose to leave out

    @property
    def options(self) -> ReadOptions:
        """As detected. They apply to every part when the file is read again, so they hold only what all agree on."""
        found = [table.options for _, table in self.tables]
        layouts = [one.model_dump(exclude={"sheet", "encoding"}) for one in found]
        options = found[0] if all(one == layouts[0] for one in layouts) else self.given
        encoding = found[0].encoding if len({one.encoding for one in found}) == 1 else self.given.encoding
        return options.model_copy(update={"sheet": self.choice or options.sheet, "encoding": encoding})


def open_file(file: InputFile, options: ReadOptions, progress: Progress) -> FileContents:
    start = unpacking.start_of(file)
    if start.startswith(unpacking.GZIP_START):
        file = unpacking.gunzipped(file)
    elif start.startswith(unpacking.ZIP_STARTS) and not unpacking.is_workbook(file):
        return _Archive(file, options, progress).contents()
    table = open_table(file, options, progress)
    return FileContents([(file, table)], options, table.sheets)


class _Archive:
    def __init__(self, file: InputFile, options: ReadOptions, progress: Progress) -> None:
        self._name, self._options, self._progress = file.name, options, progress
        self._members = unpacking.zip_members(file)

    def contents(self) -> FileContents:
        wanted = self._options.sheet
        if len(self._members) == 1:
            only = self._members[0]
            table = self._open(only, None if wanted == only.path else wanted)
            return FileContents([(only.file, table)], self._options, table.sheets)
        if wanted and wanted not in (_MATCHING_FILES, _ALL_FILES):
            member, sheet = self._find(wanted)
            return self._alone(member, self._open(member, sheet))
        opened, refusals = self._open_all()
        chosen = opened if wanted == _ALL_FILES else _largest_group(opened)
        others = [one for one in opened if one not in chosen]
        if self._options.keep_lines or self._options.set_aside_lines:  # they are lines of the file that is previewed
            first = chosen[0][0]
            chosen = [(first, self._open(first, None)), *chosen[1:]]
        contents = self._alone(*chosen[0]) if len(chosen) == 1 else self._folded(chosen)
        read = {member.path for member, _ in chosen}
        contents.left_out = [member.path for member in self._members if member.path not in read]
        contents.warnings += [f"Left out a file: {refusal}" for refusal in refusals[:_NAMED]]
        if len(refusals) > _NAMED:
            contents.warnings.append(f"Left out {len(refusals) - _NAMED:,} more that cannot be read.")
        if others:
            contents.warnings.append(
                f"Read {_paths(chosen)} from {self._name}, and not {_paths(others)}, whose columns or format differ. "
                f'Set the sheet to read another file, or to "{_ALL_FILES}" to fold them into one table.'
            )
        return contents

    def _open(self, member: ZipMember, sheet: str | None, *, has_lines: bool = True) -> FileTable:
        options = self._options if has_lines else self._options.with_lines_of(ReadOptions())
        self._progress.report("Opening the archive's files")
        return open_table(member.file, options.model_copy(update={"sheet": sheet}), self._progress)

    def _open_all(self) -> tuple[_Opened, list[str]]:
        opened, refusals = [], []
        for member in self._members:
            try:
                opened.append((member, self._open(member, None, has_lines=False)))
            except DamagedPacking:
                raise
            except InputError as refusal:
                refusals.append(str(refusal))
        if not opened:
            raise InputError(refusals[0])
        return opened, refusals

    def _find(self, wanted: str) -> tuple[ZipMember, str | None]:
        """A file by its path or its bare name, or one of its sheets as `sales.xlsx: March`."""
        path, _, sheet = wanted.partition(": ")
        found: list[tuple[ZipMember, str | None]] = [(one, None) for one in self._members if one.path == wanted]
        found = found or [
            (one, sheet or None) for one in self._members if f"/{one.path}".casefold().endswith(f"/{path}".casefold())
        ]
        if len(found) != 1:
            choices = ", ".join(self._choices([]))
            raise InputError(f'{self._name} has no single file "{wanted}". Choose one of: {choices}.')
        return found[0]

    def _choices(self, sheets: list[str]) -> list[str]:
        return [_MATCHING_FILES, _ALL_FILES, *(member.path for member in self._members), *sheets]

    def _alone(self, member: ZipMember, table: FileTable) -> FileContents:
        sheets = [f"{member.path}: {sheet}" for sheet in table.sheets] if len(table.sheets) > 1 else []
        choice = f"{member.path}: {table.options.sheet}" if sheets else member.path
        notice = f"Read only {member.path} of the {len(self._members):,} files in {self._name}."
        return FileContents([(member.file, table)], self._options, self._choices(sheets), choice, [notice])

    def _folded(self, chosen: _Opened) -> FileContents:
        tables: list[tuple[InputFile, FileTable]] = [(member.file, table) for member, table in chosen]
        notice = f"Folded {len(chosen):,} files of {self._name}: {_paths(chosen)}. A preview has only the first."
        alike: dict[tuple[int, int], _Opened] = defaultdict(list)
        for member, table in chosen:
            alike[member.size, member.checksum].append((member, table))
        warnings = [
            f"{_paths(copies)} have the same content, and each was read. If that is a copy, zip the files without it."
            for copies in alike.values()
            if len(copies) > 1
        ]
        choice = self._options.sheet or _MATCHING_FILES
        return FileContents(tables, self._options, self._choices([]), choice, [notice], warnings[:_NAMED])


def _largest_group(opened: _Opened) -> _Opened:
    """Files of one format with the same columns. In another format, the same columns are often the same rows."""
    groups: dict[tuple[str, frozenset[str]], _Opened] = defaultdict(list)
    for member, table in opened:
        names = frozenset("".join(name.casefold().split()) for name in table.names)
        groups[table.kind, names].append((member, table))
    # A read-me reads as a single column.
    return max(groups.values(), key=lambda group: (len(group[0][1].names) > 1, sum(one.size for one, _ in group)))


def _paths(opened: _Opened) -> str:
    return join_names((member.path for member, _ in opened), _NAMED)
