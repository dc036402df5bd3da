// Plays the firmware round the examples of docs/rtos.md, and prints the first score that each gets.
// Standard input has the features, their scores, the model's CRC and the model.
#include <stdio.h>
#include <string.h>

#include "midge/midge.h"
#include "midge/service.h"

namespace {

struct {
  int8_t features[256], scores[4];
  uint32_t crc;
  alignas(16) uint8_t model[1 << 17];
} given;

bool is_pressed;
void* dma_target;

void Print(const char* name, bool succeeded, const void* scores) {
  printf("%s %d\n", name, succeeded ? *static_cast<const int8_t*>(scores) : -1000);
}

}  // namespace

bool ShareModel(const midge_port* port, midge_model model);
bool ClassifyLocked(const int8_t* features, int8_t* scores, uint32_t timeout);

extern "C" {
extern midge_service service;
midge_interpreter* get_interpreter(const void* model, size_t model_size);
int classify_in_slices(midge_interpreter* interpreter, const int8_t* features);
bool start_service(const midge_port* port, const midge_span* files);
midge_status spot_keyword(const int8_t* features, int8_t* scores, uint32_t deadline);
void gesture_interrupt(const int8_t* features);
midge_status install(midge_service*, uint32_t, midge_span, uint32_t, midge_span, midge_span);
bool start_camera();
void camera_dma_interrupt();
bool classify_latest_frame(midge_interpreter* interpreter);
bool start_sensor();
void sensor_interrupt(const int8_t* sample);
bool classify_next_window(midge_service*, uint32_t, int8_t*, size_t);

void sleep_one_tick() {}
void feed_watchdog() {}
bool button_pressed() { return is_pressed; }
void on_gesture(const int8_t* scores) { Print("callback", true, scores); }
void start_camera_dma(void* to, size_t /*bytes*/) { dma_target = to; }
void invalidate_cache(void* /*start*/, size_t /*bytes*/) {}
}

namespace {

void UseOneInterpreter(midge_span file) {
  midge_interpreter* interpreter = get_interpreter(file.start, file.bytes);
  is_pressed = true;
  printf("cancelled %d\n", classify_in_slices(interpreter, given.features));
  is_pressed = false;
  printf("sliced %d\n",
         classify_in_slices(get_interpreter(file.start, file.bytes), given.features));
  int8_t scores[4] = {};
  ShareModel(midge_port_posix(), midge_model_of(interpreter));
  Print("locked", ClassifyLocked(given.features, scores, 0), scores);
}

void UseService(midge_span file) {
  const midge_span files[] = {file, file};
  int8_t scores[3][4] = {};
  start_service(midge_port_posix(), files);
  midge_service_work(&service, 0);  // This thread is the worker.
  gesture_interrupt(given.features);
  Print("waited", spot_keyword(given.features, scores[0], 0).code == MIDGE_OK, scores[0]);

  const midge_span input = {given.features, sizeof given.features};
  const midge_span expected = {given.scores, sizeof given.scores};
  Print("damaged", install(&service, 0, file, given.crc + 1, input, expected).code == MIDGE_OK,
        given.scores);
  const bool swapped = install(&service, 0, file, given.crc, input, expected).code == MIDGE_OK;
  Print("swapped", swapped && spot_keyword(given.features, scores[1], 0).code == MIDGE_OK,
        scores[1]);

  start_sensor();
  for (size_t at = 0; at < sizeof given.features; at += 4) sensor_interrupt(given.features + at);
  Print("window", classify_next_window(&service, 1, scores[2], 4), scores[2]);
}

void UseFrames(midge_span file) {
  alignas(16) static uint8_t arena[4096];
  midge_interpreter interpreter = {};
  midge_config config = {file.start, file.bytes, midge_all_ops(), arena, sizeof arena, {}};
  config.options.bound_inputs = 1;
  midge_setup(&interpreter, &config);
  start_camera();
  memcpy(dma_target, given.features, sizeof given.features);
  camera_dma_interrupt();
  Print("frame", classify_latest_frame(&interpreter), midge_output(&interpreter, 0).data);
}

}  // namespace

int main() {
  if (fread(&given, sizeof given.features + sizeof given.scores + sizeof given.crc, 1, stdin) != 1)
    return 1;
  const midge_span file = {given.model, fread(given.model, 1, sizeof given.model, stdin)};
  UseOneInterpreter(file);
  UseService(file);
  UseFrames(file);
}
