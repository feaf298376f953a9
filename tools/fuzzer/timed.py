"""Turns a seed into a plain kernel with an input large enough to time."""

from dataclasses import dataclass, replace

from . import configs
from .builder import Builder, Role
from .dice import Dice
from .footprint import Footprint
from .generate import assemble, without_unused, write_body
from .intervals import Undefined, require
from .layouts import Layouts, Sample
from .noise import add_statement
from .placement import place
from .tree import Data, Limits, Program
from .unit import unit_source
from .variations import vary


@dataclass(frozen=True)
class Load:
    """How many statements a kernel runs."""

    # With less in one call, the sizes are too far from any that the model
    # guesses.
    least: int
    most: int
    # The timer repeats the call until about so many have run, but no more
    # often than MOST_CALLS.
    in_all: int

    @property
    def limits(self) -> Limits:
        return Limits(self.most, region_bytes=40 << 20, rows=1 << 16)


SELDOM = Load(1_000_000, 250_000_000, 40_000_000)
OFTEN = Load(100_000, 1_000_000, 300_000_000)
MOST_CALLS = 600

# Tried in turn. The first is what the model guesses for a matrix.
_SIZES = (2000, 1400, 1000, 600, 400, 280, 200, 140, 100, 64, 40)
_STEPS = 12


def _sample(b: Builder, size: int, load: Load) -> Sample:
    usual = {Role.SIZE: size, Role.STEPS: _STEPS}
    values = {param.name: usual.get(role, 0)
              for param, role in b.params.items()}
    require(all(values[param.name] <= param.type.max for param in b.params),
            "a size does not fit its type")
    return values, Footprint(b.body, values, limits=load.limits)


def _sized(seed: int, b: Builder, size: int, load: Load) -> tuple[Program, int]:
    sample = _sample(b, size, load)
    statements = sample[1].statements
    require(statements >= load.least, "runs too briefly")
    layouts = Layouts(b, [sample])
    # Values near one do not soon become subnormal, which would be slow.
    config = replace(configs.benign(b, layouts, sample), data=Data.NEAR_ONE,
                     limits=load.limits)
    program = without_unused(
        replace(assemble(seed, b, layouts), configs=(config,)))
    place(program, program.configs[0])
    return program, min(max(load.in_all // statements, 1), MOST_CALLS)


def _attempt(seed: int, dice: Dice, load: Load) -> tuple[Program, int]:
    b = Builder(dice, frozenset(), add_statement, vary)
    write_body(b)
    require(b.depth > 1, "single loops stay as they are")
    for size in _SIZES:
        try:
            return _sized(seed, b, size, load)
        except Undefined:
            continue
    raise Undefined("no size suits it")


def generate_timed(seed: int, load: Load = SELDOM) -> tuple[Program, int]:
    """The program, and how often to call its kernel."""
    dice = Dice(f"timed program {seed}")
    while True:
        try:
            return _attempt(seed, dice, load)
        except Undefined:
            continue


def timed_source(seed: int, load: Load = SELDOM) -> str:
    """C that is linked with the timer in place of the driver."""
    program, calls = generate_timed(seed, load)
    return f"{unit_source([program])}const int timed_calls = {calls};\n"
