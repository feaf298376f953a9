"""Whole programs whose kernel passes arrays from nest to nest."""

from dataclasses import dataclass
from itertools import product

from .dice import Dice

_SIZES = {1: ["0", "3", "9", "70", "2300"],
          2: ["0, 5", "2, 2", "5, 9", "13, 13", "37, 37", "70, 41", "9, 4200"],
          3: ["1, 2, 3", "6, 6, 6", "19, 19, 19", "11, 35, 9", "7, 7, 1100"]}

_DRIVER = """
static uint64_t hash;
__attribute__((optnone)) static void absorb(const T *cells, size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint64_t bits = 0;
    if (cells[i] == cells[i])
      memcpy(&bits, &cells[i], sizeof(T));
    hash = (hash ^ bits ^ hash >> 29) * 0x100000001b3u;
  }
}
__attribute__((optnone)) static T *filled(size_t count) {
  static uint32_t seed = 1;
  T *cells = malloc(count * sizeof(T) + 1);
  for (size_t i = 0; i < count; i++) {
    seed = seed * 1664525u + 1013904223u;
    cells[i] = (T)(seed >> 22) / (T)97 - (T)1;
  }
  return cells;
}
__attribute__((optnone)) int main(void) {
  for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++)
    for (int same = 0; same < 2; same++) {
      size_t count = 1;
      for (int d = 0; d < RANK; d++)
        count *= sizes[s][d];
      T *in = filled(count), *kept = filled(count), *out = filled(count);
      errno = 0;
      kernel(sizes[s][0], sizes[s][1], sizes[s][2], 2, in, kept,
             same ? in : out);
      absorb(in, count), absorb(kept, count), absorb(out, count);
      absorb(escaped, escaped ? count : 0);
      printf("%d %llx\\n", errno, (unsigned long long)hash);
      free(in), free(kept), free(out), free(escaped);
      escaped = NULL;
    }
}
"""


@dataclass
class _Buffer:
    name: str
    # The cells within so many of a side may hold nothing.
    unset: int = 0


