//===- Ziggurat.cpp - A Generator's normal numbers ------------------------===//
//
// NumPy's ziggurat makes 99% of its numbers from one word: eight bits choose a
// layer, one is the sign, and 52 are a position, which is scaled by the layer's
// width if it is below the layer's limit. Its branch on the sign is
// mispredicted half of the time, which triples the cost.
//
// So that case is done here, without the branch, and NumPy's function does the
// rest. The widths and limits are read off that function, by feeding it words.
//
//===----------------------------------------------------------------------===//

#include "Ziggurat.h"

#include "Support.h"

#include <numpy/random/bitgen.h>

#include <array>
#include <bit>
#include <dlfcn.h>
#include <optional>
#include <random>

using namespace kin;

namespace {
struct Layer {
  uint64_t limit;
  double width;
};

/// A source whose first word is chosen.
struct Replay {
  bitgen_t *rest;
  std::optional<uint64_t> first;
  bool hasDrawnMore = false;

  static bitgen_t *getRest(void *state) {
    static_cast<Replay *>(state)->hasDrawnMore = true;
    return static_cast<Replay *>(state)->rest;
  }
};
} // namespace

static constexpr int kLayerBits = 8, kPositionShift = 9;
static constexpr uint64_t kNumPositions = uint64_t{1} << 52;

static double (*drawAsNumPy)(bitgen_t *);
static std::array<Layer, 1 << kLayerBits> layers;

static double drawFrom(Replay &replay) {
  bitgen_t bits = {};
  bits.state = &replay;
  bits.next_uint64 = [](void *state) {
    if (auto word = std::exchange(static_cast<Replay *>(state)->first, {}))
      return *word;
    bitgen_t *rest = Replay::getRest(state);
    return rest->next_uint64(rest->state);
  };
  bits.next_double = [](void *state) {
    bitgen_t *rest = Replay::getRest(state);
    return rest->next_double(rest->state);
  };
  return drawAsNumPy(&bits);
}

/// Nothing if `word` is not enough.
static std::optional<double> drawQuickly(uint64_t word) {
  const Layer &layer = layers[word % layers.size()];
  uint64_t position = (word >> kPositionShift) % kNumPositions;
  if (position >= layer.limit)
    return std::nullopt;
  double size =
      static_cast<double>(static_cast<int64_t>(position)) * layer.width;
  return std::bit_cast<double>(std::bit_cast<uint64_t>(size) |
                               word >> kLayerBits << 63);
}

/// The same, by NumPy's function.
static std::optional<double> probe(uint64_t word, std::mt19937_64 &engine) {
  bitgen_t rest = {};
  rest.state = &engine;
  rest.next_uint64 = [](void *state) -> uint64_t {
    return (*static_cast<std::mt19937_64 *>(state))();
  };
  rest.next_double = [](void *state) {
    return std::generate_canonical<double, 53>(
        *static_cast<std::mt19937_64 *>(state));
  };
  Replay replay = {&rest, word};
  double number = drawFrom(replay);
  return replay.hasDrawnMore ? std::nullopt : std::optional(number);
}

void kin::prepareZiggurat() {
  if (drawAsNumPy)
    return;
  auto file = nb::cast<nb::bytes>(importFrom("os", "fsencode")(
      importFrom("numpy.random._generator", "__file__")));
  drawAsNumPy = reinterpret_cast<double (*)(bitgen_t *)>(
      dlsym(dlopen(file.c_str(), RTLD_NOW), "random_standard_normal"));
  if (!drawAsNumPy)
    throw std::invalid_argument(dlerror());

  // NOLINTNEXTLINE(bugprone-random-generator-seed): any numbers will do.
  std::mt19937_64 engine;
  for (uint64_t number = 0; number < layers.size(); ++number) {
    auto draw = [&](uint64_t position) {
      return probe(position << kPositionShift | number, engine);
    };
    uint64_t limit = 0;
    for (uint64_t step = kNumPositions / 2; step > 0; step /= 2)
      limit += draw(limit + step - 1) ? step : 0;
    layers[number] = {limit, draw(1).value_or(0)};
  }
  // NumPy does not promise to keep the algorithm, and its numbers come first.
  for (size_t i = 0; i < 4 * layers.size(); ++i)
    if (uint64_t word = engine(); drawQuickly(word) != probe(word, engine))
      layers = {};
}

extern "C" [[gnu::visibility("default")]] double
kinPythonZiggurat(bitgen_t *bits) {
  uint64_t word = bits->next_uint64(bits->state);
  if (std::optional<double> number = drawQuickly(word)) [[likely]]
    return *number;
  Replay replay = {bits, word};
  return drawFrom(replay);
}
