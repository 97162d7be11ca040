//===- Tuning.h - The runtime's tuning constants ------------------*- C -*-===//
//
// No constant here changes a result. Times are from two cores of an AMD EPYC
// (Zen 5) in a virtual machine, with 48 KiB of L1 each and 32 MiB of L3. They
// are for maps over 10^7 doubles.
//
//===----------------------------------------------------------------------===//

#ifndef KIN_RUNTIME_CORE_TUNING_H
#define KIN_RUNTIME_CORE_TUNING_H

enum {
  //===--------------------------------------------------------------------===//
  // The pool
  //===--------------------------------------------------------------------===//

  /// Larger thread counts are reduced to this.
  KINRT_MAX_THREADS = 1024,

  /// The regions that can have helpers at once; any more run on their callers.
  /// Idle workers watch them all, and this many fit in one cache line.
  KINRT_MAX_REGIONS = 16,

  /// Bodies have the same room on a worker as on a usual main thread.
  KINRT_MIN_STACK_BYTES = 8 << 20,

  /// The part of a worker's stack that is kept for signal handlers.
  KINRT_SIGNAL_STACK_BYTES = 128 << 10,

  /// How long an idle worker spins: several times the cost of a wake-up, which
  /// bridges the serial code between two regions.
  KINRT_WORKER_SPIN_NS = 250000,

  /// How long a caller spins for the last chunks. It is short because a worker
  /// that is this late may be waiting for the caller's core.
  KINRT_CALLER_SPIN_NS = 50000,

  /// Polls between looks at the clock. A few microseconds' worth.
  KINRT_SPIN_POLLS = 256,

  /// How long after a failure to create a thread the pool tries again.
  KINRT_SPAWN_RETRY_NS = 100000000,

  //===--------------------------------------------------------------------===//
  // Stacks
  //===--------------------------------------------------------------------===//

  /// Generated code leaves a quarter of a stack, within these bounds, to what
  /// does not check: the runtime, external functions and signal handlers.
  KINRT_MIN_SPARE_STACK_BYTES = 8 << 10,
  KINRT_MAX_SPARE_STACK_BYTES = 128 << 10,

  /// What it takes a stack's size to be under `ulimit -s unlimited`.
  KINRT_UNLIMITED_STACK_BYTES = 1 << 30,

  //===--------------------------------------------------------------------===//
  // Arenas
  //===--------------------------------------------------------------------===//

  /// An arena is searched linearly. Any more that are alive go to the heap.
  KINRT_MAX_TEMPORARIES = 256,

  KINRT_HUGE_PAGE_BYTES = 2 << 20,
  KINRT_PAGE_BYTES = 4096,

  /// The start of a new arena is touched at once, to spare the next call. More
  /// would delay a program that makes only one.
  KINRT_TOUCHED_ARENA_BYTES = 64 << 20,

  //===--------------------------------------------------------------------===//
  // Scheduling
  //===--------------------------------------------------------------------===//

  /// Shares take a cache line each on the caller's stack. With more threads
  /// than this, several start on the same share.
  KINRT_MAX_SHARES = 256,

  /// A chunk cannot be stolen, so it is at most this fraction of a share, or
  /// one grain. Taking one costs a single uncontended atomic operation.
  KINRT_MIN_CHUNKS = 32,

  /// Chunks shrink as a share empties, but only to this fraction of it.
  KINRT_MAX_CHUNKS = 256,

  /// The most elements in a vector of generated code. Chunks and runs are
  /// multiples of it where they can be, which spares them a masked tail.
  KINRT_VECTOR_ELEMENTS = 64,

  //===--------------------------------------------------------------------===//
  // Maps
  //===--------------------------------------------------------------------===//

  /// The bytes of all arrays in one buffered run, which must stay in L1.
  KINRT_RUN_BYTES = 12 << 10,

  /// The same in a tile, where each run starts new streams from memory. Adding
  /// a transposed matrix gains a fifth over 12 KiB.
  KINRT_TILED_RUN_BYTES = 96 << 10,

  /// The same for wide elements or many arrays, where a run would otherwise be
  /// shorter than a vector.
  KINRT_MAX_RUN_BYTES = 32 << 10,

  /// Shorter rows are batched into one run: copying them costs less than a
  /// call and a masked tail for each.
  KINRT_SHORT_ROW = 64,

  /// A copy runs across rows that are shorter than this, not along them.
  KINRT_SHORT_COPY = 8,

  /// A tile is the unit of stealing, so it is at most this fraction of a map,
  /// or one grain.
  KINRT_MIN_TILES = 1024,

  /// The same for tiles of transposed arrays, which gain from spanning rows.
  KINRT_MIN_TRANSPOSED_TILES = 256,

  /// The adjacent bytes that a tile takes from each row of a transposed array:
  /// one cache line, which leaves the most room for long runs.
  KINRT_BAND_BYTES = 64,

  /// The buffers of a tile's transposed arrays. Larger tiles are no faster.
  KINRT_TILE_BYTES = 256 << 10,

  /// Larger buffers go on the heap, as do any that the stack lacks room for.
  KINRT_STACK_SCRATCH_BYTES = 48 << 10,

  /// How many rows ahead a transpose prefetches, since the hardware does not
  /// follow so long a stride. It saves a quarter, with any of 16 to 64.
  KINRT_PREFETCH_ROWS = 32,

  /// How far ahead a strided read prefetches, unless the plan knows what comes
  /// next.
  KINRT_PREFETCH_BYTES = 4 << 10,

  /// Outputs bypass the cache if a map touches this many bytes, which is well
  /// over L3. That makes two arrays of stride 2 a sixth faster. Pages that are
  /// new to the process lose up to a fifth.
  KINRT_STREAM_BYTES = 48 << 20,

  /// Shorter runs are stored normally, since most of their bytes would be in
  /// lines that they share.
  KINRT_STREAM_RUN_BYTES = 512,

  /// The end of a streamed run that is usually stored under a mask: two
  /// registers.
  KINRT_TAIL_BYTES = 128,

  /// The grain for copying an input that overlaps an output: a few
  /// microseconds' worth.
  KINRT_COPY_GRAIN_BYTES = 128 << 10,

  /// The search for an overlap takes this many steps, and one more for every
  /// `KINRT_ELEMENTS_PER_STEP` elements. By then it has cost as much as
  /// visiting each element would.
  KINRT_OVERLAP_STEPS = 256,
  KINRT_ELEMENTS_PER_STEP = 16,
};

//===----------------------------------------------------------------------===//
// Devices
//===----------------------------------------------------------------------===//

/// How many launches with checks may be queued before the host waits to read
/// their records. The records pass through the stack, at 256 bytes each.
enum { KINRT_RECORDS_PER_POOL = 64 };

/// A call of a driver costs about as much as copying this many more bytes. It
/// is an estimate: a few microseconds, at ten gigabytes a second.
enum { KINRT_BYTES_PER_DEVICE_CALL = 32 * 1024 };

//===----------------------------------------------------------------------===//
// Interrupts
//===----------------------------------------------------------------------===//

enum {
  /// The time between two runs of the handler, each of which may wait for
  /// Python's lock.
  KINRT_TICK_NS = 40 * 1000 * 1000,
  /// The ticks without a poll after which the ticker ends.
  KINRT_IDLE_TICKS = 25
};

#endif // KIN_RUNTIME_CORE_TUNING_H
