"""What `python3 start.py demo` runs once Watchbook is installed."""
