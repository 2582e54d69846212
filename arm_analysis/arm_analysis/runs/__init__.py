"""The run database: what goes into it, and what comes out."""
