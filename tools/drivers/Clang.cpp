// The driver for clang, clang++ and flang, which share their command line.

#include "CommandLine.h"
#include "Drivers.h"
#include "Launchers.h"
#include "Link.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace polyloom {

namespace {
/// What a command does, as far as the driver needs to know.
struct Job {
  explicit Job(const Words &Arguments);

  bool has(ArrayRef<StringRef> Names) const {
    return any_of(Flags, [&](StringRef F) { return is_contained(Names, F); });
  }
  /// The last flag that starts with one of \p Prefixes.
  StringRef last(ArrayRef<StringRef> Prefixes) const {
    for (StringRef Flag : reverse(Flags))
      if (any_of(Prefixes, [&](StringRef P) { return Flag.starts_with(P); }))
        return Flag;
    return "";
  }
  /// A configuration file can still keep it from linking.
  bool mayLink() const {
    return HasLinkerInput &&
           !has({"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "--compile",
                 "--assemble", "--preprocess", "--precompile", "--analyze",
                 "-emit-ast", "--emit-static-lib"});
  }

  Words Flags, Inputs;
  std::string Output = "-";
  bool HasLinkerInput = false, HasFortran = false;
};
} // namespace

Job::Job(const Words &Arguments) {
  std::string Language = "none";
  for (size_t I = 0; I < Arguments.size(); ++I) {
    StringRef Word = Arguments[I], Value = Word.substr(2);
    if (Word.size() > 1 && Word[0] == '-') {
      Flags.push_back(Word.str());
      if (takesValue(Word) && I + 1 < Arguments.size())
        Value = Arguments[++I];
      if (Word.starts_with("-o"))
        Output = Value;
      if (Word.starts_with("-x"))
        Language = Value;
      HasLinkerInput |= Word.starts_with("-Wl,") || Word == "-Xlinker";
    } else if (Word == "-" ||
               (sys::fs::exists(Word) && !sys::fs::is_directory(Word))) {
      Inputs.push_back(Word.str());
      std::string Suffix = sys::path::extension(Word).lower();
      HasLinkerInput |=
          Language == "none"
              ? !is_contained({".h", ".hh", ".hpp", ".hxx"}, Suffix)
              : !StringRef(Language).ends_with("-header");
      HasFortran |= Language != "none" || Word == "-" ||
                    StringRef(Suffix).starts_with(".f") ||
                    is_contained({".i", ".ll", ".bc", ".cuf"}, Suffix);
    }
  }
}

Words expanded(const std::string &Argument) {
  BumpPtrAllocator Memory;
  SmallVector<const char *> Inside = {Argument.c_str()};
  if (errorToBool(cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                      .expandResponseFiles(Inside)))
    return {Argument};
  return {Inside.begin(), Inside.end()};
}

/// A response file with \p Arguments, which the compiler inherits.
static std::string responseFile(const Words &Arguments) {
  std::string Text;
  raw_string_ostream OS(Text);
  for (const std::string &Word : Arguments) {
    sys::printArg(OS, Word, /*Quote=*/true);
    OS << "\n";
  }
  return "@" + inheritedFile(Text);
}

/// What to add to \p Arguments, if \p Compiler links for them.
static Words linkerArguments(const std::string &Compiler, Words Arguments,
                             const Request &Asked, StringRef Plugin) {
  Arguments.insert(Arguments.begin(), Compiler);
  std::optional<Link> L = Link::ofClang(std::move(Arguments));
  if (!L)
    return {};
  Words Added = L->allRuntimes(Asked, Compiler);
  // Nests were optimized before the link. With the plugin, lld tries again on
  // those that a call into another file was in the way of.
  if (L->LtoInLld)
    Added.push_back(("--load-pass-plugin=" + Plugin).str());
  Words Wrapped;
  for (const std::string &Word : Added)
    append_values(Wrapped, "-Xlinker", Word);
  return Wrapped;
}

