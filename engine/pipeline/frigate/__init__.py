"""Takes what Frigate has tracked as visits, so that its work is not done twice."""
