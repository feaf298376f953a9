#include "CommandLine.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace polyloom {

namespace {
/// The words that one program would hand to LLVM, for which a flag's value may
/// also be the next word.
class LlvmWords {
public:
  /// Our flags go to the end of \p Flags, each joined to its value.
  explicit LlvmWords(Words &Flags) : Flags(Flags) {}

  /// Takes \p Word if it is a flag of ours, or the value of the last one.
  bool take(StringRef Word) {
    std::optional<size_t> Last = std::exchange(Open, std::nullopt);
    if (Last && isValue(Flags[*Last], Word)) {
      Flags[*Last] += "=" + Word.str();
      return true;
    }
    if (!Request::knows(Word))
      return false;
    if (!Word.contains('='))
      Open = Flags.size();
    Flags.push_back(Word.str());
    return true;
  }

  /// The same for a word among the compiler's own, which may be a file.
  /// \p Before is the word before it.
  bool takeBare(StringRef Word, StringRef Before) {
    return (Request::knows(Word) ||
            (Open && Before.ends_with(Flags[*Open]) &&
             Request::needsValue(Flags[*Open]) && isValue(Before, Word))) &&
           take(Word);
  }

private:
  /// A compiler's LLVM takes no files, so what is not a flag is a value.
  static bool isValue(StringRef Flag, StringRef Word) {
    return !Word.consume_front("-") || (!Word.empty() && isDigit(Word[0])) ||
           Flag.ends_with("-polly-isl-arg");
  }

  Words &Flags;
  /// The index of the last word, if that is a flag of ours without a value.
  std::optional<size_t> Open;
};

/// A word that clang reads itself or passes on.
struct Piece {
  enum Reader { Driver, Frontend, Linker };
  Reader For;
  StringRef Text;
  /// The arguments that it is written in. Pieces of -Wl share theirs.
  ArrayRef<std::string> Spelling;
  bool Taken = false;
};
} // namespace

bool takesValue(StringRef Flag) {
  return (Flag.starts_with("-X") && !Flag.contains('=')) ||
         is_contained({"-o", "-x", "-MF", "-MT", "-MQ", "-MJ", "-T", "-include",
                       "-imacros", "-include-pch", "-ivfsoverlay", "-mllvm",
                       "--config", "--serialize-diagnostics"},
                      Flag);
}

/// The words in \p List, from -Wl. A list of values for one of our flags stays
/// with the flag.
static SmallVector<StringRef> linkerWords(StringRef List) {
  SmallVector<StringRef> Result;
  auto HasValue = [](StringRef Word) {
    return (Request::knows(Word) && Word.contains('=')) ||
           (Request::knows(Word.split('=').second) && Word.count('=') > 1);
  };
  for (StringRef Word : split(List, ','))
    if (!Result.empty() && HasValue(Result.back()) && !Word.starts_with("-"))
      Result.back() = {Result.back().data(),
                       Result.back().size() + 1 + Word.size()};
    else
      Result.push_back(Word);
  return Result;
}

static std::vector<Piece> piecesOf(ArrayRef<std::string> Arguments) {
  std::vector<Piece> Pieces;
  while (!Arguments.empty()) {
    StringRef Word = Arguments[0];
    ArrayRef<std::string> Own = Arguments.take_front(takesValue(Word) ? 2 : 1);
    Arguments = Arguments.drop_front(Own.size());
    if (Word == "-Xclang" || Word == "-Xflang")
      Pieces.push_back({Piece::Frontend, Own.back(), Own});
    else if (Word.consume_front("-Xclang="))
      Pieces.push_back({Piece::Frontend, Word, Own});
    else if (Word == "-Xlinker")
      Pieces.push_back({Piece::Linker, Own.back(), Own});
    else if (Word.consume_front("-Wl,"))
      for (StringRef Each : linkerWords(Word))
        Pieces.push_back({Piece::Linker, Each, Own});
    else
      Pieces.push_back({Piece::Driver, Own.back(), Own});
  }
  return Pieces;
}

/// The arguments that spell the pieces that are not taken.
static Words spell(ArrayRef<Piece> Pieces) {
  Words Arguments;
  while (!Pieces.empty()) {
    ArrayRef<std::string> Spelling = Pieces[0].Spelling;
    SmallVector<StringRef> Left;
    for (; !Pieces.empty() && Pieces[0].Spelling.data() == Spelling.data();
         Pieces = Pieces.drop_front())
      if (!Pieces[0].Taken)
        Left.push_back(Pieces[0].Text);
    if (Left.empty())
      continue;
    if (StringRef(Spelling[0]).starts_with("-Wl,"))
      Arguments.push_back("-Wl," + join(Left, ","));
    else
      append_range(Arguments, Spelling);
  }
  return Arguments;
}

/// Whether \p Flag passes its value to LLVM.
static bool leadsToLlvm(StringRef Flag) {
  return is_contained({"-mllvm", "--mllvm", "-plugin-opt", "--plugin-opt"},
                      Flag);
}

Words withoutClangOptions(const Words &Arguments, Request &Asked) {
  std::vector<Piece> Pieces = piecesOf(Arguments);
  Words Flags;
  LlvmWords Compiling(Flags), Linking(Flags);
  std::array<Piece *, 3> Previous = {};
  for (Piece &P : Pieces) {
    LlvmWords &Llvm = P.For == Piece::Linker ? Linking : Compiling;
    Piece *Before = std::exchange(Previous[P.For], &P);
    auto [Name, Value] = P.Text.split('=');
    if (P.For == Piece::Driver && P.Spelling.size() == 2)
      P.Taken = P.Spelling[0] == "-mllvm" && Llvm.take(P.Text);
    else if (P.For != Piece::Driver && Before && leadsToLlvm(Before->Text))
      P.Taken = Before->Taken = Llvm.take(P.Text);
    else if (leadsToLlvm(Name))
      P.Taken = Name != P.Text && Llvm.take(Value);
    else if (P.For == Piece::Driver)
      P.Taken = Llvm.takeBare(P.Text, Before ? Before->Text : "");
  }
  for (const std::string &Flag : Flags)
    Asked.take(Flag);
  return spell(Pieces);
}

Words withoutRustcOptions(const Words &Arguments, Request &Asked) {
  Words Rest, Flags;
  LlvmWords Llvm(Flags);
  StringRef Before;
  for (StringRef Word : Arguments) {
    if (Word.consume_front("-Cllvm-args=")) {
      SmallVector<StringRef> Inside;
      SplitString(Word, Inside);
      for (StringRef Each : Inside)
        if (!Llvm.take(Each))
          Rest.push_back(("-Cllvm-args=" + Each).str());
      Before = "";
    } else if (!Llvm.takeBare(Word, std::exchange(Before, Word))) {
      Rest.push_back(Word.str());
    }
  }
  for (const std::string &Flag : Flags)
    Asked.take(Flag);
  return Rest;
}

} // namespace polyloom
