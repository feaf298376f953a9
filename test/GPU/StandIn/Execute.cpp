// Runs a launch one thread at a time, each up to its next barrier.

#include "Warps.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>
#include <random>

namespace standin {

char *DeviceMemory::at(uint64_t Address, uint64_t Bytes) {
  if (auto Next = Mapped.upper_bound(Address);
      Next != Mapped.begin() &&
      Address + Bytes <= std::prev(Next)->first + std::prev(Next)->second)
    return reinterpret_cast<char *>(
        Address); // NOLINT(performance-no-int-to-ptr)
  uint64_t Index = Address >> Shift, Offset = Address - (Index << Shift);
  if (Index >= Allocations.size() || Offset + Bytes > Allocations[Index].size())
    fault(std::to_string(Bytes) + " bytes at offset " + std::to_string(Offset) +
          " lie outside allocation " + std::to_string(Index));
  return Allocations[Index].data() + Offset;
}

namespace {
class Machine {
public:
  Machine(const Launch &L, DeviceMemory &Memory, Warps *Counter)
      : K(*L.Of), Memory(Memory), Counter(Counter), Parameters(L.Parameters) {}

  /// Returns where the thread goes on after a barrier, or zero at its end.
  size_t run(size_t Next, uint64_t *Registers);
  void beginBlock() { Shared.assign(K.SharedBytes, DeviceMemory::Poison); }

private:
  char *locate(const Instruction &I, bool IsShared, uint64_t Address,
               unsigned Bytes);
  void beginCopy(const Instruction &I, const uint64_t *Registers);
  void access(const Instruction &I, uint64_t *Registers);

