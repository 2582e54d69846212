"""`python -m arm_bringup` is the `arm` command."""

from arm_bringup.cli import main

main()
