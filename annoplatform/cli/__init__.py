"""The `annoplatform` command. Each command imports its heavy libraries only when it runs."""

import sys

import typer

from annoplatform.cli.aggregate import aggregate
from annoplatform.cli.audit import audit
from annoplatform.cli.evaluate import evaluate
from annoplatform.cli.replay import replay
from annoplatform.errors import InputError

app = typer.Typer(
    help="Collect annotations from a crowd and score their quality live.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(evaluate)
app.command()(audit)
app.command()(aggregate)
app.command()(replay)


@app.callback()
def _group() -> None:
    pass


def main() -> None:
    try:
        app()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
