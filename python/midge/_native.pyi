from typing import TypedDict, type_check_only

VERSION: str
DEFAULT_LOOP_TURNS: int
TARGETS: tuple[str, ...]
GOALS: tuple[str, ...]

class Error(RuntimeError): ...

@type_check_only
class Port(TypedDict):
    name: bytes
    dtype: str
    shape: tuple[int, ...]
    scale: float
    zero_point: int
    scales: tuple[float, ...]
    zero_points: list[int]
    axis: int
    variable: bool

def read_model(path: bytes, /) -> bytes: ...

class Session:
    def __init__(
        self,
        name: str,
        file: bytes,
        target: str,
        optimize: str | None,
        max_loop_turns: int,
        preserve_tensors: bool,
    ) -> None: ...
    def ports(self, outputs: bool) -> list[Port]: ...
    def arena_bytes(self) -> int: ...
    def activation_bytes(self) -> int: ...
    def convert(self, index: int, kind: str, element_size: int, data: bytes, /) -> bytes: ...
    def write(self, index: int, data: bytes, /) -> None: ...
    def read(self, index: int, /) -> bytes: ...
    def invoke(self) -> None: ...
    def reset(self) -> None: ...
    def read_tensor(self, subgraph: int, index: int, /) -> tuple[str, tuple[int, ...], bytes]: ...
