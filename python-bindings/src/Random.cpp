//===- Random.cpp - The streams of np.random and of random ----------------===//

#include "Random.h"

#include <numpy/random/bitgen.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <optional>
#include <pthread.h>
#include <random>

using namespace kin;

namespace {
/// The state of a Mersenne Twister, as NumPy's `MT19937` lays it out.
struct Twister {
  static constexpr int kSize = 624, kShift = 397;

  void seed(uint32_t number) {
    for (uint32_t i = 0; i < kSize; ++i) {
      key[i] = number;
      number = (1812433253U * (number ^ (number >> 30))) + i + 1;
    }
    position = kSize;
  }

  /// As CPython does, which mixes the words of `number` into a fixed state.
  void seedByWords(uint64_t number) {
    seed(19650218);
    uint32_t numWords = number >> 32 ? 2 : 1, at = 1;
    auto mix = [&](uint32_t factor, uint32_t addend) {
      key[at] ^= (key[at - 1] ^ (key[at - 1] >> 30)) * factor;
      key[at] += addend;
      if (++at == kSize) {
        key[0] = key[kSize - 1];
        at = 1;
      }
    };
    for (uint32_t i = 0; i < kSize; ++i)
      mix(1664525, (number >> (32 * (i % numWords))) + (i % numWords));
    for (uint32_t i = 1; i < kSize; ++i)
      mix(1566083941, -at);
    key[0] = 0x80000000U;
  }

  void seedBySystem() {
    std::random_device entropy;
    std::seed_seq({entropy(), entropy(), entropy(), entropy()})
        .generate(key, key + kSize);
    position = kSize;
  }

  [[gnu::noinline]] void twist() {
    auto step = [&](int i, int next, int far) {
      uint32_t y = (key[i] & 0x80000000U) | (key[next] & 0x7FFFFFFFU);
      key[i] = key[far] ^ (y >> 1) ^ (-(y & 1) & 0x9908B0DFU);
    };
    for (int i = 0; i < kSize - kShift; ++i)
      step(i, i + 1, i + kShift);
    for (int i = kSize - kShift; i < kSize - 1; ++i)
      step(i, i + 1, i + kShift - kSize);
    step(kSize - 1, 0, kShift - 1);
    position = 0;
  }

  static uint32_t temper(uint32_t y) {
    y ^= y >> 11;
    y ^= (y << 7) & 0x9D2C5680U;
    y ^= (y << 15) & 0xEFC60000U;
    return y ^ (y >> 18);
  }

  static double toUniform(uint32_t high, uint32_t low) {
    return ((static_cast<int32_t>(high >> 5) * 0x1p26) +
            static_cast<int32_t>(low >> 6)) *
           0x1p-53;
  }

  uint32_t draw32() {
    if (position >= kSize)
      twist();
    return temper(key[position++]);
  }

  uint64_t draw64() {
    uint64_t high = draw32();
    return high << 32 | draw32();
  }

  double drawUniform() {
    uint32_t high = draw32();
    return toUniform(high, draw32());
  }

  /// Takes all the words up to the next twist at once, so that it has lanes.
  void fillUniform(double *next, const double *end) {
    while (next != end) {
      *next++ = drawUniform();
      int64_t count = std::min<int64_t>((kSize - position) / 2, end - next);
      const uint32_t *words = key + position;
      for (int64_t i = 0; i < count; ++i)
        next[i] = toUniform(temper(words[2 * i]), temper(words[(2 * i) + 1]));
      position += static_cast<int>(2 * count);
      next += count;
    }
  }

  /// By masking and rejection, as NumPy does, but with no branch to mispredict.
  void fillUpTo(uint64_t *next, const uint64_t *end, uint64_t last) {
    if (last == 0) {
      std::fill_n(next, end - next, 0);
      return;
    }
    uint64_t mask = UINT64_MAX >> std::countl_zero(last);
    while (next != end) {
      *next = (last > UINT32_MAX ? draw64() : draw32()) & mask;
      next += *next <= last;
    }
  }

  uint32_t key[kSize];
  int position;
};

/// NumPy's `RandomState` promises to keep these algorithms for ever.
struct Stream {
  double drawUniform() const { return twister->drawUniform(); }
  double drawExponential() const { return -std::log(1 - drawUniform()); }
  double drawNormal();
  double drawGamma(double shape);
  double drawBeta(double a, double b);

