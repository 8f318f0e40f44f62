"""The `pca-conformance` command."""

import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from pca_conformance.cli import console
from pca_conformance.cli.parser import build_parser
from pca_conformance.core.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # CI cancels by SIGTERM
    try:
        return _run_command(argv)
    except KeyboardInterrupt:
        if argv is None:  # A thread that is inside LAPACK would hold up Python's own exit.
            os._exit(130)
        return 130
    except BrokenPipeError:  # the reader stopped early, as `head` does
        return 141
    except InputError as error:
        problem = str(error)
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except UnicodeEncodeError as error:  # some libraries take only names that are UTF-8
        name = error.object[max(0, error.start - 200) : error.end + 200]
        problem = f"{name}: this name is not valid {error.encoding.upper()}; rename it"
    finally:
        signal.signal(signal.SIGTERM, previous)
    console.show_error(f"pca-conformance: {problem}")
    return 2


def _run_command(argv: Sequence[str] | None) -> int:
    console.prepare()
    with console.writing_to(sys.stdout):  # for --help and --version
        arguments = build_parser().parse_args(argv)
    # Each command imports only what it needs.
    module, _, function = arguments.command.partition(":")
    status: int = getattr(import_module(f"{__name__}.{module}"), function)(arguments)
    sys.stdout.flush()
    if status == 130:  # all is written and cleaned up: do not wait for a diagnosis to finish
        os._exit(status)
    return status
