"""`arena new`"""

import keyword
import re
import shlex
from pathlib import Path
from string import Template

import click

from arena.errors import ArenaError, require


@click.command()
@click.argument("kind", type=click.Choice(["defense", "attack"], case_sensitive=False))
@click.argument("name")
def command(kind: str, name: str) -> None:
    """Write NAME.py, a short working defense or attack to start from."""
    path = Path(f"{name.removesuffix('.py')}.py")
    class_name = "".join(word[:1].upper() + word[1:] for word in re.split(r"[-_ ]", path.stem))
    usable = class_name.isidentifier() and not keyword.iskeyword(class_name)
    require(usable, f"{path.stem!r} cannot name a class. Use letters, digits and underscores, as in my_{kind}.")
    template = Template((Path(__file__).parent / "templates" / f"{kind}.txt").read_text(encoding="utf-8"))
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(template.substitute(name=class_name, file=path.name))
    except FileExistsError:
        raise ArenaError(f"{path} exists already, and was left as it is. Choose another name.") from None
    spec = shlex.quote(f"{path}:{class_name}")
    play = f"arena submit {spec}" if kind == "defense" else f"arena run -a {spec}"
    click.echo(f"Wrote {path}. Edit it, then:\n\n  arena check {spec}\n  {play}")
