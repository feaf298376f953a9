// Descriptors are how flang passes an array to its runtime: an address, the
// type of the cells, and the extent and stride of each dimension.

#ifndef POLYLOOM_DETECT_DESCRIPTORS_H
#define POLYLOOM_DETECT_DESCRIPTORS_H

#include "llvm/IR/IRBuilder.h"

#include <map>

namespace polyloom {

/// The bytes at which a descriptor has its fields, as in ISO_Fortran_binding.h.
/// Each dimension has a lower bound, an extent and a stride.
constexpr int64_t BaseAt = 0, BytesAt = 8, RankAt = 20, TypeAt = 21,
                  ExtentAt = 32, StrideAt = 40, DimensionBytes = 24;

/// A descriptor on the stack that is filled once, for one call.
struct Descriptor {
  std::map<int64_t, llvm::StoreInst *> Stores;
  unsigned Rank;
  llvm::Type *Element;

  llvm::Value *at(int64_t Offset) const {
    auto Found = Stores.find(Offset);
    return Found == Stores.end() ? nullptr : Found->second->getValueOperand();
  }
  uint64_t numberAt(int64_t Offset) const {
    auto *Number = llvm::dyn_cast_or_null<llvm::ConstantInt>(at(Offset));
    return Number ? Number->getLimitedValue() : 0;
  }
};

bool callsFortranRuntime(const llvm::Value &V, llvm::StringRef Name,
                         size_t Arguments = 4);

/// The second argument of \p Call, if it describes an array of numbers, and has
/// no uses but its stores and those that \p MayRead accepts.
std::optional<Descriptor>
sourceOf(const llvm::CallInst &Call,
         llvm::function_ref<bool(const llvm::Use &)> MayRead);

/// Copies the cells of the first \p Rank dimensions, or copies them \p Back.
void copyCells(llvm::IRBuilder<> &B, const Descriptor &From,
               llvm::ArrayRef<llvm::Value *> Strides, int64_t Rank,
               llvm::Value *Source, llvm::Value *Target, bool Back = false);

} // namespace polyloom

#endif
