// PTX kernels in the form that the stand-in driver runs.

#ifndef POLYLOOM_TEST_STANDIN_PROGRAM_H
#define POLYLOOM_TEST_STANDIN_PROGRAM_H

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace standin {

/// Ends the program: no test may pass by falling back from a real fault.
[[noreturn]] void fault(const std::string &What);

// clang-format off
enum class Opcode : uint8_t {
  Mov, Cvt, Add, Sub, Mul, Mad, Fma, Div, Rem, Neg, Abs, Min, Max, Sqrt, Rcp,
  Rsqrt, Ex2, Lg2, Copysign, And, Or, Xor, Not, Shl, Shr, Shf, Bfe, Bfi, Prmt,
  Popc, Clz, Brev, Setp, Selp, Pack, Unpack, Ld, St, Bra, Bar, Ret,
  Cp, Wait
};
// clang-format on

struct Type {
  /// As in PTX: b, u, s or f; or p for a predicate.
  char Kind = 0;
  uint8_t Bits = 0;
};

/// The outcomes of a comparison that make it true.
enum Outcome : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

struct Instruction {
  Opcode Op;
  /// A conversion has the type of its result first.
  Type Ty, From;
  enum : uint8_t { Global, Shared, Param } Space = Global;
  enum : uint8_t { Low, High, Wide } Part = Low;
  /// One of n, z, m and p, if it rounds to an integer.
  char Integral = 0;
  uint8_t Outcomes = 0, Width = 1;
  bool Left = false, Clamps = false, Saturates = false, KeepsNaN = false,
       Approximates = false;
  /// It runs if the register Guard is not zero, or with Negated if it is.
  bool Negated = false;
  uint32_t Guard;
  /// Registers. An address comes first; the members of a vector are adjacent.
  std::array<uint32_t, 5> Operands = {};
  /// Added to the address; or the instruction that a branch goes to. A copy has a
  /// second address, and then its size.
  int64_t Offset = 0, SecondOffset = 0;
};

/// The first registers. Each has x, y and z.
enum Special : uint32_t {
  Tid = 0,
  Ntid = 3,
  Ctaid = 6,
  Nctaid = 9,
  Named = 12
};

struct Kernel {
  std::vector<Instruction> Code;
  /// What the registers hold at first. Constants are registers too.
  std::vector<uint64_t> Registers;
  std::vector<unsigned> ParameterBytes;
  std::array<unsigned, 3> RequiredThreads = {};
  uint64_t SharedBytes = 0;
  bool HasBarrier = false;
};

struct Module {
  /// As in `.target sm_90a`.
  std::string Target;
  std::map<std::string, Kernel> Kernels;
};
Module parse(const char *Ptx);

/// The result of an instruction that only computes.
uint64_t compute(const Instruction &I, const uint64_t *Registers);
/// The low bits of \p Bits, extended as \p Ty says.
inline uint64_t extended(uint64_t Bits, Type Ty) {
  unsigned Spare = 64 - Ty.Bits;
  return Ty.Kind == 's' ? uint64_t(int64_t(Bits << Spare) >> Spare)
                        : Bits << Spare >> Spare;
}

/// Addresses that mean nothing to the host: allocation N starts at N << Shift.
struct DeviceMemory {
  static constexpr unsigned Shift = 48;
  static constexpr char Poison = '\xcb';
  std::vector<std::vector<char>> Allocations{1};
  /// The bytes of each range of the host's memory that kernels can reach.
  std::map<uint64_t, uint64_t> Mapped;

  /// Faults unless the bytes lie in one allocation.
  char *at(uint64_t Address, uint64_t Bytes);
};

struct Launch {
  const Kernel *Of;
  std::array<unsigned, 3> Grid, Block;
  /// Each parameter at the start of eight bytes.
  std::vector<uint64_t> Parameters;
};

struct Counts {
  /// What threads load from global and from shared memory.
  uint64_t LoadedBytes = 0, SharedBytes = 0;
  /// Floating-point products, fused or not.
  uint64_t Products = 0;
  /// The 32-byte sectors of each warp's accesses, and the distinct ones of each
  /// launch.
  uint64_t Transactions = 0, Sectors = 0;
  /// The passes beyond the first that accesses to shared memory need.
  uint64_t Conflicts = 0;
};

/// Runs the blocks, and their threads between barriers, in a shuffled order.
/// Warps are counted only if there are \p Sums.
void execute(const Launch &L, DeviceMemory &Memory, Counts *Sums);

} // namespace standin

#endif
