"""`unitmech run`."""

import typer

OPTIONS = {
    "context_settings": {"allow_extra_args": True, "ignore_unknown_options": True},
    "options_metavar": "[SNAKEMAKE ARGUMENTS]",
}


def command(context: typer.Context) -> None:
    """Run this folder's project. Arguments go to Snakemake, as in `unitmech run smoke -n`."""
    import os
    import sys
    from pathlib import Path

    # Snakemake finds the packaged default profile beside the packaged Snakefile.
    packaged = Path(__file__).parents[1] / "workflow" / "Snakefile"
    own = Path("Snakefile").exists() or Path("workflow/Snakefile").exists()
    snakefile = [] if own else ["--snakefile", str(packaged)]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *snakefile, *context.args])
