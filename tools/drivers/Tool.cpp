// CMake takes the `polyloom-` of a driver's name for the prefix of a toolchain,
// and looks for that toolchain's other tools. Under the name polyloom-NAME,
// this program runs the tool NAME that goes with the compiler.

#include "CommandLine.h"
#include "Drivers.h"

#include "llvm/Support/Path.h"

using namespace llvm;
using namespace polyloom;

/// clang-scan-deps reads the compiler's command after `--` by itself. It gets
/// the real compiler, beside which it looks for headers, and none of our flags.
static void rewriteScanned(Words &Arguments) {
  auto Dashes = find(Arguments, "--");
  if (Arguments.end() - Dashes < 2)
    return;
  Words Command(Dashes + 1, Arguments.end());
  for (const Host *Kind : {&Clang, &ClangXX})
    if (sys::path::filename(Command[0]) == Kind->Driver)
      Command[0] = Kind->require();
  Request Unused("");
  Arguments.erase(Dashes + 1, Arguments.end());
  append_range(Arguments, withoutClangOptions(Command, Unused));
}

int main(int Count, char **Values) {
  StringRef Name = sys::path::stem(Values[0]);
  if (Name == sys::path::stem(ownPath()) || !Name.consume_front("polyloom-"))
    fail("run this through one of its links, such as polyloom-llvm-ar");
  Words Command(Values, Values + Count);
  Command[0] = requireTool(Name);
  if (Name == "clang-scan-deps")
    rewriteScanned(Command);
  become(Command);
}
