"""The corpus as raw arrays with expected values and tolerances, for any test framework."""

import shutil
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from pca_conformance.core.documents import FORMAT, SCRATCH_PREFIX
from pca_conformance.core.errors import InputError
from pca_conformance.core.request import PCA_KEYWORDS
from pca_conformance.fixtures.model import Case, Fixture
from pca_conformance.methods.pca.catalog import MOMENTS
from pca_conformance.methods.pca.method import METHOD
from pca_conformance.methods.pca.stages.select import acceptable_counts
from pca_conformance.runner.prepared import PreparedFixture


def export(fixtures: Sequence[Fixture], folder: Path) -> Path:
    """Writes the whole folder or nothing. Returns its index."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = set(folder.glob(f"{SCRATCH_PREFIX}*"))  # left by an export that was killed
        if set(folder.iterdir()) - unfinished:
            raise InputError(f"{folder}: is not empty; export to a new folder")
        for path in unfinished:
            shutil.rmtree(path)
        with (
            tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=folder) as scratch,
            ExitStack() as undo,
            np.errstate(all="ignore"),
        ):
            writer = _Writer(Path(scratch))
            index = {"format": FORMAT, "fixtures": [writer.fixture(each) for each in fixtures]}
            content = msgspec.json.format(msgspec.json.encode(index))
            (writer.folder / "index.json").write_bytes(content + b"\n")
            for path in list(writer.folder.iterdir()):
                undo.callback(path.rename(folder / path.name).unlink)
            undo.pop_all()
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    return folder / "index.json"


class _Writer:
    def __init__(self, folder: Path) -> None:
        self.folder, self._count = folder, 0

    def _array(self, label: str, array: NDArray[Any]) -> dict[str, Any]:
        self._count += 1
        name = f"{self._count:05}-{label}.bin"
        values = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        (self.folder / name).write_bytes(values.data)  # `tofile` can overlook a full disk
        return {"file": name, "dtype": array.dtype.name, "shape": array.shape, "order": "C"}

    def fixture(self, fixture: Fixture) -> dict[str, Any]:
        prepared = PreparedFixture(METHOD, fixture)
        dataset = prepared.data.dataset
        return {
            "name": fixture.name,
            "about": fixture.about,
            "source": fixture.source,
            "data": self._array("data", np.asarray(dataset.values)),
            "new_rows": None
            if dataset.new_rows is None
            else self._array("new_rows", dataset.new_rows),
            "cases": [self._case(prepared, case) for case in fixture.cases],
        }

    def _case(self, prepared: PreparedFixture, case: Case) -> dict[str, Any]:
        request, options, data = prepared.request_for(case), case.options, prepared.data
        recipe = METHOD.recipe_for(data, options)
        names = () if isinstance(request, str) else request.quantities
        if METHOD.may_refuse(recipe):  # The PCA of data with missing entries is NaN, or a refusal.
            names = tuple(name for name in names if name in MOMENTS)
        keywords = {k: v for k, v in msgspec.structs.asdict(options).items() if k in PCA_KEYWORDS}
        entry: dict[str, Any] = {"name": case.name, "options": keywords}
        k = options.n_components or min(data.n - 1, data.p)
        if options.variance_fraction is not None and set(names) - set(MOMENTS):
            k = acceptable_counts(recipe)[0]
            if "n_components" in names:
                entry["n_components"] = acceptable_counts(recipe)
        entry["expect"] = {}
        for name in (name for name in names if METHOD.axes[name]):
            expected = METHOD.quantities[name].expected(recipe, k)
            values, bound = np.array(expected.values), np.array(expected.bound)
            if expected.signs is not None:  # Tied and null vectors have no values to expect.
                bound[abs(expected.signs) != 1] = np.inf
            elif prepared.fixture.builtin and name in case.expect:
                values[case.expect[name].index] = case.expect[name].values
            if expected.axis is not None:
                bound = np.expand_dims(bound, expected.axis)
            entry["expect"][name] = {
                "values": self._array(name, values),
                "tolerance": self._array(f"{name}-tolerance", bound),
            }
        return entry
