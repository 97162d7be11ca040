//===- Spelling.h - Suggestions for misspelt names --------------*- C++ -*-===//

#ifndef KIN_SUPPORT_SPELLING_H
#define KIN_SUPPORT_SPELLING_H

#include "llvm/ADT/StringRef.h"

#include <algorithm>
#include <string>

namespace mlir::kin {

/// Finds the known name nearest to one that is not known.
class SpellingSuggestion {
public:
  explicit SpellingSuggestion(llvm::StringRef unknown)
      : unknown(unknown), distance(std::max<size_t>(2, unknown.size() / 3)) {}

  /// Ties go to the name that sorts first, so the order of calls is free.
  void consider(llvm::StringRef known) {
    unsigned edits = unknown.edit_distance_insensitive(known, true, distance);
    // Two letters that changed places are one slip.
    if (edits == 2 && std::ranges::is_permutation(unknown, known))
      edits = 1;
    if (edits < distance ||
        (edits == distance && (nearest.empty() || known < nearest))) {
      nearest = known;
      distance = edits;
    }
  }

  /// "; did you mean <before>name<after>?", or nothing if no name is near.
  std::string format(llvm::StringRef before = "'",
                     llvm::StringRef after = "'") const {
    if (nearest.empty())
      return "";
    return "; did you mean " + before.str() + nearest + after.str() + "?";
  }

private:
  llvm::StringRef unknown;
  std::string nearest;
  unsigned distance;
};

} // namespace mlir::kin

#endif // KIN_SUPPORT_SPELLING_H
