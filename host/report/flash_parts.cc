#include "report/flash_parts.h"

#include <algorithm>
#include <set>
#include <sstream>
#include <tuple>

#include "analysis/host_set_up.h"
#include "compiler/image.h"
#include "model/model.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace midge::host {
namespace {

struct Piece {
  uint64_t start;
  uint64_t bytes;
  FlashPart part;
};

// Counts each byte once, since tensors share buffers and symbols have aliases. What is left of
// `total` goes to `rest`.
void AddPieces(std::vector<Piece> pieces, uint64_t total, FlashPart rest, FlashParts& parts) {
  std::sort(pieces.begin(), pieces.end(), [](const Piece& a, const Piece& b) {
    return std::tie(a.start, a.part) < std::tie(b.start, b.part);
  });
  uint64_t counted_to = 0;
  for (const Piece& piece : pieces) {
    const uint64_t start = std::max(piece.start, counted_to);
    counted_to = std::max(counted_to, piece.start + piece.bytes);
    const uint64_t bytes = std::min(counted_to - start, total);
    parts[piece.part] += bytes;
    total -= bytes;
  }
  parts[rest] += total;
}

std::vector<Piece> PiecesOfFile(const PreparedModel& prepared) {
  Model model = ModelIn(prepared.file());
  std::vector<Piece> pieces;
  const auto add = [&](const void* start, uint64_t bytes, FlashPart part) {
    if (bytes != 0) pieces.push_back({model.PositionOf(start), bytes, part});
  };
  const auto add_array = [&](auto array, FlashPart part) {
    add(array.begin(), array.size() * sizeof array[0], part);
  };
  std::set<int32_t> subgraphs = {0};
  for (const NodeFacts& node : prepared.facts().nodes) subgraphs.insert(node.subgraph);
  for (const int32_t subgraph : subgraphs) {
    const Tables tensors = model.Tensors(static_cast<uint32_t>(subgraph));
    for (uint32_t index = 0; index < tensors.size(); ++index) {
      const Table tensor = model.At(tensors, index);
      const Bytes data = model.BufferData(model.Scalar<uint32_t>(tensor, field::tensor::kBuffer));
      const Table quantization = model.Child(tensor, field::tensor::kQuantization);
      add(data.data, data.size, kWeightsPart);
      add_array(model.Array<char>(tensor, field::tensor::kName), kNamesPart);
      add_array(model.Array<float>(quantization, field::quantization::kScales), kQuantizationPart);
      add_array(model.Array<SplitInt64>(quantization, field::quantization::kZeroPoints),
                kQuantizationPart);
    }
  }
  return pieces;
}

struct Symbol {
  uint64_t address = 0;
  uint64_t bytes = 0;
  std::string name;
  std::string source;  // Empty without debugging information.
};

// Those that take flash.
std::vector<Symbol> SymbolsOf(const Platform& platform, const std::string& firmware) {
  const ScratchFolder folder;
  const std::string listing =
      ExecuteOrFail({{FindTool(platform, "nm"), "--print-size", "--size-sort", "--demangle",
                      "--line-numbers", folder.Write("firmware.elf", firmware)}},
                    "list the firmware's symbols");
  std::vector<Symbol> symbols;
  for (const std::string& line : Split(listing, "\n")) {
    std::istringstream words(line);
    Symbol symbol;
    char kind = 0;
    if (!(words >> std::hex >> symbol.address >> symbol.bytes >> kind >> std::ws)) continue;
    std::getline(std::getline(words, symbol.name, '\t'), symbol.source);
    if (std::string_view("tTrRwWvVdD").find(kind) != std::string_view::npos) {
      symbols.push_back(std::move(symbol));
    }
  }
  return symbols;
}

bool Has(std::string_view text, std::string_view piece) {
  return text.find(piece) != std::string_view::npos;
}

FlashPart PartOf(const Symbol& symbol) {
  // A function's arguments may come from any namespace.
  std::string name = symbol.name;
  for (size_t at; (at = name.find("(anonymous namespace)")) != std::string::npos;) name[at] = '_';
  name = name.substr(0, name.find_first_of("(<"));

  if (Has(name, "_plan::")) return kPlanPart;
  for (const char* space : {"::portable::", "::dsp::", "::helium::", "::scalar::"}) {
    if (Has(name, space)) return kKernelsPart;
  }
  const size_t library = symbol.source.rfind("/src/");
  const std::string folder = library == std::string::npos ? "" : symbol.source.substr(library);
  if (Has(name, "midge")) {
    return StartsWith(folder, "/src/kernels/") ? kKernelsPart
           : StartsWith(folder, "/src/ops/")   ? kOperatorSetUpPart
                                               : kRuntimePart;
  }
  const bool glue = Has(name, "::") || StartsWith(name, "model0_") || name == "LinkedOperators";
  return glue ? kRuntimePart : kCLibraryPart;
}

std::vector<Piece> PiecesOfCode(const Platform& platform, const Benchmark& benchmark) {
  // The runtime is what remains, which leaves out the board and a compiled model's weights.
  std::set<std::string> uncounted;
  for (const Symbol& symbol : SymbolsOf(platform, benchmark.empty_firmware)) {
    uncounted.insert(symbol.name);
  }
  std::vector<Piece> pieces;
  for (const Symbol& symbol : SymbolsOf(platform, benchmark.firmware)) {
    const FlashPart part = PartOf(symbol);
    if (part != kRuntimePart && !uncounted.count(symbol.name)) {
      pieces.push_back({symbol.address, symbol.bytes, part});
    }
  }
  return pieces;
}

}  // namespace

FlashParts BreakDownFlash(const Platform& platform, const PreparedModel& model,
                          const Benchmark& benchmark) {
  FlashParts parts = {};
  if (model.image()) {
    parts[kWeightsPart] = model.model_bytes();
  } else {
    AddPieces(PiecesOfFile(model), model.model_bytes(), kStructurePart, parts);
  }
  if (benchmark.code_bytes) {
    AddPieces(PiecesOfCode(platform, benchmark), *benchmark.code_bytes, kRuntimePart, parts);
  } else if (model.image()) {
    parts[kPlanPart] = model.image()->Plan().size() * sizeof(uint64_t);
  }
  return parts;
}

}  // namespace midge::host