  Twister *twister = nullptr;
  /// The same, for NumPy's own routines.
  bitgen_t bits;
  /// Normal numbers come in pairs.
  std::optional<double> normal;
};

/// The state of Python's module `random`.
struct ModuleStream {
  bool isSeeded;
  std::optional<double> normal;
  Twister twister;
};
} // namespace

/// By Marsaglia's polar method.
double Stream::drawNormal() {
  if (std::optional<double> kept = std::exchange(normal, std::nullopt))
    return *kept;
  while (true) {
    double x = (2 * drawUniform()) - 1, y = (2 * drawUniform()) - 1;
    if (double square = (x * x) + (y * y); square > 0 && square < 1) {
      double scale = std::sqrt(-2 * std::log(square) / square);
      normal = scale * x;
      return scale * y;
    }
  }
}

/// By rejection: from an exponential below 1, and as Marsaglia and Tsang above.
double Stream::drawGamma(double shape) {
  if (shape == 1)
    return drawExponential();
  if (shape == 0 || std::isnan(shape))
    return shape;
  while (shape < 1) {
    double u = drawUniform(), bound = drawExponential();
    bool isTail = u > 1 - shape;
    double y = isTail ? -std::log((1 - u) / shape) : 0;
    double x = std::pow(isTail ? 1 - shape + (shape * y) : u, 1 / shape);
    if (x <= bound + y)
      return x;
  }
  double d = shape - (1.0 / 3), c = 1 / std::sqrt(9 * d);
  while (true) {
    double x = drawNormal(), v = 1 + (c * x);
    if (v <= 0)
      continue;
    v = v * v * v;
    double u = drawUniform();
    if (u < 1 - (0.0331 * (x * x) * (x * x)) ||
        std::log(u) < (0.5 * x * x) + (d * (1 - v + std::log(v))))
      return d * v;
  }
}

/// By Johnk's method for small parameters, and else as a ratio of gammas.
double Stream::drawBeta(double a, double b) {
  while (a <= 1 && b <= 1) {
    double u = drawUniform(), v = drawUniform();
    double x = std::pow(u, 1 / a), y = std::pow(v, 1 / b);
    if (x + y > 1)
      continue;
    if (x + y > 0)
      return x / (x + y);
    // Both have underflowed.
    x = std::log(u) / a;
    y = std::log(v) / b;
    double most = std::max(x, y);
    return std::exp(x - most -
                    std::log(std::exp(x - most) + std::exp(y - most)));
  }
  double x = drawGamma(a);
  return x / (x + drawGamma(b));
}

static bitgen_t describe(Twister *twister) {
  return {
      twister,
      [](void *self) { return static_cast<Twister *>(self)->draw64(); },
      [](void *self) { return static_cast<Twister *>(self)->draw32(); },
      [](void *self) { return static_cast<Twister *>(self)->drawUniform(); },
      [](void *self) -> uint64_t {
        return static_cast<Twister *>(self)->draw32();
      }};
}

/// Null until the thread first draws from a stream of its own.
static thread_local constinit Stream *current = nullptr;

/// NumPy's lock guards these.
static Stream shared;
static Stream *hidden;
static std::pair<int, uint32_t> lastSeen;

[[gnu::noinline]] static Stream &startStream() {
  static thread_local Twister twister;
  static thread_local Stream own;
  // A child must not repeat its parent's numbers.
  [[maybe_unused]] static int isRegistered =
      pthread_atfork(nullptr, nullptr,
                     [] { (current == &shared ? hidden : current) = nullptr; });
  twister.seedBySystem();
  own = {&twister, describe(&twister), {}};
  return *(current = &own);
}

static Stream &getStream() { return current ? *current : startStream(); }

static thread_local constinit ModuleStream ofModule = {};

static Twister &getModuleTwister() {
  if (!ofModule.isSeeded) [[unlikely]] {
    [[maybe_unused]] static int isRegistered =
        pthread_atfork(nullptr, nullptr, [] { ofModule = {}; });
    ofModule.twister.seedBySystem();
    ofModule.isSeeded = true;
  }
  return ofModule.twister;
}

