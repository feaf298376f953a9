// A libcuda.so.1 that interprets PTX. It ends the program on whatever a real
// driver would refuse or get wrong. Work on a stream waits until the stream is
// synchronized, as late as a real driver may do it.
//
//   STAND_IN_FAIL=N      the Nth call fails, and does nothing
//   STAND_IN_DEVICES=N   there are N devices, not one
//   STAND_IN_ARCH=N      they are of the generation sm_N, not sm_120
//   STAND_IN_MEMORY=N    the device has N bytes
//   STAND_IN_GRID=N      a grid has at most N blocks along each axis
//   STAND_IN_REPORT=1    counts are printed at exit

#include "Program.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <mutex>
#include <set>
#include <utility>

namespace standin {

void fault(const std::string &What) {
  std::fprintf(stderr, "stand-in: %s\n", What.c_str());
  std::abort();
}

static void require(bool Holds, const char *Otherwise) {
  if (!Holds)
    fault(Otherwise);
}

static uint64_t setting(const char *Name, uint64_t Default) {
  const char *Value = std::getenv(Name);
  return Value ? std::strtoull(Value, nullptr, 10) : Default;
}

enum Result : unsigned {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NoDevice = 100,
  NoBinaryForGpu = 209,
  NotFound = 500,
  ContextIsDestroyed = 709,
  CaptureUnsupported = 900,
  CaptureInvalidated = 901,
  Unknown = 999
};

/// A handle dies when the context is reset.
template <typename T> struct Owned {
  uint64_t Context;
  T Value;
};
using Loaded = Owned<Module>;
using Function = Owned<const Kernel *>;
using Stream = Owned<std::vector<std::function<void()>>>;

struct Primary {
  bool Active = false;
  uint64_t Id = 0, Launches = 0;
};

static struct State {
  std::mutex Lock;
  bool Initialized = false;
  std::array<Primary, 8> Contexts;
  uint64_t LastId = 0, Used = 0;
  DeviceMemory Memory;
  std::deque<Loaded> Modules;
  std::deque<Function> Functions;
  std::deque<Stream> Streams;
  std::deque<std::vector<char>> Pinned;
  /// Those ranges of Memory.Mapped that are not just pinned.
  std::set<uint64_t> Managed;
  /// Whether a graph is being captured in the global mode, and is still sound.
  bool Captures = false, IsSound = true;
  uint64_t Calls = 0, Launches = 0, Overlaps = 0;
  Counts Sums;

