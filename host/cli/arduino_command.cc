#include <fmt/core.h>

#include "cli/model_options.h"
#include "cli/printing.h"
#include "packaging/arduino_library.h"
#include "support/output_files.h"
#include "support/text.h"

namespace midge::host {
namespace {

class ArduinoCommand : public Subcommand {
 public:
  ArduinoCommand()
      : Subcommand("arduino", "Write Midge as an Arduino library",
                   "midge arduino -o ~/Arduino/libraries/Midge") {
    Add("-o,--output-dir", &folder_, "The library's folder").Path("DIR").Required();
    AddJsonFlag(*this, json_);
    AddForceFlag(*this, force_);
  }

  Outcome Run() override {
    const std::map<std::string, std::string> library = ArduinoLibrary(SourceTree::Embedded());
    OutputFiles{{}, force_}.Write(InFolder(folder_, library));
    RemoveStaleFiles(folder_, library);
    if (json_) {
      PrintJson(JsonObject{{"folder", folder_}, {"files", library.size()}});
    } else {
      PrintText(fmt::format("Wrote {} to {}. Start a sketch with #include <Midge.h>.\n",
                            Counted(library.size(), "file"), Printable(folder_)));
    }
    return Outcome::kDone;
  }

 private:
  std::string folder_;
  bool json_ = false;
  bool force_ = false;
};

const Registration kArduino(Make<ArduinoCommand>);

}  // namespace
}  // namespace midge::host
