"""An example driver for Arm Stack, and a simulation of the board that it drives."""
