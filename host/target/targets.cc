#include "target/targets.h"

#include "support/failure.h"
#include "support/process.h"

namespace midge::host {
namespace {

constexpr Architecture kArm = {"arm-none-eabi-",     "gcc-arm-none-eabi libnewlib-arm-none-eabi",
                               "--specs=nano.specs", "-M reg-names-raw",
                               "boards/cortex_m.cc", "qemu-system-arm",
                               "qemu-system-arm"};

constexpr Architecture kRiscV = {
    "riscv64-unknown-elf-",   "gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf",
    "--specs=picolibc.specs", "",
    "boards/riscv.cc",        "qemu-system-riscv32",
    "qemu-system-misc"};

}  // namespace

const std::vector<Platform>& Platforms() {
  // clang-format off
  static const std::vector<Platform> platforms = {
      {"host", Isa::kPortable, nullptr, "", "", "", "", false},
      {"cortex-m0plus", Isa::kThumb1, &kArm, "-mcpu=cortex-m0plus -mthumb -mfloat-abi=soft",
       "mps2-an385", "", "", true},
      {"cortex-m4", Isa::kDsp, &kArm, "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16",
       "mps2-an386", "", "", true},
      {"cortex-m7", Isa::kDsp, &kArm, "-mcpu=cortex-m7 -mthumb -mfloat-abi=hard -mfpu=fpv5-sp-d16",
       "mps2-an500", "", "", false},
      {"cortex-m33", Isa::kDsp, &kArm, "-mcpu=cortex-m33 -mthumb -mfloat-abi=hard -mfpu=fpv5-sp-d16",
       "mps2-an505", "", "", false},
      {"cortex-m55", Isa::kHelium, &kArm, "-mcpu=cortex-m55 -mthumb -mfloat-abi=hard",
       "mps3-an547", "", "-m armv8.1-m.main", true},
      {"rv32imc", Isa::kRv32, &kRiscV, "-march=rv32imc -mabi=ilp32",
       "virt", "-bios none -cpu rv32,a=off,f=off,d=off,zba=off,zbb=off,zbc=off,zbs=off", "", false},
  };
  // clang-format on
  return platforms;
}

std::vector<std::string> PlatformNames() {
  std::vector<std::string> names;
  for (const Platform& platform : Platforms()) names.emplace_back(platform.name);
  return names;
}

const Platform& FindPlatform(std::string_view name) {
  for (const Platform& platform : Platforms()) {
    if (platform.name == name) return platform;
  }
  Fail("there is no target named {}.", name);
}

Isa IsaUnder(const Platform& platform, const std::vector<std::string>& more_flags) {
  Isa isa = platform.isa;
  if (platform.architecture != &kArm) return isa;
  for (const std::string& flag : more_flags) {
    if (flag == "-mno-unaligned-access") isa = Isa::kThumb1;
    if (flag == "-munaligned-access") isa = platform.isa;
  }
  return isa;
}

std::string FindTool(const Platform& platform, std::string_view tool) {
  const Architecture& architecture = *platform.architecture;
  return FindProgram(fmt::format("{}{}", architecture.tool_prefix, tool),
                     architecture.tool_packages);
}

}  // namespace midge::host
