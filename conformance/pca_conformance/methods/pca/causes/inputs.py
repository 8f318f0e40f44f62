"""The causes that change which numbers go into the PCA. `solving` finds their unknowns."""

from dataclasses import replace

from msgspec import structs

from pca_conformance.core.cause import Cause, Cure, Freedom
from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.core.recipe import Changes
from pca_conformance.core.request import Request


def _described(changes: Changes) -> str:
    """A solved change carries its own description."""
    return " ".join(text for value in changes.values() if (text := getattr(value, "text", "")))


def _solved(
    id: str, description: str, example: str = "explained_variance", **by_library: tuple[str, str]
) -> Cause:
    cure = Cure(example=example, by_library=by_library)
    return Cause(
        id, "convention", description, cure=cure, freedom=Freedom.SOLVED, detail=_described
    )


def _in_one_batch(tester: HypothesisTester, request: Request) -> Request | None:
    if request.options.batch_sizes is None:
        return None
    options = structs.replace(request.options, batch_sizes=None, merge_order=None)
    return replace(request, options=options)


ROWS_DROPPED = _solved(
    "rows-dropped",
    "Some rows were left out of the fit. That is right if it was meant, as for outliers or a "
    "training set. A first row that was taken for a header is a mistake.",
)
COLUMNS_DROPPED = _solved(
    "columns-dropped",
    "Some columns were left out of the fit. That is right if it was meant, as when only the most "
    "variable genes are used.",
    deseq2=("r", "plotPCA(object, ntop = nrow(object))"),
    plotpca=("r", "plotPCA(object, ntop = nrow(object))"),
    scanpy=("python", "sc.pp.pca(adata, mask_var=None)"),
    seurat=("r", "RunPCA(object, features = rownames(object))"),
)
ROW_ORDER = _solved(
    "row-order",
    "The rows stand in another order, and no labels show it. The numbers are right, but they "
    "belong to other rows than those beside which they stand.",
    "scores",
)
COLUMN_ORDER = _solved(
    "column-order",
    "The variables stand in another order, and no labels show it. The numbers are right, but "
    "they belong to other columns than those beside which they stand.",
    "components",
)
TRANSFORMED = _solved(
    "transformed",
    "A function was applied to each entry first. Both sides are right, but they analyze "
    "different numbers.",
)
ROW_NORMALIZED = _solved(
    "row-normalized",
    "Each row was first divided by a size of its own. Both sides are right, but they analyze "
    "different numbers. scikit-learn's Normalizer and normalize scale rows, not columns.",
)
COLUMN_SCALE = _solved(
    "column-scale",
    "Each column was divided by something other than 1 or its std. Other scalers are in use, and "
    "they give another PCA.",
    "z",
)
SHIFTED_CENTER = _solved(
    "shifted-center",
    "Something other than the column means was subtracted. A scaler may do that, but the "
    "principal components are those about the mean.",
    "z",
)
CLIPPED = _solved(
    "clipped",
    "The z-scores were cut off at a limit. That is in use to tame outliers, and it changes the "
    "PCA that follows.",
    "z",
    scanpy=("python", "sc.pp.scale(adata, max_value=None)"),
    seurat=("r", "ScaleData(object, scale.max = Inf)"),
)
CONSTANT_FACTOR = _solved(
    "constant-factor",
    "A whole quantity is multiplied by one number, as when it is annualized or in other units. "
    "Apart from that, it is right.",
)
COMPONENT_SCALE = _solved(
    "component-scale",
    "Each component, or each column of scores, is multiplied by a power of its eigenvalue, as for "
    "a biplot. The directions are right.",
    "scores",
    vegan=("r", "scores(fit, scaling = 0)"),
)
BATCH_MERGE = Cause(
    "batch-merge",
    "defect",
    "The statistics of batches were combined wrongly. Means must be weighted by the sizes of "
    "their batches, and the variance must include the differences between those means.",
    cure=Cure(example="variance"),
    freedom=Freedom.SOLVED,
    detail=_described,
    follow_up=_in_one_batch,
)
OTHER_INPUT = Cause(
    "other-input",
    "defect",
    "This is a valid PCA, but of no matrix that can be derived from this data. Check that the same "
    "file, the same version of it, and the same steps before the PCA were used.",
    freedom=Freedom.SOLVED,
)

CAUSES = [
    ROWS_DROPPED,
    COLUMNS_DROPPED,
    ROW_ORDER,
    COLUMN_ORDER,
    TRANSFORMED,
    ROW_NORMALIZED,
    COLUMN_SCALE,
    SHIFTED_CENTER,
    CLIPPED,
    CONSTANT_FACTOR,
    COMPONENT_SCALE,
    BATCH_MERGE,
    OTHER_INPUT,
]
