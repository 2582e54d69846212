"""The motion card: fine interpolation, the position loop and the safety checks.

`servo.Dsp.tick` is the place to start reading.
"""