class _Kernel:
    def __init__(self, dice: Dice) -> None:
        self._dice = dice
        self.rank = dice.pick(1, 2, 2, 2, 3)
        self.type = dice.pick("float", "float", "double", "uint32_t")
        self._buffers = [_Buffer("in")]
        self._fresh: list[str] = []
        self._frees: list[str] = []

    def _cell(self, name: str, places: list[str]) -> str:
        flat = places[0]
        for dim, place in enumerate(places[1:], 1):
            flat = f"({flat}) * n{dim} + {place}"
        return f"{name}[{flat}]"

    def _own(self, name: str) -> str:
        return self._cell(name, [f"i{dim}" for dim in range(self.rank)])

    def _read(self, source: _Buffer) -> tuple[str, int]:
        """A cell, and the border that its reader must leave out."""
        dice = self._dice
        way = "plain" if source.unset else dice.weighted(
            {"plain": 12, "clamp": 2, "wrap": 1, "mirror": 1})
        offsets = [dice.pick(0, 0, 0, -1, 1, 2) for _ in range(self.rank)]
        places = [{"plain": f"i{dim} + {by}",
                   "clamp": f"clamp(i{dim} + {by}, n{dim})",
                   "wrap": f"(i{dim} + n{dim} + {by}) % n{dim}",
                   "mirror": f"n{dim} - 1 - i{dim}"}[way if by else "plain"]
                  for dim, by in enumerate(offsets)]
        reach = max(abs(by) for by in offsets) if way == "plain" else 0
        return self._cell(source.name, places), source.unset + reach

    def _value(self) -> tuple[str, int]:
        dice = self._dice
        value, border = self._read(self._buffers[-1])
        for _ in range(dice.pick(0, 1, 1, 2, 3, 5)):
            term, reach = self._read(dice.pick(*self._buffers,
                                               *self._buffers[-1:] * 3))
            border = max(border, reach)
            value = dice.weighted({
                f"({value} + {term})": 6, f"({value} - {term}) / 3": 3,
                f"({value}) * {term}": 2,
                f"({value} > 2 ? {term} : 1)": 1,
                f"((T)sqrt({term}) + {value})":
                    int(self.type != "uint32_t")})
        return value, border

    def _nest(self, border: int, body: str) -> str:
        return "".join(f"for (I i{dim} = {border}; i{dim} < n{dim} - {border};"
                       f" i{dim}++) " for dim in range(self.rank)) + body

    def _sides(self, name: str) -> list[str]:
        """Nests that set the first and the last cells along each subscript."""
        nests = []
        for side, end in product(range(self.rank), (0, 1)):
            loops = "".join(f"for (I i{dim} = 0; i{dim} < n{dim}; i{dim}++) "
                            for dim in range(self.rank) if dim != side)
            value = self._dice.pick("0", "3", self._own("in"))
            nests.append(
                f"if (n{side} > 0) {{ I i{side} = {end} * (n{side} - 1);"
                f" {loops}{self._own(name)} = {value}; }}")
        return nests

    def _allocate(self, name: str) -> tuple[_Buffer, bool]:
        """Also returns whether its cells have values."""
        way = self._dice.weighted({"malloc": 8, "calloc": 8, "memset": 2,
                                   "stack": 2, "kept": 1, "escapes": 1})
        if way == "kept":
            return _Buffer("kept"), True
        if way == "stack":
            self._fresh.append(f"T {name}[count + 1];")
            return _Buffer(name), False
        size = "count * sizeof(T)"
        self._fresh.append(
            f"T *{name} = malloc({size});" if way in ("malloc", "memset")
            else f"T *{name} = calloc(count, sizeof(T));")
        if self._dice.chance(0.2):
            self._fresh.append(f"if (!{name}) abort();")
        if self._dice.chance(0.15):
            self._fresh.append("if (count) kept[0] += 1;")
        if way == "memset":
            self._fresh.append(f"memset({name}, 0, {size});")
        self._frees.append(f"free(escaped), escaped = {name};"
                           if way == "escapes" else f"free({name});")
        return _Buffer(name), way != "malloc"

    def _stage(self, target: _Buffer, is_set: bool) -> list[str]:
        dice = self._dice
        value, border = self._value()
        cell = self._own(target.name)
        body = f"{cell} = {value};"
        if is_set and dice.chance(0.25):
            body = dice.pick(f"{cell} += {value};",
                             f"if ({self._own('in')} > 3) {body}")
        elif dice.chance(0.1):
            body = (f"{{ T sum = 1; for (int k = 0; k < steps; k++)"
                    f" sum = sum / 3 + {value}; {cell} = sum; }}")
        nests = [self._nest(border, body)]
        if dice.chance(0.12):
            value, reach = self._value()
            nests.append(self._nest(max(border, reach), f"{cell} -= {value};"))
        if not is_set and border == 1 and dice.chance(0.5):
            sides = self._sides(target.name)
            return dice.pick(sides + nests, nests + sides)
        target.unset = 0 if is_set else border
        return nests

    def body(self) -> list[str]:
        dice = self._dice
        late, is_timed = dice.chance(0.4), dice.chance(0.25)
        nests: list[str] = []
        for index in range(dice.pick(1, 1, 2, 2, 3, 5)):
            target, is_set = self._allocate(f"t{index}")
            if late:
                nests, self._fresh = nests + self._fresh, []
            nests += self._stage(target, is_set)
            self._buffers.append(target)
        nests += self._stage(_Buffer(dice.pick(*["out"] * 7, "in")), True)
        if not is_timed:
            return self._fresh + nests + self._frees
        nests.append(self._nest(0, f"{self._own('in')} = {self._own('out')};"))
        loop = ["for (int step = 0; step < steps; step++) {"]
        if late or dice.chance(0.5):
            return loop + self._fresh + nests + self._frees + ["}"]
        return self._fresh + loop + nests + ["}"] + self._frees


def source(seed: int) -> str:
    dice = Dice(seed)
    kernel = _Kernel(dice)
    sizes = ", ".join(f"{{{each}}}" for each in _SIZES[kernel.rank])
    count = " * ".join(f"n{dim}" for dim in range(kernel.rank))
    return "\n".join([
        *(f"#include <{name}.h>" for name in
          ("errno", "math", "stdint", "stdio", "stdlib", "string")),
        f"#define RANK {kernel.rank}",
        f"typedef {kernel.type} T;",
        f"typedef {dice.pick('int', 'long')} I;",
        f"static const int sizes[][3] = {{{sizes}}};",
        "static T *escaped;",
        "static I clamp(I v, I n) { return v < 0 ? 0 : v >= n ? n - 1 : v; }",
        "__attribute__((noinline)) void kernel(I n0, I n1, I n2, int steps,",
        "                                      T *in, T *kept, T *out) {",
        f"  size_t count = (size_t){count};",
        *(f"  {line}" for line in kernel.body()),
        "}", _DRIVER])
