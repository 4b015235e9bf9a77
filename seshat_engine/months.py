"""Month names in English, German, French, Spanish, Portuguese, Italian and Dutch. No name means two months."""

ACCENTED, UNACCENTED = "ÄÇÉÛäçéû.", "aceuaceu"  # for SQL's `translate`, which drops the point
LETTER = f"[A-Za-z{ACCENTED[:-1]}]"

_FULL = (
    "january januar janner janvier enero janeiro gennaio januari",
    "february februar fevrier febrero fevereiro febbraio februari",
    "march marz maerz mars marzo marco maart",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro dicembre",
)
_SHORT = (
    "jan janv ene gen",
    "feb febr fev fevr",
    "mar marz mars mrz mrt",
    "apr avr abr",
    "may mai mag mei",
    "jun june juni juin giu",
    "jul july juli juil juill lug",
    "aug aout ago",
    "sep sept set",
    "oct okt out ott",
    "nov",
    "dec dez dic",
)
# Month numbers (from 1) by name, for each `strptime` directive.
NUMBERS = {
    directive: {name: number for number, names in enumerate(year, 1) for name in names.split()}
    for directive, year in (("b", _SHORT), ("B", _FULL))
}
ENGLISH = [names.split()[0] for names in _SHORT]


def is_month(word: str) -> bool:
    name = word.lower().translate(str.maketrans(ACCENTED[:-1], UNACCENTED))
    return any(name in numbers for numbers in NUMBERS.values())
