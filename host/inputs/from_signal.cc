// Sound and CSV files: values over time, which are cut into the windows that an input takes.
#include <algorithm>
#include <cmath>

#include "formats/numbers.h"
#include "formats/sound.h"
#include "inputs/request.h"
#include "inputs/scaling.h"
#include "run/convert.h"
#include "support/failure.h"
#include "support/files.h"
#include "support/text.h"

namespace midge::host {
namespace {

// What TFLM's microfrontend and its keyword examples use.
constexpr char kFrontEndHop[] = "20ms";

struct Signal {
  std::vector<double> values;  // Moment by moment.
  size_t channels;
  size_t rate;  // Zero for a table.

  size_t length() const { return values.size() / channels; }
  std::string LengthText(size_t count) const { return Counted(count, rate ? "sample" : "row"); }
};

enum class Layout { kNone, kTimeFirst, kChannelsFirst };

Layout LayoutFor(size_t channels, const PortFacts& input) {
  const Extents shape = Squeezed(input.shape);
  if (input.bytes == 0 || ElementCount(shape) % channels != 0) return Layout::kNone;
  if (channels == 1 || shape.size() == 1) return Layout::kTimeFirst;
  for (auto axis = shape.begin(); axis != shape.end(); ++axis) {
    if (ElementCount(Extents(axis, shape.end())) == channels) return Layout::kTimeFirst;
  }
  return shape.size() == 2 && shape[0] == channels ? Layout::kChannelsFirst : Layout::kNone;
}

size_t HopOf(const Signal& signal, size_t window, const Request& request) {
  std::string hop = request.options.hop;
  if (hop.empty() && request.frames_per_invoke != 0 && signal.rate != 0) hop = kFrontEndHop;
  if (hop.empty()) return window;
  if (!EndsWith(hop, "ms")) return ParseCount(hop).value();
  if (signal.rate == 0) Fail("{} has no sample rate, so give --hop in rows.", request.file);
  const double milliseconds = ParseReal(hop.substr(0, hop.size() - 2)).value();
  return std::max<size_t>(1, std::llround(milliseconds * static_cast<double>(signal.rate) / 1000));
}

struct Windows {
  size_t size, hop, count;

