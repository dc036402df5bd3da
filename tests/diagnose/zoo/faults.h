// The mistakes themselves. Each line that the processor should stop at ends in a comment that the
// test looks for.
#pragma once

#include "diagnose/zoo/zoo.h"

namespace zoo {

using Fault = void(const Reach& reach);

extern Fault* armed;      // What Culprit does next, if anything.
extern midge_span arena;  // Of the model.
extern midge_layout layout;

Fault WritePastOutput, WritePastScratch, WriteBeforeOutput, DamageKeeper;
Fault WriteWildly, CallNull, LoadUnaligned, Recurse, BreakStackPointer, Trap;
Fault WritePlan, WritePastArena, WriteBeforeArena, ExecuteOutput;
Fault AwaitFaultyInterrupt, WarnEarly, FaultOnAnotherStack, DivideUnderOwnHandler, Assert, Hang;

// What SysTick does next.
extern void (*volatile on_tick)();

}  // namespace zoo