  const Kernel &K;
  DeviceMemory &Memory;
  Warps *Counter;
  std::vector<uint64_t> Parameters;
  std::vector<char> Shared;
  struct Copy {
    char *To;
    const char *From;
    size_t Bytes;
  };
  /// By the registers of the thread that has yet to wait for them.
  std::map<const uint64_t *, std::vector<Copy>> Copies;
};
} // namespace

char *Machine::locate(const Instruction &I, bool IsShared, uint64_t Address,
                      unsigned Bytes) {
  if (Address & (Bytes - 1))
    fault("a misaligned access of " + std::to_string(Bytes) + " bytes");
  if (IsShared && (Address >= Shared.size() || Address + Bytes > Shared.size()))
    fault("an access outside shared memory");
  if (Counter)
    Counter->note(I, IsShared, Address, Bytes);
  return IsShared ? &Shared[Address] : Memory.at(Address, Bytes);
}

/// Until the thread waits for it, its target holds neither the old nor the new.
void Machine::beginCopy(const Instruction &I, const uint64_t *Registers) {
  size_t Bytes = Registers[I.Operands[2]];
  char *To = locate(I, true, Registers[I.Operands[0]] + I.Offset, Bytes);
  std::memset(To, DeviceMemory::Poison, Bytes);
  Copies[Registers].push_back(
      {To, locate(I, false, Registers[I.Operands[1]] + I.SecondOffset, Bytes),
       Bytes});
}

void Machine::access(const Instruction &I, uint64_t *Registers) {
  uint64_t Address = Registers[I.Operands[0]] + I.Offset;
  unsigned Each = I.Ty.Bits / 8, Bytes = Each * I.Width;
  char *At = nullptr;
  if (I.Space != Instruction::Param) {
    bool IsShared = I.Space == Instruction::Shared;
    At = locate(I, IsShared, Address, Bytes);
    if (Counter && I.Op == Opcode::Ld)
      (IsShared ? Counter->Sums.SharedBytes : Counter->Sums.LoadedBytes) +=
          Bytes;
  } else {
    if (Address % 8 + Bytes > K.ParameterBytes.at(Address / 8))
      fault("an access outside a parameter");
    At = reinterpret_cast<char *>(Parameters.data()) + Address;
  }
  for (unsigned Member = 1; Member <= I.Width; ++Member, At += Each) {
    uint64_t &Register = Registers[I.Operands[Member]];
    if (I.Op == Opcode::St) {
      std::memcpy(At, &Register, Each);
    } else {
      std::memcpy(&Register, At, Each);
      Register = extended(Register, I.Ty);
    }
  }
}

size_t Machine::run(size_t Next, uint64_t *Registers) {
  for (;;) {
    const Instruction &I = K.Code[Next++];
    if (bool(Registers[I.Guard] & 1) == I.Negated)
      continue;
    if (I.Op < Opcode::Pack) {
      Registers[I.Operands[0]] = compute(I, Registers);
      if (Counter && I.Ty.Kind == 'f')
        Counter->Sums.Products += I.Op == Opcode::Mul || I.Op == Opcode::Fma;
    } else if (I.Op == Opcode::Cp) {
      beginCopy(I, Registers);
    } else if (I.Op == Opcode::Wait) {
      for (const Copy &Each : Copies[Registers])
        std::memcpy(Each.To, Each.From, Each.Bytes);
      Copies.erase(Registers);
    } else if (I.Op == Opcode::Ld || I.Op == Opcode::St) {
      access(I, Registers);
    } else if (I.Op == Opcode::Bra) {
      Next = I.Offset;
    } else if (I.Op == Opcode::Bar || I.Op == Opcode::Ret) {
      return I.Op == Opcode::Bar ? Next : 0;
    } else {
      Type Part{'b', uint8_t(I.Ty.Bits / I.Width)};
      uint64_t Whole =
          I.Op == Opcode::Pack ? 0 : Registers[I.Operands[I.Width]];
      for (unsigned Member = 0; Member < I.Width; ++Member)
        if (I.Op == Opcode::Pack)
          Whole |= extended(Registers[I.Operands[Member + 1]], Part)
                   << Member * Part.Bits;
        else
          Registers[I.Operands[Member]] = Whole >> Member * Part.Bits;
      if (I.Op == Opcode::Pack)
        Registers[I.Operands[0]] = Whole;
    }
  }
}

/// Sets the three registers from \p To on to the coordinates of \p Index.
static void locate(uint64_t *To, uint64_t Index,
                   const std::array<unsigned, 3> &Sizes) {
  for (unsigned Size : Sizes) {
    *To++ = Index % Size;
    Index /= Size;
  }
}

static std::vector<uint64_t> indicesOf(const std::array<unsigned, 3> &Sizes) {
  std::vector<uint64_t> All(uint64_t(Sizes[0]) * Sizes[1] * Sizes[2]);
  std::iota(All.begin(), All.end(), 0);
  return All;
}

void execute(const Launch &L, DeviceMemory &Memory, Counts *Sums) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  static std::minstd_rand Random;
  std::vector<uint64_t> Blocks = indicesOf(L.Grid),
                        Threads = indicesOf(L.Block);
  std::vector<uint64_t> Initial = L.Of->Registers;
  std::copy(L.Block.begin(), L.Block.end(), &Initial[Ntid]);
  std::copy(L.Grid.begin(), L.Grid.end(), &Initial[Nctaid]);
  std::vector<std::vector<uint64_t>> Files(
      L.Of->HasBarrier ? Threads.size() : 1, Initial);
  std::optional<Warps> Counter;
  Machine M(L, Memory, Sums ? &Counter.emplace(*Sums) : nullptr);
  std::shuffle(Blocks.begin(), Blocks.end(), Random);
  for (uint64_t Block : Blocks) {
    M.beginBlock();
    size_t Resume = 0;
    do {
      std::shuffle(Threads.begin(), Threads.end(), Random);
      size_t From = Resume;
      for (uint64_t Thread : Threads) {
        uint64_t *Registers = Files[L.Of->HasBarrier ? Thread : 0].data();
        locate(Registers + Tid, Thread, L.Block);
        locate(Registers + Ctaid, Block, L.Grid);
        if (Counter)
          Counter->beginThread(Thread);
        size_t Stop = M.run(From, Registers);
        if (Thread != Threads[0] && Stop != Resume)
          fault("the threads of a block do not all reach a barrier");
        Resume = Stop;
      }
      if (Counter)
        Counter->settle();
    } while (Resume);
  }
}

} // namespace standin
