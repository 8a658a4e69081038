#ifndef FRAMES_H
#define FRAMES_H

#include "k1core.h"

/* Makes a key, signs frames of temperature readings with it, and prints them with their log. */
bool sign_frames(k1core_device *device);

#endif
