"""Models that strain a page, and a reader of pages."""

from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

import numpy as np

from support.builder import Model, Quant, Tensor

HOSTILE_NAMES = [
    "</title></script><script>document.title='pwned'</script>",
    '"><img src=x onerror="document.title=\'pwned\'">',
    "' onclick='alert(1)' {} {0} &lt; --> <!-- ]]>",
    "W" * 100_000,
]


def deep_branches(blocks: int) -> Model:
    """Five nodes a block, of changing widths, with long and short skips."""
    rng = np.random.default_rng(1)
    model, quant = Model(), Quant(0.1, 0)

    def conv(source: Tensor, channels: int) -> Any:
        weights = rng.integers(-9, 9, (channels, 1, 1, source.shape[-1]))
        filters = model.constant(weights, "int8", Quant(0.02))
        bias = model.constant(np.zeros(channels), "int32", Quant(0.002))
        result = model.like(source, [1, 8, 8, channels])
        return model.op("CONV_2D", [source, filters, bias], result, stride_w=1, stride_h=1)

    x = skip = model.input([1, 8, 8, 8], "int8", quant)
    for block in range(blocks):
        wide = conv(x, 8 + 4 * (block * 7 % 11))
        parts = [conv(wide, 4), conv(x, 4)]
        joined = model.op("CONCATENATION", parts, model.like(x), axis=3)
        x = model.op("ADD", [joined, skip if block % 4 == 3 else x], model.like(x))
        skip = x if block % 4 == 3 else skip
    return model


def fan(ways: int) -> Model:
    model = Model()
    parts = [model.tensor([2]) for _ in range(ways)]
    model.op("SPLIT", [0, model.input([2 * ways])], parts, num_splits=ways)
    results = [model.op("ABS", [part], model.like(part)) for part in parts]
    model.op("CONCATENATION", results, model.tensor([2 * ways]), axis=0)
    return model


def counted_loop() -> Model:
    """Doubles a vector three times, in a WHILE."""
    model = Model()
    condition, body = model.subgraph(), model.subgraph()
    count, _ = condition.input([], "int32"), condition.input([16])
    condition.op("LESS", [count, 3], condition.tensor([], "bool"))
    count, values = body.input([], "int32"), body.input([16])
    body.output(body.op("ADD", [count, 1], body.like(count)))
    body.output(body.op("ADD", [values, values], body.like(values)))
    results = [model.tensor([], "int32"), model.tensor([16])]
    model.op("WHILE", [0, model.input([16])], results, cond_subgraph_index=1, body_subgraph_index=2)
    model.op("ABS", [results[1]], model.like(results[1]))
    return model


def hostile() -> Model:
    model = Model()
    model.raw.name = HOSTILE_NAMES[0]
    x = model.input([4], name=HOSTILE_NAMES[0])
    names: list[Any] = [*HOSTILE_NAMES, b"\x00\x1b\xff\n"]
    for name in names:
        x = model.op("ABS", [x], model.tensor([4], name=name))
        model.output(x)
    model.subgraph().raw.name = HOSTILE_NAMES[1]
    model.op("CALL_ONCE", [], [], init_subgraph_index=1)
    return model


class Element:
    def __init__(self, tag: str, attributes: Any) -> None:
        self.tag, self.attributes = tag, dict(attributes)
        self.children: list[Any] = []

    def __getitem__(self, name: str) -> Any:
        return self.attributes[name]

    def walk(self) -> Iterator["Element"]:
        for child in self.children:
            if isinstance(child, Element):
                yield child
                yield from child.walk()

    def all(self, tag: str | None = None, css_class: str | None = None) -> list["Element"]:
        return [
            element
            for element in self.walk()
            if tag in (None, element.tag)
            and css_class in (None, *element.attributes.get("class", "").split())
        ]

    def by_id(self, name: str) -> "Element":
        (found,) = [element for element in self.walk() if element.attributes.get("id") == name]
        return found

    @property
    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    @property
    def number(self) -> int:
        return int(self.text.replace(",", "").replace("–", "0"))


class _StrictParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("document", [])]

    def handle_startendtag(self, tag: str, attrs: Any) -> None:
        self.open[-1].children.append(Element(tag, attrs))

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self.handle_startendtag(tag, attrs)
        if tag not in ("meta", "input"):
            self.open.append(self.open[-1].children[-1])

    def handle_endtag(self, tag: str) -> None:
        assert self.open.pop().tag == tag

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(data)


def read_page(path: Path) -> Element:
    """Fails unless the file is UTF-8 in which every element is closed, in order."""
    parser = _StrictParser()
    parser.feed(path.read_text(encoding="utf-8"))
    parser.close()
    (document,) = parser.open
    return document
