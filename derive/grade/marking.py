"""Marks one submission's files. This runs in a worker, and returns only what the pages and sheets need."""

import hashlib
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from derive.errors import InputError
from derive.grade import feedback, limits
from derive.grade.assessment import GoalMark, Outcome, check_work
from derive.grade.exercise import Exercise
from derive.grade.submissions import Files
from derive.grade.words import phrase
from derive.read import SUFFIXES, read_bytes, read_file
from derive.read.document import Document, Formula
from derive.render.evidence import translated


@dataclass(frozen=True)
class Fault:
    kind: str
    reason: str
    line: int


@dataclass(frozen=True)
class Mark:
    outcome: Outcome
    score: float | None
    summary: tuple[str, ...]
    doubts: tuple[str, ...] = ()
    goals: tuple[GoalMark, ...] = ()
    faults: tuple[Fault, ...] = ()
    evidence: str = ""  # HTML
    work: str = ""  # a digest of the files, to tell when they have changed


def for_review(reason: str, lang: str, work: str = "") -> Mark:
    return Mark("review", None, (phrase("is review", lang), reason), (reason,), work=work)


def digest(files: Files) -> str:
    return hashlib.sha256(repr(sorted((name, data or b"") for name, data in files.items())).encode()).hexdigest()[:12]


def limit_memory() -> None:
    """A worker that outgrows this fails alone, where it might have taken the machine with it."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (limits.MEMORY_BYTES, limits.MEMORY_BYTES))


def mark(exercise: Exercise, files: Files, lang: str, *, with_evidence: bool) -> Mark:
    """Raises InputError if there is no one document to mark."""
    document = _document(files, lang)
    if len(document.text) > limits.SUBMISSION_CHARACTERS:
        raise InputError(f"the document is over the limit of {limits.SUBMISSION_CHARACTERS:,} characters")
    if sum(isinstance(block, Formula) for block in document.blocks) > limits.SUBMISSION_FORMULAS:
        raise InputError(f"the document is over the limit of {limits.SUBMISSION_FORMULAS:,} formulas")
    stem = Path(document.path).stem
    unread = [name[-1] for name, data in files.items() if data is None and Path(name[-1]).stem != stem]
    found = check_work(exercise, document, lang=lang, reveal=True, unread=unread)
    wrong = (found.result.steps[each.step] for each in found.deductions)
    faults = tuple(Fault(step.mistake or "other", translated(step.reason, lang), step.line) for step in wrong)
    evidence = feedback.evidence(found, lang) if with_evidence else ""
    return Mark(found.outcome, found.score, found.summary, found.doubts, found.goals, faults, evidence)


def _document(files: Files, lang: str) -> Document:
    texts = {name: data for name, data in files.items() if data is not None}
    names = [name for name in texts if Path(name[-1]).suffix.lower() in SUFFIXES]
    names = [name for name in names if Path(name[-1]).stem.lower() not in ("readme", "license")] or names
    if not names:
        raise InputError(phrase("unsupported", lang, ", ".join(name[-1] for name in files) or "-"))
    if not any(texts[name].strip() for name in names):
        raise InputError("the file is empty")
    if len(texts) == 1:
        return read_bytes(texts[names[0]], names[0][-1])
    documents = _with_includes(texts, names)
    included = {part.path for document in documents for part in document.parts if part.path != document.path}
    mains = [
        each for each in documents if each.path not in included and any(isinstance(b, Formula) for b in each.blocks)
    ]
    if len({each.text for each in mains}) > 1:
        raise InputError(phrase("several", lang, ", ".join(each.path for each in mains)))
    return (mains or documents)[0]


def _with_includes(texts: dict[tuple[str, ...], bytes], names: list[tuple[str, ...]]) -> list[Document]:
    """The files are laid out in a folder of their own, so that `\\input` can find these and no others."""
    with TemporaryDirectory(prefix="derive-") as temporary:
        root, documents, failure = Path(temporary).resolve(), [], InputError()
        for name, data in texts.items():
            try:
                path = root.joinpath(*name).resolve()
                path.relative_to(root)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
            except (OSError, ValueError):
                raise InputError(f"{name[-1]} cannot be unpacked under that name") from None
        for name in names:
            try:
                documents.append(_relative(read_file(root.joinpath(*name), root=root), root))
            except InputError as error:
                failure = InputError(f"{name[-1]}: {error}")
                if texts[name].strip():
                    raise failure from None
    if not documents:
        raise failure
    return documents


def _relative(document: Document, root: Path) -> Document:
    parts = tuple(replace(part, path=Path(part.path).relative_to(root).as_posix()) for part in document.parts)
    return replace(document, path=Path(document.path).relative_to(root).as_posix(), parts=parts)
