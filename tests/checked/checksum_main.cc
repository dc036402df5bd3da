#include "checked/checksum_trials.h"

int main() { return midge::test::CountMissedChanges() == 0 ? 0 : 1; }
