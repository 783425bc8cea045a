"""What has been taken from Frigate."""
