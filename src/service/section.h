#pragma once

#include "midge/port.h"

namespace midge::service {

// Keeps out all other tasks and interrupts while it lives.
class Section {
 public:
  explicit Section(const midge_port& port) : port_(port), entered_(port.enter()) {}
  ~Section() { port_.leave(entered_); }
  Section(const Section&) = delete;
  Section& operator=(const Section&) = delete;

 private:
  const midge_port& port_;
  uint32_t entered_;
};

// Reads a field that others change inside a Section.
template <typename Field>
Field Peek(const midge_port& port, const Field& field) {
  const Section section(port);
  return field;
}

}  // namespace midge::service
