"""The `pca-conformance` command."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from pca_conformance.cli.parser import build_parser
from pca_conformance.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    arguments = build_parser().parse_args(argv)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # CI cancels with it
    try:
        # Each command imports only what it needs.
        module, _, function = arguments.command.partition(":")
        status: int = getattr(import_module(f"{__name__}.{module}"), function)(arguments)
        sys.stdout.flush()
        if status == 130:  # all is written and cleaned up: do not wait for a diagnosis to finish
            os._exit(status)
        return status
    except InputError as error:
        print(f"pca-conformance: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    finally:
        signal.signal(signal.SIGTERM, previous)