  ~State() {
    if (!setting("STAND_IN_REPORT", 0))
      return;
    std::fprintf(
        stderr,
        "stand-in: %lu calls, %zu modules, %zu allocations, %lu launches, %lu "
        "copies beside kernels\n"
        "stand-in: %lu bytes loaded, %lu transactions, %lu sectors\n"
        "stand-in: %lu products, %lu shared bytes loaded, %lu bank conflicts\n",
        Calls, Modules.size(), Memory.Allocations.size() - 1, Launches,
        Overlaps, Sums.LoadedBytes, Sums.Transactions, Sums.Sectors,
        Sums.Products, Sums.SharedBytes, Sums.Conflicts);
    for (const Primary &Each : Contexts)
      if (Each.Launches)
        std::fprintf(stderr, "stand-in: %lu launches on device %td\n",
                     Each.Launches, &Each - Contexts.data());
  }
} Device;
/// This thread's stack of contexts, and its mode of capture.
static thread_local std::vector<Primary *> Pushed;
static thread_local unsigned CaptureMode;
/// The launches of this thread that have not run yet.
static thread_local unsigned Waiting;

static uint64_t totalBytes() { return setting("STAND_IN_MEMORY", 1UL << 32); }
static uint64_t gridLimit(unsigned Axis) {
  return setting("STAND_IN_GRID", Axis ? 65535 : INT32_MAX);
}

template <typename T> static T &use(Owned<T> *Handle) {
  require(Handle && Handle->Context == Pushed.back()->Id,
          "a handle is null, or of another context");
  return Handle->Value;
}

/// Calls that need NoCapture may wait for the whole device.
enum Needs { Nothing, Driver, Context, NoCapture };

/// Does \p Work, which may return a Result, unless this call is to fail.
template <typename Fn> static Result call(Needs Level, Fn Work) {
  std::lock_guard Locked(Device.Lock);
  require(Level < Driver || Device.Initialized, "a call comes before cuInit");
  require(Level < Context || (!Pushed.empty() && Pushed.back()->Active),
          "a call has no current context");
  // A real driver makes system calls.
  errno = EAGAIN;
  if (++Device.Calls == setting("STAND_IN_FAIL", 0))
    return Unknown;
  if (constexpr unsigned Relaxed = 2;
      Level == NoCapture && Device.Captures && CaptureMode != Relaxed) {
    Device.IsSound = false;
    return CaptureUnsupported;
  }
  if constexpr (std::is_void_v<decltype(Work())>)
    return Work(), Success;
  else
    return Work();
}

template <typename Fn> static Result enqueue(Stream *On, Fn Work) {
  return call(Context, [&] { use(On).push_back(Work); });
}

/// A copy may not have pinned and other memory in it.
template <typename Fn>
static Result enqueueCopy(Stream *On, const void *Host, size_t Bytes, Fn Work) {
  return call(Context, [&] {
    auto First = uint64_t(Host), End = First + Bytes;
    for (auto [Start, Size] : Device.Memory.Mapped)
      if (Start < End && First < Start + Size &&
          (First < Start || End > Start + Size))
        return InvalidValue;
    Device.Overlaps += Waiting > 0;
    use(On).push_back(Work);
    return Success;
  });
}

/// Code whose target ends in a letter runs on no later generation.
static bool runsHere(const std::string &Target) {
  uint64_t Own = setting("STAND_IN_ARCH", 120),
           Wanted = std::stoul(Target.substr(3));
  return std::isdigit(Target.back()) ? Wanted <= Own : Wanted == Own;
}

static void *pin(size_t Bytes) {
  void *Start = Device.Pinned.emplace_back(Bytes, DeviceMemory::Poison).data();
  Device.Memory.Mapped[uint64_t(Start)] = Bytes;
  return Start;
}

static Launch checked(Launch L, void **Parameters) {
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    require(L.Grid[Axis] >= 1 && L.Grid[Axis] <= gridLimit(Axis),
            "a grid is empty or too large");
    require(L.Block[Axis] >= 1 && L.Block[Axis] <= (Axis < 2 ? 1024 : 64),
            "a block is empty or too large");
  }
  require(L.Block[0] * L.Block[1] * L.Block[2] <= 1024, "a block is too large");
  require(!L.Of->RequiredThreads[0] || L.Of->RequiredThreads == L.Block,
          "a block is not as the kernel requires");
  require(L.Of->SharedBytes <= 48 << 10, "there is too much shared memory");
  unsigned End = 0;
  for (unsigned Bytes : L.Of->ParameterBytes) {
    require(*Parameters, "a launch has too few parameters");
    std::memcpy(&L.Parameters.emplace_back(), *Parameters++, Bytes);
    End = (End + Bytes - 1) / Bytes * Bytes + Bytes;
  }
  // Only so that this can be checked, callers end the list with a null.
  require(!*Parameters, "a launch has too many parameters");
  require(End <= 4096, "the parameters are too large");
  return L;
}

