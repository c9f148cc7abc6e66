"""Typeset formulas as MathML, which browsers draw with no script and no network."""

import re

from docutils import nodes
from latex2mathml.converter import convert


def typeset(node, display):
    markup = convert(node.astext(), display=display)
    function = r'<mo lspace="0.15em" rspace="0.15em">\1</mo>'  # or "log t" reads "logt"
    return re.sub("<mi>(log|ln|exp)</mi>", function, markup)


def inline(writer, node):
    writer.body.append(typeset(node, "inline"))
    raise nodes.SkipNode


def displayed(writer, node):
    writer.body.append(f'<div class="formula">{typeset(node, "block")}</div>')
    raise nodes.SkipNode


def setup(app):
    app.add_html_math_renderer("mathml", (inline, None), (displayed, None))
