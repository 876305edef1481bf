"""Finds the one document to mark among a submission's files, and says what became of the others."""

from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from derive.errors import InputError
from derive.grade.intake import limits
from derive.grade.intake.submissions import DOCUMENTS, Files
from derive.grade.phrases import phrase
from derive.read import read_bytes, read_file
from derive.read.document import Document, Formula


@dataclass(frozen=True)
class ChosenDocument:
    document: Document
    data: bytes  # of its file
    copies: tuple[str, ...]  # the PDFs that have the document's name
    unread: tuple[str, ...]  # the other files that may hold work


def choose_document(files: Files, lang: str) -> ChosenDocument:
    """Raises InputError if there is no document, if there are several, or if it is past a limit."""
    named = {"/".join(name): data for name, data in files.items()}
    contents = {name: data for name, data in named.items() if data is not None}
    names = [name for name in contents if _suffix(name) in DOCUMENTS]
    notes = [name for name in names if _stem(name).lower() in ("readme", "license")]
    names = [name for name in names if name not in notes] or names
    if not names:
        raise InputError(phrase("unsupported", lang, ", ".join(named) or "-"))
    if not any(contents[name].strip() for name in names):
        raise InputError(phrase("empty", lang))
    sources = [name for name in names if _suffix(name) != ".pdf"]
    copies = [name for name in names if name not in sources and _stem(name) in map(_stem, sources)]
    names = [name for name in names if name not in copies]
    documents = [read_bytes(contents[names[0]], names[0])] if len(contents) == 1 else _read_all(contents, names)
    document = _main(documents, lang)
    if len(document.text) > limits.SUBMISSION_CHARACTERS:
        raise InputError(f"the document is over the limit of {limits.SUBMISSION_CHARACTERS:,} characters")
    if sum(isinstance(block, Formula) for block in document.blocks) > limits.SUBMISSION_FORMULAS:
        raise InputError(f"the document is over the limit of {limits.SUBMISSION_FORMULAS:,} formulas")
    copies = [name for name in copies if _stem(name) == _stem(document.path)]
    used = {document.path, *(part.path for part in document.parts), *copies, *notes}
    used |= {each.path for each in documents if each.text == document.text}
    unread = [name for name in named if name not in used and (named[name] is None or _suffix(name) in DOCUMENTS)]
    return ChosenDocument(document, contents.get(document.path, b""), tuple(copies), tuple(unread))


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _stem(name: str) -> str:
    return PurePosixPath(name).stem


def _main(documents: list[Document], lang: str) -> Document:
    included = {part.path for document in documents for part in document.parts if part.path != document.path}
    mains = [
        each for each in documents if each.path not in included and any(isinstance(b, Formula) for b in each.blocks)
    ]
    if len({each.text for each in mains}) > 1:
        raise InputError(phrase("several", lang, ", ".join(each.path for each in mains)))
    return (mains or documents)[0]


def _read_all(contents: dict[str, bytes], names: list[str]) -> list[Document]:
    """The files are laid out in a folder of their own, so that `\\input` can find these and no others.

    An empty file is passed over, and so is a PDF that cannot be read, since it may be a figure.
    """
    with TemporaryDirectory(prefix="derive-") as temporary:
        root, documents, failure = Path(temporary).resolve(), [], InputError()
        for name, data in contents.items():
            try:
                path = (root / name).resolve()
                path.relative_to(root)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
            except (OSError, ValueError):
                raise InputError(f"{name} cannot be unpacked under that name") from None
        for name in names:
            try:
                documents.append(_relative(read_file(root / name, root=root), root))
            except InputError as error:
                failure = InputError(f"{name}: {error}")
                if contents[name].strip() and _suffix(name) != ".pdf":
                    raise failure from None
    if not documents:
        raise failure
    return documents


def _relative(document: Document, root: Path) -> Document:
    parts = tuple(replace(part, path=Path(part.path).relative_to(root).as_posix()) for part in document.parts)
    return replace(document, path=Path(document.path).relative_to(root).as_posix(), parts=parts)
