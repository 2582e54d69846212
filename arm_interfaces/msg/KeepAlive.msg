# A client's promise to send another within the timeout. If it does not, its motion is paused.

uint8[8] client  # the first bytes of the ids of its goals
float64 timeout  # seconds, up to 60; 0 takes the promise back
