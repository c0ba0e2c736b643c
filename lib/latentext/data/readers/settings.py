"""How to read a user's file."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, field_validator

from latentext.storage.schema import Settings, suggestion

Format = Literal["text", "csv", "tsv", "jsonl", "parquet"]


def _known_encoding(encoding: str | None) -> str | None:
    try:
        "a".encode("utf-8" if encoding is None else encoding)
    except (LookupError, UnicodeError):
        raise ValueError(f"unknown encoding '{encoding}'; use a name such as utf-8 or cp1252") from None
    return encoding


Encoding = Annotated[str | None, AfterValidator(_known_encoding)]


class FileSettings(Settings):
    """How to read a user's file."""

    column: str | None = Field(None, coerce_numbers_to_str=True)
    """The column or JSON key with the text; a number counts from 1 in a CSV or TSV with no header. By default
    `text`, `sentence` or their plurals, and `gloss` in a dictionary."""
    format: Format | None = None
    """By default from the file's suffix."""
    encoding: Encoding = None
    """Such as `cp1252`, `mac-roman` or `utf-16`; UTF-8 if unset."""
    delimiter: str | None = None
    """One character, or `tab`; detected if unset."""

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str | None) -> str | None:
        if delimiter in ("tab", "\\t"):
            return "\t"
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            raise ValueError(f"give one character, such as ';', or 'tab', not {delimiter!r}")
        return delimiter


def check_source(entry: Settings, datasets: list[str], file_keys: Iterable[str]) -> None:
    """An entry has a built-in `dataset`, or the `path` of a user's file, to which `file_keys` apply."""
    values, fields = dict(entry), type(entry).model_fields
    if ((dataset := values["dataset"]) is None) == (values["path"] is None):
        raise ValueError("give exactly one of 'dataset' (built in) and 'path' (your file); null removes one")
    if dataset is not None and dataset not in datasets:
        raise ValueError(f"unknown dataset '{dataset}'; {suggestion(dataset, datasets)}")
    for key in file_keys:
        if dataset and values[key] != fields[key].default:
            raise ValueError(f"'{key}' applies to a 'path', not to a 'dataset'; remove it")
