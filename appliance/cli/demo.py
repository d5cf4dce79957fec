import click


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    help="The web page's port. Default: any free one.",
)
def command(port: int) -> None:
    """Run the whole appliance with no hardware."""
    from appliance.daemon.demo import run_demo

    run_demo(port, click.echo)
