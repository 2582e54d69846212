"""The run database, reports, loop tuning and design studies."""
