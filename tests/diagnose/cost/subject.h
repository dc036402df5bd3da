// The test generates these for each model.
#pragma once

#include "midge/types.h"

midge_status SetUp();
midge_status Attach(midge_monitor* monitor);
midge_status Invoke();

// In with_record.cc, and empty in the firmware that it is compared with.
void StartRecording();
