import io
import pickle

import joblib
import numpy as np
import pytest
from numba import TypingError

from rankfb_envs import CompiledAgent, InputError, play, registry
from rankfb_envs.compiled import Floats, FloatTable, Ints, State, inline, kernel, virtual
from support import COPIERS


class Shape(State):
    calls: int

    @virtual
    def area(self, scale: float) -> float:
        return 0.0


class Rectangles(Shape):
    sides: FloatTable
    doubled: bool

    def __init__(self, sides, doubled=False):
        self.sides, self.doubled = np.array(sides, float), doubled

    @kernel
    def area(self, scale: float) -> float:
        self.calls += 1
        if scale < 0:
            raise ValueError("negative scale")
        total = 0.0
        for row in range(len(self.sides)):
            total += self.sides[row, 0] * self.sides[row, 1]
        return scale * total * (2 if self.doubled else 1)


class Drawing(State):
    shapes: tuple[Shape, ...]
    areas: Floats

    def __init__(self, *shapes):
        self.shapes, self.areas = shapes, np.zeros(len(shapes))

    @inline
    def measure(self, scale: float) -> None:
        for index in range(len(self.shapes)):
            self.areas[index] += self.shapes[index].area(scale)


def drawing():
    return Drawing(Rectangles([[2, 3], [1, 4]]), Shape(), Rectangles([[5, 1]], doubled=True))


def test_a_kernel_reaches_each_subclass_and_python_sees_its_writes():
    picture = drawing()
    picture.measure(3)
    assert picture.areas.tolist() == [30, 0, 30]
    assert [shape.calls for shape in picture.shapes] == [1, 0, 1]


def test_an_error_passes_through_a_virtual_call():
    with pytest.raises(ValueError, match="negative scale"):
        drawing().measure(-1.0)


def through_joblib(value):
    file = io.BytesIO()
    joblib.dump(value, file)
    return joblib.load(io.BytesIO(file.getvalue()))


def out_of_band(value):
    buffers = []
    return pickle.loads(pickle.dumps(value, 5, buffer_callback=buffers.append), buffers=buffers)


@pytest.mark.parametrize("copier", [*COPIERS.values(), through_joblib, out_of_band])
def test_a_copy_has_its_own_memory(copier):
    original = drawing()
    original.measure(1.0)
    twin = copier(original)
    twin.measure(1.0)
    assert (original.areas[0], original.shapes[0].calls) == (10, 1)
    assert (twin.areas[0], twin.shapes[0].calls) == (20, 2)


@pytest.mark.parametrize(
    "array", [np.zeros(3, np.float32), np.zeros(6)[::2], np.zeros((3, 1)), [0.0]]
)
def test_an_array_of_another_layout_is_refused(array):
    with pytest.raises(TypeError, match="areas must be"):
        drawing().areas = array


class Forgetful(CompiledAgent):
    wanted: int
    counts: Floats = np.zeros(10)  # a class's value is not the agent's
    shape: Shape
    shapes: tuple[Shape, ...]

    @kernel
    def learn(self, observation: Ints) -> None:
        if self.wanted == 0:
            self.counts[observation[0]] += 1
        elif self.wanted == 1:
            self.shape.area(1.0)
        elif self.wanted == 2:
            self.shapes[0].area(1.0)


@pytest.mark.parametrize(("wanted", "name"), list(enumerate(["counts", "shape", "shapes"])))
def test_reading_a_field_that_was_never_assigned_raises(wanted, name):
    env = registry.make("RankFB-InstBandit-v0", horizon=3)
    agent = Forgetful(env.setting, 0)
    agent.wanted = wanted
    for use in (lambda: play(env, agent), lambda: agent.observe([0] * 5)):
        with pytest.raises(InputError, match=rf"Forgetful\.{name} was never assigned"):
            use()
    agent.wanted = 3
    assert play(env, agent, reuse=True).compiled


@pytest.mark.parametrize(
    ("base", "members"), [(State, {"__annotations__": {"calls": int}}), (Shape, {})]
)
def test_a_value_in_the_class_which_kernels_would_miss_is_refused(base, members):
    with pytest.raises(TypeError, match="calls: a field starts at 0"):
        type("Preset", (base,), members | {"calls": 3})


def test_a_state_of_another_class_is_refused():
    with pytest.raises(TypeError, match="must be a Shape"):
        Drawing(drawing())


def test_an_override_that_compiled_code_would_miss_is_refused():
    with pytest.raises(TypeError, match="only a kernel"):
        type("Plain", (Shape,), {"area": lambda self, scale: 1.0})


def test_an_override_must_keep_its_signature():
    @kernel
    def area(self, scale: int) -> float:
        return 1.0

    with pytest.raises(TypeError, match="signature"):
        type("Changed", (Shape,), {"area": area})


def test_a_virtual_method_compiles_only_when_its_state_is_used():
    class Broken(Shape):
        @kernel
        def area(self, scale: float) -> float:
            return self.absent

        @kernel
        def count(self) -> int:
            return self.calls

    unused = Broken()
    with pytest.raises(TypingError, match="absent"):
        unused.count()


def test_an_array_that_kernels_point_to_cannot_be_deleted():
    class Holder(State):
        values: Floats

    holder = Holder()
    holder.values, holder.note = np.ones(3), "plain"
    del holder.note
    with pytest.raises(TypeError, match="replaced but not deleted"):
        del holder.values
    assert holder.values.tolist() == [1, 1, 1]