/// The options are repeated here, and the plugin named a second time, for a
/// ccache or distcc that stands in for clang. Only cc1 may see them: the
/// assembler loads no plugin.
static Words clangArguments(const Job &J, const Request &Asked,
                            const std::string &Plugin, const Launcher &Above) {
  Words Arguments = {"--start-no-unused-arguments", "-fpass-plugin=" + Plugin,
                     "-fplugin=" + Plugin};
  for (const std::string &Word : Asked.words())
    append_values(Arguments, "-Xclang", "-mllvm", "-Xclang",
                  "-polyloom-" + Word);
  if (!J.has({"-E"}) && !J.last({"-MD", "-MMD", "-Wp,-MD", "-Wp,-MMD"}).empty())
    append_range(Arguments, Above.guardDependencies());
  Arguments.push_back("--end-no-unused-arguments");
  return Arguments;
}

/// Takes a copy of the plugin that \p Arguments load out of them, since two
/// copies cannot be in one process.
static std::string takePlugin(Words &Arguments) {
  std::string Plugin;
  erase_if(Arguments, [&](StringRef Word) {
    if (!Word.consume_front("-fpass-plugin=") &&
        !Word.consume_front("-fplugin="))
      return false;
    bool Ours = sys::path::filename(Word) == POLYLOOM_PLUGIN_FILE;
    Plugin = Ours ? Word.str() : Plugin;
    return Ours;
  });
  return Plugin;
}

/// The plugin for the LLVM that \p Compiler says it has; it could not even load
/// another.
static std::string pluginFor(const Host &Kind, const std::string &Compiler) {
  std::string About;
  SmallVector<StringRef> Parts;
  // Asking takes as long as compiling a small file.
  if (!Kind.isOwn(Compiler) && run({Compiler, "--version"}, About) == 0 &&
      Regex("[cf]lang(-new)? version ([0-9.]+)").match(About, &Parts))
    return Kind.requirePluginFor(Compiler, Parts[2]);
  return requirePlugin();
}

int driveClang(const Host &Kind, const Words &Arguments) {
  std::string Compiler = Kind.require();
  Words Command = {Compiler};
  if (!Arguments.empty() &&
      is_contained({"-cc1", "-cc1as", "-fc1"}, Arguments[0])) {
    append_range(Command, Arguments);
    become(Command);
  }

  Words All;
  bool ReadsPipe = false;
  for (const std::string &Word : Arguments) {
    append_range(All, expanded(Word));
    ReadsPipe |= Word[0] == '@' && !sys::fs::is_regular_file(Word.substr(1));
  }
  Request Asked(std::getenv("POLYLOOM_OPTIONS"));
  Words Rest = withoutClangOptions(All, Asked);
  std::string Plugin = takePlugin(Rest);
  if (Plugin.empty())
    Plugin = pluginFor(Kind, Compiler);
  Job J(Rest);
  if (Rest == All && !ReadsPipe)
    Rest = Arguments;
  else if (!sys::commandLineFitsWithinSystemLimits(
               Compiler, to_vector_of<StringRef>(Rest)))
    Rest = {responseFile(Rest)};

  Launcher Above = Launcher::find();
  bool Stamps =
      Above.K != Launcher::None && J.has({"-E"}) && !J.has({"-M", "-MM"});
  if (!Stamps && !J.has({"-w"}))
    Asked.warnOfIgnored();
  for (StringRef Input : J.Inputs)
    if (Input.ends_with(".i") || Input.ends_with(".ii"))
      Asked = requestOfClient(Input, Plugin).value_or(Asked);
  setVariable("POLYLOOM_OPTIONS", Asked.text());
  if (Asked.usesFiles())
    setVariable("CCACHE_DISABLE", "1");

  if (Kind.Program != Flang.Program)
    append_range(Command, clangArguments(J, Asked, Plugin, Above));
  else if (J.HasFortran)
    Command.push_back("-fpass-plugin=" + Plugin);
  if (J.mayLink()) {
    Words Linker = linkerArguments(Compiler, Rest, Asked, Plugin);
    Rest.insert(find(Rest, "--"), Linker.begin(), Linker.end());
  }
  append_range(Command, Rest);
  if (!Stamps)
    become(Command);
  int Status = run(Command);
  if (Status == 0)
    writeFile(J.Output, Above.stamp(Asked, Plugin, Compiler), /*Append=*/true);
  return Status;
}

} // namespace polyloom
