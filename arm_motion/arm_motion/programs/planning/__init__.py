"""From the steps that come up to items that can be played, each checked in the cell."""
