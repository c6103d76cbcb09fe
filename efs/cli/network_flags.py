"""The flags that `rank` and `run` share."""

import argparse
from typing import Any

from efs.cli import inputs


def add_arguments(parser: argparse.ArgumentParser, whose: str) -> None:
    parser.add_argument("--seed", type=int, help="same data and seed, same result (default: 0)")
    parser.add_argument("--lambda1", type=float, help=f"sparsity λ1 {whose}")
    parser.add_argument("--lambda2", type=float, help="weight decay λ2 of the paper's method")
    parser.add_argument("--hidden", type=int, help=f"hidden units h {whose}")


def given(**flags: Any) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}


def network_flags(args: argparse.Namespace) -> dict[str, Any]:
    return given(lambda1=args.lambda1, lambda2=args.lambda2, hidden_units=args.hidden)


def settings_json(args: argparse.Namespace) -> dict[str, Any]:
    """The settings file, overridden by the flags."""
    saved = inputs.read_settings(args) | given(seed=args.seed)
    if isinstance(network := saved.get("network", {}), dict):
        saved["network"] = network | network_flags(args)
    return saved