  size_t span() const { return (count - 1) * hop + size; }
};

[[noreturn]] void RefuseLength(const Signal& signal, const Windows& wanted,
                               const Request& request) {
  const bool framed = request.frames_per_invoke != 0;
  Fail("{} takes {}{}, but {} has {}{}. Pass {}--length fit to cut or pad it{}.",
       framed ? "the model" : request.Label(), signal.LengthText(wanted.span()),
       framed ? fmt::format(" ({} of {}, {} apart)", Counted(wanted.count, "frame"),
                            Grouped(wanted.size), Grouped(wanted.hop))
              : "",
       request.file, Grouped(signal.length()),
       signal.rate ? fmt::format(" at {} Hz", signal.rate) : "",
       fmt::format("{}{}", signal.rate ? "the model's --sample-rate, or " : "",
                   framed ? "the front end's --hop, or " : ""),
       signal.length() > wanted.span() ? ", or --length stream to run all of it" : "");
}

bool Streams(const Request& request) {
  const InputOptions& options = request.options;
  if (!options.length.empty()) return options.length == "stream";
  return !options.hop.empty() && request.frames_per_invoke == 0;
}

Windows ChooseWindows(const Signal& signal, const Request& request) {
  const size_t size = ElementCount(request.input.shape) / signal.channels;
  const size_t per_invoke = std::max<size_t>(request.frames_per_invoke, 1);
  Windows windows = {size, HopOf(signal, size, request), per_invoke};
  if (request.options.length == "fit") return windows;

  const size_t whole = signal.length() < size ? 0 : (signal.length() - size) / windows.hop + 1;
  const bool exact = request.frames_per_invoke ? whole == per_invoke : signal.length() == size;
  if (Streams(request) ? whole < per_invoke : !exact) RefuseLength(signal, windows, request);
  windows.count = whole - whole % per_invoke;
  return windows;
}

Feed FeedFromSignal(const Signal& signal, Unit unit, const Request& request) {
  request.notes.MarkUsed("--length");
  request.notes.MarkUsed("--hop");
  const Windows windows = ChooseWindows(signal, request);
  const size_t count = ElementCount({windows.count, windows.size, signal.channels});
  if (count > kMaxBytes / sizeof(double)) {
    Fail("the windows of {} hold more than the limit of {} values. Split it, or raise --hop.",
         request.file, Grouped(kMaxBytes / sizeof(double)));
  }
  if (windows.count > 1) {
    request.Note(fmt::format("cut it into {} of {}, {} apart", Counted(windows.count, "window"),
                             signal.LengthText(windows.size), Grouped(windows.hop)));
  }
  if (signal.length() != windows.span()) {
    request.Note(fmt::format(
        "{} {}", signal.length() < windows.span() ? "padded it with zeros to" : "used the first",
        signal.LengthText(windows.span())));
  }
  const bool channels_first = LayoutFor(signal.channels, request.input) == Layout::kChannelsFirst;
  if (channels_first) request.Note("put the channels before the time");

  std::vector<double> values(count);
  for (size_t k = 0; k < windows.count; ++k) {
    double* window = &values[k * windows.size * signal.channels];
    for (size_t t = 0; t < windows.size && k * windows.hop + t < signal.length(); ++t) {
      for (size_t c = 0; c < signal.channels; ++c) {
        window[channels_first ? c * windows.size + t : t * signal.channels + c] =
            signal.values[(k * windows.hop + t) * signal.channels + c];
      }
    }
  }
  return {windows.count, Streams(request) || windows.count > 1,
          ScaledBytes(std::move(values), unit, request)};
}

void NoteReading(const NumberTable& table, const Request& request) {
  constexpr size_t kMostHeadingsShown = 16;
  if (table.heading_rows != 0) {
    request.Note(fmt::format("skipped {} of headings", Counted(table.heading_rows, "row")));
  }
  if (table.had_index_column) request.Note("left out the first column, which has no heading");
  const bool shows_headings = !table.headings.empty() && table.columns <= kMostHeadingsShown;
  request.Note(fmt::format("read {} of {}{}", Counted(table.rows(), "row"),
                           Counted(table.columns, "number"),
                           shows_headings ? ": " + Join(table.headings, ", ") : ""));
  if (table.had_decimal_commas) request.Note("took commas as decimal marks");
  if (!AllFinite(table.values)) request.Note("found NaN or infinity among them");
}

}  // namespace

Feed FeedFromSound(std::string_view file, const Request& request, size_t& first_rate) {
  Sound sound = DecodeSound(file, request.file);
  request.Note(fmt::format("read sound at {} Hz, {}, {}", sound.rate,
                           Counted(sound.channels, "channel"), sound.encoding));
  if (IsCutWav(file)) request.Note("found it cut short: its header promises more sound");
  if (request.input.bytes == 0) Fail("{} is empty, so it takes no sound.", request.Label());

  const Extents shape = Squeezed(request.input.shape);
  const bool has_channel_axis =
      shape.size() == 2 && (shape[0] == sound.channels || shape[1] == sound.channels);
  if (sound.channels > 1 && !has_channel_axis) {
    sound = MixedToMono(sound);
    request.Note("averaged the channels");
  }

  request.notes.MarkUsed("--sample-rate");
  if (const size_t rate = request.options.sample_rate; rate != 0 && rate != sound.rate) {
    request.Note(fmt::format("resampled from {} Hz to {} Hz", sound.rate, rate));
    sound = Resampled(sound, rate, request.file);
  }
  if (first_rate != 0 && first_rate != sound.rate) {
    Fail("{} is at {} Hz, but an earlier clip is at {} Hz. Pass the model's --sample-rate.",
         request.file, sound.rate, first_rate);
  }
  first_rate = sound.rate;
  return FeedFromSignal({{sound.samples.begin(), sound.samples.end()}, sound.channels, sound.rate},
                        Unit::kSample, request);
}

Feed FeedFromTable(const NumberTable& table, const Request& request) {
  for (const char* option : {"--columns", "--class-column", "--decimal", "--skip-lines"}) {
    request.notes.MarkUsed(option);
  }
  NoteReading(table, request);

  const size_t count = ElementCount(request.input.shape);
  if (table.columns == count && request.options.length.empty() && request.options.hop.empty()) {
    return {table.rows(), table.rows() > 1, ScaledBytes(table.values, Unit::kReal, request)};
  }
  if (!table.classes.empty() && table.columns != count) {
    Fail(
        "with --class-column each row is one input. {} takes {}, but the rows of {} have {}. "
        "Choose them with --columns.",
        request.Label(), Counted(count, "number"), request.file, table.columns);
  }
  if (LayoutFor(table.columns, request.input) == Layout::kNone) {
    Fail(
        "{} has shape {}, which rows of {} cannot fill, as {} has them. Choose them with "
        "--columns.",
        request.Label(), TupleText(request.input.shape), Counted(table.columns, "number"),
        request.file);
  }
  return FeedFromSignal({table.values, table.columns, 0}, Unit::kReal, request);
}

}  // namespace midge::host
