#include "Slices.h"

#include "Grid.h"
#include "polyloom/Emit/Loops.h"

using namespace llvm;

namespace polyloom {

void addTiles(DeviceScop &D, const Kernel &K, Module &Device) {
  Scop &S = D.Model;
  for (const Staging::Tile &T : K.Staged->Tiles) {
    unsigned Id = S.Arrays.size();
    Array Tile{Array::Memory, S.Arrays[T.ArrayId].Name + "_tile"};
    Tile.Bases = {addLiveIn(S,
                            ConstantExpr::getAddrSpaceCast(
                                sharedArray(Device, T.Ty, T.Room),
                                PointerType::getUnqual(Device.getContext())),
                            Tile.Name)};
    for (int64_t Stride : T.Strides)
      Tile.Strides.push_back(S.Arrays[T.ArrayId].Strides.back() * Stride);
    S.Arrays.push_back(Tile);
    D.Tiles[&T] = Id;

    for (auto [Stmt, Index] : T.Reads) {
      Access &Read = S.Statements[Stmt].Reads[Index];
      Read.ArrayId = Id;
      for (auto [Dim, Subscript] : enumerate(Read.Subscripts))
        Subscript = Subscript.sub(
            isl::pw_aff(T.Corner.at(Dim))
                .insert_domain(setSpace(S.ctx(), S.Statements[Stmt].depth())));
    }
  }
}

ScheduleTree slicedBody(const Scop &S, const Kernel &K) {
  std::function<ScheduleTree(const ScheduleNode &, bool)> Copy =
      [&](const ScheduleNode &N, bool Inside) {
        auto New = std::make_shared<ScheduleNode>(N);
        Inside |= &N == K.Staged->Loop;
        if (Inside && N.isLeaf())
          New->Instances = inStep(N.instancesIn(S), N.Stmt, K.Staged->Slices,
                                  K.sliceLevel());
        for (ScheduleTree &Child : New->Children)
          Child = Copy(*Child, Inside);
        return New;
      };
  return Copy(*K.Body, false);
}

/// Neighbouring threads copy neighbouring cells.
static void fill(Values &V, Memory &Mem, const Kernel &K,
                 const Staging::Tile &T, unsigned TileId) {
  CodeBuilder &B = V.B;
  Access From{T.ArrayId, {}, T.Ty};
  int64_t Cells = 1;
  for (auto [Dim, Size] : enumerate(T.Sizes)) {
    From.Subscripts.push_back(
        dimensionOn(setSpace(V.S.ctx(), T.Sizes.size()), Dim));
    Cells *= Size;
  }
  Access To{TileId, From.Subscripts, T.Ty};
  B.loop(
      threadIndex(B, GridX),
      [&](Value *Index) { return B.CreateICmpSLT(Index, B.index(Cells)); },
      B.index(K.Width),
      [&](Value *Rest) {
        Point InTile{nullptr, Iterators(T.Sizes.size())}, InArray = InTile;
        for (size_t Dim = T.Sizes.size(); Dim-- > 0;) {
          InTile.At[Dim] = B.CreateURem(Rest, B.index(T.Sizes[Dim]));
          Rest = B.CreateUDiv(Rest, B.index(T.Sizes[Dim]));
          InArray.At[Dim] =
              B.plus(V.affine(T.Corner.at(Dim), {}), InTile.At[Dim]);
        }
        B.branch(V.contains(T.Cells.gist_params(V.S.Context), InArray.At), [&] {
          B.CreateStore(B.CreateLoad(T.Ty, Mem.address(From, InArray)),
                        Mem.address(To, InTile));
        });
      });
}

void emitSlices(Values &V, Memory &Mem, const Ast &Code, const DeviceScop &D,
                const Kernel &K) {
  CodeBuilder &B = V.B;
  const Staging &Plan = *K.Staged;
  Value *Block = V.named(originName(K.HostLoops));
  V.bind(originName(K.blockLevel()), Block);
  V.bind(originName(K.HostLoops), B.plus(Block, threadIndex(B, GridX)));
  for (auto [Index, Part] : enumerate(K.parts())) {
    const AstNode &Loops =
        Part == K.Body ? Code.root() : Code.root().Children[Index];
    if (Part != Plan.Loop) {
      emitLoops(V, Mem, Code, Loops);
      continue;
    }
    IndexRange Steps = V.extent(Plan.Steps.value());
    B.coldLoop(Steps.First, B.plus(B.plus(Steps.First, Steps.Count), -1),
               Plan.Slices.Step, [&](Value *Slice) {
                 V.bind(originName(K.sliceLevel()), Slice);
                 for (const Staging::Tile &T : Plan.Tiles)
                   fill(V, Mem, K, T, D.Tiles.at(&T));
                 barrier(B);
                 emitLoops(V, Mem, Code, Loops);
                 barrier(B);
               });
  }
}

} // namespace polyloom
