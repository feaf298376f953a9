#include "polyloom/Support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace polyloom {

bool nestsTooDeeply(StringRef Text) {
  int Depth = 0;
  return any_of(Text, [&](char C) {
    Depth += StringRef("([{").contains(C) - StringRef(")]}").contains(C);
    Depth = std::max(Depth, 0);
    return Depth > MaxNesting;
  });
}

Expected<std::string> readText(const Twine &Path, unsigned MaxMiB) {
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return errorCodeToError(File.getError());
  StringRef Contents = (*File)->getBuffer();
  if (Contents.size() > size_t(MaxMiB) << 20)
    return createStringError("it is larger than " + Twine(MaxMiB) + " MiB");
  Contents.consume_front("\xef\xbb\xbf");
  return Contents.str();
}

} // namespace polyloom
