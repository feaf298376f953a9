#include "RustCommand.h"

#include "Installation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace polyloom {

/// Takes the words that start the compiler from the front of \p Arguments.
static Words takeCompiler(ArrayRef<std::string> &Arguments) {
  Words Compiler;
  for (; !Arguments.empty(); Arguments = Arguments.drop_front()) {
    ErrorOr<std::string> Path = sys::findProgramByName(Arguments[0]);
    if (StringRef(Arguments[0]).ends_with(".rs") || !Path ||
        !sys::fs::can_execute(*Path))
      break;
    if (!sys::fs::equivalent(*Path, ownPath()))
      Compiler.push_back(*Path);
  }
  if (Compiler.empty())
    Compiler.push_back(Rustc.require());
  if (!Arguments.empty() && Arguments[0][0] == '+') {
    Compiler.push_back(Arguments[0]);
    Arguments = Arguments.drop_front();
  }
  return Compiler;
}

/// \p Arguments with the lines of each `@FILE` that can be read in its place.
static Words withFiles(ArrayRef<std::string> Arguments) {
  Words Result;
  for (StringRef Word : Arguments) {
    std::unique_ptr<MemoryBuffer> File;
    if (Word.starts_with("@"))
      if (auto Read = MemoryBuffer::getFileAsStream(Word.drop_front()))
        File = std::move(*Read);
    if (!File)
      Result.push_back(Word.str());
    for (StringRef Text = File ? File->getBuffer() : ""; !Text.empty();) {
      std::tie(Word, Text) = Text.split('\n');
      Result.push_back(Word.rtrim('\r').str());
    }
  }
  return Result;
}

RustCommand::RustCommand(ArrayRef<std::string> Arguments)
    : Compiler(takeCompiler(Arguments)) {
  for (const std::string &Word : withFiles(Arguments)) {
    StringRef Last = Flags.empty() ? "" : StringRef(Flags.back());
    if (Last == "-C" || Last == "-o")
      Flags.back() += Word;
    else if (is_contained({"--codegen", "--crate-name", "--emit", "--out-dir",
                           "--print", "--target"},
                          Last))
      Flags.back() += "=" + Word;
    else
      Flags.push_back(Word);
  }
  for (std::string &Flag : Flags)
    if (StringRef Rest = Flag;
        Rest.consume_front("-C") || Rest.consume_front("--codegen=")) {
      Flag = "-C" + Rest.str();
      std::replace(Flag.begin(), find(Flag, '='), '_', '-');
    }
}

StringRef RustCommand::valueOf(StringRef Prefix) const {
  for (StringRef Word : reverse(Flags))
    if (Word.consume_front(Prefix))
      return Word;
  return "";
}

bool RustCommand::isQuery() const {
  return Flags.empty() || is_contained(Flags, "-V") ||
         is_contained(Flags, "-vV") || is_contained(Flags, "--version") ||
         !is_contained({"", "link-args", "native-static-libs"},
                       valueOf("--print=").split('=').first);
}

std::string RustCommand::dependencyFile() const {
  if (valueOf("--emit=") == "dep-info" && !valueOf("-o").empty())
    return valueOf("-o").str();
  for (StringRef Kind : split(valueOf("--emit="), ','))
    if (Kind.consume_front("dep-info="))
      return Kind.str();
    else if (Kind == "dep-info")
      return (valueOf("--out-dir=") + "/" + valueOf("--crate-name=") +
              valueOf("-Cextra-filename=") + ".d")
          .str();
  return "";
}

std::string RustCommand::ask(const Words &Question) const {
  Words Command = Compiler;
  append_range(Command, Question);
  std::string Answer;
  if (run(Command, Answer))
    fail(join(Command, " ") + " failed: " + StringRef(Answer).rtrim());
  return Answer;
}

Link RustCommand::link(StringRef Host) const {
  Link L;
  L.Triple = Host;
  Words Question;
  for (StringRef Flag : Flags)
    if (Flag.starts_with("--target=") || Flag.starts_with("-Ctarget-feature="))
      Question.push_back(Flag.str());
    else if (Flag.consume_front("-Clink-arg=") ||
             Flag.consume_front("-Clink-args="))
      for (StringRef Word : split(Flag, ' ')) {
        L.Static |= is_contained({"-static", "--static", "-static-pie"}, Word);
        L.UsualLibc &= Word != "-nostdlib" && !Word.starts_with("--sysroot");
      }
  if (Question.empty())
    return L;

  // A target may be a file, and may be static without a flag that says so.
  append_values(Question, "-Zunstable-options", "--print=cfg");
  std::string Facts = ask(Question);
  auto Fact = [&](const char *Name) {
    return StringRef(Facts)
        .split(Name + std::string("=\""))
        .second.split('"')
        .first;
  };
  L.Triple = (Fact("target_arch") + "-" + Fact("target_vendor") + "-" +
              Fact("target_os") + "-" + Fact("target_env") + Fact("target_abi"))
                 .str();
  L.Static |= StringRef(Facts).contains("target_feature=\"crt-static\"");
  return L;
}

Words RustCommand::words() const {
  Words Command = Compiler;
  if (sys::commandLineFitsWithinSystemLimits(Compiler[0],
                                             to_vector_of<StringRef>(Flags)))
    append_range(Command, Flags);
  else
    Command.push_back("@" + inheritedFile(join(Flags, "\n")));
  return Command;
}

} // namespace polyloom
