#include "polyloom/Model/Printing.h"

#include "polyloom/Model/Dependences.h"
#include "polyloom/Model/Effects.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace polyloom {

std::string parenthesized(const std::string &Text) {
  int Open = 0;
  for (char C : Text) {
    Open += (C == '(' || C == '[') - (C == ')' || C == ']');
    if (Open == 0 && C == ' ')
      return "(" + Text + ")";
  }
  return Text;
}

std::string parameterText(const Scop &S, StringRef Name) {
  if (!Name.starts_with("p"))
    return Name.str();
  return parenthesized(S.nameOf(Polynomial::term(S.parameter(Name), 1)));
}

static std::string affineText(const Scop &S, const isl::aff &Rational,
                              ArrayRef<std::string> Iterators) {
  isl::val Denominator =
      isl::manage(isl_aff_get_denominator_val(Rational.get()));
  isl::aff F = Rational.scale(Denominator);
  Polynomial Sum = toInt(F.constant_val());
  SmallVector<std::string> Names;
  for (isl_dim_type Type : {isl_dim_div, isl_dim_param, isl_dim_in})
    for (unsigned I = countOf(F, Type); I-- > 0;) {
      int64_t Factor = coefficientOf(F, Type, I);
      if (!Factor)
        continue;
      Sum += Polynomial::atom(Names.size()) * Factor;
      if (Type == isl_dim_div)
        Names.push_back(
            "floor(" +
            affineText(S, isl::manage(isl_aff_get_div(F.get(), I)), Iterators) +
            ")");
      else if (Type == isl_dim_param)
        Names.push_back(
            parameterText(S, isl_aff_get_dim_name(F.get(), Type, I)));
      else
        Names.push_back(parenthesized(Iterators[I]));
    }
  std::string Text = Sum.str([&](unsigned Atom) { return Names[Atom]; });
  if (Denominator.is_one())
    return Text;
  return parenthesized(Text) + " / " + toString(Denominator);
}

/// \p C with its negative terms on the left, as in `i < n`.
static std::string comparisonText(const Scop &S, const Constraint &C,
                                  ArrayRef<std::string> Iterators) {
  isl::aff Left = C.Value.neg();
  for (isl_dim_type Type : {isl_dim_param, isl_dim_in, isl_dim_div})
    for (unsigned I = countOf(Left, Type); I-- > 0;)
      if (coefficientOf(Left, Type, I) < 0)
        Left = isl::manage(
            isl_aff_set_coefficient_si(Left.release(), Type, int(I), 0));
  if (Left.constant_val().is_neg())
    Left = Left.add_constant(Left.constant_val().neg());
  bool Strict = !C.IsEquality && Left.constant_val().is_pos();
  return affineText(S, Left.add_constant(-int(Strict)), Iterators) +
         (C.IsEquality ? " == "
          : Strict     ? " < "
                       : " <= ") +
         affineText(S, C.Value.add(Left), Iterators);
}

std::string textOf(const Scop &S, const isl::set &Set,
                   ArrayRef<std::string> Iterators) {
  SmallVector<std::string> Disjuncts;
  for (const isl::basic_set &Part : disjunctsOf(Set.compute_divs().as_set())) {
    SmallVector<std::string> Terms;
    for (const Constraint &C : constraintsOf(Part))
      Terms.push_back(comparisonText(S, C, Iterators));
    Disjuncts.push_back(Terms.empty() ? "true" : join(Terms, " && "));
  }
  return Disjuncts.empty() ? "false" : join(Disjuncts, " || ");
}

std::string textOf(const Scop &S, const isl::pw_aff &F,
                   ArrayRef<std::string> Iterators) {
  SmallVector<Piece, 2> Pieces = piecesOf(F);
  if (Pieces.empty())
    return "0";
  std::string Text;
  for (const Piece &P : drop_end(Pieces))
    Text += textOf(S, P.Where, Iterators) + " ? " +
            affineText(S, P.Value, Iterators) + " : ";
  return Text + affineText(S, Pieces.back().Value, Iterators);
}

static StringRef symbolOf(const Instruction &I) {
  switch (I.getOpcode()) {
  case Instruction::Add:
  case Instruction::FAdd:
    return "+";
  case Instruction::Sub:
  case Instruction::FSub:
    return "-";
  case Instruction::Mul:
  case Instruction::FMul:
    return "*";
  case Instruction::SDiv:
  case Instruction::UDiv:
  case Instruction::FDiv:
    return "/";
  default:
    return "";
  }
}

