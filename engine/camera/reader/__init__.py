"""The child process that talks to a camera. The engine never imports this package."""
