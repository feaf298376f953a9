#include "Request.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace polyloom {

Request::Request(StringRef Text) {
  for (const std::string &Word : splitOptions(Text))
    add(Word, " (in POLYLOOM_OPTIONS)");
}

void Request::add(StringRef Word, const Twine &Origin) {
  auto [Name, Value] = Word.split('=');
  if (Error E = Opts.set(Name, Value))
    fail(toString(std::move(E)) + Origin);
  Given.push_back(Word.str());
}

bool Request::knows(StringRef Flag) {
  StringRef Bare = Flag.ltrim('-');
  return Bare != Flag &&
         (Bare.starts_with("polyloom-") || Bare.starts_with("polly-") ||
          Bare.split('=').first == "polly");
}

bool Request::needsValue(StringRef Flag) {
  StringRef Name = Flag.ltrim('-');
  if (Name == "polly-vectorizer")
    return true;
  Words Ours = Name.consume_front("polyloom-")
                   ? Words{Name.str()}
                   : translatePolly(Name.str() + "=1").value_or(Words());
  return !Ours.empty() && any_of(optionTable(), [&](const OptionInfo &Info) {
    Options Scratch;
    return StringRef(Ours[0]).split('=').first == Info.Name &&
           Info.Set(Scratch, "1").Expected != "true or false";
  });
}

void Request::take(StringRef Flag) {
  StringRef Bare = Flag.ltrim('-');
  if (Bare.consume_front("polyloom-"))
    add(Bare, "");
  else if (std::optional<Words> Ours = translatePolly(Bare))
    for (const std::string &Word : *Ours)
      add(Word, " (from " + Flag + ")");
  else if (!is_contained(Ignored, Flag))
    Ignored.push_back(Flag.str());
}

void Request::warnOfIgnored() const {
  if (!Ignored.empty())
    warn("ignoring what has no counterpart in Polyloom: " + join(Ignored, " "));
}

std::string Request::text() const {
  return join(map_range(Given,
                        [](StringRef Word) {
                          SmallVector<StringRef> Parts(split(Word, '"'));
                          return '"' + join(Parts, "\"\"") + '"';
                        }),
              " ");
}

} // namespace polyloom
