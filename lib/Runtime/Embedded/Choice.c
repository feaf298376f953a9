// Chooses among the variants of a nest by timing them, for each class of sizes.
//
// A class goes through rounds, in which each other variant meets the best one
// in a bout of a few calls each. A rival that wins two bouts in a row becomes
// the best. A twentieth of the best one's time is credit for the time that
// rivals lose, and a bout waits until the credit covers what it may lose.
// Between rounds a class rests, and then calls write nothing.
//
// Threads and signal handlers race on a record without a lock. All variants
// give the same results, and any value of a field is valid, so a race can only
// spoil a bout. Only 64-bit targets call this.

#include "Recording.h"

/// Variant zero is the old loops.
enum { MaxVariants = 12, ClassBits = 5, Classes = 1 << ClassBits };

/// A pace is the ticks for 2^PaceBits iterations.
enum { PaceBits = 20, MaxTickBits = 38 };

typedef struct {
  Int Key;
  /// Until this time Best runs, untimed.
  Int Resume, Best;
  /// The variant that is being timed, and its calls in this bout.
  Int Running, Calls, Sum, Worst;
  /// One more than the rival that has won the last bout, if it has.
  Int Challenger;
  /// The variants that have lost in this round, as bits.
  Int Beaten;
  Int Credit;
  /// When this round began, and how many times as long the rest will be.
  Int Began, Rest;
  /// From each variant's last bout; zero before the first.
  Int Paces[MaxVariants];
  /// Only -polyloom-profile counts these.
  Int Runs[MaxVariants], Nanoseconds[MaxVariants];
} SizeClass;

/// All zero at first.
typedef struct {
  Int Pin;
  SizeClass Known[Classes];
} Choices;

/// What the compiler knows of a nest.
typedef struct {
  /// Less than this is not worth a look at the clock.
  Int LeastVolume;
  /// The variants that run on threads, as bits.
  Int Teams;
  /// Estimated in cycles, for one thread.
  Int Paces[MaxVariants];
} Forecast;

/// A call that is being timed, unless Class is null.
typedef struct {
  SizeClass *Class;
  const Forecast *Expected;
  Int Variant, Volume, Start;
} Stopwatch;

// Dispatch/Timing.cpp knows these sizes, and the fields of Forecast.
_Static_assert(sizeof(Choices) == 1537 * sizeof(Int), "");
_Static_assert(sizeof(Stopwatch) <= 5 * sizeof(Int), "");

/// A key has, from its lowest bit on: the variants that can run, the model's
/// choice, the magnitude of the number of threads, and a code for each loop.
enum { ModelShift = MaxVariants, ThreadShift = 16, SizeShift = 20 };
enum { FieldMask = 15, SizeBits = 7, RoundSize = 256 };

enum { Unread, Unpinned, PinnedModel, PinnedVariant };

enum {
  BoutCalls = 4,
  /// The best variant earns one part in so many of its time as credit.
  CreditShare = 20,
  /// A rival must be faster by one part in so many, and any bout is taken to
  /// lose one part in so many of a call.
  WinningShare = 32,
  LeastLossShare = 4,
  /// What the first run of some code may spend on bringing it in.
  ColdTicks = 100000,
  LongestRest = 32,
  MaxRestBits = 35,
  Probes = 4
};

#define GET(Field) __atomic_load_n(&(Field), __ATOMIC_RELAXED)
#define SET(Field, New) __atomic_store_n(&(Field), New, __ATOMIC_RELAXED)

static Int magnitudeOf(Int Count) {
  return 63 - __builtin_clzll(most(Count, 1));
}

/// \p Sizes with one more loop. Rows of a round length collide in the caches,
/// and so are a class of their own.
Int addSize(Int Sizes, Int Count) {
  return Sizes << SizeBits | (magnitudeOf(Count) + 1) << 1 |
         !(Count & (RoundSize - 1));
}

static Int readTicks(Bool Reports) {
  return Reports ? readClock() : (Int)__builtin_readcyclecounter();
}

