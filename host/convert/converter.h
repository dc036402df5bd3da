// Runs python/midge/convert/, which this program carries, in a Python that has the framework.
#pragma once

#include <string>
#include <vector>

#include "convert/framework.h"
#include "run/feed.h"
#include "support/files.h"
#include "support/json.h"

namespace midge::host {

struct ConverterOptions {
  std::string python;
  std::string weights;
  std::vector<Extents> input_shapes;
  bool channels_last = false;
  bool verbose = false;  // Pass on what the framework prints.
};

struct Conversion {
  std::string model;
  std::vector<Array> expected;  // The float model's outputs, with a leading axis of samples.
};

class Converter {
 public:
  // Loads the model once, to learn its inputs.
  Converter(TrainedModel source, ConverterOptions options);

  // Only `inputs` is filled, with the float model's, their shapes fixed.
  const ModelFacts& facts() const { return facts_; }
  const std::vector<std::string>& notes() const { return notes_; }

  // `quantize` is "int8", "16x8" or "none". Each step of a feed is a sample.
  Conversion Convert(const std::string& quantize, const Feed& calibration, const Feed& validation);

 private:
  Json Ask(const std::string& quantize) const;
  void WriteSamples(std::string_view stem, const Feed& feed) const;

  TrainedModel source_;
  ConverterOptions options_;
  ScratchFolder folder_;
  ModelFacts facts_;
  std::vector<std::string> notes_;
};

}  // namespace midge::host