static std::string operationText(const Instruction &I,
                                 ArrayRef<std::string> Operands) {
  if (StringRef Symbol = symbolOf(I); !Symbol.empty())
    return parenthesized(Operands[0]) + " " + Symbol.str() + " " +
           parenthesized(Operands[1]);
  StringRef Name = I.getOpcodeName();
  if (const auto *Compare = dyn_cast<CmpInst>(&I))
    Name = CmpInst::getPredicateName(Compare->getPredicate());
  if (const auto *Call = dyn_cast<CallInst>(&I);
      Call && Call->getCalledFunction()) {
    Name = Call->getCalledFunction()->getName();
    if (Name.consume_front("llvm."))
      Name = Name.split('.').first;
  }
  return Name.str() + "(" + join(Operands, ", ") + ")";
}

std::string Scop::sourceOf(const Statement &S,
                           ArrayRef<std::string> Iterators) const {
  std::vector<std::string> Texts;
  auto AccessText = [&](const Access &A) {
    if (A.Address && !A.Unknown)
      return "*" + Texts[*A.Address];
    std::string Text = Arrays[A.ArrayId].Name;
    for (const isl::pw_aff &Subscript :
         drop_begin(A.Subscripts, Arrays[A.ArrayId].Depth))
      Text += "[" + textOf(*this, Subscript, Iterators) + "]";
    return A.Address ? Text + "@(" + Texts[*A.Address] + ")" : Text;
  };
  auto NodeText = [&](const Node &N) -> std::string {
    SmallVector<std::string> Operands;
    for (unsigned Operand : N.Operands)
      Operands.push_back(Texts[Operand]);
    switch (N.K) {
    case Node::Fixed:
      return Invariants[N.Id].Name;
    case Node::Index:
      return textOf(*this, N.Affine.value(), Iterators);
    case Node::Test:
      return textOf(*this, N.Set.value(), Iterators);
    case Node::Read:
      return AccessText(S.Reads[N.Id]);
    case Node::Op:
      return operationText(*N.Operation, Operands);
    case Node::AndThen:
    case Node::OrElse:
      return parenthesized(Operands[0]) +
             (N.K == Node::AndThen ? " && " : " || ") +
             parenthesized(Operands[1]);
    case Node::Pick:
      return "(" + Operands[0] + " ? " + Operands[1] + " : " + Operands[2] +
             ")";
    }
    llvm_unreachable("covered switch");
  };
  // A shared node is spelled out at each use, which must not explode.
  for (const Node &N : S.Nodes) {
    std::string Text = NodeText(N);
    Texts.push_back(Text.size() > 1000 ? "..." : Text);
  }
  return (S.Guard ? "if (" + Texts[*S.Guard] + ") " : "") +
         AccessText(S.Write) + " = " + Texts[S.Value] + ";";
}

static void printArray(const Scop &S, unsigned Id, raw_ostream &OS) {
  const Array &A = S.Arrays[Id];
  static const char *const Kinds[] = {"array", "swapped buffers",
                                      "row pointers", "temporary"};
  OS << "  #" << Id << " " << Kinds[A.K] << " " << A.Name;
  for (const Range &R : A.Extent)
    OS << "[" << textOf(S, R.Low) << " .. " << textOf(S, R.High) << "]";
  ListSeparator Comma;
  if (!A.Strides.empty())
    OS << ", strides ";
  for (const Polynomial &Stride : A.Strides)
    OS << Comma << S.nameOf(Stride);
  if (A.K == Array::Temporary)
    OS << ", private to " << A.Depth << " loops";
  OS << (A.Indirect ? ", indirect" : "")
     << (A.Life == Lifetime::Result ? ", live-out" : "")
     << (A.Life == Lifetime::Spent ? ", dead afterwards" : "")
     << (A.Written ? "" : ", read-only") << "\n";
}

void Scop::print(raw_ostream &OS) const {
  for (unsigned Index = 0; Index < Parameters.size(); ++Index)
    OS << "  parameter " << parameterName(Index) << " = "
       << parameterText(*this, parameterName(Index)) << "\n";
  OS << "  context " << textOf(*this, Context) << "\n";
  for (const Assumption &A : Assumptions) {
    OS << "  falls back if " << A.Reason;
    if (A.Violated)
      OS << ": " << textOf(*this, *A.Violated);
    OS << "\n";
  }
  for (auto [Id, A] : enumerate(Arrays))
    if (A.isLiveIn() || !writesTo(*this, Id).empty())
      printArray(*this, Id, OS);
  for (const SourceLoop &L : Loops)
    if (L.Running)
      OS << "  loop " << L.Name << " runs while " << Arrays[*L.Running].Name
         << (L.Endless ? ", whatever its bounds\n" : "\n");
  for (auto [Index, S] : enumerate(Statements)) {
    SmallVector<std::string> Iterators;
    for (unsigned Loop : S.Loops)
      Iterators.push_back(Loops[Loop].Name);
    OS << "  #" << S.Id << " " << statementName(Index) << "("
       << join(Iterators, ", ") << "): " << sourceOf(S, Iterators)
       << "\n    where " << textOf(*this, S.Domain, Iterators) << "\n";
  }
}

} // namespace polyloom
