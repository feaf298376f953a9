#include "polyloom/Support/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace polyloom {

/// Each capital after _Q begins the name of a scope, the last the procedure's.
static std::string fortranName(StringRef Scopes) {
  SmallVector<StringRef> Parts;
  SplitString(Scopes, Parts, "MSFPQ");
  return join(Parts, "::");
}

/// rustc's older mangling is that of C++, with escapes and a hash at the end.
static std::string rustName(StringRef Path) {
  static const std::pair<StringRef, StringRef> Escapes[] = {
      {"_$LT$", "<"},  {"$LT$", "<"},  {"$GT$", ">"},  {"$RF$", "&"},
      {"$BP$", "*"},   {"$LP$", "("},  {"$RP$", ")"},  {"$C$", ","},
      {"$u20$", " "},  {"$u5b$", "["}, {"$u5d$", "]"}, {"$u3b$", ";"},
      {"_$u7b$", "{"}, {"$u7b$", "{"}, {"$u7d$", "}"}, {"..", "::"}};
  std::string Name;
  while (!Path.empty()) {
    const auto *Found = find_if(Escapes, [&](const auto &Each) {
      return Path.starts_with(Each.first);
    });
    bool IsPlain = Found == std::end(Escapes);
    Name += IsPlain ? Path.take_front() : Found->second;
    Path = Path.drop_front(IsPlain ? 1 : Found->first.size());
  }
  return Name;
}

static std::string beforeParameters(StringRef Symbol) {
  return StringRef(demangle(Symbol)).split('(').first.rtrim().str();
}

std::string sourceName(StringRef Symbol, bool IsFortran) {
  if (Symbol.consume_front("_Q"))
    return fortranName(Symbol);
  if (IsFortran && Symbol.consume_back("_"))
    return Symbol.str();
  std::string Whole = Symbol.str();
  if (ItaniumPartialDemangler Parts;
      !Parts.partialDemangle(Whole.c_str()) && Parts.isFunction())
    return std::unique_ptr<char, void (*)(void *)>(
               Parts.getFunctionName(nullptr, nullptr), std::free)
        .get();
  std::string Name = beforeParameters(Symbol);
  auto [Path, Hash] = StringRef(Name).rsplit("::h");
  return Hash.size() == 16 && all_of(Hash, isHexDigit) ? rustName(Path) : Name;
}

bool namesFunction(StringRef Pattern, StringRef Symbol, bool IsFortran) {
  Regex Whole(("^(" + Pattern + ")$").str());
  return Whole.match(Symbol) || Whole.match(beforeParameters(Symbol)) ||
         Whole.match(sourceName(Symbol, IsFortran));
}

} // namespace polyloom
