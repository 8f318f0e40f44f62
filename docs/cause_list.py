"""The list in causes.md, from the definitions that the diagnosis uses."""

from pca_conformance.diagnosis.catalog import CAUSES
from pca_conformance.diagnosis.cause import LANGUAGES

HEADINGS = {
    "free": "Free: reported, and never a failure",
    "convention": "Conventions: right, once declared",
    "defect": "Defects: wrong",
}


def causes() -> str:
    blocks = []
    for kind, heading in HEADINGS.items():
        blocks.append(f"## {heading}")
        for cause in (cause for cause in CAUSES.values() if cause.kind == kind):
            lines = [f"- {LANGUAGES[name]}: `{line}`" for name, line in cause.remedies.items()]
            blocks += [f"### {cause.id}", cause.does, "\n".join(lines)]
    return "\n\n".join(filter(None, blocks))
