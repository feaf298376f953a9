// What `polyloom explain` and `report` know of each nest, and the ways they
// show that.

#ifndef POLYLOOM_POLYLOOM_REPORT_H
#define POLYLOOM_POLYLOOM_REPORT_H

#include "../drivers/Process.h"

#include "llvm/Support/raw_ostream.h"

namespace polyloom {

/// One level of a schedule: floor((Factors * iterators + Shift) / Step).
struct Level {
  int64_t Step, Shift;
  std::vector<int64_t> Factors;
};

struct Nest {
  bool Optimized = false;
  std::string File, Function;
  unsigned Line = 0, Column = 0;
  /// What was done, or why nothing was.
  std::string Verdict;
  Words Notes;
  /// What makes the old loops run, and what keeps the nest off the GPU.
  Words Assumptions, GpuAssumptions;
  /// The source around Line, from FirstLine on. It reaches at least LastLine.
  unsigned FirstLine = 0, LastLine = 0;
  Words Source;
  /// The new loops as C, and their schedule as a tree.
  Words Code, Tree;
  /// The deepest statement, its iterators, and the levels above it.
  std::string Statement;
  Words Iterators;
  std::vector<Level> Levels;
  /// Whether a link was still to try again.
  bool IsOpen = false;
  /// From a profile: its time, and its part of the whole.
  double Seconds = 0, Share = 0;
};

/// The nests in a file of optimization records, in the order of the source.
std::vector<Nest> readRecords(llvm::StringRef Path);

/// Reads the source of \p N, if its file is there.
void addSource(Nest &N);
/// Has \p N name its file from the working folder, if it lies below that.
void shortenPath(Nest &N);

/// Where \p File is, seen from \p Folder.
std::string pathOf(llvm::StringRef Folder, llvm::StringRef File);

/// Such as "2 of 3 loop nests optimized".
std::string tally(llvm::ArrayRef<Nest> Nests);

void printText(llvm::ArrayRef<Nest> Nests, llvm::raw_ostream &OS);
void printRanking(llvm::StringRef Title, llvm::ArrayRef<Nest> Nests,
                  llvm::raw_ostream &OS);
/// Writes one web page that needs no other file, and says so.
void writePage(const std::string &Path, llvm::StringRef Title,
               llvm::ArrayRef<Nest> Nests);
/// HTML figures of the order in which a plane of N's iterations runs, before
/// and after. Nothing if it has no plane.
void printPicture(const Nest &N, llvm::raw_ostream &OS);

/// \p Text as HTML.
std::string escaped(llvm::StringRef Text);

} // namespace polyloom

#endif
