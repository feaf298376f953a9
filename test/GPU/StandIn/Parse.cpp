// Reads the PTX that LLVM writes for kernels without calls.

#include "Program.h"

#include <algorithm>
#include <cstring>
#include <sstream>

namespace standin {

static std::vector<std::string> tokenize(const char *Text) {
  auto InWord = [](char C) {
    return C && (std::isalnum(C) || std::strchr("_.$%-", C));
  };
  std::vector<std::string> Tokens;
  while (*Text) {
    const char *Start = Text++;
    if (Start[0] == '/' && Start[1] == '/') {
      Text += std::strcspn(Text, "\n");
      continue;
    }
    while (InWord(*Start) && InWord(*Text))
      ++Text;
    if (!std::isspace(*Start))
      Tokens.emplace_back(Start, Text);
  }
  return Tokens;
}

static Type typeOf(const std::string &Word) {
  if (Word == "pred")
    return {'p', 1};
  for (int Bits : {8, 16, 32, 64})
    if (std::strchr("busf", Word[0]) && Word.substr(1) == std::to_string(Bits))
      return {Word[0], uint8_t(Bits)};
  return {};
}

/// Notes \p Word, a part of an instruction's name, in \p I.
static bool applyModifier(Instruction &I, const std::string &Word) {
  static const std::map<std::string, uint8_t> Comparisons = {
      {"eq", Equal},      {"ne", Less | Greater},
      {"lt", Less},       {"le", Less | Equal},
      {"gt", Greater},    {"ge", Greater | Equal},
      {"lo", Less},       {"ls", Less | Equal},
      {"hi", Greater},    {"hs", Greater | Equal},
      {"nan", Unordered}, {"num", Less | Equal | Greater}};
  bool OrUnordered = Word.size() == 3 && Word[2] == 'u';
  auto Comparison = Comparisons.find(OrUnordered ? Word.substr(0, 2) : Word);
  if (Type Ty = typeOf(Word); Ty.Kind)
    (I.Ty.Kind ? I.From : I.Ty) = Ty;
  else if (I.Op == Opcode::Setp && Comparison != Comparisons.end())
    I.Outcomes = Comparison->second | (OrUnordered ? Unordered : 0);
  else if (Word == "hi" || Word == "wide")
    I.Part = Word == "hi" ? Instruction::High : Instruction::Wide;
  else if (Word == "shared" || Word == "param")
    I.Space = Word == "param" ? Instruction::Param : Instruction::Shared;
  else if (Word == "v2" || Word == "v4")
    I.Width = Word[1] - '0';
  else if (Word == "rni" || Word == "rzi" || Word == "rmi" || Word == "rpi")
    I.Integral = Word[1];
  else if (Word == "l")
    I.Left = true;
  else if (Word == "clamp")
    I.Clamps = true;
  else if (Word == "sat")
    I.Saturates = true;
  else if (Word == "NaN")
    I.KeepsNaN = true;
  else if (Word == "approx" || Word == "full")
    I.Approximates = true;
  else
    return std::strstr(
        " rn lo global nc to uni sync r wrap async ca cg wait_all ",
        (" " + Word + " ").c_str());
  return true;
}

static Instruction decode(const std::string &Name) {
  // In the order of Opcode.
  static const std::vector<std::string> Names = {
      "mov",      "cvt",  "add",  "sub", "mul",  "mad",  "fma",   "div", "rem",
      "neg",      "abs",  "min",  "max", "sqrt", "rcp",  "rsqrt", "ex2", "lg2",
      "copysign", "and",  "or",   "xor", "not",  "shl",  "shr",   "shf", "bfe",
      "bfi",      "prmt", "popc", "clz", "brev", "setp", "selp",  "",    "",
      "ld",       "st",   "bra",  "bar", "ret",  "cp"};
  auto Has = [&](const char *Part) {
    return Name.find(Part) != std::string::npos;
  };
  std::istringstream Parts(Name);
  std::string Word;
  std::getline(Parts, Word, '.');
  // The addresses of global memory are also its generic ones.
  auto Found = std::find(Names.begin(), Names.end(),
                         Word == "cvta" && Has(".global") ? "mov" : Word);
  if (Found == Names.end())
    fault("unknown instruction " + Name);
  Instruction I{};
  I.Op = Has(".wait_all") ? Opcode::Wait : Opcode(Found - Names.begin());
  while (std::getline(Parts, Word, '.'))
    if (!applyModifier(I, Word) && !(Word == "ftz" && Has(".approx")))
      fault("unknown modifier in " + Name);
  if (I.Ty.Kind == 'f' && I.Op >= Opcode::Add && I.Op <= Opcode::Mad &&
      !Has(".rn."))
    fault(Name + " names no rounding, so a real driver may fuse it");
  return I;
}

namespace {
class Parser {
public:
  explicit Parser(const char *Ptx) : Tokens(tokenize(Ptx)) {}
  Module run();

private:
  const std::string &next() {
    if (At == Tokens.size())
      fault("the PTX ends early");
    return Tokens[At++];
  }
  bool accept(const char *Token) {
    return At < Tokens.size() && Tokens[At] == Token && ++At;
  }
  uint32_t registerOf(const std::string &Word);
  void sharedVariable();
  void signature();
  void instruction();
  void body();

