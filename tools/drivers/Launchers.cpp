#include "Launchers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace polyloom {

constexpr StringLiteral ClientStamp = "/* polyloom for distcc ";
/// A cache skips the preprocessor if no file that it read last time has
/// changed, but never trusts one that is not a regular file.
constexpr StringLiteral Untrusted = "/dev/null";

Launcher Launcher::find() {
  // Only Linux has these files; elsewhere none is found.
  std::string Parent = "self";
  for (unsigned Generation = 0; Generation < 3; ++Generation) {
    auto Status = MemoryBuffer::getFileAsStream("/proc/" + Parent + "/status");
    if (!Status)
      break;
    Parent = getToken((*Status)->getBuffer().split("\nPPid:").second).first;
    SmallString<128> Path;
    if (sys::fs::real_path("/proc/" + Parent + "/exe", Path))
      break;
    if (Kind K = StringSwitch<Kind>(sys::path::filename(Path))
                     .Case("ccache", Ccache)
                     .Case("sccache", Sccache)
                     .Case("distcc", Distcc)
                     .Default(None))
      return {K, Path.str().str()};
  }
  return {};
}

static std::string digestOf(StringRef Plugin) {
  return utohexstr(xxh3_64bits(readFile(Plugin)));
}

std::string cacheKey(const Request &Asked, StringRef Plugin) {
  std::string Inputs = digestOf(Plugin) + " " + Asked.text();
  if (Asked.usesFiles())
    Inputs +=
        itostr(std::chrono::system_clock::now().time_since_epoch().count());
  return utohexstr(xxh3_64bits(Inputs));
}

std::string Launcher::stamp(const Request &Asked, StringRef Plugin,
                            StringRef Compiler) const {
  if (K == Distcc)
    return (ClientStamp + digestOf(Plugin) + " " + toHex(Asked.text()) +
            " */\n")
        .str();
  // A cache takes the driver for the compiler, and misses updates of the
  // latter.
  sys::fs::file_status Status;
  if (std::error_code EC = sys::fs::status(Compiler, Status))
    fail("cannot read " + Compiler + ": " + EC.message());
  return formatv("# 1 \"{0}\"\n/* polyloom for a cache {1} {2} {3} */\n",
                 Untrusted, cacheKey(Asked, Plugin), Status.getSize(),
                 Status.getLastModificationTime().time_since_epoch().count());
}

Words Launcher::guardDependencies() const {
  std::string Mode;
  if (K != Ccache || run({Path, "-k", "depend_mode"}, Mode) || Mode != "true\n")
    return {};
  return {"-Xclang", ("-fdepfile-entry=" + Untrusted).str()};
}

std::optional<Request> requestOfClient(StringRef Source, StringRef Plugin) {
  auto File = MemoryBuffer::getFile(Source);
  StringRef Stamp =
      File ? (*File)->getBuffer().rtrim().rsplit('\n').second : "";
  if (!Stamp.consume_front(ClientStamp) || !Stamp.consume_back(" */"))
    return std::nullopt;
  auto [Digest, Encoded] = Stamp.split(' ');
  std::string Text;
  if (!tryGetFromHex(Encoded, Text))
    fail("the last line of " + Source + " is damaged");
  if (Digest != digestOf(Plugin))
    fail(Plugin + " differs from the plugin of distcc's client");
  Request Asked(Text);
  if (Asked.usesFiles())
    fail("JScop and DOT files belong on distcc's client");
  return Asked;
}

} // namespace polyloom
