"""Deciding how many components of large data must be computed."""

from dataclasses import replace

import numpy as np

from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.methods.pca.catalog import EIGENVALUES
from pca_conformance.methods.pca.screening import keeps_span, needs_all_components
from pca_conformance.methods.pca.stages import decompose, read, select
from pca_conformance.methods.pca.stages.leading import LEADING
from pca_conformance.numerics.figures import Figures, ShapeError
from pca_reference.fast.truncated import affordable_passes


def focus(tester: HypothesisTester) -> HypothesisTester:
    """Has only the components computed that the result holds, if that is quicker than all."""
    recipe, result, source = tester.asked, tester.result, read.source(tester.asked)
    said = result.figures.get("n_components", Figures(np.array(0.0))).values
    count = max([*result.counts(source.p).values(), int(np.nan_to_num(said, posinf=0).max())])
    if source.is_sparse:
        return replace(tester, asked=recipe.changed({LEADING: max(count, 1)}))
    is_whole = source.is_streamed or source.missing_mask is not None or recipe[select.FRACTION]
    if is_whole or not count or not affordable_passes((source.n, source.p), count):
        return tester
    if tester.recipe()[decompose.APPROXIMATE] or needs_all_components(tester.recipe()):
        return tester
    return replace(tester, asked=recipe.changed({LEADING: count}))


def wants_all_components(tester: HypothesisTester) -> bool:
    """Tells whether the numbers point to a cause that the leading components cannot show."""
    recipe = tester.recipe()
    if recipe[LEADING] is None or read.source(recipe).is_sparse:
        return False
    name = next((name for name in EIGENVALUES if name in tester.failing), None)
    try:
        if {"components", "scores"} & set(tester.failing) and keeps_span(
            tester, recipe.changed({select.ORDER: "unsorted"}), ["all"]
        ):
            return True  # They are unsorted, or the last ones.
        found = tester.comparison(name) if name else None
    except ShapeError:
        return False
    if found is None or not found.values.ndim:
        return False
    shares = found.given.values / found.values
    is_unfinished = (shares > 0.5).all() and (shares < 1).all() and np.ptp(shares) > 1e-3
    of_sigma = shares * np.sqrt(found.values)
    return bool(is_unfinished or (len(shares) > 1 and np.ptp(of_sigma) < 1e-3 * of_sigma.max()))
