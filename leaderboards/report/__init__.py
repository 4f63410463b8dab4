"""The HTML report: one file that works offline."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from arena.leaderboards.report.content import content
from arena.leaderboards.results import Results


def write_report(results: Results, page: str | Path) -> Path:
    """Write the page, with its data, style and scripts inside it."""
    from plotly.offline import get_plotlyjs

    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    html = templates.get_template("page.html").render(content(results), plotly=get_plotlyjs())
    page = Path(page)
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(html, encoding="utf-8")
    return page
