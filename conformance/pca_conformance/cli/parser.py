"""The command's options. Nothing heavy is imported here, so that `--help` is instant."""

import argparse
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from pca_conformance.cli import console
from pca_conformance.methods import METHODS
from pca_conformance.methods.pca.catalog import QUANTITIES

_EXIT_STATUS = (
    "exit status: 0 conforms, 1 something differs, 2 bad input or an unavailable implementation"
)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)
        # argparse would take the list in `--mean -1.2,3.4` for an option.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        console.show_error(f"{self.prog}: {message} (see --help)")
        self.exit(2)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(parser.prog, version("pca-conformance"))
        parser.exit()


class _Collect(argparse.Action):
    """Adds a name or a quantity to the current result. `--versus` begins the next result."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        value: str | Sequence[Any] | None,
        option: str | None = None,
    ) -> None:
        sides = namespace.sides = namespace.sides or [{}]
        if self.dest == "versus":
            sides.append({"name": value} if value else {})
        elif self.dest in sides[-1]:
            parser.error(f"{option} is given twice; put --versus before the second result")
        else:
            sides[-1][self.dest] = value


class _Command(_Parser):
    """Files may stand before, between or after the options of a command."""

    _is_parsing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self._is_parsing:  # argparse calls this again, once for each kind of argument.
            return super().parse_known_args(args, namespace)
        self._is_parsing = True
        return self.parse_known_intermixed_args(args, namespace)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="pca-conformance",
        description="Do two PCAs match, which is right, why do they differ, what reconciles them?",
        epilog=_EXIT_STATUS,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version")
    commands = parser.add_subparsers(
        title="commands", metavar="COMMAND", required=True, parser_class=_Command
    )

    def command(name: str, target: str, about: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=about, description=about, epilog=_EXIT_STATUS)
        sub.set_defaults(command=target)
        return sub

    _compare_options(
        command("compare", "explain:compare", "say whether two results agree, and why not")
    )
    _run_options(command("run", "run:run", "check implementations on fixtures or on your data"))
    _explain_options(command("explain", "explain:explain", "say why your numbers differ"))
    command("list", "manage:show", "show the implementations, and which are ready").add_argument(
        "--fixtures", action="store_true", help="show the built-in fixtures instead"
    )
    command("setup", "manage:setup", "fetch what implementations need, such as Julia").add_argument(
        "implementations", nargs="*", metavar="IMPL", help="default: those of a plain `run`"
    )
    new = command("new", "manage:new", "write a small working implementation to start from")
    new.add_argument("language", metavar="LANGUAGE", help="python, julia, r, octave, javascript, c")
    new.add_argument("folder", metavar="DIR", nargs="?", default=".", help="default: here")
    export = command("export", "manage:export", "write the fixtures as plain arrays")
    export.add_argument("folder", metavar="DIR", help="a new or empty folder")
    _selection_options(export)
    return parser


def _selection_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-k", metavar="PATTERN", help="only fixtures whose names hold this; `*` and `a or b` work"
    )
    parser.add_argument("--all", action="store_true", default=None, help="the extreme fixtures too")
    parser.add_argument("--fixtures", metavar="DIR", help="your own YAML fixtures instead")


def _method_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("other methods than PCA").add_argument
    add("--method", choices=METHODS, help="default: pca")
    add("--labels", metavar="F", help="each row's class: a column of the data, or a file")
    add("--kernel", choices=("linear", "rbf", "polynomial", "poly"), help="default: linear")
    add("--gamma", type=float, metavar="X", help="as in exp(−γ‖x − y‖²) (default: 1/p)")
    add("--degree", type=int, metavar="N", help="as in (γ·x·y + coef0)^degree (default: 3)")
    add("--coef0", type=float, metavar="X", help="default: 1")
    add("--regularization", type=float, metavar="X", help="for GDA (default: 0.001)")


def _data_options(parser: argparse.ArgumentParser) -> None:
    _method_options(parser)
    parser.add_argument(
        "--columns",
        type=lambda text: [name.strip() for name in text.split(",")],
        metavar="A,B",
        help="the data's columns to use: names, numbers from 1, or ranges such as 2-5",
    )
    parser.add_argument(
        "--dask",
        nargs="?",
        const="local",
        metavar="ADDRESS",
        help="work through the data on Dask: locally, or at a scheduler's address",
    )
    parser.add_argument(
        "--declare",
        nargs="+",
        action="extend",
        metavar="CAUSE",
        help="conventions to expect, such as std-divisor-n",
    )


def _run_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "implementations",
        nargs="*",
        metavar="IMPL",
        help="a name from `list`, file.py:name, module:name, file.jl:name, file.R:name or a YAML "
        "manifest (default: the reference, scikit-learn and Julia)",
    )
    _selection_options(parser)
    add("--data", metavar="PATH", help="your own table, array or folder of images instead")
    _data_options(parser)
    add("--timeout", type=float, metavar="SECONDS", help="for one case (default: 60)")
    add("--fuzz", type=float, metavar="SECONDS", help="go on with new generated cases for so long")
    add("--seed", type=int, metavar="N", help="repeat a find of --fuzz, or begin fuzzing there")
    add("-v", "--verbose", action="count", default=0, help="show each fixture; twice, each check")
    add("--json", metavar="F", help="write the report as JSON; F may be - for standard output")
    add("--junit", metavar="F", help="as JUnit XML")
    add("--html", metavar="F", help="as one self-contained page")
    add("--markdown", metavar="F", help="as Markdown")
    add("--baseline", metavar="F", help="fail on changes since this saved report")
    add("--update-baseline", action="store_true", help="save this run as the baseline")
    add("--known", metavar="F", help="a ledger of failures that you accept")
    add("--keep", metavar="DIR", help="keep each failure, and its smallest input, as files")


def _explain_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    parser.set_defaults(sides=None)
    add("data", metavar="DATA", help="what the result was computed from: rows are observations")
    add("results", nargs="*", metavar="RESULT", help="one or two printouts or saved results")
    result = parser.add_argument_group(
        "or one quantity at a time", "each is a file, a printout, or numbers: 1.2,3.4"
    )
    for name in QUANTITIES:
        result.add_argument(f"--{name.replace('_', '-')}", action=_Collect, metavar="F")
    result.add_argument("--name", action=_Collect, help="whose result it is, such as R or Python")
    result.add_argument(
        "--versus", action=_Collect, nargs="?", metavar="NAME", help="a second result follows"
    )
    add(
        "--new-rows",
        metavar="F",
        help="rows that the fit has not seen, for --new-scores and --new-z",
    )
    _shared_options(parser)


def _compare_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    kinds = "a printout, a saved object, a script, a notebook, an IMPL or a fitted model"
    add("a", metavar="A", help=kinds)
    add("b", metavar="B", help="the same kinds")
    add("--data", metavar="PATH", help="the data, to learn which is right and why")
    add("--timeout", type=float, default=60, metavar="SECONDS", help="for a script (default: 60)")
    _shared_options(parser)


def _shared_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    meant = parser.add_argument_group("what you meant to compute").add_argument
    meant("--ddof", type=int, metavar="N", help="divide by n − N (default: 1)")
    meant("--scale", action="store_true", help="the PCA of the z-scores")
    meant("--scale-ddof", type=int, metavar="N", help="for that scaling (default: 1)")
    meant("--whiten", action="store_true", help="scores with unit variance")
    meant("--variance-fraction", type=float, metavar="X", help="the share of variance to keep")
    _data_options(parser)
    add("--samples-in-columns", action="store_true", help="the data has a column for each sample")
    add("--strict", action="store_true", default=None, help="signs, order and basis must agree too")
    add("--json", metavar="F", help="write the answer as JSON")
    add("--html", metavar="F", help="write a comparison as one page, with plots")
