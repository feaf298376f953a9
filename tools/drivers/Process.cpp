#include "Process.h"

#include "Installation.h"

#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"

#include <cstdlib>
#include <list>

#ifndef _WIN32
#include <fcntl.h>
#include <unistd.h>
#endif

using namespace llvm;

namespace polyloom {

void fail(const Twine &Message) {
  WithColor::error(errs(), sys::path::filename(ownPath())) << Message << "\n";
  std::exit(1);
}

void warn(const Twine &Message) {
  WithColor::warning(errs(), sys::path::filename(ownPath())) << Message << "\n";
}

static std::string temporaryFile() {
  SmallString<128> Path;
  if (std::error_code EC = sys::fs::createTemporaryFile("polyloom", "", Path))
    fail("cannot create a temporary file: " + EC.message());
  return Path.str().str();
}

#ifdef _WIN32

void setVariable(const char *Name, const std::string &Value) {
  _putenv_s(Name, Value.c_str());
}

void become(const Words &Command) { std::exit(run(Command)); }

std::string inheritedFile(StringRef Text) {
  static std::list<FileRemover> AtExit;
  std::string Path = temporaryFile();
  AtExit.emplace_back(Path);
  writeFile(Path, Text);
  return Path;
}

#else

void setVariable(const char *Name, const std::string &Value) {
  setenv(Name, Value.c_str(), 1);
}

void become(const Words &Command) {
  std::vector<char *> Pointers;
  for (const std::string &Word : Command)
    Pointers.push_back(const_cast<char *>(Word.c_str()));
  Pointers.push_back(nullptr);
  execv(Pointers[0], Pointers.data());
  fail("cannot run " + Command[0] + ": " + std::strerror(errno));
}

std::string inheritedFile(StringRef Text) {
  std::string Path = temporaryFile();
  FileRemover Remove(Path);
  writeFile(Path, Text);
  // It stays open without a name, as no one is left to remove it.
  int File = open(Path.c_str(), O_RDONLY);
  if (File < 0)
    fail("cannot read " + Path + ": " + std::strerror(errno));
  return "/dev/fd/" + std::to_string(File);
}

#endif

static int runWith(const Words &Command,
                   ArrayRef<std::optional<StringRef>> Redirects) {
  std::string Problem;
  int Status = sys::ExecuteAndWait(Command[0], to_vector_of<StringRef>(Command),
                                   std::nullopt, Redirects, 0, 0, &Problem);
  if (Status >= 0)
    return Status;
  warn(Command[0] + ": " + Problem);
  return 126;
}

int run(const Words &Command) { return runWith(Command, {}); }

int run(const Words &Command, std::string &Output) {
  std::string Path = temporaryFile();
  FileRemover Remove(Path);
  int Status = runWith(Command, {"", Path, Path});
  Output = readFile(Path);
  return Status;
}

std::string readFile(const Twine &Path) {
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    fail("cannot read " + Path + ": " + Buffer.getError().message());
  return (*Buffer)->getBuffer().str();
}

void writeFile(StringRef Path, const Twine &Text, bool Append) {
  std::error_code EC;
  raw_fd_ostream OS(Path, EC, Append ? sys::fs::OF_Append : sys::fs::OF_None);
  if (!EC) {
    (OS << Text).flush();
    EC = OS.error();
  }
  if (EC)
    fail("cannot write " + Path + ": " + EC.message());
}

} // namespace polyloom