  std::vector<std::string> Tokens;
  size_t At = 0;
  /// The sizes of the variables in shared memory.
  std::map<std::string, uint64_t> Variables;
  Kernel K;
  std::map<std::string, uint32_t> Registers;
  std::map<size_t, std::string> Branches;
};
} // namespace

uint32_t Parser::registerOf(const std::string &Word) {
  if (auto Found = Registers.find(Word); Found != Registers.end())
    return Found->second;
  uint64_t Value = 0xcbcbcbcbcbcbcbcb;
  if (Variables.count(Word)) {
    Value = K.SharedBytes;
    K.SharedBytes += (Variables[Word] + 15) / 16 * 16;
  } else if (Word[0] == '0' && Word.size() > 2 &&
             std::strchr("fFdD", Word[1])) {
    Value = std::stoull(Word.substr(2), nullptr, 16);
  } else if (std::isdigit(Word[0]) || Word[0] == '-') {
    Value = std::stoull(Word, nullptr, 0);
  } else if (Word[0] != '%' && Word != "_" && Word != "tmp") {
    fault("unknown symbol " + Word);
  }
  K.Registers.push_back(Value);
  return Registers[Word] = K.Registers.size() - 1;
}

/// `.align N .b8 NAME[BYTES];`
void Parser::sharedVariable() {
  At += 3;
  std::string Name = next();
  accept("[");
  Variables[Name] = std::stoull(next());
  At += 2;
}

void Parser::signature() {
  K = {};
  K.Registers.resize(Named);
  Registers.clear();
  for (auto [Name, First] :
       {std::pair("%tid.", Tid), std::pair("%ntid.", Ntid),
        std::pair("%ctaid.", Ctaid), std::pair("%nctaid.", Nctaid)})
    for (unsigned Axis = 0; Axis < 3; ++Axis)
      Registers[Name + std::string(1, "xyz"[Axis])] = First + Axis;
  while (!accept("{")) {
    const std::string &Word = next();
    if (Word == ".param") {
      unsigned Bytes = typeOf(next().substr(1)).Bits / 8;
      while (Tokens[At + 1] != "," && Tokens[At + 1] != ")")
        ++At;
      Registers[next()] = K.Registers.size();
      K.Registers.push_back(8 * K.ParameterBytes.size());
      K.ParameterBytes.push_back(Bytes);
    } else if (Word == ".reqntid") {
      K.RequiredThreads = {1, 1, 1};
      for (unsigned Axis = 0; Axis == 0 || accept(","); ++Axis)
        K.RequiredThreads.at(Axis) = std::stoul(next());
    }
  }
}

void Parser::instruction() {
  bool Guarded = accept("@"), Negated = accept("!");
  uint32_t Guard = registerOf(Guarded ? next() : "1");
  Instruction I = decode(next());
  I.Guard = Guard;
  I.Negated = Negated;
  K.HasBarrier |= I.Op == Opcode::Bar;
  size_t Count = I.Op == Opcode::Ld || I.Op == Opcode::St;
  while (!accept(";")) {
    const std::string &Word = next();
    if (I.Op == Opcode::Bra) {
      Branches[K.Code.size()] = Word;
    } else if (Word == "[") {
      size_t Index = I.Op == Opcode::Cp ? Count++ : 0;
      I.Operands[Index] = registerOf(next());
      (Index ? I.SecondOffset : I.Offset) =
          accept("+") ? std::stoll(next()) : 0;
    } else if (Word == "{" && I.Op == Opcode::Mov) {
      I.Op = Count ? Opcode::Pack : Opcode::Unpack;
    } else if (!std::strchr(",]{}", Word[0])) {
      I.Operands.at(Count++) = registerOf(Word);
    }
  }
  if (I.Op == Opcode::Pack || I.Op == Opcode::Unpack)
    I.Width = Count - 1;
  K.Code.push_back(I);
}

void Parser::body() {
  std::map<std::string, size_t> Labels;
  Branches.clear();
  for (int Open = 1; Open > 0;) {
    if (accept("{")) {
      ++Open;
    } else if (accept("}")) {
      --Open;
    } else if (accept(".shared")) {
      sharedVariable();
    } else if (accept(".reg") || accept(".pragma")) {
      while (next() != ";")
        continue;
    } else if (Tokens.at(At + 1) == ":") {
      Labels[next()] = K.Code.size();
      ++At;
    } else {
      instruction();
    }
  }
  for (const auto &[From, Label] : Branches)
    K.Code[From].Offset = int64_t(Labels.at(Label));
}

Module Parser::run() {
  Module All;
  while (At < Tokens.size())
    if (accept(".shared")) {
      sharedVariable();
    } else if (accept(".entry")) {
      std::string Name = next();
      signature();
      body();
      All.Kernels[Name] = K;
    } else if (accept(".target")) {
      All.Target = next();
    } else if (accept(".version") || accept(".address_size")) {
      ++At;
    } else if (!accept(".visible")) {
      fault("unknown directive " + next());
    }
  return All;
}

Module parse(const char *Ptx) { return Parser(Ptx).run(); }

} // namespace standin
