// Turns interpreted_program.cc into a checked one.
#include "midge/checked.h"
#include "program.h"

midge_resolver LinkedOperators();

namespace program {
namespace {

midge_interpreter* Interpreter() { return static_cast<midge_interpreter*>(Model().instance); }

}  // namespace

midge_status SetUp(midge_config& config) {
  config.resolver = LinkedOperators();
  return midge_setup_checked(Interpreter(), &config);
}

midge_status FindUnwritten() { return midge_find_unwritten(Interpreter()); }
midge_damage Damage() { return midge_damage_of(Interpreter()); }

}  // namespace program
