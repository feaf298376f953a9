// The results of PTX's arithmetic. An approximation is off in its last bit.

#include "Program.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace standin {

template <typename Real> static Real realOf(uint64_t Bits) {
  Real X;
  std::memcpy(&X, &Bits, sizeof X);
  return X;
}

/// Single precision has one NaN only.
template <typename Real> static uint64_t bitsOf(Real X) {
  uint64_t Bits = 0;
  std::memcpy(&Bits, &X, sizeof X);
  return sizeof X == 4 && std::isnan(X) ? 0x7fffffff : Bits;
}

template <typename T> static uint8_t outcomeOf(T A, T B) {
  return A < B ? Less : A == B ? Equal : A > B ? Greater : Unordered;
}

template <typename Real>
static uint64_t computeReal(const Instruction &I, uint64_t X, uint64_t Y,
                            uint64_t Z) {
  constexpr uint64_t Sign = uint64_t(1) << (8 * sizeof(Real) - 1);
  Real A = realOf<Real>(X), B = realOf<Real>(Y);
  switch (I.Op) {
  case Opcode::Add:
    return bitsOf(A + B);
  case Opcode::Sub:
    return bitsOf(A - B);
  case Opcode::Mul:
    return bitsOf(A * B);
  case Opcode::Fma:
    return bitsOf(std::fma(A, B, realOf<Real>(Z)));
  case Opcode::Div:
    return bitsOf(A / B);
  case Opcode::Neg:
    return X ^ Sign;
  case Opcode::Abs:
    return X & ~Sign;
  case Opcode::Copysign:
    return (X & Sign) | (Y & ~Sign);
  case Opcode::Min:
  case Opcode::Max:
    if (std::isnan(A) || std::isnan(B))
      return bitsOf(I.KeepsNaN ? A + B : std::isnan(A) ? B : A);
    return (A < B || (A == B && (X & Sign))) == (I.Op == Opcode::Min) ? X : Y;
  case Opcode::Sqrt:
    return bitsOf(std::sqrt(A));
  case Opcode::Rcp:
    return bitsOf(1 / A);
  case Opcode::Rsqrt:
    return bitsOf(1 / std::sqrt(A));
  case Opcode::Ex2:
    return bitsOf(std::exp2(A));
  case Opcode::Lg2:
    return bitsOf(std::log2(A));
  case Opcode::Setp:
    return (outcomeOf(A, B) & I.Outcomes) != 0;
  default:
    fault("a floating-point form of an integer instruction");
  }
}

static uint64_t convert(const Instruction &I, uint64_t Bits) {
  auto ToReal = [&](auto X) {
    return I.Ty.Bits == 32 ? bitsOf(float(X)) : bitsOf(double(X));
  };
  if (I.From.Kind != 'f') {
    Bits = extended(Bits, I.From);
    if (I.Ty.Kind != 'f')
      return extended(Bits, I.Ty);
    return I.From.Kind == 's' ? ToReal(int64_t(Bits)) : ToReal(Bits);
  }
  double X = I.From.Bits == 32 ? realOf<float>(Bits) : realOf<double>(Bits);
  if (I.Integral)
    X = I.Integral == 'n'   ? std::nearbyint(X)
        : I.Integral == 'z' ? std::trunc(X)
        : I.Integral == 'm' ? std::floor(X)
                            : std::ceil(X);
  if (I.Ty.Kind == 'f')
    return ToReal(I.Saturates ? std::fmin(std::fmax(X, 0), 1) : X);
  bool Signed = I.Ty.Kind == 's';
  double Limit = std::ldexp(1, I.Ty.Bits - Signed);
  if (X >= Limit)
    return ~uint64_t(0) >> (64 - I.Ty.Bits + Signed);
  X = std::isnan(X) ? 0 : std::max(X, Signed ? -Limit : 0);
  return Signed ? uint64_t(int64_t(X)) : uint64_t(X);
}

static uint64_t lowBits(uint64_t Count) {
  return Count >= 64 ? ~uint64_t(0) : (uint64_t(1) << Count) - 1;
}

