"""Eigenfaces, and which differences between PCAs reach a model's predictions."""

import argparse
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from skimage.data import lfw_subset
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.tree import DecisionTreeClassifier

from pca_conformance import explain
from pca_conformance.core.errors import InputError
from pca_conformance.core.request import Options, Request
from pca_conformance.implementations import resolve
from pca_conformance.inputs import read_data
from pca_reference import lda, pca

FRACTION = 0.95
LEARNERS = {
    "k-NN": KNeighborsClassifier(3),
    "linear regression": LinearRegression(),
    "tree": DecisionTreeClassifier(random_state=0),
    "forest": RandomForestClassifier(random_state=0),
}


def write_sample(folder):
    """scikit-image's 100 faces and 100 patches of background, each 25×25."""
    for i, image in enumerate(lfw_subset()):
        file = folder / ("face" if i < 100 else "other") / f"{i:03}.png"
        file.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.rint(image * 255).astype(np.uint8)).save(file)
    return folder


def load(folder):
    """One flattened image per row, the number of each row's subfolder, and the images' shape."""
    groups = [read_data(path) for path in sorted(folder.glob("[!.]*")) if path.is_dir()]
    shapes = {group.image_shape for group in groups}
    if len(groups) < 2 or len(shapes) > 1 or None in shapes:
        raise InputError(f"{folder}: expected two or more subfolders of images, all of one size")
    labels = np.repeat(range(len(groups)), [len(group.values) for group in groups])
    return np.vstack([group.values for group in groups]), labels, shapes.pop()


def draw(file, rows, shape, **limits):
    """`rows` is a list of rows of (title, flattened image)."""
    figure = Figure((len(rows[0]) * 0.95, len(rows) * 1.15), layout="constrained")
    for axes, row in zip(
        figure.subplots(len(rows), len(rows[0]), squeeze=False), rows, strict=True
    ):
        for ax, (title, image) in zip(axes, row, strict=True):
            ax.imshow(image.reshape(shape), cmap="gray", **limits)
            ax.set_title(title, fontsize=8)
            ax.set_axis_off()
    figure.savefig(file)


def illustrate(faces, new_faces, shape, out):
    model = pca(faces, scale=True, variance_fraction=FRACTION)
    shares = [f"{i}: {share:.0%}" for i, share in enumerate(model.explained_variance_ratio, 1)]
    first = list(zip(shares, model.components, strict=True))[:7]
    draw(out / "eigenfaces.png", [[("mean", model.mean), *first]], shape)
    rows = [[("held out", face)] for face in new_faces]
    for fraction in 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 1.0:
        model = pca(faces, scale=True, variance_fraction=fraction)
        for row, face in zip(
            rows, model.inverse_transform(model.transform(new_faces)), strict=True
        ):
            row.append((f"{fraction:.0%}, k = {model.n_components}", face))
    draw(out / "reconstructions.png", rows, shape, vmin=faces.min(), vmax=faces.max())


def ask(name, train, test):
    """An implementation's scores for the training rows and for the held-out rows."""
    options = Options(scale=True, variance_fraction=FRACTION)
    with closing(resolve(name)) as implementation:
        implementation.start()
        answer = implementation.ask(Request.for_pca(train, options, ("scores", "new_scores"), test))
    if not {"scores", "new_scores"} <= answer.values.keys():
        reason = answer.error or answer.refusal or answer.unsupported or "it gives no new_scores"
        raise InputError(f"{name}: {reason}")
    return answer.values["scores"], answer.values["new_scores"]


def predict(learner, scores, labels, new_scores):
    if isinstance(learner, LinearRegression):  # One 0/1 column per label; the largest fit wins.
        indicators = np.eye(labels.max() + 1)[labels]
        return clone(learner).fit(scores, indicators).predict(new_scores).argmax(axis=1)
    return clone(learner).fit(scores, labels).predict(new_scores)


def table(title, sources, labels, truth):
    """Accuracy on the held-out rows, and how many predictions differ from the first source's."""
    print(f"\n| {title} | {' | '.join(LEARNERS)} |\n|---|{'--:|' * len(LEARNERS)}")
    first = {}
    for source, (scores, new_scores) in sources.items():
        cells = []
        for name, learner in LEARNERS.items():
            if scores.shape[1] != new_scores.shape[1]:
                cells.append(f"keeps {new_scores.shape[1]} components")
            elif np.isnan(new_scores).any():  # Some libraries divide a constant pixel by zero.
                cells.append("NaN")
            else:
                predicted = predict(learner, scores, labels, new_scores)
                changed = np.sum(predicted != first.setdefault(name, predicted))
                cells.append(f"{np.mean(predicted == truth):.0%} ({changed})")
        print(f"| {source} | {' | '.join(cells)} |")


def discriminate(scores, labels, new_scores, truth):
    """Fisherfaces: an LDA of the PCA's scores. A row gets the class whose mean is nearest."""
    model = lda(scores, labels)
    fitted, new = model.transform(scores), model.transform(new_scores)
    accuracy = NearestCentroid().fit(fitted, labels).score(new, truth)
    theirs = LinearDiscriminantAnalysis().fit(scores, labels).transform(scores)
    told = explain(scores, scores=theirs, method="lda", labels=labels)
    print(
        f"An LDA reduces them to {model.n_components}, with an accuracy of {accuracy:.0%}. "
        f"The verdict on scikit-learn's LDA is {told.verdict}: {', '.join(told.causes)}."
    )


def main(folder, out, implementations):
    x, labels, shape = load(folder or write_sample(out / "images"))
    train, test, labels, truth = train_test_split(
        x, labels, test_size=0.5, stratify=labels, random_state=0
    )
    out.mkdir(parents=True, exist_ok=True)
    # Only the sample's first label is faces.
    faces, new_faces = (train, test) if folder else (train[labels == 0], test[truth == 0])
    illustrate(faces, new_faces[:2], shape, out)

    sources = {name: ask(name, train, test) for name in ["reference", *implementations]}
    model = pca(train, scale=True, variance_fraction=FRACTION)
    changes = {
        "every other sign flipped": lambda y: y * np.resize([-1, 1], model.n_components),
        "std divided by n": lambda y: y * np.sqrt(len(train) / (len(train) - 1)),
        "mean not subtracted": lambda y: y + model.mean / model.scale @ model.components.T,
    }
    sources |= {name: tuple(map(change, sources["reference"])) for name, change in changes.items()}

    print(f"{len(train)} images to train, {len(test)} held out, {model.n_components} components.")
    discriminate(sources["reference"][0], labels, sources["reference"][1], truth)
    table("scores, to train and to predict", sources, labels, truth)
    mixed = {name: (sources["reference"][0], scores[1]) for name, scores in sources.items()}
    table("scores, to predict only", mixed, labels, truth)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="images, in one subfolder per label")
    parser.add_argument("--out", type=Path, default=Path("eigenfaces"), help="for the pictures")
    parser.add_argument("--implementations", nargs="+", default=["sklearn", "julia"])
    try:
        main(**vars(parser.parse_args()))
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
