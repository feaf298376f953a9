#include "Commands.h"

#include "polyloom/Support/Options.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace polyloom;

constexpr StringLiteral Usage = R"(usage: polyloom COMMAND

  explain FILE... [FLAGS]       say what becomes of each loop nest, and why
  explain -p BUILD [FILE...]    the same, with the commands of a build that has
                                a compile_commands.json
  explain Cargo.toml [FLAGS]    the same for a cargo project; the flags are cargo's
      --html PAGE               write a web page in place of the text
  report -- COMMAND...          run a program built with -g -polyloom-profile, and
                                rank its nests by their time
  report PROFILE...             the same for earlier runs, together
      --save PROFILE            add the run to this file
      --html PAGE               write a web page in place of the text
  tune -- COMMAND...            run such a program with each variant, and store the
                                fastest plans
      -o FILE                   where (default: polyloom.yaml)
      --rounds N                runs for each variant (default: 1)
  doctor                        check the compilers, runtimes and GPU
  options                       list the plugin's options
  --version

To compile, use polyloom-cc, polyloom-c++, polyloom-flang or polyloom-rustc.
)";

constexpr StringLiteral OptionsPreface = R"(# Options

`polyloom options` prints this page. [Usage](usage.md#options) says how to give
an option.

| `-polyloom-` | Default | Meaning | Values |
|---|---|---|---|
)";

Scratch::Scratch() {
  SmallString<128> Made;
  if (std::error_code EC = sys::fs::createUniqueDirectory("polyloom", Made))
    fail("cannot create a temporary folder: " + EC.message());
  Path = Made.str();
}

Scratch::~Scratch() {
  if (std::error_code EC = sys::fs::remove_directories(Path))
    warn("cannot remove " + Path + ": " + EC.message());
}

bool polyloom::takeValue(const Words &Arguments, size_t &Index, StringRef Name,
                         std::string &Value) {
  auto [Word, Rest] = StringRef(Arguments[Index]).split('=');
  if (Word != Name)
    return false;
  Value = Rest.empty() && ++Index < Arguments.size() ? Arguments[Index]
                                                     : Rest.str();
  if (Value.empty() || Value[0] == '-')
    fail(Name + " needs a value");
  return true;
}

const std::string &polyloom::workingFolder() {
  static const std::string Folder = [] {
    SmallString<128> Here;
    if (std::error_code EC = sys::fs::current_path(Here))
      fail("cannot find the working folder: " + EC.message());
    return Here.str().str();
  }();
  return Folder;
}

std::string polyloom::scratchFile(StringRef Stem) {
  static Scratch Folder;
  static unsigned Count = 0;
  return Folder / Stem + std::to_string(++Count);
}

static int listOptions() {
  outs() << OptionsPreface;
  for (const OptionInfo &Info : optionTable()) {
    Options Defaults;
    Setting About = Info.Set(Defaults, "1");
    outs() << "| `" << Info.Name << "` | "
           << (About.Before.empty() ? "unset" : "`" + About.Before + "`")
           << " | " << Info.Help << ". | " << About.Expected << " |\n";
  }
  return 0;
}

int main(int Count, char **Values) {
  if (Count < 2) {
    errs() << Usage;
    return 1;
  }
  StringRef Command = Values[1];
  Words Arguments(Values + 2, Values + Count);
  if (is_contained({"help", "--help", "-h"}, Command) ||
      Arguments == Words{"--help"}) {
    outs() << Usage;
    return 0;
  }
  if (Command == "explain")
    return explain(Arguments);
  if (Command == "report")
    return report(Arguments);
  if (Command == "tune")
    return tune(Arguments);
  if (!is_contained({"doctor", "options", "--version"}, Command))
    fail("unknown command '" + Command + "'; see polyloom --help");
  if (!Arguments.empty())
    fail(Command + " takes no arguments");
  if (Command == "doctor")
    return doctor();
  if (Command == "options")
    return listOptions();
  outs() << "Polyloom " POLYLOOM_VERSION " for LLVM " LLVM_VERSION_STRING "\n";
  return 0;
}
