#include "Link.h"

#include "Drivers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace polyloom {

constexpr StringLiteral GpuRuntime = "lib/libpolyloom_gpu.a";

static StringRef architectureOf(StringRef Triple) {
  return Triple.split('-').first;
}

/// What follows the vendor, who makes no difference to a link.
static StringRef systemOf(StringRef Triple) {
  return Triple.split('-').second.split('-').second;
}

static bool isElf(StringRef Triple) {
  return none_of(ArrayRef<StringRef>{"wasm", "-windows", "-uefi", "-apple",
                                     "-aix", "nvptx", "spirv"},
                 [&](StringRef Part) { return Triple.contains(Part); });
}

/// The words of the last command in \p Jobs, which -### printed.
static Words lastCommand(StringRef Jobs) {
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Tokens;
  if (size_t Start = Jobs.rfind("\n \""); Start != StringRef::npos)
    cl::TokenizeGNUCommandLine(Jobs.substr(Start), Saver, Tokens);
  Words Command;
  for (const char *Token : Tokens)
    append_range(Command, expanded(Token));
  return Command;
}

/// Whether the linker's \p Command makes a program with no shared C library.
static bool linksStatically(const Words &Command) {
  SmallVector<bool> ArchivesOnly = {false};
  for (StringRef Word : Command) {
    if (Word.starts_with("--"))
      Word = Word.drop_front();
    if (Word == "-shared" || (Word == "-lc" && !ArchivesOnly.back()))
      return false;
    if (is_contained({"-static", "-Bstatic", "-dn", "-non_shared"}, Word))
      ArchivesOnly.back() = true;
    else if (is_contained({"-Bdynamic", "-dy", "-call_shared"}, Word))
      ArchivesOnly.back() = false;
    else if (Word == "-push-state")
      ArchivesOnly.push_back(ArchivesOnly.back());
    else if (Word == "-pop-state" && ArchivesOnly.size() > 1)
      ArchivesOnly.pop_back();
  }
  return ArchivesOnly.back();
}

/// Whether \p Word gives the linker a root other than this machine's and the
/// one that came with \p Compiler, as with conda-forge's.
static bool isForeignRoot(StringRef Word, StringRef Compiler) {
  SmallString<128> Root;
  return Word.consume_front("--sysroot=") &&
         (sys::fs::real_path(Word, Root) ||
          (Root != "/" && !Root.starts_with(besideCompiler(Compiler, ""))));
}

std::optional<Link> Link::ofClang(Words Command) {
  Command.insert(Command.begin() + 1, "-###");
  std::string Jobs;
  if (run(Command, Jobs))
    return std::nullopt;
  Words Line = lastCommand(Jobs);
  auto Has = [&](StringRef Word) { return is_contained(Line, Word); };
  if (Line.empty() || Has("-cc1") || Has("-cc1as") || Has("-fc1") ||
      Has("-r") || Has("--relocatable"))
    return std::nullopt;

  Link L;
  L.Triple = getToken(StringRef(Jobs).split("\nTarget:").second).first;
  L.Static = linksStatically(Line);
  L.UsualLibc = Has("-lc") && none_of(Line, [&](StringRef Word) {
                  return isForeignRoot(Word, Command[0]);
                });
  for (StringRef Library : {"-lomp", "-lgomp", "-liomp5"})
    L.HasOpenMP |= count(Line, Library) > count(Command, Library);
  L.LtoInLld =
      isElf(L.Triple) &&
      any_of(Line,
             [](StringRef Word) { return Word.starts_with("-plugin-opt="); }) &&
      sys::path::filename(Line[0]).contains("lld");
  return L;
}

bool Link::isNative() const {
  return !Static && UsualLibc &&
         architectureOf(Triple) == architectureOf(LLVM_HOST_TRIPLE) &&
         systemOf(Triple) == systemOf(LLVM_HOST_TRIPLE);
}

Words Link::arguments(const Request &Asked, StringRef Compiler, bool Gpu,
                      bool Threads) const {
  Words Libraries;
  if (Gpu && architectureOf(Triple) == architectureOf(LLVM_HOST_TRIPLE) &&
      systemOf(Triple).starts_with("linux") &&
      !StringRef(Triple).ends_with("32"))
    Libraries = {installed(GpuRuntime), "-ldl", "-lpthread"};
  // libomp has both interfaces, but libgomp is there for every target of GCC.
  if (std::optional<std::string> Omp = libompOf(Compiler);
      Threads && !HasOpenMP) {
    if (Omp && isNative())
      Libraries.push_back(*Omp);
    else if (Asked.options().OmpBackend == OpenMPInterface::Llvm)
      Libraries.push_back("-lomp");
    else
      Libraries.push_back("-lgomp");
  }
  if (!isElf(Triple))
    return systemOf(Triple) == "windows-gnu" ? Libraries : Words();
  if (Libraries.empty())
    return {};
  // The arguments before these may have left the linker in any state.
  Words Arguments = {"--push-state", "--as-needed", "--no-whole-archive",
                     Static ? "-Bstatic" : "-Bdynamic"};
  append_range(Arguments, Libraries);
  Arguments.push_back("--pop-state");
  return Arguments;
}

Words Link::runtimes(const Request &Asked, StringRef Compiler) const {
  return arguments(Asked, Compiler, Asked.options().RunOn != Processor::Cpu,
                   Asked.options().Parallel);
}

Words Link::allRuntimes(const Request &Asked, StringRef Compiler) const {
  if (!isNative())
    return runtimes(Asked, Compiler);
  return arguments(Asked, Compiler, sys::fs::exists(installed(GpuRuntime)),
                   Asked.options().Parallel || libompOf(Compiler));
}

Words Link::installedRuntimes(StringRef Compiler) const {
  Words Paths = {installed(GpuRuntime), libompOf(Compiler).value_or("")};
  erase_if(Paths, [&](const std::string &Path) {
    return !isNative() || !sys::fs::exists(Path);
  });
  return Paths;
}

} // namespace polyloom