#pragma GCC visibility push(default)
extern "C" {

Result cuGetErrorName(Result Error, const char **Name) {
  *Name = Error == OutOfMemory      ? "CUDA_ERROR_OUT_OF_MEMORY"
          : Error == NoDevice       ? "CUDA_ERROR_NO_DEVICE"
          : Error == NoBinaryForGpu ? "CUDA_ERROR_NO_BINARY_FOR_GPU"
          : Error == NotFound       ? "CUDA_ERROR_NOT_FOUND"
                                    : "CUDA_ERROR_UNKNOWN";
  return Success;
}

Result cuInit(unsigned Flags) {
  return call(Nothing, [&] {
    require(Flags == 0, "cuInit has flags");
    Device.Initialized = setting("STAND_IN_DEVICES", 1);
    return Device.Initialized ? Success : NoDevice;
  });
}

Result cuDeviceGetCount(int *Count) {
  return call(Driver, [&] { *Count = int(setting("STAND_IN_DEVICES", 1)); });
}

Result cuDeviceGet(int *Handle, unsigned Ordinal) {
  return call(Driver, [&] {
    require(Ordinal < setting("STAND_IN_DEVICES", 1),
            "there is no such device");
    *Handle = int(Ordinal);
  });
}

Result cuDeviceGetAttribute(int *Value, unsigned Attribute, int /*Device*/) {
  return call(Driver, [&] {
    require(Attribute >= 5 && Attribute <= 7, "an attribute is unknown");
    *Value = int(gridLimit(Attribute - 5));
  });
}

Result cuDeviceTotalMem_v2(size_t *Bytes, int /*Device*/) {
  return call(Driver, [&] { *Bytes = totalBytes(); });
}

Result cuDevicePrimaryCtxRetain(Primary **Handle, int Ordinal) {
  return call(Driver, [&] {
    Primary &Own = Device.Contexts.at(Ordinal);
    if (!std::exchange(Own.Active, true))
      Own.Id = ++Device.LastId;
    *Handle = &Own;
  });
}

Result cuDevicePrimaryCtxReset_v2(int Ordinal) {
  return call(Driver, [&] {
    Device.Contexts.at(Ordinal).Active = false;
    Device.Used = 0;
    for (std::vector<char> &Allocation : Device.Memory.Allocations)
      Allocation.clear();
  });
}

Result cuCtxGetId(const Primary *Handle, unsigned long long *Id) {
  return call(Driver, [&] {
    *Id = Handle->Active ? Handle->Id : 0;
    return Handle->Active ? Success : ContextIsDestroyed;
  });
}

Result cuCtxGetCurrent(Primary **Handle) {
  return call(Driver,
              [&] { *Handle = Pushed.empty() ? nullptr : Pushed.back(); });
}

Result cuCtxGetDevice(int *Ordinal) {
  return call(Driver, [&] {
    require(!Pushed.empty(), "a call has no current context");
    *Ordinal = int(Pushed.back() - Device.Contexts.data());
    return Pushed.back()->Active ? Success : ContextIsDestroyed;
  });
}

Result cuCtxPushCurrent_v2(Primary *Handle) {
  return call(Driver, [&] { Pushed.push_back(Handle); });
}

Result cuCtxSetCurrent(Primary *Handle) {
  return call(Driver, [&] { Pushed.assign(Handle ? 1 : 0, Handle); });
}

Result cuCtxPopCurrent_v2(Primary **Handle) {
  return call(Context, [&] {
    *Handle = Pushed.back();
    Pushed.pop_back();
  });
}

Result cuThreadExchangeStreamCaptureMode(unsigned *Mode) {
  return call(Driver, [&] { std::swap(*Mode, CaptureMode); });
}

Result cuStreamBeginCapture_v2(Stream *On, unsigned Mode) {
  return call(Context, [&] {
    use(On);
    Device.Captures = Mode == 0;
    Device.IsSound = true;
  });
}

Result cuStreamEndCapture(Stream *On, void **Graph) {
  return call(Context, [&] {
    *Graph = Device.IsSound ? &use(On) : nullptr;
    Device.Captures = false;
    return Device.IsSound ? Success : CaptureInvalidated;
  });
}

Result cuModuleLoadData(Loaded **New, const char *Ptx) {
  return call(NoCapture, [&] {
    *New = &Device.Modules.emplace_back(Loaded{Pushed.back()->Id, parse(Ptx)});
    return runsHere((*New)->Value.Target) ? Success : NoBinaryForGpu;
  });
}

Result cuModuleGetFunction(Function **Found, Loaded *In, const char *Name) {
  return call(Context, [&] {
    if (!use(In).Kernels.count(Name))
      return NotFound;
    *Found = &Device.Functions.emplace_back(
        Function{In->Context, &use(In).Kernels[Name]});
    return Success;
  });
}

Result cuStreamCreate(Stream **New, unsigned Flags) {
  return call(Context, [&] {
    require(Flags <= 1, "a stream has unknown flags");
    *New = &Device.Streams.emplace_back(Stream{Pushed.back()->Id, {}});
  });
}

Result cuStreamSynchronize(Stream *Waited) {
  std::vector<std::function<void()>> Work;
  Work.swap(Waited->Value);
  return call(NoCapture, [&] {
    use(Waited);
    for (const auto &Each : Work)
      Each();
  });
}

Result cuMemAlloc_v2(uint64_t *Address, size_t Bytes) {
  return call(NoCapture, [&] {
    require(Bytes > 0, "an allocation is empty");
    if (Bytes > totalBytes() - Device.Used)
      return OutOfMemory;
    Device.Used += Bytes;
    *Address = Device.Memory.Allocations.size() << DeviceMemory::Shift;
    Device.Memory.Allocations.emplace_back(Bytes, DeviceMemory::Poison);
    return Success;
  });
}

Result cuMemFree_v2(uint64_t Address) {
  return call(NoCapture, [&] {
    char *Start = Device.Memory.at(Address, 1);
    auto &Allocation =
        Device.Memory.Allocations[Address >> DeviceMemory::Shift];
    require(Start == Allocation.data(), "memory is freed from its middle");
    Device.Used -= Allocation.size();
    Allocation = std::vector<char>();
  });
}

Result cuMemAllocHost_v2(void **Address, size_t Bytes) {
  return call(NoCapture, [&] { *Address = pin(Bytes); });
}

Result cuMemAllocManaged(uint64_t *Address, size_t Bytes, unsigned /*Flags*/) {
  return call(NoCapture,
              [&] { Device.Managed.insert(*Address = uint64_t(pin(Bytes))); });
}

Result cuMemHostRegister_v2(void *Start, size_t Bytes, unsigned /*Flags*/) {
  return call(NoCapture,
              [&] { Device.Memory.Mapped[uint64_t(Start)] = Bytes; });
}

/// Of memory that the driver does not know, all attributes are zero.
Result cuPointerGetAttributes(unsigned Count, const unsigned *Asked,
                              void **Answers, uint64_t Address) {
  return call(Driver, [&] {
    enum {
      Type = 2,
      OnDevice = 3,
      IsManaged = 8,
      Ordinal = 9,
      Start = 11,
      Size = 12
    };
    uint64_t Index = Address >> DeviceMemory::Shift,
             First = Index << DeviceMemory::Shift;
    uint64_t Bytes = Index < Device.Memory.Allocations.size()
                         ? Device.Memory.Allocations[Index].size()
                         : 0;
    for (auto Range : Device.Memory.Mapped)
      if (Address - Range.first < Range.second)
        std::tie(First, Bytes) = Range;
    bool Managed = Device.Managed.count(First);
    const std::map<unsigned, uint64_t> Known = {
        {Type, Index || Managed ? 2 : 1},
        {OnDevice, Address},
        {IsManaged, Managed},
        {Ordinal, 0},
        {Start, First},
        {Size, Bytes}};
    for (unsigned At = 0; At < Count; ++At) {
      uint64_t Value = Bytes ? Known.at(Asked[At]) : 0;
      bool IsWide = Asked[At] == OnDevice || Asked[At] >= Start;
      std::memcpy(Answers[At], &Value, IsWide ? 8 : 4);
    }
  });
}

Result cuMemsetD8Async(uint64_t To, unsigned char Byte, size_t Bytes,
                       Stream *On) {
  return enqueue(
      On, [=] { std::memset(Device.Memory.at(To, Bytes), Byte, Bytes); });
}

Result cuMemcpyHtoDAsync_v2(uint64_t To, const void *From, size_t Bytes,
                            Stream *On) {
  return enqueueCopy(On, From, Bytes, [=] {
    std::memcpy(Device.Memory.at(To, Bytes), From, Bytes);
  });
}

Result cuMemcpyDtoHAsync_v2(void *To, uint64_t From, size_t Bytes, Stream *On) {
  return enqueueCopy(On, To, Bytes, [=] {
    std::memcpy(To, Device.Memory.at(From, Bytes), Bytes);
  });
}

Result cuLaunchKernel(Function *F, unsigned GridX, unsigned GridY,
                      unsigned GridZ, unsigned BlockX, unsigned BlockY,
                      unsigned BlockZ, unsigned SharedBytes, Stream *On,
                      void **Parameters, void **Extra) {
  return call(Context, [&] {
    require(!SharedBytes && !Extra, "a launch has unknown extras");
    Launch L =
        checked({use(F), {GridX, GridY, GridZ}, {BlockX, BlockY, BlockZ}, {}},
                Parameters);
    ++Device.Launches;
    ++Pushed.back()->Launches;
    ++Waiting;
    use(On).push_back([L] {
      execute(L, Device.Memory,
              setting("STAND_IN_REPORT", 0) ? &Device.Sums : nullptr);
      --Waiting;
    });
  });
}

} // extern "C"
#pragma GCC visibility pop

} // namespace standin
