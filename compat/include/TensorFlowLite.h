// Arduino sketches include this first, to make the IDE find the library.
#pragma once
