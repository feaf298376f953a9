// Tries each part of an installation, and says what is missing.

#include "Commands.h"

#include "polyloom/Support/Options.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace polyloom {

constexpr StringLiteral NestInC = R"(
void flip(long n, double *a, const double *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[j * n + i] += b[j * n + i];
}
int main(void) { return 0; }
)";
constexpr StringLiteral NestInFortran = R"(
subroutine flip(n, a, b)
  integer :: n, i, j
  real(8) :: a(n, n), b(n, n)
  do i = 1, n
    do j = 1, n
      a(i, j) = a(i, j) + b(i, j)
    end do
  end do
end
)";
constexpr StringLiteral NestInRust = R"(
#[no_mangle]
pub fn flip(n: usize, a: &mut [f64], b: &[f64]) {
    for i in 0..n {
        for j in 0..n {
            a[j * n + i] += b[j * n + i];
        }
    }
}
)";

static void say(StringRef Part, StringRef State, const Twine &Detail) {
  outs() << formatv("{0,-16} {1,-8} {2}\n", Part, State, Detail.str());
  outs().flush();
}

static StringRef firstLine(StringRef Text) {
  return Text.ltrim().split('\n').first;
}

/// Returns whether the driver of \p Kind optimizes \p Source, or nothing if it
/// has no compiler.
static std::optional<bool> tryHost(const Host &Kind, const Scratch &Folder,
                                   StringRef Name, StringRef Source,
                                   const Words &Flags) {
  std::string Compiler = Kind.find(), Version, Log;
  if (Compiler.empty()) {
    say(Kind.Driver, "missing",
        "no " + Kind.Program + "; install " + Kind.Package + ", or set " +
            Kind.Variable);
    return std::nullopt;
  }
  run({Compiler, "--version"}, Version);
  writeFile(Folder / Name, Source);
  Words Command = {installed(("bin/" + Kind.Driver).str()), Folder / Name, "-o",
                   Folder / "nest.o"};
  append_range(Command, Flags);
  bool Works =
      run(Command, Log) == 0 && StringRef(Log).contains("optimized loop nest");
  say(Kind.Driver, Works ? "ok" : "broken",
      Compiler + ": " +
          (Works         ? firstLine(Version)
           : Log.empty() ? "it optimized nothing"
                         : firstLine(Log)));
  return Works;
}

/// Whether polyloom-cc links the C program in \p Folder with \p Flags, and the
/// program starts.
static void tryLink(StringRef Part, const Scratch &Folder, const Words &Flags,
                    const Twine &Found, StringRef Remedy) {
  Words Command = {installed("bin/polyloom-cc"), "-O2", Folder / "nest.c", "-o",
                   Folder / "nest"};
  append_range(Command, Flags);
  std::string Log;
  if (run(Command, Log) == 0 && run({Folder / "nest"}, Log) == 0)
    say(Part, "ok", Found);
  else
    say(Part, "missing", Remedy + " (" + firstLine(Log) + ")");
}

static void findGpu() {
  auto Cuda = sys::DynamicLibrary::getPermanentLibrary("libcuda.so.1");
  auto Call = [&](const char *Name, auto... Arguments) {
    auto *Function = reinterpret_cast<int (*)(decltype(Arguments)...)>(
        Cuda.getAddressOfSymbol(Name));
    return Function && Function(Arguments...) == 0;
  };
  int Device = 0;
  std::array<char, 256> Name = {"NVIDIA GPU"};
  if (!Cuda.isValid())
    return say("GPU", "missing", "no NVIDIA driver (libcuda.so.1)");
  if (!Call("cuInit", 0U) || !Call("cuDeviceGet", &Device, 0))
    return say("GPU", "missing", "the NVIDIA driver finds no device");
  Call("cuDeviceGetName", Name.data(), int(Name.size()) - 1, Device);
  say("GPU", "ok", Name.data());
}

int doctor() {
  bool Sound = true;
  if (std::optional<std::string> Text =
          sys::Process::GetEnv("POLYLOOM_OPTIONS")) {
    std::string Problem = toString(Options().parse(*Text));
    Sound = Problem.empty();
    say("POLYLOOM_OPTIONS", Sound ? "ok" : "broken", Sound ? *Text : Problem);
  }
  setVariable("POLYLOOM_OPTIONS", "force");
  for (auto [Part, Name] :
       {std::pair("plugin", "lib/" POLYLOOM_PLUGIN_FILE),
        {"C API", "lib/libPolyloomC" POLYLOOM_LIBRARY_SUFFIX},
        {"GPU runtime", "lib/libpolyloom_gpu.a"}})
    say(Part, sys::fs::exists(installed(Name)) ? "ok" : "missing",
        installed(Name));
  for (const auto &[Major, Plugin] : otherPlugins())
    say("plugin", "ok", Plugin + ", for LLVM " + Twine(Major));

  Scratch Folder;
  Words Flags = {"-O2", "-c", "-Rpass=polyloom"};
  bool HasC = tryHost(Clang, Folder, "nest.c", NestInC, Flags).value_or(false);
  Sound &= tryHost(ClangXX, Folder, "nest.cpp", NestInC, Flags).value_or(true);
  Sound &=
      tryHost(Flang, Folder, "nest.f90", NestInFortran, Flags).value_or(true);
  // Few Rust releases have the right LLVM, and that is no fault of this copy.
  tryHost(Rustc, Folder, "nest.rs", NestInRust,
          {"-O", "--crate-type=lib", "--emit=obj", "-Cremark=polyloom"});
  if (HasC) {
    tryLink("OpenMP", Folder, {"-polyloom-parallel"},
            libompOf(Clang.find()).value_or("libgomp"),
            "install libomp-" POLYLOOM_LLVM_MAJOR "-dev");
    tryLink("lld", Folder, {"-flto=thin", "-fuse-ld=lld"},
            "it loads the plugin for ThinLTO",
            "install lld-" POLYLOOM_LLVM_MAJOR);
  }
  findGpu();
  return HasC && Sound ? 0 : 1;
}

} // namespace polyloom