static Bool spells(const char *Text, const char *Word) {
  while (*Word && *Text == *Word)
    ++Text, ++Word;
  return *Text == *Word;
}

static Int readPin(void) {
  const char *Text =
      __libc_start_main && getenv ? getenv("POLYLOOM_VARIANT") : 0;
  if (!Text || !*Text)
    return Unpinned;
  if (spells(Text, "original"))
    return PinnedVariant;
  Int Number = 0;
  while (*Text >= '0' && *Text <= '9' && Number < MaxVariants)
    Number = 10 * Number + (*Text++ - '0');
  return *Text || Number >= MaxVariants ? PinnedModel : PinnedVariant + Number;
}

/// Null if there is no room for \p Key.
static SizeClass *findClass(Choices *Nest, Int Key, Int First, Bool Reports) {
  Unsigned Place = scatter(Key, ClassBits);
  for (Int Step = 0; Step < Probes; ++Step) {
    SizeClass *Class = &Nest->Known[(Place + Step) & (Classes - 1)];
    Int Held = GET(Class->Key);
    if (!Held) {
      SET(Class->Best, First);
      SET(Class->Running, First);
      SET(Class->Began, readTicks(Reports));
      SET(Class->Key, Key);
    }
    if (!Held || Held == Key)
      return Class;
  }
  return 0;
}

static Int choose(Choices *Nest, const Forecast *Expected, Stopwatch *Watch,
                  Int Key, Int Volume, Bool Reports) {
  Int Pin = GET(Nest->Pin), First = Key >> ModelShift & FieldMask;
  if (Pin == Unread)
    SET(Nest->Pin, Pin = readPin());
  if (Pin >= PinnedVariant && Key >> (Pin - PinnedVariant) & 1)
    First = Pin - PinnedVariant;
  Bool Fixed = Pin != Unpinned || Volume < Expected->LeastVolume;
  SizeClass *Class =
      Fixed && !Reports ? 0 : findClass(Nest, Key, First, Reports);
  if (!Class)
    return First;
  Int Now = readTicks(Reports);
  // The clock may have jumped back.
  Int Left = GET(Class->Resume) - Now;
  Bool Rests = Fixed || (Left > 0 && Left <= 1LL << MaxRestBits);
  Int Variant = Fixed ? First : Rests ? GET(Class->Best) : GET(Class->Running);
  // Two keys may have claimed the class at once.
  if (!(Key >> Variant & 1))
    return First;
  if (!Rests || Reports) {
    Watch->Class = Class;
    Watch->Expected = Expected;
    Watch->Variant = Variant;
    Watch->Volume = Rests ? 0 : Volume;
    Watch->Start = Now;
  }
  return Variant;
}

/// The part of the key that does not depend on sizes. \p Able has bit zero.
Int makeKey(Int Sizes, Int Able, Int Model, Int Threads) {
  return (Int)((Unsigned)Sizes << SizeShift) |
         least(magnitudeOf(Threads), FieldMask) << ThreadShift |
         Model << ModelShift | Able;
}

/// The variant for this call. If \p Watch is started, stopWatch() follows it.
Int chooseVariant(Choices *Nest, const Forecast *Expected, Stopwatch *Watch,
                  Int Key, Int Volume) {
  return choose(Nest, Expected, Watch, Key, Volume, 0);
}

/// The same for a profile: it times every call, in nanoseconds.
Int chooseAndCount(Choices *Nest, const Forecast *Expected, Stopwatch *Watch,
                   Int Key, Int Volume) {
  return choose(Nest, Expected, Watch, Key, Volume, 1);
}

static Int forecastOf(const Stopwatch *Watch, Int Variant) {
  Int Threads = GET(Watch->Class->Key) >> ThreadShift & FieldMask;
  return most(Watch->Expected->Paces[Variant] >>
                  (Watch->Expected->Teams >> Variant & 1 ? Threads : 0),
              1);
}