static uint64_t permute(uint64_t Bytes, uint64_t Picks) {
  uint64_t Result = 0;
  for (unsigned Index = 0; Index < 4; ++Index, Picks >>= 4) {
    auto Byte = int8_t(Bytes >> 8 * (Picks & 7));
    Result |= uint64_t(uint8_t(Picks & 8 ? Byte >> 7 : Byte)) << 8 * Index;
  }
  return Result;
}

uint64_t compute(const Instruction &I, const uint64_t *Registers) {
  uint64_t X = Registers[I.Operands[1]], Y = Registers[I.Operands[2]],
           Z = Registers[I.Operands[3]];
  if (I.Op == Opcode::Mov)
    return X;
  if (I.Op == Opcode::Selp)
    return Z & 1 ? X : Y;
  if (I.Op == Opcode::Cvt)
    return convert(I, X);
  if (I.Ty.Kind == 'f')
    return (I.Ty.Bits == 32 ? computeReal<float>(I, X, Y, Z)
                            : computeReal<double>(I, X, Y, Z)) ^
           I.Approximates;

  bool Signed = I.Ty.Kind == 's';
  uint64_t A = extended(X, I.Ty), B = extended(Y, I.Ty);
  auto Wider = [&](uint64_t V) {
    return Signed ? __int128(int64_t(V)) : __int128(V);
  };
  switch (I.Op) {
  case Opcode::Add:
    return A + B;
  case Opcode::Sub:
    return A - B;
  case Opcode::Mul:
  case Opcode::Mad:
    return (I.Part == Instruction::High
                ? uint64_t(__uint128_t(Wider(A)) * Wider(B) >> I.Ty.Bits)
                : A * B) +
           (I.Op == Opcode::Mad ? Z : 0);
  case Opcode::Div:
    return B ? uint64_t(Wider(A) / Wider(B)) : ~B;
  case Opcode::Rem:
    return B ? uint64_t(Wider(A) % Wider(B)) : ~B;
  case Opcode::Neg:
    return -A;
  case Opcode::Abs:
    return int64_t(A) < 0 ? -A : A;
  case Opcode::Min:
    return Wider(A) < Wider(B) ? A : B;
  case Opcode::Max:
    return Wider(A) < Wider(B) ? B : A;
  case Opcode::And:
    return A & B;
  case Opcode::Or:
    return A | B;
  case Opcode::Xor:
    return A ^ B;
  case Opcode::Not:
    return ~A;
  case Opcode::Shl:
    return uint32_t(Y) >= I.Ty.Bits ? 0 : A << uint32_t(Y);
  case Opcode::Shr:
    return uint64_t(Wider(A) >> std::min<uint32_t>(Y, 64));
  case Opcode::Shf: {
    uint32_t Count = I.Clamps ? std::min<uint32_t>(Z, 32) : Z & 31;
    return I.Left ? (B << 32 | A) << Count >> 32 : (B << 32 | A) >> Count;
  }
  case Opcode::Bfe:
    return uint8_t(Z) ? extended(uint64_t(Wider(A) >> std::min(Y & 255, 64UL)),
                                 {I.Ty.Kind, std::min<uint8_t>(Z, 64)})
                      : 0;
  case Opcode::Bfi: {
    uint64_t Field = lowBits(Registers[I.Operands[4]] & 255) << (Z & 63);
    return (B & ~Field) | (A << (Z & 63) & Field);
  }
  case Opcode::Prmt:
    return permute(B << 32 | A, Z);
  case Opcode::Popc:
    return __builtin_popcountll(A);
  case Opcode::Clz:
    return (A ? __builtin_clzll(A) : 64) - (64 - I.Ty.Bits);
  case Opcode::Brev:
    B = 0;
    for (unsigned Bit = 0; Bit < I.Ty.Bits; ++Bit)
      B = B << 1 | (A >> Bit & 1);
    return B;
  case Opcode::Setp:
    return (outcomeOf(Wider(A), Wider(B)) & I.Outcomes) != 0;
  default:
    fault("an integer form of a floating-point instruction");
  }
}

} // namespace standin
