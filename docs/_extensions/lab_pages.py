"""Show each student's notebook as a page."""

import json
from pathlib import Path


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
    app.connect("source-read", as_page)
