"""The dual-port RAM: all that the host and the DSP share. docs/link.md is its specification."""