static std::pair<int, uint32_t> summarize(const Twister &twister) {
  return {twister.position, twister.key[0]};
}

namespace {
/// NumPy's global generator, whose parts are looked up once.
struct Global {
  explicit Global(const nb::object &bits) : bits(bits) {
    if (!bits.type().is(importFrom("numpy.random", "MT19937")))
      throw std::invalid_argument(
          "np.random's functions need NumPy's default bit generator in "
          "compiled code; pass a numpy.random.Generator instead");
    auto capsule = nb::cast<nb::capsule>(bits.attr("capsule"));
    twister =
        static_cast<Twister *>(static_cast<bitgen_t *>(capsule.data())->state);
    acquire = bits.attr("lock").attr("acquire");
    release = bits.attr("lock").attr("release");
  }

  nb::object bits, acquire, release;
  Twister *twister;
};
} // namespace

/// The GIL guards these. They are never released.
static Global *global;
static PyObject *getBits;
static bool isTaken;

SharedStream::SharedStream() {
  if (!getBits)
    getBits = importFrom("numpy.random", "get_bit_generator").release().ptr();
  nb::object bits = take(PyObject_CallNoArgs(getBits));
  if (isTaken)
    return;
  if (!global || !global->bits.is(bits))
    delete std::exchange(global, new Global(bits));
  if (!take(PyObject_CallOneArg(global->acquire.ptr(), Py_False))
           .is(nb::handle(Py_True)))
    return;
  isShared = isTaken = true;
  Twister *twister = global->twister;
  if (shared.twister != twister || lastSeen != summarize(*twister))
    shared = {twister, describe(twister), {}};
  hidden = std::exchange(current, &shared);
}

SharedStream::~SharedStream() {
  if (!isShared)
    return;
  current = hidden;
  lastSeen = summarize(*shared.twister);
  isTaken = false;
  nb::error_scope pending;
  Py_XDECREF(PyObject_CallNoArgs(global->release.ptr()));
}

extern "C" {
#pragma GCC visibility push(default)

bitgen_t *kinPythonGetBits() { return &getStream().bits; }
double kinPythonUniform() { return getStream().drawUniform(); }
double kinPythonNormal() { return getStream().drawNormal(); }
double kinPythonExponential() { return getStream().drawExponential(); }
double kinPythonGamma(double shape) { return getStream().drawGamma(shape); }
double kinPythonBeta(double a, double b) { return getStream().drawBeta(a, b); }

void kinPythonFillUniform(double *items, int64_t count) {
  getStream().twister->fillUniform(items, items + count);
}

void kinPythonFillUpTo(uint64_t *items, int64_t count, uint64_t last) {
  getStream().twister->fillUpTo(items, items + count, last);
}

void kinPythonSeed(int64_t number) {
  getStream().twister->seed(number);
  getStream().normal.reset();
}

void kinPythonModuleSeed(uint64_t number) {
  getModuleTwister().seedByWords(number);
  ofModule.normal.reset();
}

double kinPythonModuleUniform() { return getModuleTwister().drawUniform(); }

/// By Box and Muller's transform.
double kinPythonModuleNormal() {
  if (std::optional<double> kept = std::exchange(ofModule.normal, std::nullopt))
    return *kept;
  double angle = kinPythonModuleUniform() * 2 * std::numbers::pi;
  double radius = std::sqrt(-2 * std::log(1 - kinPythonModuleUniform()));
  ofModule.normal = std::sin(angle) * radius;
  return std::cos(angle) * radius;
}

/// The low word comes first, and a part of a word is its high bits.
uint64_t kinPythonModuleBits(int64_t count) {
  uint64_t bits = 0;
  for (int64_t done = 0; done < count; done += 32) {
    uint64_t word = getModuleTwister().draw32();
    bits |= word >> std::max<int64_t>(done + 32 - count, 0) << done;
  }
  return bits;
}

uint64_t kinPythonModuleBelow(uint64_t count) {
  while (true)
    if (uint64_t bits = kinPythonModuleBits(std::bit_width(count));
        bits < count)
      return bits;
}

#pragma GCC visibility pop
}