/// What one call of \p Rival may lose to the variant that has run at \p Pace.
static Int lossOf(const Stopwatch *Watch, Int Rival, Int Pace) {
  Int Theirs = GET(Watch->Class->Paces[Rival]), Cold = 0;
  if (!Theirs) {
    // A variant that is slower than its forecast says nothing against the
    // others, but one that is faster may only have a slower clock.
    Int Own = forecastOf(Watch, Watch->Variant);
    Theirs = forecastOf(Watch, Rival);
    if (Pace < Own)
      Theirs /= (Own + Pace / 2) / Pace;
    Cold = ((Int)ColdTicks << PaceBits) / Watch->Volume;
  }
  return most(Theirs - Pace, Pace / LeastLossShare) + Cold;
}

static void endRound(SizeClass *Class, Int Now) {
  Int Longest = 1LL << MaxRestBits, Rest = GET(Class->Rest);
  Int Took = most(least(Now - GET(Class->Began), Longest), 0);
  Int Resume = Now + least(Took * Rest, Longest);
  SET(Class->Resume, Resume);
  SET(Class->Began, Resume);
  SET(Class->Rest, least(most(4 * Rest, 2), LongestRest));
  SET(Class->Beaten, 0);
  SET(Class->Credit, least(GET(Class->Credit), 0));
}

/// After the best variant has run its calls at \p Pace.
static void findRival(const Stopwatch *Watch, Int Pace, Int Now) {
  SizeClass *Class = Watch->Class;
  Int Rival = GET(Class->Challenger) - 1, Loss = 0;
  Int Left = GET(Class->Key) & ~GET(Class->Beaten) & ~(1LL << Watch->Variant);
  if (Rival < 0)
    for (Int Each = 0; Each < MaxVariants; ++Each) {
      if (!(Left >> Each & 1))
        continue;
      Int Its = lossOf(Watch, Each, Pace);
      if (Rival < 0 || Its < Loss)
        Rival = Each, Loss = Its;
    }
  if (Rival < 0)
    endRound(Class, Now);
  else if (GET(Class->Credit) >= Loss)
    SET(Class->Running, Rival);
}

static void endBout(SizeClass *Class, Int Rival, Bool Wins) {
  Bool Again = Wins && GET(Class->Challenger) == Rival + 1;
  Int Best = GET(Class->Best);
  if (Again || !Wins)
    SET(Class->Beaten, GET(Class->Beaten) | 1LL << (Wins ? Best : Rival));
  if (Again) {
    SET(Class->Best, Rival);
    SET(Class->Rest, 0);
  }
  SET(Class->Challenger, Wins && !Again ? Rival + 1 : 0);
  SET(Class->Running, Again ? Rival : Best);
}

static void judge(const Stopwatch *Watch, Int Now) {
  SizeClass *Class = Watch->Class;
  Int Ticks = Now - Watch->Start, Variant = Watch->Variant;
  if (Ticks <= 0 || Ticks >> MaxTickBits || Variant != GET(Class->Running))
    return;
  Int Pace = most((Ticks << PaceBits) / Watch->Volume, 1);
  Int Calls = GET(Class->Calls) + 1, Sum = GET(Class->Sum) + Pace;
  Int Worst = most(GET(Class->Worst), Pace);
  // The slowest call may have been cold or interrupted.
  Int Mean = Calls > 1 ? most((Sum - Worst) / (Calls - 1), 1) : Pace;
  Int Best = GET(Class->Best), ToBeat = GET(Class->Paces[Best]);
  Int Earned = Variant == Best ? Pace / CreditShare : least(ToBeat - Mean, 0);
  Int Credit = GET(Class->Credit) + Earned;
  SET(Class->Credit, Credit);
  Bool GivesUp = Variant != Best && (Credit + Earned < 0 ||
                                     (Calls > 1 && Mean > ToBeat + ToBeat / 2));
  // Bouts of one length could keep step with a period of the program's.
  Int Extra = Variant == Best ? (Int)scatter(Now, 1) : 0;
  Bool GoesOn = Calls < BoutCalls + Extra && !GivesUp;
  SET(Class->Calls, GoesOn ? Calls : 0);
  SET(Class->Sum, GoesOn ? Sum : 0);
  SET(Class->Worst, GoesOn ? Worst : 0);
  if (GoesOn)
    return;
  SET(Class->Paces[Variant], Mean);
  if (Variant == Best)
    findRival(Watch, Mean, Now);
  else
    endBout(Class, Variant,
            Calls >= BoutCalls && Mean < ToBeat - ToBeat / WinningShare);
}

