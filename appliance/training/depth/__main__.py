"""What scripts/build-depth-network runs."""

from pathlib import Path

import click

from appliance.training.depth.export import export
from appliance.training.depth.fitting import Fitting
from appliance.training.depth.scenes import Scenes


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("checkpoint", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--rounds", default=180, show_default=True, help="Each shows 9,200 crops.")
def main(data: Path, checkpoint: Path, output: Path, rounds: int) -> None:
    """Train the depth network on DATA and rendered scenes, going on from any CHECKPOINT."""
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    fitting = Fitting(checkpoint)
    for progress in fitting.run(Scenes(data), rounds):
        click.echo(progress)
    export(fitting.network, output)


main(prog_name="scripts/build-depth-network")
