// Splits C or C++ source into tokens, without its comments and without what `#if 0` leaves out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace midge::host {

struct CToken {
  enum Kind { kEnd, kWord, kNumber, kString, kCharacter, kDirective, kPunctuation };

  bool Is(char mark) const { return kind == kPunctuation && text[0] == mark; }
  // Of a whole number in any base, or of a character.
  std::optional<uint64_t> Value() const;
  // Of a string or a character, with its escapes undone.
  std::string Unquoted() const;

  Kind kind = kEnd;
  std::string_view text;  // A directive's is all that follows its '#'.
  size_t line = 1;
};

class CTokens {
 public:
  explicit CTokens(std::string_view source) : rest_(source) {}

  CToken Next();

 private:
  CToken NextInAnyBranch();
  void SkipBlanks();
  void SkipDeadBranch();
  size_t DirectiveLength() const;
  std::string_view Take(size_t length);

  std::string_view rest_;
  size_t line_ = 1;
};

}  // namespace midge::host
