// Each kind of file has one function here, which turns it into the steps of one input.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "inputs/notes.h"
#include "run/feed.h"

namespace midge::host {

// A file that is to fill an input.
struct Request {
  std::string file;  // Its name, for messages.
  const PortFacts& input;
  size_t index;
  // With a front end, `input` is that model's: how many of its steps make one of the main model.
  // Zero without one.
  size_t frames_per_invoke;
  const InputOptions& options;
  Notes& notes;

  // Such as: input 0 ("pixels")
  std::string Label() const;
  void Note(std::string_view what) const;
};

// Without the axes of length one.
Extents Squeezed(Extents shape);

Feed FeedFromArray(Array array, const Request& request);
Feed FeedFromPicture(std::string_view file, const Request& request);
Feed FeedFromTable(const NumberTable& table, const Request& request);
// `first_rate` is that of the earlier clips, or zero; a set of clips must agree on it.
Feed FeedFromSound(std::string_view file, const Request& request, size_t& first_rate);

// Whether the input has a height and a width, and channels that a picture can fill.
bool HasPictureShape(const PortFacts& input);

}  // namespace midge::host