void stopWatch(Stopwatch *Watch) {
  judge(Watch, readTicks(0));
  Watch->Class = 0;
}

void stopAndCount(Stopwatch *Watch) {
  SizeClass *Class = Watch->Class;
  Int Now = readTicks(1);
  __atomic_fetch_add(&Class->Runs[Watch->Variant], 1, __ATOMIC_RELAXED);
  __atomic_fetch_add(&Class->Nanoseconds[Watch->Variant], Now - Watch->Start,
                     __ATOMIC_RELAXED);
  if (Watch->Volume)
    judge(Watch, Now);
  Watch->Class = 0;
}

/// The least length of the last loop in \p Sizes.
static Unsigned leastOf(Unsigned Sizes) {
  return 1ULL << (((Sizes & ((1 << SizeBits) - 1)) >> 1) - 1);
}

static void printSizes(Unsigned Sizes) {
  const char *Before = "sizes ";
  for (Int Shift = magnitudeOf((Int)Sizes) / SizeBits * SizeBits;
       Sizes && Shift >= 0; Shift -= SizeBits, Before = " x ") {
    Unsigned Least = leastOf(Sizes >> Shift);
    dprintf(StandardError, "%s%llu-%llu%s", Before, Least, 2 * Least - 1,
            Sizes >> Shift & 1 ? " round" : "");
  }
  if (!Sizes)
    dprintf(StandardError, "fixed sizes");
}

/// One line for each class. \p Names has a string for each variant.
void printChoices(const char *Place, Choices *Nest, const char *Names) {
  for (SizeClass *Class = Nest->Known; Class < Nest->Known + Classes; ++Class) {
    Int Key = GET(Class->Key);
    if (!Key)
      continue;
    dprintf(StandardError, "polyloom: %s: ", Place);
    printSizes((Unsigned)Key >> SizeShift);
    dprintf(StandardError, ": model %lld, winner %lld",
            Key >> ModelShift & FieldMask, GET(Class->Best));
    const char *Name = Names;
    for (Int Each = 0; (Key & ((1 << MaxVariants) - 1)) >> Each; ++Each) {
      if (Key >> Each & 1)
        dprintf(StandardError, "; variant %lld (%s) %lld runs %.6f s", Each,
                Name, GET(Class->Runs[Each]),
                (double)GET(Class->Nanoseconds[Each]) * 1e-9);
      Name = nextString(Name);
    }
    dprintf(StandardError, "\n");
  }
}

/// A record for each variant that has run in a class.
void writeChoices(void *File, const char *Facts, Choices *Nest,
                  const char *Labels) {
  for (SizeClass *Class = Nest->Known; Class < Nest->Known + Classes; ++Class) {
    Unsigned Key = GET(Class->Key), Sizes = Key >> SizeShift;
    const char *Label = Labels;
    for (Int Each = 0; (Key & ((1 << MaxVariants) - 1)) >> Each;
         ++Each, Label = nextString(Label)) {
      if (!GET(Class->Runs[Each]))
        continue;
      beginRecord(File, Facts, Label);
      fprintf(File, "\"variant\":%lld,\"sizes\":[", Each);
      for (Int Shift = magnitudeOf((Int)Sizes) / SizeBits * SizeBits;
           Sizes && Shift >= 0; Shift -= SizeBits)
        fprintf(File, Shift ? "%llu," : "%llu", leastOf(Sizes >> Shift));
      fprintf(File, "],");
      endRecord(File, GET(Class->Runs[Each]), GET(Class->Nanoseconds[Each]));
    }
  }
}

#undef GET
#undef SET
