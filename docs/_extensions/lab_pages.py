"""Show each student's notebook as a page."""

import json
import shutil
from pathlib import Path

from rankfb_envs.labs import handout


def copy_notebooks(app):
    """Sphinx reads only its own folder. Git ignores these copies."""
    for notebook in handout.notebooks().values():
        shutil.copy2(notebook, app.srcdir / "labs")


def link_to_pages(app, name, source):
    """A link to a notebook in the package, which works in the repository, leads to its page."""
    source[0] = source[0].replace("](../../rankfb_envs/labs/notebooks/", "](")


def as_page(app, name, source):
    path = Path(app.env.doc2path(name))
    if path.suffix != ".ipynb":
        return
    parts = []
    for cell in json.loads(source[0])["cells"]:
        text = "".join(cell["source"])
        parts.append(f"```python\n{text}\n```" if cell["cell_type"] == "code" else text)
    parts.insert(1, f"{{download}}`Download this notebook <{path.name}>`.")
    source[0] = "\n\n".join(parts)


def setup(app):
    app.add_source_suffix(".ipynb", "markdown")
    app.connect("builder-inited", copy_notebooks)
    app.connect("source-read", link_to_pages)
    app.connect("source-read", as_page)
