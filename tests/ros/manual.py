"""The examples in README.md and docs/, as their fenced blocks give them."""

import math
import re
import shlex
import textwrap
from dataclasses import dataclass

from harness import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
BLOCK = re.compile(r"^ *(?:```|~~~)(\w*)[^\n]*\n(.*?)^ *(?:```|~~~)$", re.MULTILINE | re.DOTALL)
NUMBER = r"(-?\d+(?:\.\d+)?(?:e-?\d+)?)"
TIME = re.compile(rf'{NUMBER} ms|(?<=_ms":){NUMBER}')


@dataclass
class Example:
    """One command, or a whole block of another language."""

    page: str
    language: str
    text: str
    # What a console block shows under the command.
    output: str | None = None

    @property
    def words(self):
        return shlex.split(self.text, comments=True)

    def __str__(self):
        return f"{self.page}: {' '.join(self.text.split())[:70]}"


def examples():
    for page in PAGES:
        for language, body in BLOCK.findall(page.read_text()):
            body = textwrap.dedent(body).replace("\\\n", "")
            if language in ("bash", "sh"):
                lines = [line for line in body.splitlines() if shlex.split(line, comments=True)]
                yield from (Example(page.name, "shell", line) for line in lines)
            elif language == "console" and body.startswith("$ "):
                for session in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
                    yield Example(page.name, "shell", *session.split("\n", 1))
            else:
                yield Example(page.name, language, body)


def matches(shown, printed):
    """Whether output is as shown, but for `...`, times, and the last digits, which depend on the processor."""
    shown, printed = (TIME.sub("TIME", text.strip()) for text in (shown, printed))
    pieces = [re.split(NUMBER, part) for part in shown.split("...")]
    pattern = ".*?".join(NUMBER.join(map(re.escape, piece[::2])) for piece in pieces)
    found = re.fullmatch(pattern, printed, re.DOTALL)
    numbers = [number for piece in pieces for number in piece[1::2]]
    return bool(found) and all(
        math.isclose(float(ours), float(theirs), rel_tol=0.02, abs_tol=0.005)
        for ours, theirs in zip(numbers, found.groups(), strict=True)
    )


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    """The headings, as GitHub turns them into link targets."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}
